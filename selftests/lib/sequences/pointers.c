// SPDX-License-Identifier: MIT
/* Offset pointers, and what a submission captures. */
#include "bench.h"

#define WIDTH 16

BENCH_FIXTURE(pointers);

/* From an offset of the pointer to the start of the host's arena. */
static struct accel_sequence *fetch_from(struct bench *bench, struct accel_pointer *pointer,
					 int64_t offset)
{
	struct accel_tile_transfer transfer = row_transfer(0, offset, WIDTH);

	transfer.source.base = pointer;
	transfer.destination.base = bench_arena_pointer(bench, IN_HOST);
	return bench_sequence(bench, transfer);
}

/* A stream whose work waits until the script's flag is set. */
static struct accel_stream *held_stream(struct bench *bench)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(1));

	config.stream = rig_non_blocking_stream(&bench->rig, 0);
	ASSERT_OK(accel_launch(rig_kernel(&bench->rig, "await_release"), &config,
			       ARGS(ACCEL_ARG_BUFFER(bench->script_buffer))));
	return config.stream;
}

static int release(struct bench *bench, struct accel_stream *stream)
{
	__atomic_store_n(&bench->script->released, 1, __ATOMIC_RELEASE);
	return accel_stream_wait(stream, PATIENCE);
}

TEST_F(pointers, move_every_transfer_that_uses_them)
{
	struct accel_pointer *pointer = bench_pointer(bench);
	struct accel_sequence *sequence = fetch_from(bench, pointer, -30);
	struct accel_tile_transfer second = row_transfer(bench->at[IN_HOST] + 50, 7, WIDTH);
	const enum place places[] = { IN_DEVICE, IN_SRAM, IN_VMEM };

	second.source.base = pointer;
	ASSERT_EQ(1, accel_sequence_add(sequence, &second));
	for (size_t i = 0; i < ACCEL_COUNT(places); i++) {
		ASSERT_OK(accel_pointer_bind(pointer, bench->at[places[i]] + 100));
		ASSERT_OK(i ? bench_run(bench, sequence, ONE_STEP) : bench_submit(bench, sequence));
		bench_expect_move(bench, IN_HOST, 0, places[i], 70, WIDTH);
		bench_expect_move(bench, IN_HOST, 50, places[i], 107, WIDTH);
		EXPECT_TRUE(bench_matches(bench));
	}
}

TEST_F(pointers, are_bound_for_each_core_until_bound_for_all)
{
	struct accel_pointer *pointer = bench_pointer(bench);
	struct accel_sequence *sequence = fetch_from(bench, pointer, 3);

	bench->group = rig_group(rig, CORES);
	ASSERT_OK(accel_pointer_bind_core(pointer, 0, bench->at[IN_SRAM]));
	EXPECT_ERROR(EINVAL, "core 1", bench_run(bench, sequence, ONE_STEP));
	ASSERT_OK(accel_pointer_bind_core(pointer, 1, bench->at[IN_DEVICE] + 200));
	ASSERT_OK(bench_run(bench, sequence, ONE_STEP));
	bench_expect_move(bench, IN_HOST, 0, IN_SRAM, 3, WIDTH);
	bench_expect_move(bench, IN_HOST, ARENA_SIZE, IN_DEVICE, 203, WIDTH);
	EXPECT_TRUE(bench_matches(bench));

	ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_SRAM] + 500));
	ASSERT_OK(bench_run(bench, sequence, ONE_STEP));
	bench_expect_move(bench, IN_HOST, 0, IN_SRAM, 503, WIDTH);
	bench_expect_move(bench, IN_HOST, ARENA_SIZE, IN_SRAM, 503, WIDTH);
	EXPECT_TRUE(bench_matches(bench));

	ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_SRAM] + 600));
	ASSERT_OK(accel_pointer_bind_core(pointer, 0, bench->at[IN_DEVICE]));
	ASSERT_OK(bench_submit(bench, sequence));
	EXPECT_MOVED(IN_HOST, 0, IN_SRAM, 603, WIDTH);
}

TEST_F(pointers, must_be_bound_to_something)
{
	struct accel_pointer *pointer = bench_pointer(bench);
	struct accel_sequence *sequence = fetch_from(bench, pointer, 0);
	const unsigned int cores = accel_device_core_count(rig->device);

	EXPECT_ERROR(ENOENT, "0x40", accel_pointer_bind(pointer, 0x40));
	EXPECT_ERROR(ENOENT, "0x40", accel_pointer_bind_core(pointer, 0, 0x40));
	EXPECT_ERROR(EINVAL, "core", accel_pointer_bind_core(pointer, cores, bench->at[IN_HOST]));
	EXPECT_ERROR(EINVAL, "transfer 0", bench_submit(bench, sequence));
	EXPECT_ERROR_HAS("source");
	EXPECT_ERROR(EINVAL, "transfer 0", bench_run(bench, sequence, ONE_STEP));
}

TEST_F(pointers, keep_transfers_within_their_buffer_to_the_byte)
{
	struct accel_pointer *pointer = bench_pointer(bench);
	struct accel_sequence *below = fetch_from(bench, pointer, -10);
	struct accel_sequence *above = fetch_from(bench, pointer, 10);
	struct accel_sequence *elsewhere =
		fetch_from(bench, pointer, bench->at[IN_SRAM] - bench->at[IN_DEVICE]);
	const uint64_t first = bench->at[IN_DEVICE] + 10;
	const uint64_t last = bench->at[IN_DEVICE] + CORES * ARENA_SIZE - 10 - WIDTH;

	ASSERT_OK(accel_pointer_bind(pointer, first));
	ASSERT_OK(bench_submit(bench, below));
	EXPECT_ERROR(ERANGE, "transfer 0", bench_submit(bench, elsewhere));
	ASSERT_OK(accel_pointer_bind(pointer, first - 1));
	EXPECT_ERROR(ERANGE, "source", bench_submit(bench, below));

	bench->group = rig_group(rig, CORES);
	ASSERT_OK(accel_pointer_bind(pointer, last));
	ASSERT_OK(bench_run(bench, above, ONE_STEP));
	ASSERT_OK(accel_pointer_bind_core(pointer, 1, last + 1));
	EXPECT_ERROR(ERANGE, "core 1", bench_run(bench, above, ONE_STEP));
}

TEST_F(pointers, decide_whether_a_mode_is_allowed)
{
	struct accel_tile_transfer transfer = row_transfer(0, bench->at[IN_HOST], WIDTH);
	struct accel_pointer *pointer = bench_pointer(bench);
	struct accel_sequence *sequence;

	transfer.mode = ACCEL_MODE_TILE;
	transfer.destination.base = pointer;
	sequence = bench_sequence(bench, transfer);
	ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_VMEM]));
	ASSERT_OK(bench_run(bench, sequence, ONE_STEP));
	EXPECT_ERROR(EINVAL, "VMEM", bench_submit(bench, sequence));
	ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_SRAM]));
	EXPECT_ERROR(EINVAL, "mode", bench_run(bench, sequence, ONE_STEP));
}

TEST_F(pointers, can_be_freed_before_their_transfers)
{
	struct accel_pointer *pointer = bench_arena_pointer(bench, IN_SRAM);
	struct accel_sequence *sequence = fetch_from(bench, pointer, 5);

	accel_pointer_free(pointer);
	/* A new pointer would reuse the freed pointer's place, if the sequence did not keep it. */
	bench_arena_pointer(bench, IN_DEVICE);
	ASSERT_OK(bench_submit(bench, sequence));
	EXPECT_MOVED(IN_HOST, 0, IN_SRAM, 5, WIDTH);
	accel_sequence_free(sequence);
	accel_sequence_free(NULL);
	accel_pointer_free(NULL);
}

TEST_F(pointers, are_captured_by_each_submission)
{
	struct accel_tile_transfer transfer = row_transfer(0, bench->at[IN_DEVICE], WIDTH);
	struct accel_pointer *pointer = bench_pointer(bench);
	struct accel_stream *stream = held_stream(bench);
	struct accel_sequence *sequence;

	transfer.destination.base = pointer;
	sequence = bench_sequence(bench, transfer);
	for (int i = 0; i < 40; i++) {
		ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_HOST] + 20 * i));
		ASSERT_OK(accel_sequence_submit(sequence, stream));
	}
	ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_SRAM]));
	accel_pointer_free(pointer);
	accel_sequence_free(sequence);
	EXPECT_TRUE(bench_matches(bench));

	ASSERT_OK(release(bench, stream));
	for (int i = 0; i < 40; i++)
		bench_expect_move(bench, IN_HOST, 20 * i, IN_DEVICE, 0, WIDTH);
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(pointers, are_captured_by_a_start_and_by_a_launch)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(64));
	struct accel_pointer *pointer = bench_arena_pointer(bench, IN_SRAM);
	struct accel_sequence *sequence = fetch_from(bench, pointer, 0), *fetch;
	struct accel_tile_transfer transfer = row_transfer(0, bench->at[IN_DEVICE], 64);
	struct accel_pointer *row = bench_pointer(bench);
	uint64_t address;

	ASSERT_OK(accel_program_find_vmem(rig->program, "vmem_row", &address, NULL));
	ASSERT_OK(accel_pointer_bind(row, address));
	transfer.destination.base = row;
	fetch = bench_sequence(bench, transfer);
	config.stream = held_stream(bench);
	bench_write_script(bench, ONE_STEP);
	ASSERT_OK(bench_start(bench, sequence, sequence,
			      (struct accel_start_options){ .stream = config.stream }));
	ASSERT_OK(accel_launch(rig_kernel(rig, "reverse_rows"), &config,
			       ARGS(ACCEL_ARG_SEQUENCE(fetch),
				    ACCEL_ARG_BUFFER(bench->buffers[IN_DEVICE]),
				    ACCEL_ARG_BUFFER_AT(bench->buffers[IN_HOST], 100))));
	ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_DEVICE]));
	ASSERT_OK(accel_pointer_bind(row, bench->at[IN_SRAM]));
	ASSERT_OK(accel_sequence_set(sequence, 0, NULL));
	accel_sequence_free(sequence);
	accel_sequence_free(fetch);

	ASSERT_OK(release(bench, config.stream));
	bench_expect_move(bench, IN_HOST, 0, IN_SRAM, 0, WIDTH);
	for (int x = 0; x < 64; x++)
		bench_expect_move(bench, IN_HOST, 100 + x, IN_DEVICE, 63 - x, 1);
	EXPECT_TRUE(bench_matches(bench));
}

/* No table that a rebinding replaces can be unbound while the older kernel runs. */
TEST_F_SLOW(pointers, are_rebound_many_times_beside_a_running_kernel)
{
	struct accel_stream *held = held_stream(bench), *stream = rig_non_blocking_stream(rig, 0);
	struct accel_pointer *pointer = bench_pointer(bench);
	struct accel_sequence *sequence = fetch_from(bench, pointer, 0);
	const int last = 1500;

	for (int i = 0; i <= last; i++) {
		ASSERT_OK(accel_pointer_bind(pointer, bench->at[IN_DEVICE] + i));
		ASSERT_OK(accel_sequence_submit(sequence, stream));
	}
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_MOVED(IN_HOST, 0, IN_DEVICE, last, WIDTH);
	ASSERT_OK(release(bench, held));
}

TEST_HARNESS_MAIN
