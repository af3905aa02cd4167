/* SPDX-License-Identifier: MIT */
/*
 * A walk over equal runs of bytes that nested strides lay out. Plain data. Addresses wrap, so a
 * stride may be negative, and runs may overlap or repeat.
 */
#ifndef RVACCEL_STRIDE_H
#define RVACCEL_STRIDE_H

#include <stdint.h>

#define WALK_MAX_AXES 4

struct walk_axis {
	uint64_t count;
	uint64_t stride;
	uint64_t index;
};

struct walk {
	uint64_t run_start;
	uint64_t run_size;
	uint64_t offset; /* in the run */
	uint32_t axis_count;
	struct walk_axis axes[WALK_MAX_AXES]; /* innermost first */
};

/* Pieces of one size at equal distances. */
struct pieces {
	uint64_t count;
	int64_t stride;
};

void walk_init(struct walk *walk, uint64_t address, uint64_t run_size);
/* Repeats all of the walk so far. What is packed becomes a longer run, or a longer axis. */
void walk_repeat(struct walk *walk, uint64_t count, uint64_t stride);

/* Size is from one to walk_run_left(), and count at most what walk_pieces() gives for it. */
struct pieces walk_pieces(const struct walk *walk, uint64_t size);
void walk_advance(struct walk *walk, uint64_t size, uint64_t count);
/* Takes a walk from its first byte over any number of them. */
void walk_skip(struct walk *walk, uint64_t bytes);

static inline uint64_t walk_address(const struct walk *walk)
{
	return walk->run_start + walk->offset;
}

static inline uint64_t walk_run_left(const struct walk *walk)
{
	return walk->run_size - walk->offset;
}

#endif
