// SPDX-License-Identifier: MIT
#include <accel/device.h>

template <typename T>
static __attribute__((noinline)) T triple(T value)
{
	return 3 * value; /* triple */
}

ACCEL_KERNEL void later(int *out, int n)
{
	out[accel_core_index()] = triple(n + (int)accel_core_index());
}
