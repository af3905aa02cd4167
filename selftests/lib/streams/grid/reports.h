/* SPDX-License-Identifier: MIT */
/* What the grid tests and their kernels tell each other. */
#ifndef GRID_REPORTS_H
#define GRID_REPORTS_H

#include <stdint.h>

struct place {
	struct accel_dim3 thread, block, global, block_size, grid_size, global_size, global_offset;
	uint32_t runs, core, rank, threads, lane, warp, warps;
};

#define PRIVATE_WORDS 3000

struct totals {
	int32_t sum, least;
	uint32_t bits, up, down;
	uint64_t greatest;
	float float_sum, float_least, swapped, swapped_out;
	double double_greatest, product;
};

enum warp_operation {
	WARP_RETURN,
	WARP_SHUFFLE,
	WARP_UP,
	WARP_DOWN,
	WARP_XOR,
	WARP_BALLOT,
	WARP_ANY,
	WARP_ALL,
	WARP_BARRIER,
	WARP_OPERATIONS,
	WARP_BLOCK_BARRIER = WARP_OPERATIONS,
};

/* One thread's part in one step. */
struct warp_step {
	uint32_t operation, mask, operand, width;
	uint64_t value, result;
};

#endif
