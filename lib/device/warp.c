// SPDX-License-Identifier: MIT
/* Warp barriers, votes and shuffles. */
#include "thread.h"

#define BIT(lane) (1U << (lane))
#define for_each_lane(lane, set)                                           \
	for (uint32_t lane = 0, rest_ = (set); rest_; lane++, rest_ >>= 1) \
		if (rest_ & 1)

/* Any other operation is accel_warp_active_mask(), and is the address that it returns to. */
enum {
	BARRIER,
	BALLOT,
	SHUFFLE
};

/* A copy of what the lanes ask, since going from stack to stack is what takes the time. */
struct warp {
	uint32_t present; /* lanes that have not returned */
	uint32_t waiting;
	struct lane {
		struct thread *thread;
		uintptr_t operation;
		uint32_t mask, source;
		uint64_t value;
	} lanes[ACCEL_WARP_SIZE];
};

/* Returns the first thread of the next warp. */
static struct thread *gather(struct warp *warp, struct thread *thread)
{
	size_t index = rank_of(thread) / ACCEL_WARP_SIZE;

	warp->present = warp->waiting = 0;
	for (; thread && rank_of(thread) / ACCEL_WARP_SIZE == index; thread = thread->next) {
		size_t lane = rank_of(thread) % ACCEL_WARP_SIZE;

		warp->present |= BIT(lane);
		if (thread->phase != AFTER_WARP)
			continue;
		warp->waiting |= BIT(lane);
		warp->lanes[lane] = (struct lane){ thread, thread->operation, thread->mask,
						   thread->source, thread->value };
	}
	return thread;
}

/* Takes the lanes that ask the same as the leader, and answers them if none is missing. */
static uint32_t answer(struct warp *warp, const struct lane *leader)
{
	uint32_t members = 0, ballot = 0, answered = 0;

	for_each_lane(i, warp->waiting)
	{
		const struct lane *lane = &warp->lanes[i];

		if (lane->operation == leader->operation && lane->mask == leader->mask) {
			members |= BIT(i);
			ballot |= (uint32_t)lane->value << i;
		}
	}
	warp->waiting &= ~members;
	if (leader->mask & warp->present & ~members)
		return 0;

	for_each_lane(i, members)
	{
		const struct lane *lane = &warp->lanes[i];
		uint32_t source = members & BIT(lane->source) ? lane->source : i;

		lane->thread->value = leader->operation == SHUFFLE ? warp->lanes[source].value :
								     ballot;
		lane->thread->phase = 0;
		answered++;
	}
	return answered;
}

bool __accel_complete_warps(struct block *block)
{
	uint32_t answered = 0;
	struct warp warp;

	for (struct thread *thread = block->waited; thread && answered < block->warp_waiters;) {
		thread = gather(&warp, thread);
		for (uint32_t i = 0; warp.waiting; i++)
			if (warp.waiting & BIT(i))
				answered += answer(&warp, &warp.lanes[i]);
	}
	block->warp_waiters -= answered;
	return answered;
}

static inline uint64_t ask(uintptr_t operation, uint32_t mask, uint64_t value, uint32_t source)
{
	struct thread *thread = this_thread();

	thread->operation = operation;
	thread->mask = mask;
	thread->source = source;
	thread->value = value;
	block_of(thread)->warp_waiters++;
	wait_for(AFTER_WARP);
	return this_thread()->value;
}

static inline uint32_t checked(uint32_t mask)
{
	if (!(mask & BIT(rank_of(this_thread()) % ACCEL_WARP_SIZE)))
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
