// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "../probes/barrier_problems.h"

ACCEL_KERNEL void empty(void)
{
}

ACCEL_KERNEL void store(uint64_t *out, uint64_t value)
{
	*out = value;
}

ACCEL_KERNEL void store_after_barrier(uint64_t *out, uint64_t value)
{
	accel_block_barrier();
	*out = value;
}

ACCEL_KERNEL void add_up(volatile uint64_t *sum, uint64_t count)
{
	*sum = 0;
	for (uint64_t i = 0; i < count; i++)
		*sum += i;
}

ACCEL_KERNEL void interrupt_host(uint32_t count)
{
	for (uint32_t code = 0; code < count; code++)
		accel_interrupt_host(code);
}

ACCEL_KERNEL void number_blocks(uint32_t *numbers)
{
	if (!accel_thread_index().x)
		numbers[accel_block_index().x] = accel_block_index().x;
}

ACCEL_KERNEL void saxpy(float a, const float *x, float *y, size_t count)
{
	const size_t i = accel_global_index().x;

	if (i < count)
		y[i] = a * x[i] + y[i];
}

/* peers/opencl.c has the same two algorithms in OpenCL C. */
ACCEL_KERNEL void multiply_tiled(const float *input, float *product, uint32_t order)
{
	ACCEL_SHARED float a_tile[TILE][TILE], b_tile[TILE][TILE];
	const float *a = input, *b = input + (size_t)order * order;
	const size_t x = accel_thread_index().x, y = accel_thread_index().y;
	const size_t column = accel_global_index().x, row = accel_global_index().y;
	float sum = 0;

	for (size_t start = 0; start < order; start += TILE) {
		a_tile[y][x] = a[row * order + start + x];
		b_tile[y][x] = b[(start + y) * order + column];
		accel_block_barrier();
		for (int k = 0; k < TILE; k++)
			sum += a_tile[y][k] * b_tile[k][x];
		accel_block_barrier();
	}
	product[row * order + column] = sum;
}

static float sum_warp(float value)
{
	for (uint32_t delta = ACCEL_WARP_SIZE / 2; delta; delta /= 2)
		value += accel_shuffle_down(value, delta);
	return value;
}

ACCEL_KERNEL void sum_blocks(const float *input, float *sums, uint32_t count)
{
	ACCEL_SHARED float warp_sums[SUM_WARPS];
	const size_t i = accel_global_index().x;
	const uint32_t lane = accel_lane_index(), warp = accel_warp_index();
	float sum = sum_warp(i < count ? input[i] : 0);

	if (!lane)
		warp_sums[warp] = sum;
	accel_block_barrier();
	if (warp)
		return;
	sum = sum_warp(lane < SUM_WARPS ? warp_sums[lane] : 0);
	if (!lane)
		sums[accel_block_index().x] = sum;
}
