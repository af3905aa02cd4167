// SPDX-License-Identifier: MIT
/* The kernels see only VMEM. Which part of a layer a core makes is up to the host's pointers. */
#include <accel/sequence.h>

#include "network.h"

/* What a layer needs for all its steps. */
ACCEL_VMEM union {
	int8_t filters[FILTERS][TAPS][TAPS][CHANNELS];
	int8_t features[FEATURES];
} resident;

/* What one step reads. */
ACCEL_VMEM union {
	int8_t picture[TAPS][PICTURE_SIDE][CHANNELS];
	int8_t map[POOL][MAP_SIDE][FILTERS];
	int8_t weights[FEATURES];
} tile_in;

/* What one step writes. */
ACCEL_VMEM union {
	int8_t map[MAP_SIDE][FILTERS];
	int8_t pooled[POOLED_SIDE][FILTERS];
	int32_t score;
} tile_out;

static int32_t dot(const int8_t *a, const int8_t *b, size_t count)
{
	int32_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

static int8_t activate(int32_t sum)
{
	const int32_t scaled = sum >> SCALE_SHIFT;

	return (int8_t)(scaled < 0 ? 0 : scaled > INT8_MAX ? INT8_MAX : scaled);
}

static void convolve_row(void)
{
	for (size_t x = 0; x < MAP_SIDE; x++) {
		for (size_t filter = 0; filter < FILTERS; filter++) {
			int32_t sum = 0;

			for (size_t i = 0; i < TAPS; i++) {
				for (size_t j = 0; j < TAPS; j++)
					sum += dot(resident.filters[filter][i][j],
						   tile_in.picture[i][x + j], CHANNELS);
			}
			tile_out.map[x][filter] = activate(sum);
		}
	}
}

static void pool_row(void)
{
	memset(tile_out.pooled, INT8_MIN, sizeof(tile_out.pooled));
	for (size_t y = 0; y < POOL; y++) {
		for (size_t x = 0; x < MAP_SIDE; x++) {
			for (size_t filter = 0; filter < FILTERS; filter++) {
				int8_t *largest = &tile_out.pooled[x / POOL][filter];

				if (tile_in.map[y][x][filter] > *largest)
					*largest = tile_in.map[y][x][filter];
			}
		}
	}
}

static void score_class(void)
{
	tile_out.score = dot(resident.features, tile_in.weights, FEATURES);
}

static void run_steps(struct accel_sequence_ref loads, struct accel_sequence_ref stores,
		      uint32_t steps, void (*step)(void))
{
	const struct accel_dma load = accel_dma_open(loads), store = accel_dma_open(stores);

	/* The first trigger brings the resident data too. */
	accel_dma_trigger(load);
	for (uint32_t i = 0; i < steps; i++) {
		accel_dma_sync(load);
		step();
		if (i + 1 < steps)
			accel_dma_trigger(load);
		accel_dma_trigger(store);
		accel_dma_sync(store);
	}
	accel_dma_close(store);
	accel_dma_close(load);
}

ACCEL_KERNEL void convolution(struct accel_sequence_ref loads, struct accel_sequence_ref stores,
			      uint32_t steps)
{
	run_steps(loads, stores, steps, convolve_row);
}

ACCEL_KERNEL void pooling(struct accel_sequence_ref loads, struct accel_sequence_ref stores,
			  uint32_t steps)
{
	run_steps(loads, stores, steps, pool_row);
}

ACCEL_KERNEL void dense(struct accel_sequence_ref loads, struct accel_sequence_ref stores,
			uint32_t steps)
{
	run_steps(loads, stores, steps, score_class);
}
