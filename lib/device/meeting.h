/* SPDX-License-Identifier: MIT */
/* The rules of waiting that threads on stacks and threads as loops have in common. */
#ifndef ACCEL_RUNTIME_MEETING_H
#define ACCEL_RUNTIME_MEETING_H

#include <accel/device.h>

#include "state.h"

/* A loop that polls may be doing work too, so it gives up the core only this often. */
#define POLLS_PER_YIELD 64

#define BIT(lane) (1U << (lane))
#define for_each_lane(lane, set)                              \
	for (size_t lane = 0; lane < ACCEL_WARP_SIZE; lane++) \
		if ((set) & BIT(lane))

/* Which lanes of a warp wait in a warp operation, and in which. */
struct warp {
	uint32_t present; /* lanes that have not returned */
	uint32_t waiting;
	uint32_t kinds[ACCEL_WARP_SIZE];
	uint32_t masks[ACCEL_WARP_SIZE];
};

/* Takes the lanes with the leader's operation and mask. Returns them if none is missing, or 0. */
static inline uint32_t take_meeting(struct warp *warp, uint32_t leader)
{
	uint32_t members = 0;

	for_each_lane(i, warp->waiting)
		if (warp->kinds[i] == warp->kinds[leader] && warp->masks[i] == warp->masks[leader])
			members |= BIT(i);
	warp->waiting &= ~members;
	return warp->masks[leader] & warp->present & ~members ? 0 : members;
}

static inline uint32_t ballot_of(uint32_t members, const uint64_t *votes)
{
	uint32_t ballot = 0;

	for_each_lane(i, members)
		ballot |= (uint32_t)votes[i] << i;
	return ballot;
}

/* The lane whose value a shuffle gives. */
static inline size_t source_of(uint32_t members, size_t lane, size_t wanted)
{
	return members == ACCEL_FULL_MASK || members & BIT(wanted) ? wanted : lane;
}

/* A fault reports gp, which tells the host the block and the thread. */
static inline void set_thread_number(uint64_t number)
{
	__asm__ volatile("mv gp, %0" : : "r"(number));
}

static inline __attribute__((always_inline, noreturn)) void report_deadlock(uint64_t number,
									    uint32_t mask)
{
	set_thread_number(number);
	__ACCEL_PERFORM(RVACCEL_INSN_ABORT, RVACCEL_ABORT_DEADLOCK, (uint64_t)mask);
	__builtin_unreachable();
}

#endif
