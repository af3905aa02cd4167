// SPDX-License-Identifier: MIT
/* Volatile and atomic accesses see a warp's lanes in lockstep. */
#include "ways.h"

#define WARPS blocks_of(2, 96)

WAYS_FIXTURE(lockstep, load_without_fallbacks);

TEST_F(lockstep, reductions_need_no_warp_barrier)
{
	for (uint32_t threads = 64; threads <= 1024; threads *= 4) {
		const uint32_t sum = sum_of_values(0, threads);

		EXPECT_RESULTS("reduce_inline", blocks_of(2, threads), rank < 32 ? sum : 0);
		EXPECT_RESULTS("reduce_noinline", blocks_of(2, threads), rank < 32 ? sum : 0);
	}
	EXPECT_RESULTS("reduce_with_guards", WARPS, sum_of_values(rank - lane, 32));
	EXPECT_RESULTS("reduce_with_fewer_lanes", WARPS, sum_of_values(rank - lane, 32));
	EXPECT_RESULTS("reduce_in_global_memory", WARPS, sum_of_values(rank - lane, 32));
}

TEST_F(lockstep, scans_need_no_warp_barrier)
{
	const char *const *kernel =
		ARGV("scan_inlined", "scan_called", "scan_through_accessors", "scan_with_atomics");

	for (; *kernel; kernel++)
		EXPECT_RESULTS(*kernel, blocks_of(3, 77), sum_of_values(rank - lane, lane + 1));
}

TEST_F(lockstep, lanes_reconverge_after_conditionals)
{
	EXPECT_RESULTS("broadcast_each_lane", WARPS, sum_of_values(rank - lane, 32));
	EXPECT_RESULTS("count_with_atomics", blocks_of(3, 40), rank < 32 ? 1132 : 308);
	EXPECT_RESULTS("meet_after_arms", WARPS, value_of(rank ^ 1));
	EXPECT_RESULTS("meet_after_switch", WARPS, value_of(rank ^ 3));
	EXPECT_RESULTS("swap_between_equal_conditions", WARPS, value_of(rank ^ 1));
	EXPECT_RESULTS("swap_after_returns", WARPS, lane / 2 % 3 == 1 ? 0 : value_of(rank ^ 1));
	EXPECT_RESULTS("swap_after_barriers_in_arms", WARPS, value_of(rank ^ 1));
}

TEST_F(lockstep, lanes_reconverge_after_iterations_loops_and_calls)
{
	EXPECT_RESULTS("meet_after_continue", WARPS, lane % 2 ? 246 : 0);
	EXPECT_RESULTS("meet_after_two_ways_round", WARPS, 9 - lane % 2);
	EXPECT_RESULTS("take_turns_until_done", WARPS, sum_of_values(rank - lane, 32));
	EXPECT_RESULTS("meet_after_loop", WARPS, 3 * (31 - lane));
	EXPECT_RESULTS("meet_after_counting_down", WARPS, 1);
	EXPECT_RESULTS("meet_after_inlined_call", WARPS, 3 * (31 - lane));
	EXPECT_RESULTS("meet_after_call", WARPS, 3 * (31 - lane));
}

TEST_F(lockstep, lanes_wait_for_a_long_loop)
{
	EXPECT_RESULTS("meet_after_long_loop", blocks_of(1, 64), lane % 2 ? 3 : 3 * LONG_ROUNDS);
	EXPECT_RESULTS("rotate_for_long", blocks_of(1, 64), value_of((lane + LONG_ROUNDS) % 16));
}

TEST_HARNESS_MAIN
