/* SPDX-License-Identifier: MIT */
#ifndef CONVOLVE_H
#define CONVOLVE_H

/* The output. The input is larger by the halo, and so is each of its tiles. */
#define WIDTH 421
#define HEIGHT 309
#define TAPS 5
#define HALO (TAPS - 1)

/* A strip is a row of tiles. The last strip is short, and each ends with a narrow tile. */
#define TILE_WIDTH 64
#define TILE_HEIGHT 16
#define WHOLE_TILES (WIDTH / TILE_WIDTH)
#define EDGE_WIDTH (WIDTH % TILE_WIDTH)

_Static_assert(WHOLE_TILES % 2 == 0, "the whole tiles go to the two buffers in pairs");
_Static_assert(EDGE_WIDTH, "a strip ends with a narrow tile");

/* The transfers of both sequences. */
enum {
	WHOLE,
	EDGE
};

struct filter {
	int8_t weights[TAPS][TAPS];
};

#endif
