// SPDX-License-Identifier: MIT
/* Which threads of a grid run, where they think they are, and what a block's threads share. */
#include <sys/param.h>

#include "grid_rig.h"

#include "reports.h"

#define ASSERT_DIM3(expected, seen)                \
	do {                                       \
		ASSERT_EQ((expected).x, (seen).x); \
		ASSERT_EQ((expected).y, (seen).y); \
		ASSERT_EQ((expected).z, (seen).z); \
	} while (0)

RIG_FIXTURE(grid);

static size_t volume(struct accel_dim3 size)
{
	return size.x * size.y * size.z;
}

static void check_places(const struct place *places, struct accel_dim3 size,
			 struct accel_dim3 block, struct accel_dim3 offset)
{
	for (size_t i = 0; i < volume(size); i++) {
		const size_t x = i % size.x, y = i / size.x % size.y, z = i / size.x / size.y;
		const size_t rank = (z % block.z * block.y + y % block.y) * block.x + x % block.x;
		const struct place place = places[i];

		ASSERT_EQ(1, place.runs);
		ASSERT_DIM3(ACCEL_3D(x % block.x, y % block.y, z % block.z), place.thread);
		ASSERT_DIM3(ACCEL_3D(x / block.x, y / block.y, z / block.z), place.block);
		ASSERT_DIM3(ACCEL_3D(x + offset.x, y + offset.y, z + offset.z), place.global);
		ASSERT_DIM3(block, place.block_size);
		ASSERT_DIM3(ACCEL_3D(howmany(size.x, block.x), howmany(size.y, block.y),
				     howmany(size.z, block.z)),
			    place.grid_size);
		ASSERT_DIM3(size, place.global_size);
		ASSERT_DIM3(offset, place.global_offset);
		ASSERT_EQ(rank, place.rank);
		ASSERT_EQ(volume(block), place.threads);
		ASSERT_EQ(rank % 32, place.lane);
		ASSERT_EQ(rank / 32, place.warp);
		ASSERT_EQ(howmany(volume(block), 32), place.warps);
	}
	ASSERT_EQ(0, places[volume(size)].runs);
}

TEST_F(grid, runs_each_thread_once)
{
	const size_t cores = accel_device_core_count(rig->device);
	const size_t shapes[][2] = {
		{ 1, 1 },      { 1, 1024 },	 { cores - 1, 1 },   { cores - 1, 37 },
		{ cores, 32 }, { cores + 1, 1 }, { cores + 1, 257 }, { 211, 1021 },
		{ 10007, 3 },  { 100003, 1 },
	};

	for (size_t i = 0; i < ACCEL_COUNT(shapes); i++) {
		const size_t threads = shapes[i][0] * shapes[i][1], beyond = 8192;
		struct array runs = array_new(rig, (threads + beyond) * sizeof(uint32_t));

		ASSERT_OK(run_grid(rig, "count_runs", blocks_of(shapes[i][0], shapes[i][1]),
				   ARGS(runs.arg)));
		for (size_t thread = 0; thread < threads + beyond; thread++)
			ASSERT_EQ(thread < threads, ((uint32_t *)runs.host)[thread]);
	}
}

TEST_F(grid, spreads_blocks_over_all_cores)
{
	const size_t cores = accel_device_core_count(rig->device);

	for (size_t blocks = cores; blocks < 200 * cores; blocks *= 13) {
		struct array places = array_new(rig, blocks * sizeof(struct place));
		uint64_t used = 0;

		ASSERT_OK(run_grid(rig, "locate", blocks_of(blocks, 1), ARGS(places.arg)));
		for (size_t i = 0; i < blocks; i++)
			used |= UINT64_C(1) << ((struct place *)places.host)[i].core;
		EXPECT_EQ(cores, __builtin_popcountll(used));
	}
}

TEST_F(grid, gives_each_thread_its_place_in_ragged_shapes)
{
	uint64_t seed = 1;

	for (int turn = 0; turn < 24; turn++) {
		struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
		struct array places;

		config.global_size.x = 1 + next_random(&seed) % 30;
		config.global_size.y = 1 + next_random(&seed) % 12;
		config.global_size.z = 1 + next_random(&seed) % 9;
		config.block.x = 1 + next_random(&seed) % 12;
		config.block.y = 1 + next_random(&seed) % 5;
		config.block.z = 1 + next_random(&seed) % 4;
		config.global_offset = ACCEL_3D((size_t)turn << 33, turn % 5, turn % 7);
		places = array_new(rig, (volume(config.global_size) + 1) * sizeof(struct place));
		ASSERT_OK(run_grid(rig, turn % 2 ? "locate" : "locate_after_waiting", config,
				   ARGS(places.arg)));
		check_places(places.host, config.global_size, config.block, config.global_offset);
	}
}

TEST_F(grid, in_a_group_each_core_is_a_block_of_one_thread)
{
	struct array places = array_new(rig, 4 * sizeof(struct place));

	ASSERT_OK(rig_run(rig, rig_group(rig, 3), "locate_after_waiting", ARGS(places.arg)));
	check_places(places.host, ACCEL_1D(3), ACCEL_1D(1), ACCEL_3D(0, 0, 0));
	EXPECT_EQ(2, ((struct place *)places.host)[2].core);
}

TEST_F(grid, gives_each_thread_its_own_arguments)
{
	const uint64_t operands[5] = { [4] = 1000 };
	const struct accel_arg one = ACCEL_ARG_I64(1);
	struct array out = array_new(rig, 3 * 7 * sizeof(uint64_t));

	ASSERT_OK(run_grid(rig, "change_arguments", blocks_of(3, 7),
			   ARGS(out.arg, ACCEL_ARG_BYTES(operands, sizeof(operands)), one, one, one,
				one, one, one, ACCEL_ARG_I64(50))));
	for (size_t i = 0; i < 3 * 7; i++)
		EXPECT_EQ(1056 + i, ((uint64_t *)out.host)[i]);
}

TEST_F(grid, shares_static_and_dynamic_memory_within_a_block)
{
	const size_t blocks = 19, threads = 1024, size = blocks * threads * sizeof(uint32_t);
	struct accel_launch_config config = blocks_of(blocks, threads);
	struct array in = array_new(rig, size), out = array_new(rig, size);
	struct array seen_size = array_new(rig, sizeof(uint64_t));
	const uint32_t *values = memcpy(in.host, random_bytes(size, 2), size);

	config.shared_size =
		256 * KIB - accel_kernel_shared_size(rig_kernel(rig, "reverse_blocks"));
	ASSERT_OK(run_grid(rig, "reverse_blocks", config, ARGS(in.arg, out.arg, seen_size.arg)));
	EXPECT_EQ(config.shared_size, *(uint64_t *)seen_size.host);
	for (size_t i = 0; i < blocks * threads; i++)
		ASSERT_EQ(7 * values[i ^ (threads - 1)], ((uint32_t *)out.host)[i]);
}

TEST_F(grid, barriers_poll_the_threads_that_have_not_returned)
{
	enum {
		BLOCKS = 40,
		THREADS = 11,
		ROUNDS = 8,
		SIZE = BLOCKS * THREADS * sizeof(uint32_t)
	};
	struct array life = array_new(rig, SIZE), answer = array_new(rig, SIZE);
	struct array out = array_new(rig, SIZE);
	uint32_t *lives = life.host, *answers = answer.host;
	uint64_t seed = 3;

	for (size_t i = 0; i < BLOCKS * THREADS; i++) {
		lives[i] = next_random(&seed) % (ROUNDS + 1);
		answers[i] = next_random(&seed);
	}
	ASSERT_OK(run_grid(rig, "poll_block", blocks_of(BLOCKS, THREADS),
			   ARGS(life.arg, answer.arg, out.arg)));
	for (size_t i = 0; i < BLOCKS * THREADS; i++) {
		uint32_t expected = 0;

		for (uint32_t round = 0; round < lives[i]; round++) {
			uint32_t alive = 0, yes = 0;

			for (size_t j = i - i % THREADS; j / THREADS == i / THREADS; j++) {
				alive += round < lives[j];
				yes += round < lives[j] && answers[j] >> round & 1;
			}
			expected = ((expected * 31 + yes) * 31 + (yes == alive)) * 31 + (yes > 0);
		}
		ASSERT_EQ(expected, ((uint32_t *)out.host)[i]);
	}
}

TEST_F(grid, keeps_private_arrays_across_a_barrier)
{
	struct array sums = array_new(rig, 3 * 100 * sizeof(uint64_t));

	ASSERT_OK(run_grid(rig, "keep_private_array", blocks_of(3, 100), ARGS(sums.arg)));
	for (size_t i = 0; i < 3 * 100; i++)
		ASSERT_EQ(i + i * PRIVATE_WORDS * (PRIVATE_WORDS - 1) / 2,
			  ((uint64_t *)sums.host)[i]);
}

TEST_F(grid, a_thread_that_yields_lets_its_block_run)
{
	struct array turns = array_new(rig, 3 * sizeof(uint32_t));
	struct array order = array_new(rig, 3 * 50 * sizeof(uint32_t));

	ASSERT_OK(run_grid(rig, "take_turns", blocks_of(3, 50), ARGS(turns.arg, order.arg)));
	for (size_t i = 0; i < 3 * 50; i++)
		ASSERT_EQ(49 - i % 50, ((uint32_t *)order.host)[i]);
}

TEST_F(grid, a_block_can_wait_for_an_earlier_one)
{
	struct array sums = array_new(rig, 1000 * sizeof(uint32_t));
	struct array done = array_new(rig, 1000 * sizeof(uint32_t));

	ASSERT_OK(run_grid(rig, "follow_last_block", blocks_of(1000, 1), ARGS(sums.arg, done.arg)));
	EXPECT_EQ(999 * 1000 / 2, ((uint32_t *)sums.host)[999]);
}

static void check_totals(const struct totals *totals, int count)
{
	double product = 0;

	for (int i = 0; i < count; i++)
		product = 2 * product + 1;
	EXPECT_EQ(count * (count - 1) / 2, totals->sum);
	EXPECT_EQ(1 - count, totals->least);
	EXPECT_EQ(INT32_MAX, totals->bits);
	EXPECT_EQ(count % 7, totals->up);
	EXPECT_EQ((7 - count % 7) % 7, totals->down);
	EXPECT_EQ((uint64_t)(count - 1) << 40, totals->greatest);
	EXPECT_TRUE(totals->float_sum == 0.5f * count);
	EXPECT_TRUE(totals->float_least == -0.25f * (count - 1));
	EXPECT_TRUE(totals->double_greatest == 0.25 * (count - 1));
	EXPECT_TRUE(totals->swapped + totals->swapped_out == totals->sum);
	EXPECT_TRUE(totals->product == product);
}

TEST_F(grid, atomics_work_on_shared_and_global_memory)
{
	struct array global = array_new(rig, sizeof(struct totals));
	struct array of_blocks = array_new(rig, 23 * sizeof(struct totals));

	ASSERT_OK(run_grid(rig, "total", blocks_of(23, 41), ARGS(global.arg, of_blocks.arg)));
	check_totals(global.host, 23 * 41);
	for (size_t i = 0; i < 23; i++)
		check_totals((struct totals *)of_blocks.host + i, 41);
}

TEST_F(grid, a_fault_names_its_block_and_thread)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_3D(10, 7, 5));

	config.block = ACCEL_3D(4, 3, 2);
	for (uint32_t waits = 0; waits < 2; waits++) {
		EXPECT_ERROR(EFAULT, "fault_in_one_thread",
			     run_grid(rig, "fault_in_one_thread", config,
				      ARGS(ACCEL_ARG_ADDRESS(0),
					   ACCEL_ARG_U64((3 * 7 + 2) * 10 + 9),
					   ACCEL_ARG_U32(waits))));
		ASSERT_DIM3(ACCEL_3D(2, 0, 1), last_fault(rig).block);
		ASSERT_DIM3(ACCEL_3D(1, 2, 1), last_fault(rig).thread);
	}
}

TEST_F(grid, every_threads_stack_has_a_guard)
{
	struct accel_launch_config config = blocks_of(1, 8);
	struct array out = array_new(rig, sizeof(uint32_t));

	EXPECT_NE(0,
		  run_grid(rig, "overflow_one_stack", config, ARGS(out.arg, ACCEL_ARG_U32(1000))));
	EXPECT_EQ(ACCEL_FAULT_STACK_OVERFLOW, last_fault(rig).kind);
	EXPECT_EQ(5, last_fault(rig).thread.x);
	config.stack_size = MIB;
	ASSERT_OK(run_grid(rig, "overflow_one_stack", config, ARGS(out.arg, ACCEL_ARG_U32(1000))));
	EXPECT_EQ(1000 * 1001 / 2, *(uint32_t *)out.host);
}

TEST_HARNESS_MAIN
