// SPDX-License-Identifier: MIT
#define _GNU_SOURCE
#include <accel/device.h>

#include "text.h"

ACCEL_KERNEL void convert_each(struct conversion *conversions, uint32_t count)
{
	for (struct conversion *c = conversions; c < conversions + count; c++)
		convert(c, &c->result);
}

static int print_list(const char *format, ...)
{
	va_list arguments;
	int result;

	va_start(arguments, format);
	result = vprintf(format, arguments);
	va_end(arguments);
	return result;
}

ACCEL_KERNEL void print_to_streams(int *lengths, double value)
{
	lengths[0] = printf("%.0f %Lf %d\n", value, (long double)value, 1);
	lengths[1] = fprintf(stderr, "%.300f\n", value);
	lengths[2] = print_list("%2$s %1$.1Le\n", (long double)value, "last");
}
