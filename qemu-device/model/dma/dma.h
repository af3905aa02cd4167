/* SPDX-License-Identifier: MIT */
/* The DMA engine, which descriptors and cores share. It runs in a turn, without the lock. */
#ifndef RVACCEL_DMA_H
#define RVACCEL_DMA_H

#include "memory/memory.h"
#include "rvaccel_profile.h"
#include "rvaccel_sequence.h"

#define RECENT_RANGES 8
#define WALK_MAX_AXES 4

struct walk_axis {
	uint64_t count;
	uint64_t stride;
	uint64_t index;
};

/* An iterator over equal runs of bytes that nested strides lay out. */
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

/* A position in a scatter-gather list. */
struct list_cursor {
	uint64_t next; /* bus address of the segment after this one */
	uint64_t offset; /* of this segment in the side */
	uint32_t count;
	struct rvaccel_segment segment;
};

/* The source or the destination of a transfer. */
struct side {
	struct walk walk; /* over device addresses, or offsets into the list */
	uint64_t end; /* of the walk's last run, in a list */
	uint32_t access;
	bool listed;
	struct list_cursor cursor;
};

struct dma_progress {
	uint64_t left; /* bytes */
	struct side source;
	struct side destination;
	uint32_t pattern_size; /* unless zero, the pattern takes the source's place */
	uint8_t pattern[RVACCEL_MAX_PATTERN_SIZE];
};

struct sequence_cursor {
	uint32_t index; /* of the transfer */
	uint32_t tiles; /* of that transfer: those moved, and those that dma is moving */
	bool in_part; /* dma has been given this step's share of the transfer */
	struct dma_progress dma;
};

struct sequence {
	uint32_t length; /* zero until the transfers have been read and checked */
	bool poisons; /* some transfer asks for it */
	struct sequence_cursor cursor;
	struct rvaccel_transfer transfers[RVACCEL_MAX_TRANSFERS];
};

/* Address translations that an engine has used in one direction. */
struct recent_ranges {
	uint32_t current;
	uint32_t victim;
	struct rv_range ranges[RECENT_RANGES];
};

/*
 * A DMA engine's view of memory. Its cached ranges are valid for the space's generation. A function
 * that takes an engine and returns false has set its fault, or else must be called again in a later
 * turn.
 */
struct dma_engine {
	struct worker *worker;
	struct space *space;
	struct rv_range vmem; /* empty unless it works for a core */
	struct rvaccel_traffic *traffic; /* where to count what it moves, or NULL */
	uint64_t cost; /* since it last checked for preemption */
	struct rvaccel_fault fault;
	struct recent_ranges sources;
	struct recent_ranges destinations;
};

static inline uint64_t walk_address(const struct walk *walk)
{
	return walk->run_start + walk->offset;
}

static inline uint64_t walk_run_left(const struct walk *walk)
{
	return walk->run_size - walk->offset;
}

/* stride.c */
void walk_init(struct walk *walk, uint64_t address, uint64_t run_size);
/* Adds an outer axis. If it is contiguous, the run or the outermost axis grows instead. */
void walk_repeat(struct walk *walk, uint64_t count, uint64_t stride);
/* size is from 1 to walk_run_left(). count is at most what walk_pieces() gives for that size. */
struct pieces walk_pieces(const struct walk *walk, uint64_t size);
void walk_advance(struct walk *walk, uint64_t size, uint64_t count);
/* Advances a new walk by any number of bytes. */
void walk_skip(struct walk *walk, uint64_t bytes);

/* side.c */
bool side_init(struct side *side, const struct rvaccel_copy_side *place, uint32_t access,
	       uint64_t size, const struct rvaccel_repeat *repeat,
	       const struct rvaccel_pitches *pitches);
uint32_t side_translate(const struct dma_engine *engine, struct side *side, struct rv_range *range);

/* copy.c */
bool dma_run(struct dma_engine *engine, struct dma_progress *dma);
bool dma_fail(struct dma_engine *engine, uint32_t error, uint32_t access, uint64_t address);
enum rvaccel_memory_kind dma_memory_kind(const struct dma_engine *engine, const uint8_t *host);

/* sequence.c */
bool sequence_fail(struct dma_engine *engine, enum rvaccel_sequence_error error, uint32_t index);
bool sequence_check(struct dma_engine *engine, const struct rvaccel_transfer *transfer,
		    uint32_t index);
bool sequence_open(struct dma_engine *engine, struct sequence *sequence, uint32_t length);
bool sequence_step(struct dma_engine *engine, const struct sequence *sequence,
		   struct sequence_cursor *cursor);
bool sequence_seek(const struct sequence *sequence, struct sequence_cursor *cursor);
void sequence_poison_cursor(const struct sequence *sequence, struct sequence_cursor *poison_cursor);

#endif
