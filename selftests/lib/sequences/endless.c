// SPDX-License-Identifier: MIT
/* Sequences that would take years, on a device with one host thread. */
#include "bench.h"

static struct bench *bench;

FIXTURE(endless)
{
	struct bench bench;
	struct accel_sequence *sequence;
	volatile uint8_t *destination;
};

FIXTURE_VARIANT(endless)
{
	int32_t width;
	int32_t height;
	uint32_t flags;
};

FIXTURE_VARIANT_ADD(endless, large_tiles){ 65535, 65535 };
FIXTURE_VARIANT_ADD(endless, narrow_tiles){ 1, 65535 };
FIXTURE_VARIANT_ADD(endless, poisoning){ 65535, 65535, ACCEL_SEQUENCE_CHECK };

FIXTURE_SETUP(endless)
{
	struct accel_tile_transfer transfer;
	struct accel_buffer *buffer;

	bench = &self->bench;
	rig = &bench->rig;
	bench_open(bench);
	buffer = rig_buffer(rig, 128 * KIB, ACCEL_MEM_HOST);
	self->destination = rig_map(buffer);
	self->destination[64 * KIB] = 1;
	transfer = row_transfer(accel_buffer_address(buffer),
				accel_buffer_address(buffer) + 64 * KIB, variant->width);
	transfer.height = variant->height;
	for (int dim = 0; dim < ACCEL_TRANSFER_DIMS; dim++)
		transfer.source.dims[dim].count = transfer.destination.dims[dim].count = 256;
	self->sequence = bench_sequence_with(bench, variant->flags, &transfer);
	bench_write_script(bench, ONE_STEP);
}

CLOSING_TEARDOWN(endless, bench.rig.device);

/* A kernel, a sequence and copies, on a handle of their own. */
static void expect_other_work_finishes(void)
{
	struct bench *other = malloc(sizeof(*other));

	bench_open(other);
	ASSERT_OK(bench_run(other,
			    bench_sequence(other, row_transfer(other->at[IN_VMEM],
							       other->at[IN_HOST], 99)),
			    ONE_STEP));
	ASSERT_OK(bench_submit(other, bench_sequence(other, row_transfer(other->at[IN_SRAM],
									 other->at[IN_HOST], 9))));
	bench_expect_move(other, IN_VMEM, 0, IN_HOST, 0, 99);
	bench_expect_move(other, IN_SRAM, 0, IN_HOST, 0, 9);
	EXPECT_TRUE(bench_matches(other));
	accel_device_close(other->rig.device);
}

#define EXPECT_MOVING()                           \
	do {                                      \
		self->destination[0] = 0;         \
		EVENTUALLY(self->destination[0]); \
	} while (0)

#define EXPECT_STOPPED()                            \
	do {                                        \
		self->destination[0] = 0;           \
		usleep(20000);                      \
		EXPECT_EQ(0, self->destination[0]); \
	} while (0)

TEST_F(endless, on_a_core_is_preempted_and_aborted)
{
	ASSERT_OK(bench_start(bench, self->sequence, self->sequence,
			      (struct accel_start_options){ 0 }));
	EXPECT_MOVING();
	expect_other_work_finishes();
	EXPECT_MOVING();
	ASSERT_OK(accel_group_abort(bench->group));
	EXPECT_STOPPED();
	EXPECT_EQ(-ECANCELED, accel_group_wait(bench->group, PATIENCE));
	ASSERT_OK(bench_run(bench, self->sequence, ORDERS({ DO_OPEN }, { DO_CLOSE })));
}

TEST_F(endless, on_a_core_runs_out_of_time)
{
	ASSERT_OK(bench_start(bench, self->sequence, self->sequence,
			      (struct accel_start_options){ .time_limit = 50 * MILLISECOND }));
	EXPECT_ERROR(ETIME, "time limit", accel_group_wait(bench->group, PATIENCE));
	EXPECT_STOPPED();
}

TEST_F(endless, on_a_stream_is_preempted_and_aborted)
{
	struct accel_stream *stream = rig_non_blocking_stream(rig, 0);

	ASSERT_OK(accel_sequence_submit(self->sequence, stream));
	EXPECT_MOVING();
	expect_other_work_finishes();
	EXPECT_MOVING();
	ASSERT_OK(accel_stream_abort(stream));
	EXPECT_EQ(-ECANCELED, accel_stream_wait(stream, PATIENCE));
	EXPECT_STOPPED();

	ASSERT_OK(accel_sequence_submit(bench_sequence(bench, row_transfer(bench->at[IN_SRAM],
									   bench->at[IN_HOST], 9)),
					stream));
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_MOVED(IN_SRAM, 0, IN_HOST, 0, 9);
}

TEST_F(endless, on_a_stream_runs_out_of_time)
{
	struct accel_stream *stream = rig_non_blocking_stream(rig, 50 * MILLISECOND);

	ASSERT_OK(accel_sequence_submit(self->sequence, stream));
	EXPECT_ERROR(ETIME, "time limit", accel_stream_wait(stream, PATIENCE));
	EXPECT_STOPPED();
}

TEST_F(endless, ends_with_its_handle)
{
	ASSERT_OK(accel_sequence_submit(self->sequence, rig_non_blocking_stream(rig, 0)));
	ASSERT_OK(bench_start(bench, self->sequence, self->sequence,
			      (struct accel_start_options){ 0 }));
	EXPECT_MOVING();
	accel_device_close(rig->device);
	rig->device = NULL;
	expect_other_work_finishes();
}

TEST_HARNESS_MAIN
