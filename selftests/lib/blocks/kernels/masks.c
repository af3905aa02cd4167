// SPDX-License-Identifier: MIT
/* Active masks in code that an optimiser would merge, duplicate or move. */
#include "kernel.h"

BOTH_HELPERS(mask, (void), { return accel_warp_active_mask(); })

#define IN_EQUAL_ARMS(name, mask)        \
	KERNEL(name)                     \
	{                                \
		if (LANE % 2)            \
			RESULT = mask(); \
		else                     \
			RESULT = mask(); \
	}

IN_EQUAL_ARMS(arms_direct, accel_warp_active_mask)
IN_EQUAL_ARMS(arms_inline, mask_inline)
IN_EQUAL_ARMS(arms_noinline, mask_noinline)
IN_EQUAL_ARMS(arms_elsewhere, active_mask_elsewhere)

KERNEL(arms_of_an_expression)
{
	RESULT = LANE % 2 ? mask_noinline() : mask_noinline();
}

KERNEL(right_of_and)
{
	(void)(LANE % 2 && (RESULT = accel_warp_active_mask()));
}

KERNEL(under_or)
{
	if (LANE % 4 == 1 || LANE % 4 == 3)
		RESULT = accel_warp_active_mask();
}

KERNEL(in_cases)
{
	switch (LANE % 4) {
	case 0:
	case 2:
		RESULT = mask_noinline();
		break;
	default:
		RESULT = mask_noinline();
	}
}

/* Jump threading would give each arm a copy of the call. */
KERNEL(between_equal_conditions)
{
	const bool is_odd = LANE % 2;
	uint32_t mask;

	if (is_odd)
		memory[RANK] = 1;
	mask = accel_warp_active_mask();
	if (is_odd)
		memory[RANK + THREADS] = 2;
	RESULT = mask;
}

/* Sinking would move the call to its only use. */
KERNEL(used_by_one_lane)
{
	const uint32_t mask = accel_warp_active_mask();

	if (LANE == 1)
		RESULT = mask;
}

/* Unswitching would give each arm a copy of the loop. */
KERNEL(after_invariant_condition)
{
	uint32_t mask = FULL;

	for (uint32_t i = 0; i < THREADS / 8; i++) {
		if (LANE % 2)
			memory[RANK] += i;
		mask &= accel_warp_active_mask();
	}
	RESULT = mask;
}

KERNEL(after_continue)
{
	uint32_t mask = FULL;

	for (uint32_t i = 0; i < 4; i++) {
		const uint32_t seen = accel_warp_active_mask();

		mask &= seen;
		if (LANE % 4 == i)
			continue;
		memory[RANK] += accel_warp_active_mask();
	}
	RESULT = mask;
}

KERNEL(after_loop)
{
	for (uint32_t i = 0; i < LANE; i++)
		memory[RANK] += accel_warp_active_mask();
	RESULT = accel_warp_active_mask();
}

NOINLINE void return_in_turn(uint32_t *own)
{
	for (uint32_t i = 0;; i++) {
		if (i == LANE)
			return;
		*own += accel_warp_active_mask();
	}
}

KERNEL(after_call)
{
	return_in_turn(&memory[RANK]);
	RESULT = accel_warp_active_mask();
}

KERNEL(after_nested_return)
{
	if (LANE % 2) {
		if (LANE % 4 == 3)
			return;
		memory[RANK] = accel_warp_active_mask();
	}
	RESULT = accel_warp_active_mask();
}

KERNEL(in_last_iteration)
{
	for (uint32_t i = 0; i <= LANE; i++)
		RESULT = accel_warp_active_mask();
}

/* Jump threading would take the call out of the loop. */
KERNEL(before_flag)
{
	for (uint32_t i = 0, is_done = false; !is_done; i++) {
		if (i == LANE % 2) {
			RESULT = accel_warp_active_mask();
			is_done = true;
		}
	}
}

/* One lane adds for all that are together, and they share out its result. */
NOINLINE uint32_t take_number(uint32_t *counter)
{
	const uint32_t lanes = accel_warp_active_mask(), leader = __builtin_ctz(lanes);
	uint32_t first = 0;

	if (LANE == leader)
		first = accel_atomic_add(counter, __builtin_popcount(lanes));
	return accel_shuffle_masked(lanes, first, leader, ACCEL_WARP_SIZE) +
	       __builtin_popcount(lanes & ((1U << LANE) - 1));
}

KERNEL(aggregate_atomics)
{
	uint32_t *counters = &memory[2 * (BLOCK * 32 + WARP)];

	if (LANE % 3)
		RESULT = take_number(&counters[0]);
	else
		RESULT = take_number(&counters[1]);
}
