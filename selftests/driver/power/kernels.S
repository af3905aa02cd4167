/* SPDX-License-Identifier: MIT */
#include "../ioctl/kernels.S"
#include "count.h"

	.org KERNEL_COUNT
	ld s0, 0(a0)
	csrr t0, RVACCEL_CSR_CORE_INDEX
	li t1, COUNT_SIZE
	mul t0, t0, t1
	add s0, s0, t0
	li s1, 1
	fcvt.d.l f1, s1
1:	addi s2, s2, 1
	add s3, s3, s2
	fadd.d f0, f0, f1
	ld t0, 0(tp)
	addi t0, t0, 3
	sd t0, 0(tp)
	ld t0, 8 * COUNT_MEMORY(s0)
	addi t0, t0, 5
	sd t0, 8 * COUNT_MEMORY(s0)
	CUSTOM(PARAM_WRITE, zero, s1, s2)
	CUSTOM(PARAM_READ, t0, zero, zero)
	beqz t0, 1b

	sd s2, 8 * COUNT_ROUNDS(s0)
	sd s3, 8 * COUNT_SUM(s0)
	fcvt.l.d t0, f0
	sd t0, 8 * COUNT_FLOAT(s0)
	ld t0, 0(tp)
	sd t0, 8 * COUNT_VMEM(s0)
	EXIT
