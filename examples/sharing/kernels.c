// SPDX-License-Identifier: MIT
#include <accel/device.h>

/* Appends a decimal digit to each value, so that the result shows the order of the launches. */
ACCEL_KERNEL void append(uint32_t *values, uint32_t digit)
{
	const size_t i = accel_global_index().x;

	values[i] = values[i] * 10 + digit;
}
