// SPDX-License-Identifier: MIT
/* Describing transfers on the host, and what is refused. */
#include "bench.h"

#define BUFFER_SIZE (CORES * ARENA_SIZE)

BENCH_FIXTURE(transfers);

static struct accel_tile_transfer good_transfer(const struct bench *bench)
{
	return row_transfer(bench->at[IN_HOST], bench->at[IN_DEVICE], 16);
}

/* Both adding and replacing must refuse the transfer, and leave the sequence unchanged. */
static void expect_refused(struct bench *bench, struct accel_tile_transfer bad, int code,
			   const char *side, const char *field)
{
	const struct accel_tile_transfer good = good_transfer(bench);
	struct accel_sequence *sequence = bench_sequence(bench, good);
	struct accel_tile_transfer kept = { .size = sizeof(kept) };

	EXPECT_ERROR(code, "transfer 1", accel_sequence_add(sequence, &bad));
	EXPECT_ERROR_HAS(side);
	EXPECT_ERROR_HAS(field);
	EXPECT_ERROR(code, "transfer 0", accel_sequence_set(sequence, 0, &bad));
	EXPECT_EQ(1, accel_sequence_length(sequence));
	ASSERT_OK(accel_sequence_get(sequence, 0, &kept));
	EXPECT_EQ(0, memcmp(&good, &kept, sizeof(good)));
	accel_sequence_free(sequence);
}

#define EXPECT_REFUSED(member, value, code, side, field)               \
	do {                                                           \
		struct accel_tile_transfer bad = good_transfer(bench); \
                                                                       \
		bad.member = value;                                    \
		expect_refused(bench, bad, code, side, field);         \
	} while (0)

#define EXPECT_SIDES_REFUSED(member, value, code, field)                               \
	do {                                                                           \
		EXPECT_REFUSED(source.member, value, code, "source", field);           \
		EXPECT_REFUSED(destination.member, value, code, "destination", field); \
	} while (0)

TEST_F(transfers, need_a_tile_in_range)
{
	struct accel_tile_transfer no_width = row_transfer(0, 0, 0);

	EXPECT_REFUSED(width, 65536, EINVAL, "width", "65536");
	EXPECT_REFUSED(width, -1, EINVAL, "width", "-1");
	EXPECT_REFUSED(height, 65536, EINVAL, "height", "65536");
	EXPECT_REFUSED(height, -1, EINVAL, "height", "-1");
	no_width.height = 5;
	expect_refused(bench, no_width, EINVAL, "width", "0");
}

TEST_F(transfers, need_pitches_and_counts_in_range)
{
	EXPECT_SIDES_REFUSED(pitch, 65536, EINVAL, "pitch");
	EXPECT_SIDES_REFUSED(pitch, -1, EINVAL, "pitch");
	for (int dim = 0; dim < ACCEL_TRANSFER_DIMS; dim++) {
		char field[16];

		snprintf(field, sizeof(field), "dims[%d]", dim);
		EXPECT_SIDES_REFUSED(dims[dim].count, 257, EINVAL, field);
		EXPECT_SIDES_REFUSED(dims[dim].count, -1, EINVAL, field);
		EXPECT_SIDES_REFUSED(dims[dim].advance, 8, EINVAL, field);
	}
}

TEST_F(transfers, need_as_many_tiles_on_each_side)
{
	EXPECT_SIDES_REFUSED(dims[1].count, 2, EINVAL, "tiles");
}

TEST_F(transfers, need_vmem_for_any_mode_but_continuous)
{
	for (uint32_t mode = ACCEL_MODE_TILE; mode <= ACCEL_MODE_DIM3; mode++)
		EXPECT_REFUSED(mode, mode, EINVAL, "mode", "VMEM");
	EXPECT_REFUSED(mode, 5, EINVAL, "mode", "5");
	EXPECT_REFUSED(mode, 0x10000, EINVAL, "mode", "65536");
}

TEST_F(transfers, need_unused_members_zero)
{
	EXPECT_REFUSED(flags, 1, EINVAL, "", "flags");
	EXPECT_REFUSED(reserved, 1, EINVAL, "", "reserved");
	EXPECT_SIDES_REFUSED(reserved, 1, EINVAL, "reserved");
}

TEST_F(transfers, need_addresses_that_hold_something)
{
	EXPECT_SIDES_REFUSED(address, 0, ENOENT, "address");
	EXPECT_SIDES_REFUSED(address, (uintptr_t)self, ENOENT, "address");
	EXPECT_SIDES_REFUSED(address, bench->at[IN_VMEM] + MIB, ENOENT, "address");
}

/* It reaches 2 * 50 + 300 below its address, and 3 * 20 + 2 * 11 + 7 from it. */
static void try_extent(struct bench *bench, enum place place, bool is_source, int64_t offset,
		       bool fits)
{
	const struct accel_tile_side side = {
		.address = bench->at[place] + offset,
		.pitch = 11,
		.dims = { { 3, -50 }, { 4, 20 }, { 2, -300 } },
	};
	const struct accel_tile_side other = { bench->at[IN_DEVICE] + ARENA_SIZE,
					       .dims = { { 24 } } };
	struct accel_tile_transfer transfer = row_transfer(0, 0, 7);
	struct accel_sequence *sequence;

	transfer.height = 3;
	transfer.source = is_source ? side : other;
	transfer.destination = is_source ? other : side;
	if (fits) {
		ASSERT_OK(bench_run(bench, bench_sequence(bench, transfer), ONE_STEP));
	} else if (place == IN_VMEM) {
		/* Only the kernel's program says where its variables are. */
		sequence = bench_sequence_with(bench, 0, NULL);
		EXPECT_ERROR(ERANGE, "transfer 0",
			     accel_sequence_add(sequence, &transfer) ?:
				     bench_run(bench, sequence, ONE_STEP));
		EXPECT_ERROR_HAS(is_source ? "source" : "destination");
	} else {
		expect_refused(bench, transfer, ERANGE, is_source ? "source" : "destination", "");
	}
}

TEST_F(transfers, stay_within_their_memory_to_the_byte)
{
	for (enum place place = 0; place < PLACES; place++) {
		const int64_t size = place == IN_VMEM ? ARENA_SIZE : BUFFER_SIZE;

		for (int is_source = 0; is_source < 2; is_source++) {
			try_extent(bench, place, is_source, 400, true);
			try_extent(bench, place, is_source, 399, false);
			try_extent(bench, place, is_source, size - 89, true);
			try_extent(bench, place, is_source, size - 88, false);
		}
	}
}

TEST_F(transfers, cannot_wrap_their_extents)
{
	const int32_t advances[] = { INT32_MIN, INT32_MAX, 1 << 25 };

	for (size_t i = 0; i < ACCEL_COUNT(advances); i++) {
		struct accel_tile_transfer transfer = good_transfer(bench);

		transfer.source.dims[2] = (struct accel_traversal){ 129, advances[i] };
		transfer.destination.dims[0].count = 129;
		expect_refused(bench, transfer, ERANGE, "source", "");
	}
}

TEST_F(transfers, all_run_up_to_the_limit)
{
	struct accel_sequence *sequence = bench_sequence_with(bench, 0, NULL);

	for (int i = 0; i < ACCEL_MAX_TRANSFERS; i++) {
		const struct accel_tile_transfer transfer =
			row_transfer(bench->at[IN_SRAM] + 9 * i, bench->at[IN_HOST] + i, 5);

		ASSERT_EQ(i, accel_sequence_add(sequence, &transfer));
		bench_expect_move(bench, IN_SRAM, 9 * i, IN_HOST, i, 5);
	}
	EXPECT_ERROR(ENOSPC, "64", accel_sequence_add(sequence, NULL));
	ASSERT_OK(bench_submit(bench, sequence));
	EXPECT_TRUE(bench_matches(bench));
	ASSERT_OK(accel_buffer_write(bench->buffers[IN_SRAM], 9 * 63, "wrong", 5));
	ASSERT_OK(bench_run(bench, sequence, ONE_STEP));
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(transfers, need_an_index_that_exists)
{
	struct accel_tile_transfer transfer = good_transfer(bench);
	struct accel_sequence *sequence = bench_sequence(bench, transfer);

	EXPECT_ERROR(EINVAL, "transfer 1", accel_sequence_get(sequence, 1, &transfer));
	EXPECT_ERROR(EINVAL, "transfer 1", accel_sequence_set(sequence, 1, &transfer));
	EXPECT_ERROR(EINVAL, "transfer 2", accel_sequence_copy_transfer(sequence, 2, sequence, 0));
	EXPECT_ERROR(EINVAL, "transfer 3", accel_sequence_copy_transfer(sequence, 0, sequence, 3));
}

TEST_F(transfers, are_copied_deeply)
{
	struct accel_tile_transfer transfer = row_transfer(bench->at[IN_HOST], 40, 16);
	struct accel_sequence *original, *copy = bench_sequence_with(bench, 0, NULL);
	struct accel_pointer *pointer = bench_arena_pointer(bench, IN_SRAM);

	transfer.source.base = pointer;
	transfer.source.dims[0] = (struct accel_traversal){ 2, -30 };
	transfer.destination.dims[2] = (struct accel_traversal){ 2, 100 };
	original = bench_sequence(bench, transfer);
	accel_pointer_free(pointer);
	ASSERT_OK(accel_sequence_add(copy, NULL));
	ASSERT_OK(accel_sequence_copy_transfer(copy, 0, original, 0));
	ASSERT_OK(accel_sequence_set(original, 0, NULL));
	accel_sequence_free(original);
	ASSERT_OK(accel_sequence_copy_transfer(copy, 0, copy, 0));

	ASSERT_OK(bench_submit(bench, copy));
	bench_expect_move(bench, IN_HOST, 0, IN_SRAM, 40, 16);
	bench_expect_move(bench, IN_HOST, 100, IN_SRAM, 10, 16);
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(transfers, stay_within_one_handle)
{
	struct bench *other = malloc(sizeof(*other));
	struct accel_sequence *ours = bench_sequence(bench, good_transfer(bench)), *theirs;

	bench_open(other);
	theirs = bench_sequence(other, good_transfer(other));
	EXPECT_ERROR(EINVAL, "handle", accel_sequence_copy_transfer(ours, 0, theirs, 0));
	EXPECT_ERROR(EINVAL, "handle",
		     accel_sequence_submit(ours, rig_non_blocking_stream(&other->rig, 0)));
	EXPECT_ERROR(EINVAL, "handle", bench_run(bench, theirs, ONE_STEP));
	EXPECT_SIDES_REFUSED(base, bench_pointer(other), EINVAL, "handle");
}

TEST_F(transfers, are_checked_again_when_submitted)
{
	struct accel_buffer *buffer = rig_buffer(rig, 16, ACCEL_MEM_DEVICE);
	struct accel_sequence *sequence =
		bench_sequence(bench,
			       row_transfer(bench->at[IN_HOST], accel_buffer_address(buffer), 16));

	accel_buffer_free(buffer);
	EXPECT_ERROR(ENOENT, "transfer 0", bench_submit(bench, sequence));
	EXPECT_ERROR(ENOENT, "transfer 0", bench_run(bench, sequence, ONE_STEP));
	EXPECT_ERROR_HAS("source");
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(transfers, in_vmem_cannot_go_on_a_stream)
{
	struct accel_sequence *sequence = bench_sequence(bench, good_transfer(bench));
	const struct accel_tile_transfer fetch =
		row_transfer(bench->at[IN_VMEM], bench->at[IN_HOST], 8);

	ASSERT_EQ(1, accel_sequence_add(sequence, &fetch));
	EXPECT_ERROR(EINVAL, "transfer 1", bench_submit(bench, sequence));
	EXPECT_ERROR_HAS("VMEM");
	EXPECT_TRUE(bench_matches(bench));
}

TEST_F(transfers, that_are_dummies_do_nothing_on_a_stream)
{
	struct accel_tile_transfer dummy = row_transfer(0, 0, 0), last = good_transfer(bench);
	struct accel_sequence *sequence = bench_sequence(bench, dummy);

	ASSERT_EQ(1, accel_sequence_add(sequence, NULL));
	ASSERT_EQ(2, accel_sequence_add(sequence, &last));
	ASSERT_OK(bench_submit(bench, sequence));
	EXPECT_MOVED(IN_HOST, 0, IN_DEVICE, 0, 16);

	dummy.mode = ACCEL_MODE_TILE;
	ASSERT_OK(accel_sequence_set(sequence, 1, &dummy));
	EXPECT_ERROR(EINVAL, "transfer 1: mode", bench_submit(bench, sequence));
}

TEST_F(transfers, reach_global_variables)
{
	uint64_t address;
	uint8_t row[64];

	ASSERT_OK(accel_program_find_global(rig->program, "global_row", &address, NULL));
	ASSERT_OK(bench_submit(bench, bench_sequence(bench, row_transfer(address,
									 bench->at[IN_HOST], 64))));
	ASSERT_OK(accel_program_read_global(rig->program, "global_row", 0, row, sizeof(row)));
	EXPECT_EQ(0, memcmp(row, bench->expected[IN_HOST], sizeof(row)));
}

TEST_F(transfers, cannot_write_a_constant)
{
	uint64_t address;

	ASSERT_OK(accel_program_find_global(rig->program, "constant_row", &address, NULL));
	EXPECT_REFUSED(destination.address, address, EACCES, "destination", "written");
}

TEST_F(transfers, find_vmem_by_name)
{
	struct accel_program *program = rig->program;
	uint64_t address;
	size_t size;

	ASSERT_OK(accel_program_find_vmem(program, "vmem_arena", NULL, &size));
	EXPECT_EQ(ARENA_SIZE, size);
	ASSERT_OK(accel_program_find_vmem(program, "vmem_row", &address, &size));
	EXPECT_EQ(64, size);
	EXPECT_ERROR(ENOENT, "nowhere",
		     accel_program_find_vmem(program, "nowhere", &address, NULL));
	EXPECT_ERROR(EINVAL, "global_row",
		     accel_program_find_vmem(program, "global_row", &address, NULL));
}

TEST_F(transfers, make_an_argument_only_for_a_sequence)
{
	const struct accel_arg sequence =
		ACCEL_ARG_SEQUENCE(bench_sequence(bench, good_transfer(bench)));
	const struct accel_arg buffer = ACCEL_ARG_BUFFER(bench->script_buffer);

	EXPECT_ERROR(EINVAL, "script",
		     rig_run(rig, bench->group, "obey", ARGS(sequence, sequence, sequence)));
	EXPECT_ERROR(EINVAL, "other",
		     rig_run(rig, bench->group, "obey", ARGS(buffer, sequence, buffer)));
	EXPECT_EQ(-EINVAL, bench_run(bench, NULL, ONE_STEP));
	EXPECT_EQ(-EINVAL, bench_run(bench, bench_sequence_with(bench, 0, NULL), ONE_STEP));
}

TEST_HARNESS_MAIN
