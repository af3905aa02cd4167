// SPDX-License-Identifier: MIT
#include <accel/device.h>

/* The sum over this lane and those below it. */
static uint32_t scan_warp(uint32_t value)
{
	for (uint32_t delta = 1; delta < ACCEL_WARP_SIZE; delta *= 2) {
		const uint32_t below = accel_shuffle_up(value, delta);

		if (accel_lane_index() >= delta)
			value += below;
	}
	return value;
}

/* Makes running sums within each block, of whole warps, and gives each block's total. */
ACCEL_KERNEL void scan_blocks(uint32_t *values, uint32_t *totals, size_t count)
{
	ACCEL_SHARED uint32_t warp_sums[ACCEL_WARP_SIZE];
	const uint32_t lane = accel_lane_index(), warp = accel_warp_index();
	const size_t i = accel_global_index().x;
	uint32_t sum = scan_warp(i < count ? values[i] : 0);

	if (lane == ACCEL_WARP_SIZE - 1)
		warp_sums[warp] = sum;
	accel_block_barrier();
	if (warp == 0)
		warp_sums[lane] = scan_warp(lane < accel_warp_count() ? warp_sums[lane] : 0);
	accel_block_barrier();

	if (warp > 0)
		sum += warp_sums[warp - 1];
	if (i < count)
		values[i] = sum;
	if (accel_thread_rank() == accel_block_threads() - 1)
		totals[accel_block_index().x] = sum;
}

/* Adds what came before each block, given the running sums of their totals. */
ACCEL_KERNEL void add_totals(uint32_t *values, const uint32_t *totals, size_t count)
{
	const size_t i = accel_global_index().x, block = accel_block_index().x;

	if (block > 0 && i < count)
		values[i] += totals[block - 1];
}
