// SPDX-License-Identifier: MIT
/* The active mask follows the source, however that is inlined or optimised. */
#include "ways.h"

/* A whole warp and a partial one. */
#define LAUNCH blocks_of(1, 44)
#define PRESENT (rank < 32 ? UINT32_MAX : 0xfff)
#define SAME_PARITY (PRESENT & 0x55555555U << lane % 2)

WAYS_FIXTURE(masks, load_without_fallbacks);

TEST_F(masks, arms_are_apart)
{
	const char *const *kernel = ARGV("arms_direct", "arms_inline", "arms_noinline",
					 "arms_elsewhere", "arms_of_an_expression", "in_cases");

	for (; *kernel; kernel++)
		EXPECT_RESULTS(*kernel, LAUNCH, SAME_PARITY);
	EXPECT_RESULTS("right_of_and", LAUNCH, lane % 2 ? SAME_PARITY : 0);
	EXPECT_RESULTS("under_or", LAUNCH, lane % 2 ? SAME_PARITY : 0);
	EXPECT_RESULTS("aggregate_atomics", LAUNCH, lane % 3 ? lane - lane / 3 - 1 : lane / 3);
}

TEST_F(masks, iterations_are_apart)
{
	EXPECT_RESULTS("in_last_iteration", LAUNCH, PRESENT & UINT32_MAX << lane);
	EXPECT_RESULTS("before_flag", LAUNCH, SAME_PARITY);
}

TEST_F(masks, lanes_come_together_again)
{
	const char *const *kernel = ARGV("between_equal_conditions", "after_invariant_condition",
					 "after_continue", "after_loop", "after_call");

	for (; *kernel; kernel++)
		EXPECT_RESULTS(*kernel, LAUNCH, PRESENT);
	EXPECT_RESULTS("used_by_one_lane", LAUNCH, lane == 1 ? PRESENT : 0);
	EXPECT_RESULTS("after_nested_return", LAUNCH, lane % 4 == 3 ? 0 : PRESENT & 0x77777777);
}

TEST_HARNESS_MAIN
