// SPDX-License-Identifier: MIT
/* The cooperative scheduler of a block's threads. thread.h describes it. */
#include "thread.h"

static __attribute__((noreturn, noinline)) void barrier_deadlock(const struct block *block)
{
	const struct thread *stuck = block->waiters;

	while (stuck->phase != WAITING_FOR_WARP)
		stuck = stuck->next;
	report_deadlock(block->first_number + rank_of(stuck), stuck->mask);
}

/* Makes at least one thread able to run. */
static __attribute__((noinline)) void end_round(struct block *block)
{
	bool warps_completed;

	if (block->warp_waiters)
		__accel_complete_warps(block);
	warps_completed = block->warp_completed;
	block->warp_completed = false;

	if (block->yielded || (block->polled && ++block->polls % POLLS_PER_YIELD == 0))
		__ACCEL_PERFORM(RVACCEL_INSN_YIELD, 0, 0);
	block->yielded = block->polled = false;

	if (warps_completed)
		return;
	if (block->warp_waiters)
		barrier_deadlock(block);
	block->phase++;
	block->last_count = block->count;
	block->count = 0;
}

/* The first thread from the link on that can run in this round, or NULL. */
static inline struct thread *find_turn(struct block *block, struct thread **link)
{
	while (*link && (*link)->phase > block->phase)
		link = &(*link)->next;
	block->turn = link;
	return *link;
}

static inline void resume(struct thread *thread, struct thread *next)
{
	if (next != thread)
		__accel_switch(next->sp);
}

/* At the end of the list of waiters: starts the remaining threads, or else the next round. */
static __attribute__((noinline)) void start_round(struct thread *thread, struct block *block)
{
	struct thread *unstarted = block->unstarted;

	if (unstarted) {
		block->unstarted = NULL;
		__accel_start_stack(unstarted);
		return;
	}
	if (block->waiters)
		end_round(block);
	resume(thread, find_turn(block, &block->waiters) ?: block->first_thread);
}

/* Only tail calls, so that the fast path needs no stack frame. */
static inline void pass_turn(struct thread *thread, struct thread **link)
{
	struct block *block = block_of(thread);
	struct thread *next = find_turn(block, link);

	if (next)
		__accel_switch(next->sp);
	else
		start_round(thread, block);
}

/* At a thread's first wait: lists it as a waiter, and prepares the next stack for the rest. */
static __attribute__((noinline)) void enlist(struct thread *thread)
{
	struct block *block = block_of(thread);
	struct thread *successor = (struct thread *)((char *)thread + RVACCEL_STACK_STRIDE);
	const size_t *own = thread->place.index;
	size_t index[3] = { own[0], own[1], own[2] };

	thread->place.row_end = 0;
	*block->turn = thread;
	block->turn = &thread->next;
	if (!next_index(index, block->extent))
		return;
	successor->place = (struct thread_place){ .block = &block->place,
						  .index = { index[0], index[1], index[2] } };
	((struct block_place *)successor)[-1] = block->place;
	block->unstarted = successor;
}

static __attribute__((noinline)) void wait_first(struct thread *thread)
{
	enlist(thread);
	start_round(thread, block_of(thread));
}

void __accel_go_back(struct thread *thread, struct thread **link)
{
	if (thread->place.row_end)
		enlist(thread);
	block_of(thread)->turn = link;
	resume(thread, *link);
}

void __accel_wait_slowly(struct thread *thread)
{
	if (thread->place.row_end)
		wait_first(thread);
	else
		pass_turn(thread, &thread->next);
}

void __accel_retire(struct thread *thread)
{
	struct thread **link = block_of(thread)->turn;

	if (!thread->place.row_end)
		*link = thread->next;
	pass_turn(thread, link);
}

/* The entry point of every stack but the first. */
void __accel_run_stack(struct thread *thread)
{
	__accel_run_threads(thread);
	__accel_retire(thread);
}

/* Two loops that poll in turn would otherwise keep the lanes at a later join there for ever. */
static inline void wait_for_joins(struct thread *thread)
{
	thread->operation = WAIT_POLL;
	block_of(thread)->warp_waiters++;
	wait_for(WAITING_FOR_WARP);
}

void accel_yield(void)
{
	struct thread *thread = this_thread();

	block_of(thread)->yielded = true;
	wait_for_joins(thread);
}

/* accel-cc calls this from loops that poll. Without lines, a debugger steps over it. */
__attribute__((nodebug)) void __accel_poll(void)
{
	struct thread *thread = this_thread();

	block_of(thread)->polled = true;
	wait_for_joins(thread);
}

void accel_block_barrier(void)
{
	struct thread *thread = this_thread();

	wait_for(block_of(thread)->phase + 1);
}

uint32_t accel_block_barrier_count(bool predicate)
{
	struct block *block = block_of(this_thread());

	block->count += predicate;
	accel_block_barrier();
	return block->last_count;
}
