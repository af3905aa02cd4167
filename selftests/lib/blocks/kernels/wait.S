/* SPDX-License-Identifier: MIT */
	.text
	.globl	count_in_assembly
	.type	count_in_assembly, @function
count_in_assembly:
	tail	accel_block_barrier_count
	.size	count_in_assembly, . - count_in_assembly
