// SPDX-License-Identifier: MIT
/* Warp-synchronous code, with no warp barriers. */
#include "kernel.h"

ACCEL_SHARED volatile uint32_t words[ACCEL_MAX_BLOCK_THREADS + ACCEL_WARP_SIZE];

/* The classic end of a reduction, in which all 32 lanes add, though only lane 0 matters. */
BOTH_HELPERS(last_warp, (volatile uint32_t *sums, uint32_t lane), {
	sums[lane] += sums[lane + 32];
	sums[lane] += sums[lane + 16];
	sums[lane] += sums[lane + 8];
	sums[lane] += sums[lane + 4];
	sums[lane] += sums[lane + 2];
	sums[lane] += sums[lane + 1];
	return sums[0];
})

/* Only the helper's pointer is volatile. */
#define REDUCE(helper)                                                    \
	KERNEL(reduce_##helper)                                           \
	{                                                                 \
		ACCEL_SHARED uint32_t sums[ACCEL_MAX_BLOCK_THREADS];      \
                                                                          \
		sums[RANK] = value_of(RANK);                              \
		accel_block_barrier();                                    \
		for (uint32_t half = THREADS / 2; half > 32; half /= 2) { \
			if (RANK < half)                                  \
				sums[RANK] += sums[RANK + half];          \
			accel_block_barrier();                            \
		}                                                         \
		if (RANK < 32)                                            \
			RESULT = last_warp_##helper(sums, RANK);          \
	}

REDUCE(inline)
REDUCE(noinline)

KERNEL(reduce_with_guards)
{
	words[RANK] = value_of(RANK);
	for (uint32_t half = 16; half; half /= 2)
		if (LANE < half)
			words[RANK] += words[RANK + half];
	RESULT = words[RANK - LANE];
}

/* Lanes leave the loop as they become idle. */
KERNEL(reduce_with_fewer_lanes)
{
	words[RANK] = value_of(RANK);
	for (uint32_t half = 16; LANE < half; half /= 2)
		words[RANK] += words[RANK + half];
	RESULT = words[RANK - LANE];
}

KERNEL(reduce_in_global_memory)
{
	volatile uint32_t *own = &memory[accel_global_index().x];

	*own = value_of(RANK);
	for (int distance = 1; distance < 32; distance *= 2)
		*own += own[(int)(LANE ^ distance) - (int)LANE];
	RESULT = *own;
}

BOTH_HELPERS(scan, (volatile uint32_t *own), {
	for (uint32_t distance = 1; distance < 32; distance *= 2)
		if (LANE >= distance)
			*own += *(own - distance);
	return *own;
})

KERNEL(scan_inlined)
{
	words[RANK] = value_of(RANK);
	RESULT = scan_inline(&words[RANK]);
}

KERNEL(scan_called)
{
	words[RANK] = value_of(RANK);
	RESULT = scan_noinline(&words[RANK]);
}

/* The kernel itself has no volatile access. */
KERNEL(scan_through_accessors)
{
	store_elsewhere(&words[RANK], value_of(RANK));
	for (uint32_t distance = 1; distance < 32; distance *= 2)
		if (LANE >= distance)
			store_elsewhere(&words[RANK],
					load_elsewhere(&words[RANK]) +
						load_elsewhere(&words[RANK - distance]));
	RESULT = load_elsewhere(&words[RANK]);
}

KERNEL(scan_with_atomics)
{
	uint32_t *own = &memory[accel_global_index().x];

	accel_atomic_store(own, value_of(RANK));
	for (uint32_t distance = 1; distance < 32; distance *= 2)
		if (LANE >= distance)
			accel_atomic_add(own, accel_atomic_load(own - distance));
	RESULT = accel_atomic_load(own);
}

/* The same word carries each lane's value in turn. */
KERNEL(broadcast_each_lane)
{
	uint32_t sum = 0;

	for (uint32_t source = 32; source--;) {
		if (LANE == source)
			words[WARP] = value_of(RANK);
		sum += words[WARP];
	}
	RESULT = sum;
}

KERNEL(count_with_atomics)
{
	uint32_t *counter = &memory[BLOCK * 32 + WARP];

	if (LANE % 3 == 0)
		accel_atomic_add(counter, 100);
	accel_atomic_add(counter, 1);
	RESULT = accel_atomic_load(counter);
}

KERNEL(meet_after_arms)
{
	if (LANE % 2) {
		words[RANK] = 0;
		words[RANK] += value_of(RANK);
	} else {
		words[RANK] = value_of(RANK);
	}
	RESULT = words[RANK ^ 1];
}

KERNEL(meet_after_switch)
{
	switch (LANE % 4) {
	case 0:
		words[RANK] = value_of(RANK);
		break;
	case 1:
		words[RANK] = 1;
		__attribute__((fallthrough));
	case 2:
		words[RANK] = 2;
		__attribute__((fallthrough));
	default:
		words[RANK] = value_of(RANK);
	}
	RESULT = words[RANK ^ 3];
}

KERNEL(meet_after_loop)
{
	words[RANK] = 0;
	for (uint32_t i = 0; i < LANE; i++)
		words[RANK] += 3;
	RESULT = words[RANK ^ 31];
}

KERNEL(meet_after_long_loop)
{
	words[RANK] = 0;
	for (uint32_t i = 0; i < (LANE % 2 ? LONG_ROUNDS : 1); i++)
		words[RANK] += 3;
	RESULT = words[RANK ^ 1];
}

/* It looks like polling, since its exit depends on a volatile load. */
KERNEL(meet_after_counting_down)
{
	words[RANK] = LANE;
	while (words[RANK])
		words[RANK] -= 1;
	RESULT = words[RANK ^ 31] + 1;
}

KERNEL(meet_after_continue)
{
	uint32_t sum = 0;

	words[RANK] = 0;
	for (uint32_t i = 0; i < 4; i++) {
		sum = sum * 10 + words[RANK ^ 1];
		if (LANE % 2)
			continue;
		words[RANK] += 1;
		words[RANK] += 1;
	}
	RESULT = sum;
}

/* LLVM would make two nested loops of this, since one way round leaves the count as it is. */
KERNEL(meet_after_two_ways_round)
{
	uint32_t round = 0, count = 0;

	words[RANK] = 1;
	while (round++ < THREADS / 32) {
		words[RANK] += words[RANK ^ 1];
		if (LANE % 2) {
			count += ++memory[accel_global_index().x];
			continue;
		}
	}
	RESULT = words[RANK] + !count;
}

/* Jump threading would take the accesses out of the loop, and so bring the lanes together. */
KERNEL(take_turns_until_done)
{
	uint32_t turn = 0;
	bool is_done;

	words[WARP] = 0;
	do {
		is_done = false;
		if (turn++ == LANE) {
			words[WARP] += value_of(RANK);
			is_done = true;
		}
	} while (!is_done);
	RESULT = words[WARP];
}

BOTH_HELPERS(count_to_lane, (volatile uint32_t *own), {
	for (uint32_t i = 0;; i++) {
		*own = 3 * i;
		if (i == LANE)
			return i;
	}
})

KERNEL(meet_after_inlined_call)
{
	count_to_lane_inline(&words[RANK]);
	RESULT = words[RANK ^ 31];
}

KERNEL(meet_after_call)
{
	count_to_lane_noinline(&words[RANK]);
	RESULT = words[RANK ^ 31];
}

/* Jump threading would give each arm a copy of the swap, and then one would come first. */
KERNEL(swap_between_equal_conditions)
{
	volatile uint32_t *own = &words[RANK], *other = &words[RANK ^ 1];
	uint32_t *count = &memory[accel_global_index().x];
	bool is_odd = false;

	*own = value_of(RANK);
	if (LANE % 2) {
		is_odd = true;
		++*count;
	}
	*own = *other;
	if (is_odd)
		++*count;
	RESULT = *own;
}

/* Half of the lanes wait after the conditional for all that time. */
KERNEL(rotate_for_long)
{
	words[RANK] = value_of(LANE);
	if (LANE < 16)
		for (uint32_t i = 0; i < LONG_ROUNDS; i++)
			words[RANK] = words[RANK - LANE + (LANE + 1) % 16];
	RESULT = words[RANK - LANE + LANE % 16];
}

KERNEL(swap_after_returns)
{
	if (LANE / 2 % 3 == 1)
		return;
	words[RANK] = value_of(RANK);
	words[RANK] = words[RANK ^ 1];
	RESULT = words[RANK];
}

KERNEL(swap_after_barriers_in_arms)
{
	if (LANE % 2) {
		accel_block_barrier();
		words[RANK] = 0;
		words[RANK] += value_of(RANK);
	} else {
		words[RANK] = value_of(RANK);
		accel_block_barrier();
	}
	words[RANK] = words[RANK ^ 1];
	RESULT = words[RANK];
}
