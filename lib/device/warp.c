// SPDX-License-Identifier: MIT
/* Warp barriers, votes, shuffles and joins, for threads on stacks. */
#include "thread.h"

/* Limits a warp's turns ahead of the round, so that spinning on a vote starves no other warp. */
#define MAX_EXTRA_TURNS 32

static inline void record_lane(struct meeting *meeting, struct thread *thread, size_t lane)
{
	meeting->threads[lane] = thread;
	meeting->values[lane] = thread->value;
	meeting->sources[lane] = thread->source;
}

/* The members have been through record_lane(). Inlining specialises this for a whole warp. */
static inline __attribute__((always_inline)) void
give_results(struct block *block, enum wait_kind operation, uint32_t members)
{
	struct meeting *meeting = &block->meeting;
	const uint32_t ballot = operation == WAIT_SHUFFLE ? 0 : ballot_of(members, meeting->values);
	uint32_t count = 0;

#pragma clang loop unroll(disable)
	for_each_lane(i, members) {
		const size_t wanted = meeting->sources[i] % ACCEL_WARP_SIZE;
		struct thread *thread = meeting->threads[i];

		thread->value = operation == WAIT_SHUFFLE ?
					meeting->values[source_of(members, i, wanted)] :
					ballot;
		thread->phase = 0;
		count++;
	}
	meeting->arrived = 0;
	block->warp_waiters -= count;
}

/* The lanes of a warp that wait for it, but not in a warp operation. */
struct other_lanes {
	uint32_t joining, polling;
};

/* Returns the first thread of the next warp. */
static struct thread *collect_warp(struct block *block, struct warp *warp,
				   struct other_lanes *others, struct thread *thread)
{
	size_t index = rank_of(thread) / ACCEL_WARP_SIZE;

	warp->present = warp->waiting = others->joining = others->polling = 0;
	for (; thread && rank_of(thread) / ACCEL_WARP_SIZE == index; thread = thread->next) {
		size_t lane = rank_of(thread) % ACCEL_WARP_SIZE;

		warp->present |= BIT(lane);
		if (thread->phase != WAITING_FOR_WARP)
			continue;
		if (thread->operation == WAIT_JOIN)
			others->joining |= BIT(lane);
		else if (thread->operation == WAIT_POLL)
			others->polling |= BIT(lane);
		else
			warp->waiting |= BIT(lane);
		warp->kinds[lane] = thread->operation;
		warp->masks[lane] = thread->mask;
		record_lane(&block->meeting, thread, lane);
	}
	return thread;
}

static inline size_t depth_of(const struct call_frame *frame)
{
	size_t depth = 0;

	for (; frame; frame = frame->caller)
		depth++;
	return depth;
}

/* Negative if a is at the earlier place. The outermost frame in which they differ decides. */
static inline int compare_places(const struct call_frame *a, const struct call_frame *b)
{
	ptrdiff_t excess = depth_of(a) - depth_of(b);
	int order = (excess < 0) - (excess > 0);

	for (; excess > 0; excess--)
		a = a->caller;
	for (; excess < 0; excess++)
		b = b->caller;
	for (; a; a = a->caller, b = b->caller)
		if (a->site != b->site)
			order = a->site < b->site ? -1 : 1;
	return order;
}

static inline uint32_t earliest_lanes(struct thread *const *threads, uint32_t joining)
{
	const struct call_frame *earliest = NULL;
	uint32_t members = 0;

	for_each_lane(i, joining) {
		const int order = members ? compare_places(threads[i]->place.frame, earliest) : -1;

		if (order < 0) {
			earliest = threads[i]->place.frame;
			members = 0;
		}
		if (order <= 0)
			members |= BIT(i);
	}
	return members;
}

void __accel_complete_warps(struct block *block)
{
	struct other_lanes others;
	struct warp warp;

	block->meeting.arrived = 0;
	for (struct thread *thread = block->waiters; thread && block->warp_waiters;) {
		uint32_t completed = 0, released;

		thread = collect_warp(block, &warp, &others, thread);
		for (uint32_t i = 0; warp.waiting; i++) {
			const uint32_t members = warp.waiting & BIT(i) ? take_meeting(&warp, i) : 0;

			if (members)
				give_results(block, warp.kinds[i], members);
			completed |= members;
		}
		/* Lanes that completed an operation may be behind those at a join. */
		if (others.joining)
			released = completed ?
					   0 :
					   earliest_lanes(block->meeting.threads, others.joining);
		else
			released = others.polling;
		if (released)
			give_results(block, WAIT_JOIN, released);
		block->warp_completed |= completed || released;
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

static inline __attribute__((always_inline)) uint64_t warp_operation(enum wait_kind operation,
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

/* Inlined here, so that the fault's return address is in the kernel. Loops call it. */
__attribute__((always_inline, noreturn)) void __accel_bad_mask(uint32_t mask)
{
	__ACCEL_PERFORM(RVACCEL_INSN_ABORT, RVACCEL_ABORT_BAD_OPERAND, (uint64_t)mask);
	__builtin_unreachable();
}

static inline uint32_t check_mask(uint32_t mask)
{
	if (mask != ACCEL_FULL_MASK && !(mask & BIT(rank_of(this_thread()) % ACCEL_WARP_SIZE)))
		__accel_bad_mask(mask);
	return mask;
}

void accel_warp_barrier(uint32_t mask)
{
	warp_operation(WAIT_WARP_BARRIER, check_mask(mask), 0, 0);
}

uint32_t accel_warp_ballot(uint32_t mask, bool predicate)
{
	return warp_operation(WAIT_BALLOT, check_mask(mask), predicate, 0);
}

uint64_t __accel_shuffle(uint32_t mask, uint64_t word, uint32_t source)
{
	return warp_operation(WAIT_SHUFFLE, check_mask(mask), word, source);
}

/*
 * Waits for the lanes that are at earlier places, and returns those that are at this one. accel-cc
 * calls it, having set the thread's frame. Without lines, a debugger steps over it.
 */
__attribute__((nodebug, noinline)) uint32_t __accel_join(void)
{
	return warp_operation(WAIT_JOIN, 0, true, 0);
}

/* For assembly and calls by pointer, which have only a return address to tell places apart. */
uint32_t accel_warp_active_mask(void)
{
	struct thread_place *place = &this_thread()->place;
	const struct call_frame frame = { place->frame, (uintptr_t)__builtin_return_address(0) };
	uint32_t lanes;

	place->frame = &frame;
	lanes = __accel_join();
	place->frame = frame.caller;
	return lanes;
}
