// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "characters.h"

ACCEL_KERNEL void describe(int64_t *facts, char letter)
{
	describe_character(letter, facts);
}

ACCEL_KERNEL void take_signed(int64_t *out, signed char value)
{
	*out = value;
}
