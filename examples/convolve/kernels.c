// SPDX-License-Identifier: MIT
#include <accel/sequence.h>

#include "convolve.h"

ACCEL_VMEM uint8_t in_tiles[2][TILE_HEIGHT + HALO][TILE_WIDTH + HALO];
ACCEL_VMEM int32_t out_tiles[2][TILE_HEIGHT][TILE_WIDTH];

static void filter_tile(const struct filter *filter, size_t buffer, size_t width, size_t height)
{
	for (size_t y = 0; y < height; y++) {
		for (size_t x = 0; x < width; x++) {
			int32_t sum = 0;

			for (size_t i = 0; i < TAPS; i++) {
				for (size_t j = 0; j < TAPS; j++)
					sum += filter->weights[i][j] *
					       in_tiles[buffer][y + i][x + j];
			}
			out_tiles[buffer][y][x] = sum;
		}
	}
}

static void aim_load(struct accel_dma load, const uint8_t *strip, uint32_t height)
{
	accel_dma_update_source(load, WHOLE, strip, WIDTH + HALO);
	accel_dma_update_source(load, EDGE, strip + WIDTH - EDGE_WIDTH, WIDTH + HALO);
	accel_dma_update_tile(load, WHOLE, TILE_WIDTH + HALO, height + HALO);
	accel_dma_update_tile(load, EDGE, EDGE_WIDTH + HALO, height + HALO);
}

static void aim_store(struct accel_dma store, int32_t *strip, uint32_t height)
{
	const uint32_t pixel = sizeof(*strip);

	accel_dma_update_destination(store, WHOLE, strip, WIDTH * pixel);
	accel_dma_update_destination(store, EDGE, strip + WIDTH - EDGE_WIDTH, WIDTH * pixel);
	accel_dma_update_tile(store, WHOLE, TILE_WIDTH * pixel, height);
	accel_dma_update_tile(store, EDGE, EDGE_WIDTH * pixel, height);
}

/* While one tile is filtered, the next is on its way in and the previous is on its way out. */
static void filter_strip(const struct filter *filter, struct accel_dma load, struct accel_dma store,
			 uint32_t height)
{
	accel_dma_flush_and_trigger(load);
	for (size_t tile = 0; tile <= WHOLE_TILES; tile++) {
		const bool is_edge = tile == WHOLE_TILES;

		accel_dma_sync(load);
		if (!is_edge)
			accel_dma_trigger(load);

		filter_tile(filter, tile % 2, is_edge ? EDGE_WIDTH : TILE_WIDTH, height);

		if (tile == 0) {
			accel_dma_flush_and_trigger(store);
		} else {
			accel_dma_sync(store);
			accel_dma_trigger(store);
		}
	}
	accel_dma_sync(store);
}

/* One pass of each sequence is one strip. The cores take strips in turn. */
ACCEL_KERNEL void convolve(struct accel_sequence_ref loads, struct accel_sequence_ref stores,
			   const uint8_t *in, int32_t *out, struct filter filter)
{
	const struct accel_dma load = accel_dma_open(loads), store = accel_dma_open(stores);

	for (uint32_t top = accel_core_index() * TILE_HEIGHT; top < HEIGHT;
	     top += accel_core_count() * TILE_HEIGHT) {
		const uint32_t height = HEIGHT - top < TILE_HEIGHT ? HEIGHT - top : TILE_HEIGHT;

		aim_load(load, in + top * (WIDTH + HALO), height);
		aim_store(store, out + top * WIDTH, height);
		filter_strip(&filter, load, store, height);
	}
	accel_dma_close(store);
	accel_dma_close(load);
}
