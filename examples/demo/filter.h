/* SPDX-License-Identifier: MIT */
/* The filter, which is compiled for both the cores and the CPU. */
#ifndef FILTER_H
#define FILTER_H

#include <stdint.h>

enum {
	TILE = 64,
	BLUR_RADIUS = 16,
	/* Finding a tile's edges takes one more blurred pixel on each side. */
	BLURRED = TILE + 2,
	SOURCE = BLURRED + 2 * BLUR_RADIUS,
	COLOURS = 3,
};

struct pixel {
	uint8_t colour[COLOURS];
	uint8_t alpha;
};

struct size {
	uint32_t width, height;
};

/* Room for the stages of one tile. It fits in a core's VMEM. */
struct workspace {
	float source[SOURCE][SOURCE * COLOURS];
	float rows[SOURCE][BLURRED * COLOURS];
	float blurred[BLURRED][BLURRED * COLOURS];
};

/* The pixels of one tile, which is smaller at the picture's right and bottom. */
struct tile {
	uint32_t x, y, width, height;
};

uint32_t tile_count(struct size size);
struct tile tile_at(struct size size, uint32_t index);

/* Blurs the tile, dims it, and lights up its edges. */
void filter_tile(const struct pixel *in, struct pixel *out, struct size size, struct tile tile,
		 struct workspace *work);

#endif
