// SPDX-License-Identifier: MIT
/* Values, private arrays and by-value arguments are each thread's own across waits. */
#include "ways.h"

#define BLOCKS 19
#define THREADS 70
#define LAUNCH blocks_of(BLOCKS, THREADS)

WAYS_FIXTURE(private, load_without_fallbacks);

TEST_F(private, variables_survive_waits)
{
	EXPECT_RESULTS("keep_each_type", LAUNCH, 0xff);
	EXPECT_RESULTS("keep_alignment", LAUNCH, 2 * rank);
	EXPECT_RESULTS("keep_through_pointer", LAUNCH, value_of(rank));
	EXPECT_RESULTS("keep_in_helpers", LAUNCH, 6 * value_of(rank) - 12 * value_of(rank ^ 1));
	EXPECT_RESULTS("keep_objects", LAUNCH, rank + 3 * (1000 * THREADS + THREADS / 2));
}

TEST_F(private, stack_size_need_not_count_what_loops_keep)
{
	const uint32_t words_used = LARGE_PRIVATE_WORDS / 511 + 1;
	struct accel_launch_config config = blocks_of(2, 1024);

	EXPECT_RESULTS("keep_large_array", config, words_used * value_of(rank));
	/* Enough for one thread's array on stacks, and not even for that as loops. */
	config.stack_size = variant->way.is_loops ? 8 * KIB : 40 * KIB;
	EXPECT_RESULTS("keep_large_array", config, words_used * value_of(rank));
}

static void check_structs(const char *kernel, uint32_t copies, uint32_t additions)
{
	const struct array results = array_new(rig, BLOCKS * THREADS * sizeof(uint32_t));
	const struct small_struct small = { 1000, 20000 };
	struct large_struct large;

	for (uint32_t i = 0; i < ACCEL_COUNT(large.words); i++)
		large.words[i] = value_of(i);
	ASSERT_OK(run_grid(rig, kernel, LAUNCH,
			   ARGS(results.arg, ACCEL_ARG_VALUE(small), ACCEL_ARG_VALUE(large))));
	for (uint32_t i = 0; i < BLOCKS * THREADS; i++)
		ASSERT_EQ(21000 + copies * sum_of_values(0, 40) + additions * (i % THREADS),
			  ((uint32_t *)results.host)[i]);
}

TEST_F(private, each_thread_changes_its_own_struct_arguments)
{
	check_structs("change_structs", 2, 5);
	check_structs("change_structs_without_waiting", 1, 2);
}

TEST_HARNESS_MAIN
