// SPDX-License-Identifier: MIT
/* The results of shuffles, votes and counting barriers, for a block that runs as loops. */
#include "loops.h"

/* Inlining specialises this for a whole warp. */
static inline __attribute__((always_inline)) void
exchange(struct loop_state *state, enum wait_kind kind, size_t warp, uint32_t members)
{
	const uint64_t *operands = state->operands + warp * ACCEL_WARP_SIZE;
	const uint8_t *sources = state->sources + warp * ACCEL_WARP_SIZE;
	uint64_t *results = state->results + warp * ACCEL_WARP_SIZE;

	if (kind == WAIT_SHUFFLE) {
		for_each_lane(i, members)
			results[i] = operands[source_of(members, i, sources[i])];
	} else {
		const uint32_t mask = kind == WAIT_BALLOT ? ballot_of(members, operands) : members;

		for_each_lane(i, members)
			results[i] = mask;
	}
}

__attribute__((noinline)) void __accel_loops_exchange(struct loops *loops, enum wait_kind kind,
						      size_t warp, uint32_t members)
{
	if (kind != WAIT_WARP_BARRIER)
		exchange(&loops->state, kind, warp, members);
}

static inline void count_votes(struct loops *loops, const uint32_t *lanes)
{
	uint64_t count = 0;

	for (size_t warp = 0; warp < loops->warps; warp++)
		for_each_lane(i, lanes[warp])
			count += loops->state.operands[warp * ACCEL_WARP_SIZE + i];
	for (size_t rank = 0; rank < loops->state.threads; rank++)
		loops->state.results[rank] = count;
}

void __accel_loops_release(struct loops *loops, enum wait_kind kind, const uint32_t *lanes)
{
	switch (kind) {
	case WAIT_ACTIVE_MASK:
	case WAIT_BALLOT:
	case WAIT_SHUFFLE:
		for (size_t warp = 0; warp < loops->warps; warp++) {
			if (lanes[warp] == ACCEL_FULL_MASK)
				exchange(&loops->state, kind, warp, ACCEL_FULL_MASK);
			else if (lanes[warp])
				__accel_loops_exchange(loops, kind, warp, lanes[warp]);
		}
		break;
	case WAIT_BARRIER_COUNT:
		count_votes(loops, lanes);
		break;
	case WAIT_POLL:
	case WAIT_YIELD:
		if (kind == WAIT_YIELD || ++loops->polls % POLLS_PER_YIELD == 0)
			__ACCEL_PERFORM(RVACCEL_INSN_YIELD, 0, 0);
		break;
	default:
		break;
	}
}

void __accel_loops_complete(struct loops *loops, enum wait_kind kind)
{
	__accel_loops_release(loops, kind, loops->running);
}
