// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "histogram.h"

/* Each block counts in shared memory, so that it adds to each global bin only once. */
ACCEL_KERNEL void histogram(const uint8_t *bytes, size_t count, uint32_t *bins)
{
	ACCEL_SHARED uint32_t block_bins[BINS];

	for (size_t bin = accel_thread_rank(); bin < BINS; bin += accel_block_threads())
		block_bins[bin] = 0;
	accel_block_barrier();

	for (size_t i = accel_global_index().x; i < count; i += accel_global_size().x)
		accel_atomic_add(&block_bins[bytes[i]], 1);
	accel_block_barrier();

	for (size_t bin = accel_thread_rank(); bin < BINS; bin += accel_block_threads())
		accel_atomic_add(&bins[bin], block_bins[bin]);
}
