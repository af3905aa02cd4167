/* SPDX-License-Identifier: MIT */
#include <accel/device.h>

/* Every core adds to the total, waits for the others, and reports the sum in its register 0. */
ACCEL_KERNEL(add_up, ptr total, u64 value)
	amoadd.d zero, a1, (a0)
	ACCEL_INSN(BARRIER, zero, zero, zero)
	ld	t0, (a0)
	ACCEL_INSN(PARAM_WRITE, zero, zero, t0)
	ret
