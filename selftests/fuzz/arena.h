/* SPDX-License-Identifier: MIT */
/*
 * A few patches of each memory, page tables that lead to them, and a reference that works out byte
 * by byte what an operation must do there. The reference shares no code with the model.
 */
#ifndef ARENA_H
#define ARENA_H

#include "bench.h"
#include "rvaccel_sequence.h"

#define PATCHES 6
#define PATCH_PAGES 4
#define PATCH_SIZE (PATCH_PAGES * PAGE)
#define TABLES 6

/* The table of level 0 that maps FREE_ADDRESS at first. It starts empty. */
#define LEAF_TABLE 2

/* Not a device error: the reference cannot predict the result, so the operation is not run. */
#define UNKNOWN UINT32_MAX

struct patch {
	enum rvaccel_target target;
	uint64_t address;
};

/* The patches of host memory come first. */
#define HOST_PATCHES 2
extern const struct patch patches[PATCHES];

/* Where an operation reads or writes. With no segments, addresses are the space's. */
struct place {
	const struct rvaccel_segment *segments; /* those before the list's end or first defect */
	size_t segment_count;
};

/* Follows bench_begin(). */
void arena_begin(void);
uint64_t arena_table(uint32_t index);
/* The entry at which the walk for an address ends, or NULL if it is not in the arena's tables. */
__u64 *arena_last_entry(uint64_t address);

/* These add to the prediction, which ends at its first error. They return whether it goes on. */
bool predict_error(uint32_t error);
bool predict_access(uint64_t address, uint32_t access);
bool predict_read(const struct place *place, uint64_t address, uint8_t *byte);
bool predict_write(const struct place *place, uint64_t address, uint8_t byte);
void predict_copy(const struct rvaccel_descriptor *descriptor, const struct place *destination,
		  const struct place *source);
void predict_fill(const struct rvaccel_fill *fill);
void predict_pass(const struct rvaccel_transfer *transfers, uint32_t count);

/*
 * Runs the descriptor, checks its fault and every patch against the prediction, and starts the next
 * prediction. Returns the error, or UNKNOWN if it ran nothing.
 */
uint32_t arena_check(struct rvaccel_descriptor descriptor, const void *args);
/* Runs the descriptor briefly, and checks that only the leaf table's writable pages changed. */
void arena_check_confined(struct rvaccel_descriptor descriptor, const void *args);

#endif
