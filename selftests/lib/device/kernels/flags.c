// SPDX-License-Identifier: MIT
#include <accel/device.h>
#include <fenv.h>

ACCEL_KERNEL void divide(volatile float *out, float divisor)
{
	feclearexcept(FE_ALL_EXCEPT);
	out[0] = out[0] / divisor;
	out[1] = !!fetestexcept(FE_DIVBYZERO);
}
