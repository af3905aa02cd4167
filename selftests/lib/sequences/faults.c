// SPDX-License-Identifier: MIT
/* Kernels that misuse a sequence. */
#include <rvaccel_sequence.h>

#include "bench.h"

#define NOWHERE UINT64_C(0x7000)

BENCH_FIXTURE(misuse);

/* A dummy, and then two steps into VMEM. */
static struct accel_sequence *two_steps(struct bench *bench, uint32_t flags)
{
	struct accel_sequence *sequence = bench_sequence_with(bench, flags, NULL);
	struct accel_tile_transfer transfer =
		row_transfer(bench->at[IN_VMEM], bench->at[IN_HOST], 8);

	transfer.mode = ACCEL_MODE_TILE;
	transfer.source.dims[0] = transfer.destination.dims[0] = (struct accel_traversal){ 2, 8 };
	ASSERT_EQ(0, accel_sequence_add(sequence, NULL));
	ASSERT_EQ(1, accel_sequence_add(sequence, &transfer));
	return sequence;
}

static struct accel_fault last_fault(struct bench *bench)
{
	struct accel_fault fault = { .size = sizeof(fault) };

	ASSERT_OK(accel_group_get_fault(bench->group, &fault));
	return fault;
}

static void expect_recovery(struct bench *bench)
{
	bench_scramble(bench, 2);
	ASSERT_OK(bench_run(bench, two_steps(bench, 0), ONE_STEP));
	EXPECT_MOVED(IN_VMEM, 0, IN_HOST, 0, 8);
}

static void expect_misuse(struct bench *bench, enum rvaccel_sequence_error error, const char *text,
			  const struct order *orders)
{
	EXPECT_ERROR(EPROTO, text, bench_run(bench, two_steps(bench, 0), orders));
	EXPECT_ERROR_HAS("obey");
	EXPECT_EQ(ACCEL_FAULT_SEQUENCE, last_fault(bench).kind);
	EXPECT_EQ(error, last_fault(bench).address);
	expect_recovery(bench);
}

#define EXPECT_MISUSE(error, text, ...) \
	expect_misuse(bench, RVACCEL_SEQUENCE_##error, text, ORDERS(__VA_ARGS__))

TEST_F(misuse, of_a_sequence_that_is_not_open)
{
	for (enum verb verb = DO_TRIGGER; verb <= DO_TILE; verb++) {
		EXPECT_MISUSE(NOT_OPEN, "open", { verb });
		EXPECT_MISUSE(NOT_OPEN, "open", { DO_OPEN }, { DO_CLOSE }, { verb });
	}
}

TEST_F(misuse, without_a_sync)
{
	EXPECT_MISUSE(NOT_SYNCED, "sync", { DO_OPEN }, { DO_TRIGGER }, { DO_TRIGGER });
	EXPECT_MISUSE(NOT_SYNCED, "sync", { DO_OPEN }, { DO_TRIGGER }, { DO_CLOSE });
	EXPECT_MISUSE(NOT_SYNCED, "sync", { DO_OPEN }, STEP, { DO_TRIGGER }, { DO_FLUSH });
}

TEST_F(misuse, without_a_trigger)
{
	EXPECT_MISUSE(NOT_TRIGGERED, "trigger", { DO_OPEN }, { DO_SYNC });
	EXPECT_MISUSE(NOT_TRIGGERED, "trigger", { DO_OPEN }, STEP, { DO_SYNC });
}

TEST_F(misuse, by_a_flush_within_a_pass)
{
	EXPECT_MISUSE(MID_PASS, "pass", { DO_OPEN }, STEP, { DO_FLUSH });
}

TEST_F(misuse, without_a_close)
{
	EXPECT_MISUSE(NOT_CLOSED, "clos", { DO_OPEN });
	EXPECT_MISUSE(NOT_CLOSED, "clos", { DO_OPEN }, { DO_TRIGGER });
}

TEST_F(misuse, by_opening_a_ninth)
{
	struct order orders[10] = { 0 };

	for (uint32_t slot = 0; slot < 9; slot++)
		orders[slot] = (struct order){ DO_OPEN, slot };
	expect_misuse(bench, RVACCEL_SEQUENCE_NO_CHANNEL, "open", orders);
}

TEST_F(misuse, by_updating_no_transfer)
{
	EXPECT_MISUSE(BAD_INDEX, "transfer", { DO_OPEN }, { DO_SOURCE, .transfer = 2 });
	EXPECT_MISUSE(BAD_INDEX, "transfer", { DO_OPEN }, { DO_TILE, .transfer = UINT32_MAX });
}

TEST_F(misuse, by_an_update_out_of_range)
{
	const uint32_t tiles[][2] = { { 65536, 1 },
				      { 1, 65536 },
				      { 65537, 1 },
				      { 0, 5 },
				      { 5, 0 } };

	for (size_t i = 0; i < ACCEL_COUNT(tiles); i++)
		EXPECT_MISUSE(BAD_TILE, "transfer 1", { DO_OPEN },
			      { DO_TILE, .transfer = 1, .width = tiles[i][0],
				.height = tiles[i][1] },
			      { DO_FLUSH });
	for (enum verb verb = DO_SOURCE; verb <= DO_DESTINATION; verb++)
		EXPECT_MISUSE(BAD_PITCH, "transfer 1", { DO_OPEN },
			      { verb, .transfer = 1, .pitch = 65536 }, { DO_FLUSH });
	EXPECT_MISUSE(BAD_MODE, "transfer 1", { DO_OPEN },
		      { DO_DESTINATION, .transfer = 1, .address = bench->at[IN_SRAM] },
		      { DO_FLUSH });
}

/* The other side is in VMEM, which keeps the mode valid. */
static void expect_bad_access(struct bench *bench, enum verb verb, uint64_t address,
			      enum accel_fault_kind kind)
{
	const struct order *orders =
		ORDERS({ DO_OPEN },
		       { DO_SOURCE, .transfer = 1, .address = bench->at[IN_VMEM] + 100 },
		       { verb, .transfer = 1, .address = address }, FLUSHED_STEP, { DO_CLOSE });

	for (uint32_t flags = 0; flags <= ACCEL_SEQUENCE_CHECK; flags++) {
		EXPECT_ERROR(EFAULT, "transfer 1",
			     bench_run(bench, two_steps(bench, flags), orders));
		EXPECT_ERROR_HAS(verb == DO_SOURCE ? "reading" : "writing");
		EXPECT_EQ(kind, last_fault(bench).kind);
		EXPECT_LT(last_fault(bench).address - address, 8);
	}
}

TEST_F(misuse, by_pointing_outside_the_address_space)
{
	const uint64_t addresses[] = {
		0,
		NOWHERE,
		UINT64_C(1) << 63,
		-UINT64_C(4),
		RVACCEL_APERTURE_VMEM + RVACCEL_VMEM_SIZE - 7,
		RVACCEL_APERTURE_VMEM + 16 * MIB,
	};

	for (size_t i = 0; i < ACCEL_COUNT(addresses); i++) {
		expect_bad_access(bench, DO_SOURCE, addresses[i], ACCEL_FAULT_UNMAPPED);
		expect_bad_access(bench, DO_DESTINATION, addresses[i], ACCEL_FAULT_UNMAPPED);
	}
	expect_recovery(bench);
}

TEST_F(misuse, by_writing_a_constant)
{
	uint64_t address;

	ASSERT_OK(accel_program_find_global(rig->program, "constant_row", &address, NULL));
	expect_bad_access(bench, DO_DESTINATION, address, ACCEL_FAULT_PROTECTION);
}

TEST_F(misuse, by_a_made_up_argument)
{
	const struct {
		struct accel_sequence_ref sequence;
		int code;
	} cases[] = {
		{ { NOWHERE, 1 }, EFAULT },
		{ { bench->at[IN_HOST], 0 }, EPROTO },
		{ { bench->at[IN_HOST], ACCEL_MAX_TRANSFERS + 1 }, EPROTO },
		{ { bench->at[IN_HOST], 1 }, EPROTO },
	};

	bench_write_script(bench, ONE_STEP);
	for (size_t i = 0; i < ACCEL_COUNT(cases); i++)
		EXPECT_ERROR(cases[i].code, "obey",
			     rig_run(rig, bench->group, "obey",
				     ARGS(ACCEL_ARG_BUFFER(bench->script_buffer),
					  ACCEL_ARG_VALUE(cases[i].sequence),
					  ACCEL_ARG_VALUE(cases[i].sequence))));
	expect_recovery(bench);
}

TEST_F(misuse, ends_with_its_kernel)
{
	EXPECT_EQ(-ECONNABORTED, bench_run(bench, two_steps(bench, 0),
					   ORDERS({ DO_OPEN }, { DO_TRIGGER }, { DO_ABORT })));
	expect_recovery(bench);
}

TEST_HARNESS_MAIN
