// SPDX-License-Identifier: MIT
#include <accel/device.h>

/* Adds up the lengths of count numbers in decimal. */
ACCEL_KERNEL void format_numbers(uint64_t *total, uint32_t count)
{
	char text[16];

	*total = 0;
	for (uint32_t i = 0; i < count; i++)
		*total += snprintf(text, sizeof(text), "%u", i);
	if (!*total)
		printf("%u numbers have no digits\n", count);
}
