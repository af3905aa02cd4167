// SPDX-License-Identifier: MIT
/* Which barriers and warp calls meet, and what threads see after them. */
#include "ways.h"

#define THREADS 96
#define LAUNCH blocks_of(19, THREADS)
#define MIRROR (THREADS - 1 - rank)

WAYS_FIXTURE(waits, load_without_fallbacks);

static uint32_t rotated_value(uint32_t rank)
{
	return value_of(rank / 32 * 32 + (rank + rank / 32) % 32);
}

TEST_F(waits, meet_across_call_sites)
{
	/* Of each four threads, 3, 2, 1 and 0 are in the loop at the successive barriers. */
	const uint32_t counts[] = { 72, 7248, 724824, 72482400 };

	EXPECT_RESULTS("barriers_at_three_sites", LAUNCH,
		       THREADS / 2 + (rank % 3 == 0 ? value_of(MIRROR) :
				      rank % 3 == 1 ? value_of(0) :
						      THREADS / 2));
	EXPECT_RESULTS("barriers_in_and_out_of_a_loop", LAUNCH, counts[rank % 4]);
	EXPECT_RESULTS("loop_with_two_entries", LAUNCH, 722472);
	EXPECT_RESULTS("shuffles_at_two_sites", LAUNCH, value_of(rank ^ 1));
	EXPECT_RESULTS("caller_kernel", LAUNCH, value_of(rank) + value_of(MIRROR));
}

TEST_F(waits, warps_and_their_parts_meet_by_themselves)
{
	EXPECT_RESULTS("warps_at_their_own_pace", LAUNCH, rotated_value(MIRROR));
	EXPECT_RESULTS("half_a_warp_before_a_barrier", LAUNCH,
		       lane < 16 ? value_of(rank + 16) : sum_of_values(rank - lane, 16));
	EXPECT_RESULTS("wait_for_lanes_to_return", LAUNCH, 0x55555555U << lane % 2);
}

TEST_F(waits, keep_values_that_cannot_be_computed_again)
{
	EXPECT_RESULTS("keep_overwritten_value", LAUNCH, (5 + block) * (5 + block) + 1000);
	EXPECT_RESULTS("keep_last_counter", LAUNCH, lane % 5);
	EXPECT_RESULTS("keep_last_iteration", LAUNCH, rank ^ lane % 5);
}

TEST_F(waits, publish_writes_to_restrict_pointers)
{
	EXPECT_RESULTS("restrict_inline", LAUNCH, 6 * value_of((rank + 1) % THREADS));
	EXPECT_RESULTS("restrict_noinline", LAUNCH, 6 * value_of((rank + 1) % THREADS));
	EXPECT_RESULTS("restrict_parameter", LAUNCH, 511);
}

TEST_F(waits, surround_calls_that_cannot_be_inlined)
{
	const uint32_t fibonacci[] = { 0, 1, 1, 2, 3, 5, 8, 13 };

	EXPECT_RESULTS("recurse_without_waiting", LAUNCH, fibonacci[MIRROR % 8] + 100 * rank);
	EXPECT_RESULTS("call_indirectly_without_waiting", LAUNCH,
		       1000 + (rank % 3 == 0 ? rank :
			       rank % 3 == 1 ? 2 * MIRROR :
					       1000));
	EXPECT_RESULTS("call_the_c_library", LAUNCH, 10 * rank + (4 - rank % 4) % 4);
}

static bool exists(struct accel_dim3 extent, struct accel_dim3 block, size_t rank)
{
	return rank % block.x < extent.x && rank / block.x % block.y < extent.y &&
	       rank / block.x / block.y < extent.z;
}

static void check_attendance(struct accel_dim3 size, struct accel_dim3 block)
{
	const size_t count = size.x * size.y * size.z, bytes = count * sizeof(uint32_t);
	const struct array threads = array_new(rig, bytes), lanes = array_new(rig, bytes);
	const struct array neighbours = array_new(rig, bytes);
	struct accel_launch_config config = accel_launch_global(size);

	config.block = block;
	ASSERT_OK(run_grid(rig, "take_attendance", config,
			   ARGS(threads.arg, lanes.arg, neighbours.arg)));
	for (size_t i = 0; i < count; i++) {
		const size_t x = i % size.x, y = i / size.x % size.y, z = i / size.x / size.y;
		const size_t rank = (z % block.z * block.y + y % block.y) * block.x + x % block.x;
		const struct accel_dim3 extent = { MIN(block.x, size.x - x + x % block.x),
						   MIN(block.y, size.y - y + y % block.y),
						   MIN(block.z, size.z - z + z % block.z) };
		uint64_t present = 0;

		for (size_t lane = 0; lane < 32; lane++)
			present |= (uint64_t)exists(extent, block, rank / 32 * 32 + lane) << lane;
		ASSERT_EQ(extent.x * extent.y * extent.z, ((uint32_t *)threads.host)[i]);
		ASSERT_EQ(present, ((uint32_t *)lanes.host)[i]);
		ASSERT_EQ(rank + (present >> (rank % 32 + 1) & 1),
			  ((uint32_t *)neighbours.host)[i]);
	}
}

TEST_F(waits, leave_out_threads_beyond_the_global_size)
{
	check_attendance(ACCEL_1D(1025), ACCEL_1D(1024));
	check_attendance(ACCEL_3D(21, 19, 1), ACCEL_3D(16, 16, 1));
	check_attendance(ACCEL_3D(9, 8, 7), ACCEL_3D(7, 5, 3));
	check_attendance(ACCEL_3D(1, 3, 70), ACCEL_3D(1, 2, 64));
	/* Whole warps are missing from the middle of the last block. */
	check_attendance(ACCEL_3D(101, 3, 1), ACCEL_3D(100, 3, 1));
}

TEST_F(waits, pass_in_a_group)
{
	const struct array results = array_new(rig, 3 * sizeof(uint32_t));
	const struct array memory = array_new(rig, 3 * sizeof(uint32_t));

	ASSERT_OK(rig_run(rig, rig_group(rig, 3), "wait_in_every_way",
			  ARGS(results.arg, memory.arg)));
	for (uint32_t core = 0; core < 3; core++)
		EXPECT_EQ(value_of((core + 1) % 3) + 3, ((uint32_t *)results.host)[core]);
}

TEST_HARNESS_MAIN
