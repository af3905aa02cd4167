/* SPDX-License-Identifier: MIT */
/* Where accel-cc puts extern __shared__ arrays. program.ld puts it after the VMEM variables. */
	.section .accel_dynamic_shared, "awT", @nobits
	.balign 16
	.globl __accel_dynamic_shared
	.type __accel_dynamic_shared, @tls_object
__accel_dynamic_shared:
