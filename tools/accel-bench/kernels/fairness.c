// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "fairness.h"

ACCEL_KERNEL void step_until_stopped(uint64_t multiplier)
{
	uint64_t rounds = 0, x = 0;

	while (!accel_param_read_u64(PARAM_STOP)) {
		for (int i = 0; i < ROUND_STEPS; i++)
			x = x * multiplier + 1;
		accel_param_write_u64(PARAM_ROUNDS, ++rounds);
	}
	accel_param_write_u64(PARAM_RESULT, x);
}

ACCEL_KERNEL void square(uint64_t *out, uint64_t value)
{
	*out = value * value;
}
