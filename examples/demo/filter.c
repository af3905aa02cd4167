// SPDX-License-Identifier: MIT
#include <math.h>
#include <stddef.h>

#include "filter.h"

/* How much of the blurred picture shows, and how brightly an edge glows for its slope. */
#define DIMMING 0.7f
#define GLOW 2.0f

/* What shows through a transparent pixel: grey, so that both black and white shapes have edges. */
#define BACKGROUND 128.0f

/* Half of a Gaussian with a deviation of four pixels, from the middle. The whole sums to one. */
static const float weights[BLUR_RADIUS + 1] = {
	0.0997391f, 0.0966705f, 0.0880194f, 0.0752870f, 0.0604948f, 0.0456639f,
	0.0323805f, 0.0215701f, 0.0134982f, 0.0079352f, 0.0043822f, 0.0022735f,
	0.0011080f, 0.0005073f, 0.0002182f, 0.0000882f, 0.0000335f,
};

/* The translator takes a function at a time, and is done sooner with four small ones. */
#define STAGE __attribute__((noinline))

static uint32_t tiles_along(uint32_t length)
{
	return (length + TILE - 1) / TILE;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
	return value < low ? low : value > high ? high : value;
}

uint32_t tile_count(struct size size)
{
	return tiles_along(size.width) * tiles_along(size.height);
}

struct tile tile_at(struct size size, uint32_t index)
{
	uint32_t x = index % tiles_along(size.width) * TILE;
	uint32_t y = index / tiles_along(size.width) * TILE;

	return (struct tile){ x, y, clamp(size.width - x, 0, TILE),
			      clamp(size.height - y, 0, TILE) };
}

/* Loads the tile and its margin. Beyond the picture, the nearest pixel repeats. */
static STAGE void load(const struct pixel *in, struct size size, struct tile tile,
		       struct workspace *work)
{
	const int64_t margin = (SOURCE - TILE) / 2;

	for (int64_t y = 0; y < tile.height + 2 * margin; y++) {
		const struct pixel *row =
			in + clamp(tile.y + y - margin, 0, size.height - 1) * size.width;

		for (int64_t x = 0; x < tile.width + 2 * margin; x++) {
			const struct pixel *pixel =
				&row[clamp(tile.x + x - margin, 0, size.width - 1)];
			float opacity = pixel->alpha / 255.0f;

			for (int c = 0; c < COLOURS; c++)
				work->source[y][x * COLOURS + c] =
					BACKGROUND + (pixel->colour[c] - BACKGROUND) * opacity;
		}
	}
}

/* Blurs a run of values along one axis, on which neighbours lie the stride apart. */
static inline __attribute__((always_inline)) void
blur(float *restrict to, const float *restrict from, size_t count, ptrdiff_t stride)
{
	for (size_t i = 0; i < count; i++) {
		const float *middle = from + i + BLUR_RADIUS * stride;
		float sum = weights[0] * *middle;

#pragma GCC unroll 16
		for (ptrdiff_t k = 1; k <= BLUR_RADIUS; k++)
			sum += weights[k] * (middle[-k * stride] + middle[k * stride]);
		to[i] = sum;
	}
}

static STAGE void blur_rows(struct tile tile, struct workspace *work)
{
	for (size_t y = 0; y < tile.height + SOURCE - TILE; y++)
		blur(work->rows[y], work->source[y], (tile.width + BLURRED - TILE) * COLOURS,
		     COLOURS);
}

static STAGE void blur_columns(struct tile tile, struct workspace *work)
{
	const float *rows = (const float *)&work->rows;
	const ptrdiff_t stride = BLURRED * COLOURS;

	for (size_t y = 0; y < tile.height + BLURRED - TILE; y++)
		blur(work->blurred[y], rows + y * stride, (tile.width + BLURRED - TILE) * COLOURS,
		     stride);
}

/* The Sobel operator, at the middle of three rows. */
static float slope(const float *above, const float *level, const float *below)
{
	float across = (above[COLOURS] - above[-COLOURS]) + 2 * (level[COLOURS] - level[-COLOURS]) +
		       (below[COLOURS] - below[-COLOURS]);
	float down = (below[-COLOURS] - above[-COLOURS]) + 2 * (below[0] - above[0]) +
		     (below[COLOURS] - above[COLOURS]);

	return sqrtf(across * across + down * down);
}

static STAGE void store(const struct pixel *in, struct pixel *out, struct size size,
			struct tile tile, const struct workspace *work)
{
	for (size_t y = 0; y < tile.height; y++) {
		for (size_t x = 0; x < tile.width; x++) {
			size_t index = (tile.y + y) * size.width + tile.x + x;
			struct pixel pixel = { .alpha = in[index].alpha };

			for (int c = 0; c < COLOURS; c++) {
				size_t at = (x + 1) * COLOURS + c;
				const float *level = &work->blurred[y + 1][at];
				float edge = slope(&work->blurred[y][at], level,
						   &work->blurred[y + 2][at]);
				float light = DIMMING * *level + GLOW * edge;

				pixel.colour[c] = clamp(lrintf(light), 0, 255);
			}
			out[index] = pixel;
		}
	}
}

void filter_tile(const struct pixel *in, struct pixel *out, struct size size, struct tile tile,
		 struct workspace *work)
{
	load(in, size, tile, work);
	blur_rows(tile, work);
	blur_columns(tile, work);
	store(in, out, size, tile, work);
}
