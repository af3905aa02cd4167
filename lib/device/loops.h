/* SPDX-License-Identifier: MIT */
/*
 * The threads of a block, when accel-cc has turned the kernel into loops.
 *
 * The running threads go through a region together. While they are all of the block's threads, no
 * wait takes any time. If they leave a region by different exits, they split into sets, and the
 * set at the earliest region runs first, so that it catches up and merges with the others.
 *
 * Profiles tell barrier time by the prefix __accel_loops_ of the out-of-line functions.
 */
#ifndef ACCEL_RUNTIME_LOOPS_H
#define ACCEL_RUNTIME_LOOPS_H

#include "meeting.h"

struct loops {
	struct loop_state state; /* first: the kernel passes its address back */
	const struct loop_layout *layout;
	const size_t *block_size;
	size_t warps;
	uint32_t polls;

	/* All of a block's threads. These last while blocks have the same extent. */
	size_t extent[3];
	struct thread_run *rows, *rows_end;
	uint32_t present[MAX_WARPS];

	const uint32_t *running;
	struct thread_set *arrived; /* just split off; the kernel is still storing their values */
	struct thread_set *waiting;
	struct thread_set *ready; /* released, and each to run a region before any goes on */

	/* The rest is valid once threads have split up in this block. */
	bool has_split;
	bool has_whole_warps; /* the running threads share no warp with others, and none is ready */
	uint32_t limit; /* the running threads can pass the joins of regions before this one */
	uint32_t changed_warps; /* those in which an operation may have become complete */
	uint32_t live[MAX_WARPS];
	uint32_t lanes[MAX_WARPS];
	struct thread_run *runs;
	struct thread_set *free_sets;
	char *sets, *next_set;
};

/* loops.c */
void __accel_divide_loop_memory(struct loops *loops, char *memory);
void __accel_list_rows(struct loops *loops, const size_t *extent);

/* exchange.c. These give threads the results of what they waited for. */
void __accel_loops_exchange(struct loops *loops, enum wait_kind kind, size_t warp,
			    uint32_t members);
void __accel_loops_release(struct loops *loops, enum wait_kind kind, const uint32_t *lanes);

/* The kernel calls these. */

/* Ends a wait of all the threads that have not returned. */
void __accel_loops_complete(struct loops *loops, enum wait_kind kind);
/* The running threads that took the exit will wait at the site. Returns their uniform values. */
uint64_t *__accel_loops_split(struct loops *loops, uint32_t exit, const struct wait_site *site);
/* Returns the next region to run, with the state set for it, or NO_REGION at the block's end. */
uint32_t __accel_loops_resume(struct loops *loops);

#endif
