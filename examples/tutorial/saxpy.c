// SPDX-License-Identifier: MIT
#include <accel/device.h>

ACCEL_KERNEL void saxpy(float a, const float *x, float *y)
{
	size_t i = accel_global_index().x;

	y[i] += a * x[i];
}
