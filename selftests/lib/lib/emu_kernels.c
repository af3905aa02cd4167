// SPDX-License-Identifier: MIT
#include <accel/device.h>

#define CONVERT(suffix, value, mode)                                                    \
	({                                                                              \
		int64_t result;                                                         \
                                                                                        \
		__asm__("fcvt.l." suffix " %0, %1, " mode : "=r"(result) : "f"(value)); \
		result;                                                                 \
	})

/* Each mode's result is a digit. */
#define ROUNDINGS(suffix, value)                                                        \
	(CONVERT(suffix, value, "rne") * 10000 + CONVERT(suffix, value, "rtz") * 1000 + \
	 CONVERT(suffix, value, "rdn") * 100 + CONVERT(suffix, value, "rup") * 10 +     \
	 CONVERT(suffix, value, "rmm"))

/* Operations for which the first x86-64 processors have no instruction. */
ACCEL_KERNEL void fuse_and_round(double tenth, double half)
{
	accel_param_write_f64(0, __builtin_fma(tenth, 10, -1));
	accel_param_write_f64(1, __builtin_fmaf((float)tenth, 10, -1));
	accel_param_write_f64(2, (double)ROUNDINGS("d", half));
	accel_param_write_f64(3, (double)ROUNDINGS("s", (float)half));
}

ACCEL_KERNEL void spin_on_memory(volatile uint32_t *flag)
{
	while (!*flag)
		;
}
