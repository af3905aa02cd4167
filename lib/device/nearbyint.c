// SPDX-License-Identifier: MIT
/*
 * picolibc's versions call fegetenv(), which would make the whole program pay for exact
 * floating-point flags. accel-cc recognises that the frflags and fsflags here only restore the
 * flags.
 */
#include <math.h>

__attribute__((weak)) double nearbyint(double value)
{
	long flags, integer;
	double rounded;

	if (!isless(fabs(value), 0x1p52))
		return value;
	__asm__ volatile("frflags %0\n"
			 "fcvt.l.d %1, %3\n"
			 "fcvt.d.l %2, %1\n"
			 "fsflags %0"
			 : "=&r"(flags), "=&r"(integer), "=f"(rounded)
			 : "f"(value));
	return copysign(rounded, value);
}

/* no_builtin stops the compiler from narrowing the call into one of this very function. */
__attribute__((weak, no_builtin)) float nearbyintf(float value)
{
	return nearbyint(value);
}
