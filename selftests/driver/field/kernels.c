// SPDX-License-Identifier: MIT
#include <accel/device.h>

ACCEL_KERNEL void scale(uint32_t *out, const uint32_t *in, uint32_t factor)
{
	out[accel_global_index().x] = in[accel_global_index().x] * factor + 1;
}

ACCEL_KERNEL void count(uint32_t *counter)
{
	accel_atomic_add(counter, 1);
}

ACCEL_KERNEL void await_flag(uint32_t *flag)
{
	while (!accel_atomic_load(flag))
		;
}

/* Leaves how many squares it has summed, and their sum. */
ACCEL_KERNEL void sum_squares_for(uint64_t *out, uint64_t nanoseconds)
{
	const uint64_t start = accel_clock();
	uint64_t terms = 0, sum = 0;

	for (; accel_clock() - start < nanoseconds; terms++)
		sum += terms * terms;
	out[0] = terms;
	out[1] = sum;
}

ACCEL_KERNEL void endless(void)
{
	for (;;)
		accel_clock();
}
