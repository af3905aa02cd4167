/* SPDX-License-Identifier: MIT */
	.text
	.globl	double_in_assembly
	.type	double_in_assembly, @function
double_in_assembly:
	slliw	a0, a0, 1
	ret
	.size	double_in_assembly, . - double_in_assembly
