// SPDX-License-Identifier: MIT
/* Warp barriers, votes and shuffles. */
#include "thread.h"

/* Limits a warp's turns ahead of the round, so that spinning on a vote starves no other warp. */
#define MAX_EXTRA_TURNS 32

#define BIT(lane) (1U << (lane))
#define for_each_lane(lane, set)                              \
	for (size_t lane = 0; lane < ACCEL_WARP_SIZE; lane++) \
		if ((set) & BIT(lane))

/* accel_warp_active_mask() uses its return address as the operation, to tell call sites apart. */
enum {
	BARRIER,
	BALLOT,
	SHUFFLE
};

/* Which lanes of a warp wait, and for what. Copied here because reading each stack is slow. */
struct warp {
	uint32_t present; /* lanes that have not returned */
	uint32_t waiting;
	uintptr_t operations[ACCEL_WARP_SIZE];
	uint32_t masks[ACCEL_WARP_SIZE];
};

static inline void record_lane(struct meeting *meeting, struct thread *thread, size_t lane)
{
	meeting->threads[lane] = thread;
	meeting->values[lane] = thread->value;
	meeting->sources[lane] = thread->source;
}

/* The members have been through record_lane(). Inlining specialises this for a whole warp. */
static inline __attribute__((always_inline)) void
give_results(struct block *block, uintptr_t operation, uint32_t members)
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
static struct thread *collect_warp(struct block *block, struct warp *warp, struct thread *thread)
{
	size_t index = rank_of(thread) / ACCEL_WARP_SIZE;

	warp->present = warp->waiting = 0;
	for (; thread && rank_of(thread) / ACCEL_WARP_SIZE == index; thread = thread->next) {
		size_t lane = rank_of(thread) % ACCEL_WARP_SIZE;

		warp->present |= BIT(lane);
		if (thread->phase != WAITING_FOR_WARP)
			continue;
		warp->waiting |= BIT(lane);
		warp->operations[lane] = thread->operation;
		warp->masks[lane] = thread->mask;
		record_lane(&block->meeting, thread, lane);
	}
	return thread;
}

/* Takes the lanes with the leader's operation and mask, and completes it if none is missing. */
static void complete_operation(struct block *block, struct warp *warp, uint32_t leader)
{
	uint32_t members = 0;

	for_each_lane(i, warp->waiting)
		if (warp->operations[i] == warp->operations[leader] &&
		    warp->masks[i] == warp->masks[leader])
			members |= BIT(i);
	warp->waiting &= ~members;
	if (warp->masks[leader] & warp->present & ~members)
		return;
	give_results(block, warp->operations[leader], members);
	block->warp_completed = true;
}

void __accel_complete_warps(struct block *block)
{
	struct warp warp;

	block->meeting.arrived = 0;
	for (struct thread *thread = block->waiters; thread && block->warp_waiters;) {
		thread = collect_warp(block, &warp, thread);
		for (uint32_t i = 0; warp.waiting; i++)
			if (warp.waiting & BIT(i))
				complete_operation(block, &warp, i);
	}
}

/* Usually a whole warp arrives consecutively, so its last lane can complete it with no search. */
static inline bool completes_meeting(struct block *block, struct thread *thread)
{
	struct meeting *meeting = &block->meeting;
	const size_t warp = rank_of(thread) / ACCEL_WARP_SIZE,
		     lane = rank_of(thread) % ACCEL_WARP_SIZE;

	if (!meeting->arrived || meeting->warp != warp || meeting->operation != thread->operation) {
		if (meeting->warp != warp)
			meeting->extra_turns = 0;
		meeting->first = block->turn;
		meeting->warp = warp;
		meeting->operation = thread->operation;
		meeting->arrived = 0;
	}
	record_lane(meeting, thread, lane);
	meeting->arrived |= BIT(lane);
	return meeting->arrived == ACCEL_FULL_MASK;
}

static __attribute__((noinline)) void end_meeting(struct block *block, struct thread *thread)
{
	struct meeting *meeting = &block->meeting;

	give_results(block, meeting->operation, ACCEL_FULL_MASK);
	meeting->extra_turns = (meeting->extra_turns + 1) % MAX_EXTRA_TURNS;
	if (meeting->extra_turns) {
		__accel_go_back(thread, meeting->first);
	} else {
		block->warp_completed = true;
		wait_for(0);
	}
}

static inline __attribute__((always_inline)) uint64_t warp_operation(uintptr_t operation,
								     uint32_t mask, uint64_t value,
								     uint32_t source)
{
	struct thread *thread = this_thread();
	struct block *block = block_of(thread);

	thread->operation = operation;
	thread->mask = mask;
	thread->source = source;
	thread->value = value;
	block->warp_waiters++;
	/* Only a whole warp may run ahead, or the active mask would show its lanes as diverged. */
	if (mask == ACCEL_FULL_MASK && completes_meeting(block, thread))
		end_meeting(block, thread);
	else
		wait_for(WAITING_FOR_WARP);
	return this_thread()->value;
}

static inline uint32_t check_mask(uint32_t mask)
{
	if (mask != ACCEL_FULL_MASK && !(mask & BIT(rank_of(this_thread()) % ACCEL_WARP_SIZE)))
		__ACCEL_PERFORM(RVACCEL_INSN_ABORT, RVACCEL_ABORT_BAD_OPERAND, (uint64_t)mask);
	return mask;
}

void accel_warp_barrier(uint32_t mask)
{
	warp_operation(BARRIER, check_mask(mask), 0, 0);
}

uint32_t accel_warp_ballot(uint32_t mask, bool predicate)
{
	return warp_operation(BALLOT, check_mask(mask), predicate, 0);
}

uint32_t accel_warp_active_mask(void)
{
	return warp_operation((uintptr_t)__builtin_return_address(0), 0, true, 0);
}

uint64_t __accel_shuffle(uint32_t mask, uint64_t word, uint32_t source)
{
	return warp_operation(SHUFFLE, check_mask(mask), word, source);
}
