// SPDX-License-Identifier: MIT
/* The demo's kernels. The cores take tiles from a shared counter until none is left. */
#include <accel/device.h>

#include "filter.h"

#define PROGRESS_STEPS 10

/* The picture is a Julia set: the points that escape slowly when z = z * z + c is iterated. */
#define C_REAL -0.4f
#define C_IMAGINARY 0.6f
#define VIEW_WIDTH 1.35f
#define MAX_ITERATIONS 256
#define ESCAPE_SQUARED 256.0f

/* Zero whenever no kernel is running. */
static uint32_t tiles_taken, tiles_done;

static ACCEL_VMEM struct workspace workspace;

static bool take_tile(struct size size, struct tile *tile)
{
	uint32_t index = accel_atomic_add(&tiles_taken, 1);

	if (index < tile_count(size)) {
		*tile = tile_at(size, index);
		return true;
	}
	accel_group_barrier();
	if (accel_core_index() == 0)
		tiles_taken = tiles_done = 0;
	return false;
}

/* The core that completes a step of the work tells the host the percentage. */
static void report_tile(struct size size)
{
	uint32_t before = accel_atomic_add(&tiles_done, 1), count = tile_count(size);
	uint32_t step = (before + 1) * PROGRESS_STEPS / count;

	if (step > before * PROGRESS_STEPS / count)
		accel_interrupt_host(step * 100 / PROGRESS_STEPS);
}

/* The point's escape time, from zero to one. The fractional step smooths away colour bands. */
static float stay(float x, float y)
{
	for (int step = 0; step < MAX_ITERATIONS; step++) {
		float xx = x * x, yy = y * y;

		if (xx + yy > ESCAPE_SQUARED)
			return fmaxf(step + 2 - log2f(log2f(xx + yy)), 0) / MAX_ITERATIONS;
		y = 2 * x * y + C_IMAGINARY;
		x = xx - yy + C_REAL;
	}
	return 1;
}

static struct pixel shade(float level)
{
	static const float palette[][COLOURS] = {
		{ 4, 4, 24 },	   { 16, 24, 90 },    { 20, 110, 190 },
		{ 130, 225, 235 }, { 255, 245, 215 }, { 255, 170, 50 },
		{ 205, 50, 70 },   { 70, 10, 80 },    { 10, 4, 30 },
	};
	const int last = sizeof(palette) / sizeof(palette[0]) - 1;
	float place = level * last;
	int stop = place < last ? (int)place : last - 1;
	struct pixel pixel = { .alpha = 255 };

	for (int c = 0; c < COLOURS; c++)
		pixel.colour[c] = palette[stop][c] +
				  (palette[stop + 1][c] - palette[stop][c]) * (place - stop);
	return pixel;
}

ACCEL_KERNEL void draw(struct pixel *out, struct size size)
{
	float scale = VIEW_WIDTH / size.width;
	struct tile tile;

	while (take_tile(size, &tile)) {
		for (uint32_t y = tile.y; y < tile.y + tile.height; y++)
			for (uint32_t x = tile.x; x < tile.x + tile.width; x++)
				out[(size_t)y * size.width + x] =
					shade(stay((x - size.width * 0.5f) * scale,
						   (y - size.height * 0.5f) * scale));
		report_tile(size);
	}
}

ACCEL_KERNEL void filter(const struct pixel *in, struct pixel *out, struct size size)
{
	struct tile tile;

	while (take_tile(size, &tile)) {
		filter_tile(in, out, size, tile, &workspace);
		report_tile(size);
	}
}
