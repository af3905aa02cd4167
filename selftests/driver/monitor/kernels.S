/* SPDX-License-Identifier: MIT */
#include "../ioctl/kernels.S"
#include "work.h"

	.org KERNEL_WORK
	ld s0, 0(a0)
	li s1, WORK_LONGEST_STEP_NS
	rdtime t1
1:	mv t0, t1
	rdtime t1
	sub t2, t1, t0
	bgtu t2, s1, 1b
	sub s0, s0, t2
	bgtz s0, 1b
	EXIT
