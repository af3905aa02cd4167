// SPDX-License-Identifier: MIT
/* Distributing a grid's blocks over the cores, and running each block's threads. */
#include <rvaccel_program.h>
#include <sys/param.h>

#include "thread.h"

/*
 * Cores claim blocks in chunks: large enough to amortise the claim, small enough to balance load.
 */
#define CHUNK_THREADS 4096
#define CHUNKS_PER_CORE 8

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
		block->run_row(block->args, index[0]);
		if (!thread->place.row_end || !next_row(index, block->extent))
			return;
	}
}

static void run_block(struct block *block, struct thread *thread)
{
	struct __accel_block *place = &block->place;

	for (int axis = 0; axis < 3; axis++) {
		size_t start = place->index[axis] * place->size[axis];

		if (start >= place->global_size[axis])
			return;
		block->extent[axis] = MIN(place->size[axis], place->global_size[axis] - start);
		place->origin[axis] = start + place->global_offset[axis];
		thread->place.index[axis] = 0;
	}
	__accel_run_threads(thread);
	if (block->waiters)
		__accel_retire(thread);
}

static void run_chunk(struct block *block, uint64_t first, uint64_t count, uint64_t threads)
{
	const size_t *size = block->place.grid_size;
	size_t *index = block->place.index;

	index[0] = first % size[0];
	index[1] = first / size[0] % size[1];
	index[2] = first / size[0] / size[1];
	for (block->first_number = first * threads; count--; block->first_number += threads) {
		run_block(block, block->first_thread);
		next_index(index, size);
	}
}

/* Stacks are not zeroed between kernels, so every member that is read needs a value. */
static struct block *init_block(struct thread *thread)
{
	struct block *block = (struct block *)thread - 1;

	thread->place.block = &block->place;
	block->waiters = block->unstarted = NULL;
	block->turn = &block->waiters;
	block->phase = 0;
	block->count = 0;
	block->warp_waiters = 0;
	block->yielded = block->warp_completed = false;
	block->meeting.warp = 0;
	block->meeting.arrived = block->meeting.extra_turns = 0;
	block->first_thread = thread;
	return block;
}

/* Cores take chunks in order, so a block may wait for an earlier one. */
void __accel_run_grid(const void *args, kernel_row *run_row, const struct rvaccel_grid *grid)
{
	struct block *block = init_block(this_thread());
	uint64_t cores = accel_core_count(), blocks = 1, threads = 1, chunk;

	for (int axis = 0; axis < 3; axis++) {
		block->place.size[axis] = grid->block_size[axis];
		block->place.grid_size[axis] = grid->blocks[axis];
		block->place.global_size[axis] = grid->global_size[axis];
		block->place.global_offset[axis] = grid->global_offset[axis];
		blocks *= grid->blocks[axis];
		threads *= grid->block_size[axis];
	}
	block->place.dynamic_shared_size = grid->dynamic_shared_size;
	block->run_row = run_row;
	block->args = args;

	chunk = MAX(MIN(blocks / (cores * CHUNKS_PER_CORE), CHUNK_THREADS / threads), 1);
	for (uint64_t first = accel_core_index() * chunk; first < blocks;
	     first = cores * chunk + __ACCEL_EVALUATE(RVACCEL_INSN_CLAIM, chunk, 0))
		run_chunk(block, first, MIN(chunk, blocks - first), threads);
}

/* Makes this core a block of one thread. Returns args, for the entry stub. */
const void *__accel_join_group(const void *args)
{
	struct thread *thread = this_thread();
	struct block *block = init_block(thread);
	struct __accel_block *place = &block->place;

	for (int axis = 0; axis < 3; axis++) {
		place->index[axis] = place->origin[axis] = axis ? 0 : accel_core_index();
		place->grid_size[axis] = place->global_size[axis] = axis ? 1 : accel_core_count();
		place->size[axis] = block->extent[axis] = 1;
		place->global_offset[axis] = thread->place.index[axis] = 0;
	}
	place->dynamic_shared_size = accel_vmem_scratch_size();
	block->first_number = accel_core_index();
	thread->place.row_rank = 0;
	thread->place.row_end = 1;
	thread->next = NULL;
	return args;
}
