/* SPDX-License-Identifier: MIT */
#include <accel/device.h>

/* Sets parameter register 3 to the integer, and stores twice the float. */
ACCEL_KERNEL(in_assembly, ptr out, i16 integer, f32 real)
	li	t0, 3
	ACCEL_INSN(PARAM_WRITE, zero, t0, a1)
	fadd.s	fa0, fa0, fa0
	fsw	fa0, (a0)
	ret
