/* SPDX-License-Identifier: MIT */
/* What the tile rows' host code and kernels share. */
#ifndef TILES_H
#define TILES_H

#include <stdint.h>

#define TILE_SIZE 65536
#define TILE_WORDS (TILE_SIZE / sizeof(uint64_t))
#define VMEM_TILES 2

/* Depends on the order of the words. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	return (hash ^ hash >> 32) * 0x100000001b3 + word;
}

#endif
