// SPDX-License-Identifier: MIT
/* Barriers and warp calls in unusual places. */
#include "kernel.h"

ACCEL_SHARED uint32_t words[ACCEL_MAX_BLOCK_THREADS];

#define MIRRORED words[THREADS - 1 - RANK]

KERNEL(barriers_at_three_sites)
{
	const bool is_odd = RANK % 2;

	words[RANK] = value_of(RANK);
	if (RANK % 3 == 0)
		RESULT = count_elsewhere(is_odd) + MIRRORED;
	else if (RANK % 3 == 1)
		RESULT = accel_block_barrier_count(is_odd) + words[0];
	else
		RESULT = 2 * accel_block_barrier_count(is_odd);
}

/* Some threads meet from a loop those that run straight on. */
KERNEL(barriers_in_and_out_of_a_loop)
{
	uint32_t counts = 0;

	for (uint32_t i = 0; i < RANK % 4; i++)
		counts = counts * 100 + accel_block_barrier_count(true);
	RESULT = counts * 100 + accel_block_barrier_count(false);
}

NOINLINE uint32_t swap(uint32_t value)
{
	return accel_shuffle_xor(value, 1);
}

KERNEL(shuffles_at_two_sites)
{
	if (LANE % 2)
		RESULT = swap(value_of(RANK));
	else
		RESULT = accel_shuffle_xor(value_of(RANK), 1);
}

/* Each warp shuffles a different number of times between the same two barriers. */
KERNEL(warps_at_their_own_pace)
{
	uint32_t value = value_of(RANK);

	accel_block_barrier();
	for (uint32_t i = 0; i < WARP; i++)
		value = accel_shuffle(value, LANE + 1);
	words[RANK] = value;
	accel_block_barrier();
	RESULT = MIRRORED;
}

/* The lower half meets while the upper half is already at the block's barrier. */
KERNEL(half_a_warp_before_a_barrier)
{
	uint32_t value = value_of(RANK);

	if (LANE < 16)
		for (uint32_t distance = 8; distance; distance /= 2)
			value += accel_shuffle_xor_masked(0xffff, value, distance, 16);
	words[RANK] = value;
	accel_block_barrier();
	RESULT = words[RANK ^ 16];
}

/* The odd lanes wait for the even ones, which return only after a meeting of their own. */
KERNEL(wait_for_lanes_to_return)
{
	if (LANE % 2 == 0) {
		RESULT = accel_warp_ballot(0x55555555, true);
		return;
	}
	RESULT = accel_warp_ballot(FULL, true);
}

KERNEL(loop_with_two_entries)
{
	uint32_t counts = 0, left = 3;

	if (RANK % 4 == 0)
		goto second;
first:
	counts = counts * 100 + accel_block_barrier_count(true);
	if (!--left)
		goto done;
second:
	counts = counts * 100 + accel_block_barrier_count(false);
	if (--left)
		goto first;
done:
	RESULT = counts;
}

KERNEL(callee_kernel)
{
	words[RANK] = RESULT + value_of(RANK);
	accel_block_barrier();
	RESULT = MIRRORED;
	accel_block_barrier();
}

KERNEL(caller_kernel)
{
	callee_kernel(results, memory);
	callee_kernel(results, memory);
}

/* A value that is the same for all threads, but that cannot be loaded again later. */
KERNEL(keep_overwritten_value)
{
	uint32_t first;

	if (!RANK)
		words[0] = memory[BLOCK] = 5 + BLOCK;
	accel_block_barrier();
	first = words[0] * memory[BLOCK];
	accel_block_barrier();
	if (!RANK)
		words[0] = memory[BLOCK] = 1000;
	accel_block_barrier();
	RESULT = first + words[0];
}

/* The counter is the same for the threads in the loop, but not for those after it. */
KERNEL(keep_last_counter)
{
	uint32_t i = 0;

	while (i != LANE % 5)
		i++;
	accel_block_barrier();
	RESULT = i;
}

/* So nothing that was computed from the counter can be computed again from a single copy. */
KERNEL(keep_last_iteration)
{
	uint32_t i = 0, value;

	do
		value = RANK ^ i++;
	while (value_of(value) != value_of(RANK ^ LANE % 5));
	accel_block_barrier();
	RESULT = value;
}

BOTH_HELPERS(pass_on, (uint32_t *restrict row), {
	uint32_t sum = 0;

	/* Unless the barriers can read and write the row, most of these accesses are redundant. */
	for (uint32_t round = 1; round <= 3; round++) {
		row[RANK] = round * value_of(RANK);
		accel_block_barrier();
		sum += row[(RANK + 1) % THREADS];
		accel_block_barrier();
	}
	return sum;
})

KERNEL(restrict_inline)
{
	RESULT = pass_on_inline(words);
}

KERNEL(restrict_noinline)
{
	RESULT = pass_on_noinline(&memory[BLOCK * THREADS]);
}

ACCEL_KERNEL void restrict_parameter(uint32_t *restrict results, uint32_t *restrict memory)
{
	uint32_t sum = memory[BLOCK];

	accel_block_barrier();
	if (RANK == THREADS - 1)
		memory[BLOCK] = 5;
	accel_block_barrier();
	sum += memory[BLOCK];
	RESULT = 1;
	accel_warp_barrier(FULL);
	results[accel_global_index().x ^ 1] += 10;
	accel_warp_barrier(FULL);
	RESULT += 100 * sum;
}

NOINLINE uint32_t fibonacci(uint32_t n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

NOINLINE uint32_t rank_at_depth(uint32_t depth)
{
	return depth ? rank_at_depth(depth - 1) ^ rank_at_depth(0) ^ RANK : RANK;
}

KERNEL(recurse_without_waiting)
{
	words[RANK] = fibonacci(RANK % 8);
	accel_block_barrier();
	RESULT = MIRRORED + 100 * rank_at_depth(RANK % 3);
}

static uint32_t add_rank(uint32_t value)
{
	return value + RANK;
}

static uint32_t add_mirrored(uint32_t value)
{
	return value + MIRRORED;
}

uint32_t double_in_assembly(uint32_t value);
uint32_t (*callbacks[])(uint32_t) = { add_rank, add_mirrored, double_in_assembly };

KERNEL(call_indirectly_without_waiting)
{
	words[RANK] = double_in_assembly(RANK);
	accel_block_barrier();
	RESULT = callbacks[RANK % 3](1000);
}

static int compare_from_rank(const void *a, const void *b)
{
	return (int)((*(const uint32_t *)a + RANK) % 4) - (int)((*(const uint32_t *)b + RANK) % 4);
}

KERNEL(call_the_c_library)
{
	uint32_t order[] = { 0, 1, 2, 3 };
	char text[16];

	snprintf(text, sizeof(text), "%u", 10 * RANK);
	accel_block_barrier();
	qsort(order, 4, sizeof(*order), compare_from_rank);
	accel_block_barrier();
	RESULT = strtoul(text, NULL, 10) + order[0];
}

/* Gives the threads of the block and the lanes of the warp that exist, in any shape. */
ACCEL_KERNEL void take_attendance(uint32_t *threads, uint32_t *lanes, uint32_t *neighbours)
{
	const struct accel_dim3 at = accel_global_index(), size = accel_global_size();
	const size_t i = (at.z * size.y + at.y) * size.x + at.x;

	threads[i] = accel_block_barrier_count(true);
	lanes[i] = accel_warp_ballot(FULL, accel_block_barrier_and(true));
	neighbours[i] = accel_shuffle_down(RANK, 1);
}

/* For a group. */
KERNEL(wait_in_every_way)
{
	volatile uint32_t *posted = memory;
	uint32_t own[4] = { 0 };

	own[BLOCK % 4] = words[0] = value_of(BLOCK);
	accel_block_barrier();
	posted[BLOCK] = accel_shuffle_xor(own[BLOCK % 4], 1) + accel_block_barrier_count(true);
	accel_group_barrier();
	RESULT = posted[(BLOCK + 1) % accel_core_count()] + accel_warp_active_mask() +
		 accel_warp_ballot(FULL, words[0] == own[BLOCK % 4]);
}
