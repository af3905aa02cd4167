// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "overlap.h"

/* The launch has exactly one thread for each value, so there is no bound to check. */
ACCEL_KERNEL void scramble_all(uint32_t *values)
{
	const size_t i = accel_global_index().x;

	values[i] = scramble(values[i]);
}
