// SPDX-License-Identifier: MIT
/* Warp barriers, votes and shuffles. */
#include "thread.h"

/* So that a warp which spins on a vote leaves time for the one that it waits for. */
#define MAX_ENCORES 32

#define BIT(lane) (1U << (lane))
#define for_each_lane(lane, set)                              \
	for (size_t lane = 0; lane < ACCEL_WARP_SIZE; lane++) \
		if ((set) & BIT(lane))

/* Any other operation is accel_warp_active_mask(), and is the address that it returns to. */
enum {
	BARRIER,
	BALLOT,
	SHUFFLE
};

/* Which lanes of a warp wait, and for what. Going from stack to stack is what takes the time. */
struct warp {
	uint32_t present; /* lanes that have not returned */
	uint32_t waiting;
	uintptr_t operations[ACCEL_WARP_SIZE];
	uint32_t masks[ACCEL_WARP_SIZE];
};

static inline void seat(struct meeting *meeting, struct thread *thread, size_t lane)
{
	meeting->threads[lane] = thread;
	meeting->values[lane] = thread->value;
	meeting->sources[lane] = thread->source;
}

/* For lanes that have been seated. Inlined, it is much shorter for a whole warp. */
static inline __attribute__((always_inline)) void answer(struct block *block, uintptr_t operation,
							 uint32_t members)
{
	struct meeting *meeting = &block->meeting;
	uint32_t ballot = 0, count = 0;

	if (operation != SHUFFLE)
		for_each_lane(i, members)
			ballot |= (uint32_t)meeting->values[i] << i;
#pragma clang loop unroll(disable)
	for_each_lane(i, members) {
		const size_t wanted = meeting->sources[i] % ACCEL_WARP_SIZE;
		struct thread *thread = meeting->threads[i];

		thread->value = operation == SHUFFLE ?
					meeting->values[members & BIT(wanted) ? wanted : i] :
					ballot;
		thread->phase = 0;
		count++;
	}
	meeting->arrived = 0;
	block->warp_waiters -= count;
}

/* Returns the first thread of the next warp. */
static struct thread *gather(struct block *block, struct warp *warp, struct thread *thread)
{
	size_t index = rank_of(thread) / ACCEL_WARP_SIZE;

	warp->present = warp->waiting = 0;
	for (; thread && rank_of(thread) / ACCEL_WARP_SIZE == index; thread = thread->next) {
		size_t lane = rank_of(thread) % ACCEL_WARP_SIZE;

		warp->present |= BIT(lane);
		if (thread->phase != AFTER_WARP)
			continue;
		warp->waiting |= BIT(lane);
		warp->operations[lane] = thread->operation;
		warp->masks[lane] = thread->mask;
		seat(&block->meeting, thread, lane);
	}
	return thread;
}

/* Takes the lanes that ask the same as the leader, and answers them if none is missing. */
static void answer_with(struct block *block, struct warp *warp, uint32_t leader)
{
	uint32_t members = 0;

	for_each_lane(i, warp->waiting)
		if (warp->operations[i] == warp->operations[leader] &&
		    warp->masks[i] == warp->masks[leader])
			members |= BIT(i);
	warp->waiting &= ~members;
	if (warp->masks[leader] & warp->present & ~members)
		return;
	answer(block, warp->operations[leader], members);
	block->has_met = true;
}

void __accel_complete_warps(struct block *block)
{
	struct warp warp;

	block->meeting.arrived = 0;
	for (struct thread *thread = block->waited; thread && block->warp_waiters;) {
		thread = gather(block, &warp, thread);
		for (uint32_t i = 0; warp.waiting; i++)
			if (warp.waiting & BIT(i))
				answer_with(block, &warp, i);
	}
}

/* Mostly a whole warp comes in a row, and then its last lane can answer without a search. */
static inline bool completes_meeting(struct block *block, struct thread *thread)
{
	struct meeting *meeting = &block->meeting;
	const size_t warp = rank_of(thread) / ACCEL_WARP_SIZE,
		     lane = rank_of(thread) % ACCEL_WARP_SIZE;

	if (!meeting->arrived || meeting->warp != warp || meeting->operation != thread->operation) {
		if (meeting->warp != warp)
			meeting->encores = 0;
		meeting->first = block->turn;
		meeting->warp = warp;
		meeting->operation = thread->operation;
		meeting->arrived = 0;
	}
	seat(meeting, thread, lane);
	meeting->arrived |= BIT(lane);
	return meeting->arrived == ACCEL_FULL_MASK;
}

static __attribute__((noinline)) void end_meeting(struct block *block, struct thread *thread)
{
	struct meeting *meeting = &block->meeting;

	answer(block, meeting->operation, ACCEL_FULL_MASK);
	meeting->encores = (meeting->encores + 1) % MAX_ENCORES;
	if (meeting->encores) {
		__accel_go_back(thread, meeting->first);
	} else {
		block->has_met = true;
		wait_for(0);
	}
}

static inline __attribute__((always_inline)) uint64_t ask(uintptr_t operation, uint32_t mask,
							  uint64_t value, uint32_t source)
{
	struct thread *thread = this_thread();
	struct block *block = block_of(thread);

	thread->operation = operation;
	thread->mask = mask;
	thread->source = source;
	thread->value = value;
	block->warp_waiters++;
	/* Part of a warp may not go ahead, or the active mask would not find it together again. */
	if (mask == ACCEL_FULL_MASK && completes_meeting(block, thread))
		end_meeting(block, thread);
	else
		wait_for(AFTER_WARP);
	return this_thread()->value;
}

static inline uint32_t checked(uint32_t mask)
{
	if (mask != ACCEL_FULL_MASK && !(mask & BIT(rank_of(this_thread()) % ACCEL_WARP_SIZE)))
		__ACCEL_PERFORM(RVACCEL_INSN_ABORT, RVACCEL_ABORT_BAD_OPERAND, (uint64_t)mask);
	return mask;
}

void accel_warp_barrier(uint32_t mask)
{
	ask(BARRIER, checked(mask), 0, 0);
}

uint32_t accel_warp_ballot(uint32_t mask, bool predicate)
{
	return ask(BALLOT, checked(mask), predicate, 0);
}

uint32_t accel_warp_active_mask(void)
{
	return ask((uintptr_t)__builtin_return_address(0), 0, true, 0);
}

uint64_t __accel_shuffle(uint32_t mask, uint64_t word, uint32_t source)
{
	return ask(SHUFFLE, checked(mask), word, source);
}
