// SPDX-License-Identifier: MIT
/* Driving sequences from cores. */
#include "bench.h"

#define ROWS 8
#define ROW_WIDTH 32

BENCH_FIXTURE(cores);

/* Two steps, each a tile of eight bytes into VMEM. */
static struct accel_tile_transfer two_tiles(struct bench *bench, size_t to, enum place from)
{
	struct accel_tile_transfer transfer =
		row_transfer(bench->at[IN_VMEM] + to, bench->at[from], 8);

	transfer.mode = ACCEL_MODE_TILE;
	transfer.source.dims[0] = transfer.destination.dims[0] = (struct accel_traversal){ 2, 8 };
	return transfer;
}

static uint64_t vmem_row(struct bench *bench)
{
	uint64_t address;

	ASSERT_OK(accel_program_find_vmem(bench->rig.program, "vmem_row", &address, NULL));
	return address;
}

TEST_F(cores, drive_several_sequences_at_once)
{
	ASSERT_OK(bench_run_two(bench, bench_sequence(bench, two_tiles(bench, 0, IN_HOST)),
				bench_sequence(bench, two_tiles(bench, 100, IN_SRAM)),
				ORDERS({ DO_OPEN, 0 }, { DO_OPEN_OTHER, 1 }, { DO_TRIGGER, 0 },
				       { DO_TRIGGER, 1 }, { DO_SYNC, 1 }, { DO_TRIGGER, 1 },
				       { DO_SYNC, 0 }, { DO_CLOSE, 0 }, { DO_SYNC, 1 },
				       { DO_CLOSE, 1 })));
	bench_expect_move(bench, IN_VMEM, 0, IN_HOST, 0, 8);
	bench_expect_move(bench, IN_VMEM, 100, IN_SRAM, 0, 16);
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(cores, keep_eight_instances_of_one_sequence_apart)
{
	struct order orders[5][8], script[41] = { 0 };

	for (uint32_t slot = 0; slot < 8; slot++) {
		orders[0][slot] = (struct order){ DO_OPEN, slot };
		orders[1][slot] = (struct order){ DO_DESTINATION, slot,
						  .address = bench->at[IN_VMEM] + 50 * slot };
		orders[2][slot] = (struct order){ DO_FLUSH, slot };
		orders[3][slot] = (struct order){ DO_SYNC, 7 - slot };
		orders[4][slot] = (struct order){ DO_CLOSE, slot };
		bench_expect_move(bench, IN_VMEM, 50 * slot, IN_HOST, 0, 8);
	}
	memcpy(script, orders, sizeof(orders));
	ASSERT_OK(bench_run(bench, bench_sequence(bench, two_tiles(bench, 0, IN_HOST)), script));
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(cores, keep_a_step_across_a_barrier)
{
	bench->group = rig_group(rig, CORES);
	ASSERT_OK(bench_run(bench, bench_sequence(bench, two_tiles(bench, 0, IN_HOST)),
			    ORDERS({ DO_OPEN }, { DO_TRIGGER }, { DO_BARRIER }, { DO_SYNC },
				   { DO_BARRIER }, STEP, { DO_CLOSE })));
	for (int core = 0; core < CORES; core++)
		bench_expect_move(bench, IN_VMEM, core * ARENA_SIZE, IN_HOST, 0, 16);
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(cores, hold_updates_until_the_flush)
{
	const struct order peek = { DO_PEEK, .address = bench->at[IN_VMEM] + 8 };

	ASSERT_OK(bench_run(bench, bench_sequence(bench, two_tiles(bench, 0, IN_HOST)),
			    ORDERS({ DO_OPEN }, { DO_TRIGGER },
				   { DO_SOURCE, .address = bench->at[IN_SRAM] }, { DO_SYNC }, STEP,
				   peek, STEP, STEP, peek, FLUSHED_STEP, STEP, peek, STEP, STEP,
				   { DO_CLOSE })));
	EXPECT_EQ(bench->expected[IN_HOST][0][8], bench->script->reports[0][0]);
	EXPECT_EQ(bench->expected[IN_HOST][0][8], bench->script->reports[0][1]);
	EXPECT_EQ(bench->expected[IN_SRAM][0][8], bench->script->reports[0][2]);
	EXPECT_MOVED(IN_VMEM, 0, IN_SRAM, 0, 16);
}

TEST_F(cores, start_afresh_when_they_open_again)
{
	ASSERT_OK(bench_run(bench, bench_sequence(bench, two_tiles(bench, 0, IN_HOST)),
			    ORDERS({ DO_OPEN }, { DO_SOURCE, .address = bench->at[IN_SRAM] },
				   FLUSHED_STEP, { DO_TILE, .width = 1, .height = 1 }, { DO_CLOSE },
				   { DO_OPEN }, FLUSHED_STEP, { DO_CLOSE })));
	EXPECT_MOVED(IN_VMEM, 0, IN_HOST, 0, 8);
}

TEST_F(cores, enable_a_dummy)
{
	struct accel_sequence *sequence = bench_sequence_with(bench, 0, NULL);

	ASSERT_OK(accel_sequence_add(sequence, NULL));
	ASSERT_OK(bench_run(bench, sequence,
			    ORDERS({ DO_OPEN }, STEP, { DO_TILE, .width = 5, .height = 2 },
				   { DO_SOURCE, .address = bench->at[IN_DEVICE], .pitch = 9 },
				   { DO_DESTINATION, .address = bench->at[IN_SRAM], .pitch = 20 },
				   FLUSHED_STEP, { DO_TILE }, { DO_SOURCE }, FLUSHED_STEP,
				   { DO_CLOSE })));
	bench_expect_move(bench, IN_SRAM, 0, IN_DEVICE, 0, 5);
	bench_expect_move(bench, IN_SRAM, 20, IN_DEVICE, 9, 5);
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(cores, drive_sequences_in_a_grid)
{
	const int blocks = CORES * ARENA_SIZE / 64;
	const struct accel_launch_config config = accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(64));
	struct accel_sequence *fetch =
		bench_sequence(bench, row_transfer(vmem_row(bench), bench->at[IN_SRAM], 64));

	ASSERT_OK(accel_launch(rig_kernel(rig, "reverse_rows"), &config,
			       ARGS(ACCEL_ARG_SEQUENCE(fetch),
				    ACCEL_ARG_BUFFER(bench->buffers[IN_DEVICE]),
				    ACCEL_ARG_BUFFER(bench->buffers[IN_HOST]))));
	for (int i = 0; i < blocks * 64; i++)
		bench_expect_move(bench, IN_HOST, i, IN_DEVICE, i / 64 * 64 + 63 - i % 64, 1);
	EXPECT_TRUE(bench_matches(bench));
}

static void check_sums(struct bench *bench, uint32_t flags, bool sync_first)
{
	struct accel_tile_transfer transfer =
		row_transfer(vmem_row(bench), bench->at[IN_DEVICE], ROW_WIDTH);
	uint32_t sums[ROWS];

	transfer.mode = ACCEL_MODE_TILE;
	transfer.source.dims[0] = (struct accel_traversal){ ROWS, ROW_WIDTH };
	transfer.destination.dims[0] = (struct accel_traversal){ 2, ROW_WIDTH };
	transfer.destination.dims[1] = (struct accel_traversal){ ROWS / 2, 0 };
	ASSERT_OK(rig_run(&bench->rig, bench->group, "sum_rows",
			  ARGS(ACCEL_ARG_SEQUENCE(bench_sequence_with(bench, flags, &transfer)),
			       ACCEL_ARG_U32(ROWS), ACCEL_ARG_U32(sync_first),
			       ACCEL_ARG_BUFFER(bench->buffers[IN_HOST]))));
	ASSERT_OK(accel_buffer_read(bench->buffers[IN_HOST], 0, sums, sizeof(sums)));
	for (int row = 0; row < ROWS; row++) {
		uint32_t sum = 0;

		for (int x = 0; x < ROW_WIDTH; x++)
			sum += sync_first ? bench->expected[IN_DEVICE][0][row * ROW_WIDTH + x] :
					    ACCEL_POISON;
		EXPECT_EQ(sum, sums[row]);
	}
}

TEST_F(cores, double_buffer_with_and_without_checking)
{
	check_sums(bench, 0, true);
	check_sums(bench, ACCEL_SEQUENCE_CHECK, true);
}

TEST_F(cores, read_poison_without_the_sync)
{
	check_sums(bench, ACCEL_SEQUENCE_CHECK, false);
}

TEST_F(cores, read_poison_if_the_environment_says_so)
{
	setenv("ACCEL_CHECK_SEQUENCES", "1", 1);
	check_sums(bench, 0, false);
}

TEST_F(cores, poison_only_what_the_step_writes)
{
	for (enum place place = 0; place < PLACES; place++) {
		const uint64_t to = bench->at[place] + 1000;
		const uint8_t *before = &bench->expected[place][0][1000];
		const uint64_t *seen = bench->script->reports[0];
		struct accel_tile_transfer transfer = two_tiles(bench, 0, IN_VMEM);

		transfer.height = 2;
		transfer.destination.address = to;
		transfer.destination.pitch = 100;
		ASSERT_OK(bench_run(bench,
				    bench_sequence_with(bench, ACCEL_SEQUENCE_CHECK, &transfer),
				    ORDERS({ DO_OPEN }, { DO_TRIGGER }, { DO_PEEK, .address = to },
					   { DO_PEEK, .address = to + 107 },
					   { DO_PEEK, .address = to + 8 },
					   { DO_PEEK, .address = to + 99 }, { DO_SYNC },
					   { DO_PEEK, .address = to }, { DO_CLOSE })));
		EXPECT_EQ(ACCEL_POISON, seen[0]);
		EXPECT_EQ(ACCEL_POISON, seen[1]);
		EXPECT_EQ(before[8], seen[2]);
		EXPECT_EQ(before[99], seen[3]);
		EXPECT_EQ(bench->expected[IN_VMEM][0][0], seen[4]);
	}
}

TEST_HARNESS_MAIN
