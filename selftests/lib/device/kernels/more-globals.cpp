// SPDX-License-Identifier: MIT
#include <accel/device.h>

static volatile int twice = 14;
int shadowed = 15;

ACCEL_KERNEL void other(int *out)
{
	*out = twice;
}
