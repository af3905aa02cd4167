// SPDX-License-Identifier: MIT
/* Distributing a grid's blocks over the cores, and starting each block on stacks or as loops. */
#include <sys/param.h>

#include "loops.h"
#include "thread.h"

/*
 * Cores claim blocks in chunks: large enough to amortise the claim, small enough to balance load.
 */
#define CHUNK_THREADS 4096
#define CHUNKS_PER_CORE 8

#define INLINE static inline __attribute__((always_inline))

_Static_assert(ACCEL_WARP_SIZE == RVACCEL_WARP_SIZE, "the header has the format's warp size");

/* Runs threads from this one on, until one has waited. accel-cc looks this function up by name. */
__attribute__((noinline)) void __accel_run_threads(struct thread *thread)
{
	const struct block *block = block_of(thread);
	size_t *index = thread->place.index;

	thread->place.row_end = block->extent[0];
	thread->next = NULL;
	for (;; index[0] = 0) {
		size_t row = (index[2] * block->place.size[1] + index[1]) * block->place.size[0];

		thread->place.row_rank = row;
		set_thread_number(block->first_number + row + index[0]);
		block->run_row(block->args, index[0], &thread->place);
		if (!thread->place.row_end || !next_row(index, block->extent))
			return;
	}
}

INLINE void run_on_stacks(struct block *block)
{
	struct thread *thread = block->first_thread;

	for (int axis = 0; axis < 3; axis++)
		thread->place.index[axis] = 0;
	__accel_run_threads(thread);
	if (block->waiters)
		__accel_retire(thread);
}

/* accel-cc looks this function up by name. */
__attribute__((noinline)) void __accel_run_block(struct block *block, struct loops *loops,
						 kernel_block *kernel)
{
	loops->state.runs = loops->rows;
	loops->state.runs_end = loops->rows_end;
	loops->state.first_number = block->first_number;
	loops->running = loops->present;
	loops->has_split = false;
	kernel(block->args, &loops->state, &block->place, &block->first_thread->place);
}

INLINE void run_as_loops(struct block *block, struct loops *loops, kernel_block *kernel)
{
	const size_t *extent = block->extent;

	if (extent[0] != loops->extent[0] || extent[1] != loops->extent[1] ||
	    extent[2] != loops->extent[2])
		__accel_list_rows(loops, extent);
	__accel_run_block(block, loops, kernel);
}

/* Returns false if the global size leaves the block no thread. */
INLINE bool place_block(struct block *block)
{
	struct block_place *place = &block->place;

	for (int axis = 0; axis < 3; axis++) {
		size_t start = place->index[axis] * place->size[axis];

		if (start >= place->global_size[axis])
			return false;
		block->extent[axis] = MIN(place->size[axis], place->global_size[axis] - start);
		place->origin[axis] = start + place->global_offset[axis];
	}
	return true;
}

INLINE uint64_t volume(const size_t *size)
{
	return size[0] * size[1] * size[2];
}

/*
 * Cores take chunks in order, so a block may wait for an earlier one. Without loops, the blocks
 * run on stacks.
 */
INLINE void run_blocks(struct block *block, struct loops *loops, kernel_block *kernel)
{
	const size_t *size = block->place.grid_size;
	const uint64_t cores = accel_core_count(), blocks = volume(size);
	const uint64_t threads = volume(block->place.size);
	const uint64_t chunk =
		MAX(MIN(blocks / (cores * CHUNKS_PER_CORE), CHUNK_THREADS / threads), 1);
	size_t *index = block->place.index;

	for (uint64_t first = accel_core_index() * chunk; first < blocks;
	     first = cores * chunk + __ACCEL_EVALUATE(RVACCEL_INSN_CLAIM, chunk, 0)) {
		index[0] = first % size[0];
		index[1] = first / size[0] % size[1];
		index[2] = first / size[0] / size[1];
		block->first_number = first * threads;
		for (uint64_t count = MIN(chunk, blocks - first); count--;) {
			if (place_block(block))
				loops ? run_as_loops(block, loops, kernel) : run_on_stacks(block);
			next_index(index, size);
			block->first_number += threads;
		}
	}
}

/* Stacks are not zeroed between kernels, so every member that is read needs a value. */
INLINE struct block *init_block(const void *args)
{
	struct thread *thread = this_thread();
	struct block *block = (struct block *)thread - 1;

	thread->place.block = &block->place;
	thread->place.frame = NULL;
	block->place.takes_turns = false;
	block->first_thread = thread;
	block->args = args;
	return block;
}

INLINE struct block *init_grid(const void *args, const struct rvaccel_grid *grid)
{
	struct block *block = init_block(args);

	for (int axis = 0; axis < 3; axis++) {
		block->place.size[axis] = grid->block_size[axis];
		block->place.grid_size[axis] = grid->blocks[axis];
		block->place.global_size[axis] = grid->global_size[axis];
		block->place.global_offset[axis] = grid->global_offset[axis];
	}
	block->place.dynamic_shared_size = grid->dynamic_shared_size;
	return block;
}

/* Makes this core a block of one thread. */
INLINE struct block *init_group(const void *args)
{
	struct block *block = init_block(args);
	struct block_place *place = &block->place;

	for (int axis = 0; axis < 3; axis++) {
		place->index[axis] = place->origin[axis] = axis ? 0 : accel_core_index();
		place->grid_size[axis] = place->global_size[axis] = axis ? 1 : accel_core_count();
		place->size[axis] = block->extent[axis] = 1;
		place->global_offset[axis] = 0;
	}
	place->dynamic_shared_size = accel_vmem_scratch_size();
	block->first_number = accel_core_index();
	return block;
}

INLINE void init_stacks(struct block *block, kernel_row *row)
{
	block->run_row = row;
	block->waiters = block->unstarted = NULL;
	block->turn = &block->waiters;
	block->phase = 0;
	block->count = block->polls = 0;
	block->warp_waiters = 0;
	block->polled = block->yielded = block->warp_completed = false;
	block->meeting.warp = 0;
	block->meeting.arrived = block->meeting.extra_turns = 0;
}

INLINE void init_loops(struct loops *loops, const struct block *block,
		       const struct loop_layout *layout, char *memory)
{
	loops->layout = layout;
	loops->block_size = block->place.size;
	loops->state.threads = volume(block->place.size);
	loops->warps = howmany(loops->state.threads, ACCEL_WARP_SIZE);
	loops->polls = 0;
	loops->extent[0] = 0;
	loops->arrived = loops->waiting = loops->ready = NULL;
	__accel_divide_loop_memory(loops, memory);
}

/* switch.S calls these four for a kernel's entries. */

void __accel_run_grid_on_stacks(const void *args, kernel_row *row, const struct rvaccel_grid *grid)
{
	struct block *block = init_grid(args, grid);

	init_stacks(block, row);
	block->place.takes_turns = volume(block->place.size) > 1;
	run_blocks(block, NULL, NULL);
}

void __accel_run_group_on_stacks(const void *args, kernel_row *row)
{
	struct block *block = init_group(args);

	init_stacks(block, row);
	run_on_stacks(block);
}

void __accel_run_grid_as_loops(const void *args, kernel_block *kernel,
			       const struct rvaccel_grid *grid, const struct loop_layout *layout)
{
	struct block *block = init_grid(args, grid);
	struct loops loops;

	init_loops(&loops, block, layout,
		   __builtin_alloca(loop_memory_size(layout, volume(block->place.size))));
	run_blocks(block, &loops, kernel);
}

void __accel_run_group_as_loops(const void *args, kernel_block *kernel,
				const struct rvaccel_grid *no_grid,
				const struct loop_layout *layout)
{
	struct block *block = init_group(args);
	struct loops loops;

	init_loops(&loops, block, layout, __builtin_alloca(loop_memory_size(layout, 1)));
	run_as_loops(block, &loops, kernel);
}
