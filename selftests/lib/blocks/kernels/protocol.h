/* SPDX-License-Identifier: MIT */
/* What the tests and their kernels agree on. */
#ifndef BLOCKS_PROTOCOL_H
#define BLOCKS_PROTOCOL_H

#include <stdint.h>

/* The size of the zeroed global memory that a kernel gets. */
#define MEMORY_WORDS 4096

/* More iterations than a loop that spins has before its lanes are left behind. */
#define LONG_ROUNDS 100

#define GUARDED_WORDS 16
#define LARGE_PRIVATE_WORDS 8192
#define TILE_BYTES (48 * 1024)
#define SCRATCH_WORDS 1024

/* A thread's input. Unlike with the rank itself, sums over different threads seldom agree. */
static inline uint32_t value_of(uint32_t rank)
{
	return rank * rank * 2654435761U + 1;
}

struct small_struct {
	uint32_t first, second;
};

struct large_struct {
	uint32_t words[40];
};

#endif
