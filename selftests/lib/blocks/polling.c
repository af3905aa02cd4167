// SPDX-License-Identifier: MIT
/* Polling ends without accel_yield(), and locks and retry loops work within a warp. */
#include "ways.h"

WAYS_FIXTURE(polling, load_without_fallbacks);

/* The threads' results are the numbers from zero, in any order. */
static void expect_distinct_numbers(const char *kernel, struct accel_launch_config config)
{
	const size_t count = config.grid.x * config.block.x;
	const uint32_t *numbers = results_of(kernel, config);
	bool *is_taken = g_new0(bool, count);

	for (size_t i = 0; i < count; i++) {
		ASSERT_TRUE(numbers[i] < count && !is_taken[numbers[i]])
		TH_LOG("%s: thread %zu has %u", kernel, i, numbers[i]);
		is_taken[numbers[i]] = true;
	}
}

TEST_F(polling, ends_in_any_form)
{
	const char *const *kernel = ARGV("turns_by_volatile", "turns_by_load",
					 "turns_by_relaxed_load", "turns_by_add", "turns_by_swap",
					 "turns_by_accessor", "turns_inline", "turns_noinline",
					 "turns_with_goto", "turns_with_backoff", "turns_with_flag",
					 "turns_while_counting");

	for (; *kernel; kernel++)
		EXPECT_RESULTS(*kernel, blocks_of(1, 12), 11 - rank);
}

TEST_F(polling, ends_for_another_lane_or_warp)
{
	for (uint32_t threads = 2; threads < 200; threads *= 6) {
		const struct accel_launch_config launch = blocks_of(2, threads);

		EXPECT_RESULTS("await_later_code", launch, 7);
		EXPECT_RESULTS("await_in_two_loops", launch, 7);
		EXPECT_RESULTS("await_before_barrier", launch, threads + 7);
		EXPECT_RESULTS("await_with_a_fence", launch, 7);
		EXPECT_RESULTS("await_with_a_vote", launch, 7);
		EXPECT_RESULTS("ping_pong", launch, rank == threads - 1 ? 90 : rank ? 0 : 100);
	}
}

TEST_F(polling, ends_for_an_earlier_block)
{
	EXPECT_RESULTS("await_earlier_block", blocks_of(50, 40), block * (block + 1) / 2);
}

TEST_F(polling, locks_exclude_lanes_warps_and_blocks)
{
	const char *const *kernel = ARGV("lock_by_swap", "lock_in_helper", "lock_inside_loop",
					 "lock_by_ticket", "lock_in_shared_memory");

	for (; *kernel; kernel++)
		expect_distinct_numbers(*kernel, blocks_of(2, 35));
	EXPECT_RESULTS("swap_after_polling", blocks_of(2, 64), value_of(rank ^ 31));
}

static uint64_t count_instructions(const char *kernel, size_t threads)
{
	const struct accel_profile_options options = { sizeof(options), ACCEL_PROFILE_COUNT };
	struct accel_profile_figures figures = { .size = sizeof(figures) };
	struct accel_launch_config config = blocks_of(1, threads);

	ASSERT_OK(accel_profile_create(rig->device, &options, &config.profile));
	expect_distinct_numbers(kernel, config);
	ASSERT_OK(accel_profile_get_total(config.profile, &figures));
	return figures.instructions;
}

TEST_F(polling, retry_loops_take_linear_time)
{
	const char *const *kernel =
		ARGV("retry_swap", "retry_with_reload", "retry_in_header", "retry_in_compiler");

	/* With eight times the threads, quadratic time would be 64 times as long. */
	for (; *kernel; kernel++) {
		for (size_t threads = 4; threads <= 128; threads *= 32) {
			const uint64_t few = count_instructions(*kernel, threads);

			EXPECT_GT(16 * few, count_instructions(*kernel, 8 * threads))
			TH_LOG("%s, from %zu threads", *kernel, threads);
		}
	}
}

TEST_HARNESS_MAIN
