// SPDX-License-Identifier: MIT
#include "stream_rig.h"

STAGE_FIXTURE(launch);

/* Checks that the configuration runs each thread of a box once, and no other. */
static void expect_box(struct rig *rig, struct accel_launch_config config, struct accel_dim3 box)
{
	const size_t width = box.x + 1, height = box.y + 1, count = width * height * (box.z + 1);
	struct accel_buffer *buffer = rig_buffer(rig, count * sizeof(uint32_t), ACCEL_MEM_DEVICE);
	const uint32_t *counts = rig_map(buffer);

	ASSERT_OK(rig_launch(rig, "count_threads", config,
			     ARGS(ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U64(width),
				  ACCEL_ARG_U64(height), ACCEL_ARG_U64(config.global_offset.x))));
	for (size_t i = 0; i < count; i++)
		ASSERT_EQ(i % width < box.x && i / width % height < box.y &&
				  i / width / height < box.z,
			  counts[i]);
	accel_buffer_free(buffer);
}

TEST_F(launch, seeded_global_sizes_run_exactly_their_threads)
{
	uint64_t seed = 1;

	for (int i = 0; i < 30; i++) {
		const struct accel_dim3 size = ACCEL_3D(1 + next_random(&seed) % 90,
							1 + next_random(&seed) % 20,
							1 + next_random(&seed) % 5);
		struct accel_launch_config config = accel_launch_global(size);

		if (i & 1)
			config.block = ACCEL_3D(1 + next_random(&seed) % 40,
						1 + next_random(&seed) % 6,
						1 + next_random(&seed) % 4);
		expect_box(rig, config, size);
	}
}

TEST_F(launch, global_size_is_not_bound_by_the_grids_limits)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_2D(1, 70001));

	config.block = ACCEL_1D(1);
	expect_box(rig, config, config.global_size);
}

TEST_F(launch, global_offset_moves_the_indices)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_3D(3, 2, 2), ACCEL_3D(5, 3, 2));
	const size_t far = (size_t)5 << 40;

	config.global_offset = ACCEL_3D(far, far, far);
	expect_box(rig, config, ACCEL_3D(15, 6, 4));
}

static int check(struct accel_dim3 grid, struct accel_dim3 block)
{
	const struct accel_launch_config config = accel_launch_grid(grid, block);

	return accel_launch_check(NULL, &config);
}

TEST(check_names_the_limit_and_the_value)
{
	const struct accel_dim3 one = ACCEL_1D(1), largest = ACCEL_3D(2147483647, 65535, 65535);

	EXPECT_EQ(0, check(largest, one));
	EXPECT_EQ(0, check(one, ACCEL_3D(1, 16, 64)));
	EXPECT_ERROR(EINVAL, "grid is 0 along y", check(ACCEL_2D(1, 0), one));
	EXPECT_ERROR(EINVAL, "block is 0 along z", check(one, ACCEL_3D(1, 1, 0)));
	EXPECT_ERROR(EINVAL, "2147483648 along x, but must be from 1 to 2147483647",
		     check(ACCEL_1D(2147483648), one));
	EXPECT_ERROR(EINVAL, "65536 along z", check(ACCEL_3D(1, 1, 65536), one));
	EXPECT_ERROR(EINVAL, "1025 along x", check(one, ACCEL_1D(1025)));
	EXPECT_ERROR(EINVAL, "65 along z, but must be from 1 to 64",
		     check(one, ACCEL_3D(1, 1, 65)));
	EXPECT_ERROR(EINVAL, "1056 threads, and the limit is 1024", check(one, ACCEL_2D(32, 33)));
	EXPECT_ERROR(EINVAL, "limit of 9223372036854775807 threads", check(largest, ACCEL_1D(2)));
}

TEST(check_refuses_bad_global_sizes)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_2D(4, 0));

	EXPECT_ERROR(EINVAL, "global size is 0 along y", accel_launch_check(NULL, &config));
	config.global_size = ACCEL_3D(SIZE_MAX, SIZE_MAX, SIZE_MAX);
	EXPECT_ERROR(EINVAL, "18446744073709551615 along x", accel_launch_check(NULL, &config));
	config.global_size = ACCEL_1D(2);
	config.global_offset.x = SIZE_MAX;
	EXPECT_ERROR(EINVAL, "overflow", accel_launch_check(NULL, &config));
	config.grid = ACCEL_1D(1);
	EXPECT_ERROR(EINVAL, "both a grid and a global size", accel_launch_check(NULL, &config));
}

TEST_F(launch, bad_launch_runs_nothing)
{
	struct stage other;
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(2000));
	struct accel_kernel *note = rig_kernel(rig, "note");
	const struct accel_arg board = ACCEL_ARG_BUFFER(stage->buffer), letter = ACCEL_ARG_U32('X');

	EXPECT_ERROR(EINVAL, "2000", accel_launch(note, &config, ARGS(board, letter)));
	config.block.x = 1;
	EXPECT_ERROR(EINVAL, "('letter')", accel_launch(note, &config, ARGS(board, board)));
	other = stage_open();
	config.stream = stage_stream(&other, 0);
	EXPECT_ERROR(EINVAL, "another device handle",
		     accel_launch(note, &config, ARGS(board, letter)));
	accel_device_close(other.rig.device);
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_LOG(stage, "");
}

TEST_F(launch, dynamic_shared_memory_may_fill_vmem)
{
	struct accel_kernel *kernel = rig_kernel(rig, "use_shared");
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(1));

	ASSERT_GE(accel_kernel_shared_size(kernel), 1000);
	config.flags = ACCEL_LAUNCH_WAIT;
	config.shared_size = 256 * KIB - accel_kernel_shared_size(kernel);
	ASSERT_OK(accel_launch(kernel, &config,
			       ARGS(ACCEL_ARG_BUFFER(stage->buffer),
				    ACCEL_ARG_U32(config.shared_size))));
	EXPECT_EQ(12, stage->board->gates[0]);
	config.shared_size++;
	EXPECT_ERROR(EINVAL, "limit of 262144", accel_launch_check(kernel, &config));
	config.shared_size = SIZE_MAX;
	EXPECT_EQ(-EINVAL, accel_launch_check(kernel, &config));
}

static int use_stack(struct stage *stage, size_t stack_size, uint32_t array_size)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(8), ACCEL_1D(64));

	config.stack_size = stack_size;
	stage->board->gates[0] = 0;
	return rig_launch(&stage->rig, "use_stack", config,
			  ARGS(ACCEL_ARG_BUFFER(stage->buffer), ACCEL_ARG_U32(array_size)));
}

TEST_F(launch, stack_size_is_an_option_and_overflow_a_fault)
{
	EXPECT_ERROR(EFAULT, "stack overflow", use_stack(stage, 0, 30000));
	ASSERT_OK(use_stack(stage, 32 * KIB, 30000));
	EXPECT_EQ(2 * 8 * 64, stage->board->gates[0]);
}

TEST_F(launch, runs_while_memory_has_room_for_one_blocks_stacks)
{
	rig_buffer(rig, rig_free_memory(rig) - 3 * MIB, ACCEL_MEM_DEVICE);
	ASSERT_OK(use_stack(stage, 32 * KIB, 100));
	EXPECT_EQ(2 * 8 * 64, stage->board->gates[0]);
	EXPECT_ERROR(ENOMEM, "64 threads stacks of 65536 bytes", use_stack(stage, 64 * KIB, 100));
}

TEST_F(launch, fault_names_the_block_and_thread)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_3D(3, 4, 2), ACCEL_3D(8, 2, 3));
	struct accel_fault fault = { .size = sizeof(fault) };

	EXPECT_ERROR(EFAULT, "block (2, 3, 1), thread (5, 0, 2)",
		     rig_launch(rig, "crash_at", config,
				ARGS(ACCEL_ARG_U32(21), ACCEL_ARG_U32(6), ACCEL_ARG_U32(5))));
	ASSERT_OK(accel_stream_get_fault(rig_default_stream(rig), &fault));
	EXPECT_TRUE(fault.block.y == 3 && fault.thread.x == 5);
}

TEST_F(launch, host_interrupt_is_a_fault)
{
	stage_launch(stage, NULL, "interrupt", 0);
	EXPECT_ERROR(EPERM, "in a grid", accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(launch, cache_preference_is_recorded)
{
	struct accel_kernel *kernel = rig_kernel(rig, "note");

	EXPECT_EQ(ACCEL_PREFER_NONE, accel_kernel_cache_preference(kernel));
	ASSERT_OK(accel_kernel_set_cache_preference(kernel, ACCEL_PREFER_L1));
	EXPECT_ERROR(EINVAL, "9", accel_kernel_set_cache_preference(kernel, 9));
	EXPECT_EQ(ACCEL_PREFER_L1, accel_kernel_cache_preference(kernel));
}

TEST(counts_round_up_without_overflow)
{
	EXPECT_EQ(0, accel_block_count(0, 256));
	EXPECT_EQ(1, accel_block_count(256, 256));
	EXPECT_EQ(2, accel_block_count(257, 256));
	EXPECT_EQ((size_t)1 << 56, accel_block_count(SIZE_MAX, 256));
	EXPECT_EQ(10, accel_grid_size(25, 1, 10));
	EXPECT_EQ(5, accel_grid_size(25, 2, 10));
	EXPECT_EQ(10, accel_grid_size(30, 2, 10));
	EXPECT_EQ(0, accel_grid_size(30, 3, 10));
}

TEST(split_is_described)
{
	struct accel_launch_config config = { .size = sizeof(config) };
	struct accel_grid_split split;
	char text[80];

	ASSERT_OK(accel_split_threads(ACCEL_3D(100, 131073, 0), ACCEL_2D(32, 2), &split));
	accel_split_format(&split, text, sizeof(text));
	EXPECT_STREQ("(4, 65537, 1) blocks of (32, 2, 1) threads, in (1, 2, 1) grids", text);
	ASSERT_OK(accel_split_select(&split, ACCEL_3D(0, 1, 0), &config));
	EXPECT_EQ(9, accel_dim3_format(config.grid, text, sizeof(text)));
	EXPECT_STREQ("(4, 2, 1)", text);
	EXPECT_EQ(131070, config.global_offset.y);
	EXPECT_ERROR(ERANGE, "no grid 2 along y",
		     accel_split_select(&split, ACCEL_3D(0, 2, 0), &config));
	EXPECT_EQ(-EINVAL, accel_split_threads(ACCEL_1D(1), ACCEL_1D(0), &split));
}

TEST_F(launch, split_grids_cover_each_thread_once)
{
	struct accel_buffer *buffer = rig_buffer(rig, 140000 * sizeof(uint32_t), ACCEL_MEM_DEVICE);
	struct accel_launch_config config = { .size = sizeof(config) };
	const uint32_t *counts = rig_map(buffer);
	struct accel_grid_split split;

	ASSERT_OK(accel_split_threads(ACCEL_2D(1, 140000), ACCEL_1D(1), &split));
	ASSERT_EQ(3, split.grids.y);
	for (size_t y = 0; y < split.grids.y; y++) {
		ASSERT_OK(accel_split_select(&split, ACCEL_3D(0, y, 0), &config));
		ASSERT_OK(accel_launch(rig_kernel(rig, "count_threads"), &config,
				       ARGS(ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U64(1),
					    ACCEL_ARG_U64(0), ACCEL_ARG_U64(0))));
	}
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	for (size_t i = 0; i < 140000; i++)
		ASSERT_EQ(1, counts[i]);
}

TEST(check_macro_adds_the_place)
{
	char place[32];

	EXPECT_EQ(3, ACCEL_CHECK(3));
	snprintf(place, sizeof(place), "launches.c:%d: ", __LINE__ + 1);
	EXPECT_EQ(-EINVAL, ACCEL_CHECK(accel_stream_wait(NULL, 0)));
	EXPECT_ERROR_HAS(place);
	EXPECT_ERROR_HAS("'stream' is NULL");
}

TEST_F(launch, large_stacks_are_reused_and_then_returned)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(16), ACCEL_1D(4));
	uint64_t available = rig_free_memory(rig);

	config.stack_size = 128 * MIB;
	stage_launch(stage, NULL, "await_gate", 1);
	for (int i = 0; i < 6; i++)
		ASSERT_OK(accel_launch(rig_kernel(rig, "use_stack"), &config,
				       ARGS(ACCEL_ARG_BUFFER(stage->buffer), ACCEL_ARG_U32(1))));
	stage->board->gates[1] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_EQ(6 * 16 * 4 * 2, stage->board->gates[0]);
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_HARNESS_MAIN
