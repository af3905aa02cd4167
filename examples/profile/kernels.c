// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "profile.h"

/* As on a GPU: a block for each run, which halves it in shared memory until one value is left. */
ACCEL_KERNEL void sum_by_tree(const uint32_t *values, uint32_t *sums)
{
	ACCEL_SHARED uint32_t partial[RUN_LENGTH];
	const size_t i = accel_thread_index().x;

	partial[i] = values[accel_global_index().x];
	for (size_t half = RUN_LENGTH / 2; half; half /= 2) {
		accel_block_barrier();
		if (i < half)
			partial[i] += partial[i + half];
	}
	if (i == 0)
		sums[accel_block_index().x] = partial[0];
}

/* A thread for each run, which waits for nobody. */
ACCEL_KERNEL void sum_by_loop(const uint32_t *values, uint32_t *sums)
{
	const size_t run = accel_global_index().x;
	uint32_t sum = 0;

	for (size_t i = 0; i < RUN_LENGTH; i++)
		sum += values[run * RUN_LENGTH + i];
	sums[run] = sum;
}
