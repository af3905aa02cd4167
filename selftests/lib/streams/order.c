// SPDX-License-Identifier: MIT
#include <stdatomic.h>

#include "stream_rig.h"

STAGE_FIXTURE(stream);

TEST_F(stream, runs_in_order_through_many_rings)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	for (uint32_t i = 0; i < 1500; i++)
		stage_launch(stage, stream, "note", 1 + i % 251);
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	ASSERT_EQ(1500, stage->board->length);
	for (uint32_t i = 0; i < 1500; i++)
		ASSERT_EQ(1 + i % 251, (uint8_t)stage->board->log[i]);
}

TEST_F(stream, spinning_grid_is_released_from_another_stream)
{
	struct accel_stream *spinner = stage_stream(stage, 0), *other = stage_stream(stage, 0);
	unsigned int cores = accel_device_core_count(rig->device);

	stage_launch_blocks(stage, spinner, "await_gate", 0, cores);
	EVENTUALLY(stage->board->waiting == cores);
	EXPECT_ERROR(ETIMEDOUT, "not complete", accel_stream_wait(spinner, 0));
	stage_launch(stage, other, "open_gate", 0);
	ASSERT_OK(accel_stream_wait(spinner, PATIENCE));
}

TEST_F(stream, default_follows_blocking_streams)
{
	struct accel_stream *blocking = stage_stream(stage, 0);

	stage_launch(stage, blocking, "await_gate", 0);
	stage_launch(stage, blocking, "note", 'a');
	stage_launch(stage, NULL, "note", 'b');
	EXPECT_HELD(rig_default_stream(rig));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), PATIENCE));
	EXPECT_LOG(stage, "ab");
}

TEST_F(stream, blocking_streams_follow_the_default_and_others_do_not)
{
	struct accel_stream *free_running = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING),
			    *blocking;

	stage_launch(stage, NULL, "await_gate", 0);
	stage_launch(stage, NULL, "note", 'b');
	blocking = stage_stream(stage, 0);
	stage_launch(stage, blocking, "note", 'c');
	stage_launch(stage, free_running, "note", 'a');
	ASSERT_OK(accel_stream_wait(free_running, PATIENCE));
	EXPECT_HELD(blocking);
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_LOG(stage, "abc");
}

TEST_F(stream, default_does_not_follow_a_non_blocking_stream)
{
	stage_launch(stage, stage_stream(stage, ACCEL_STREAM_NON_BLOCKING), "await_gate", 0);
	stage_launch(stage, NULL, "note", 'a');
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), PATIENCE));
	EXPECT_EQ(-ETIMEDOUT, accel_device_wait_idle(rig->device, 10 * MILLISECOND));
}

TEST_F(stream, synchronous_read_follows_the_default_stream_and_returns_its_failure)
{
	char letter = 0;

	stage_launch(stage, NULL, "take_milliseconds", 50);
	stage_launch(stage, NULL, "note", 'a');
	ASSERT_OK(accel_buffer_read(stage->buffer, offsetof(struct board, log), &letter, 1));
	EXPECT_EQ('a', letter);
	stage_launch(stage, NULL, "crash", 8);
	EXPECT_ERROR(EFAULT, "kernel 'crash'", accel_buffer_read(stage->buffer, 0, &letter, 1));
	EXPECT_EQ(-EFAULT, accel_stream_wait(rig_default_stream(rig), 0));
	ASSERT_OK(accel_buffer_read(stage->buffer, 0, &letter, 1));
}

TEST_F(stream, pool_makes_each_id_once)
{
	struct accel_device *device = rig->device;
	struct accel_stream *first, *again, *other;

	rig_default_stream(rig);
	ASSERT_OK(accel_stream_pool(device, 0, &first));
	ASSERT_OK(accel_stream_pool(device, 4000000000, &other));
	accel_stream_free(first);
	ASSERT_OK(accel_stream_pool(device, 0, &again));
	EXPECT_EQ(first, again);
	EXPECT_NE(first, other);
	EXPECT_NE(first, rig_default_stream(rig));
	EXPECT_EQ(device, accel_stream_device(first));
	stage_launch(stage, first, "note", 'a');
	ASSERT_OK(accel_stream_wait(first, PATIENCE));
	EXPECT_LOG(stage, "a");
}

TEST_F(stream, options_are_checked_and_kept)
{
	struct accel_stream_options options = { .size = sizeof(options), .priority = 2 };
	struct accel_device *device = rig->device;
	struct accel_stream *stream;

	EXPECT_ERROR(EINVAL, "priority 2", accel_stream_create(device, &options, &stream));
	options.priority = ACCEL_PRIORITY_LOW;
	options.time_limit = -5;
	EXPECT_ERROR(EINVAL, "limit -5", accel_stream_create(device, &options, &stream));
	options.time_limit = 0;
	ASSERT_OK(accel_stream_create(device, &options, &stream));
	options.priority = 0;
	ASSERT_OK(accel_stream_get_options(stream, &options));
	EXPECT_EQ(ACCEL_PRIORITY_LOW, options.priority);
}

/* The high stream comes last with as much work, so only its priority can put it ahead. */
TEST_F(stream, high_priority_overtakes_queued_work)
{
	const struct accel_stream_options low = { .priority = ACCEL_PRIORITY_LOW };
	const struct accel_stream_options high = { .priority = ACCEL_PRIORITY_HIGH };
	struct accel_stream *streams[] = { rig_stream(rig, low), stage_stream(stage, 0),
					   rig_stream(rig, high) };
	const char *log = (const char *)stage->board->log;

	stage_launch(stage, NULL, "await_gate", 0);
	for (int i = 0; i < 3; i++) {
		for (int launch = 0; launch < 10; launch++) {
			stage_launch_blocks(stage, streams[i], "work", 500000, 8);
			stage_launch(stage, streams[i], "note", "lnh"[i]);
		}
	}
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_LT(strrchr(log, 'h'), strrchr(log, 'n'))
	TH_LOG("%s", log);
	EXPECT_LT(strrchr(log, 'n'), strrchr(log, 'l'))
	TH_LOG("%s", log);
}

TEST_F(stream, failure_holds_later_work_until_it_is_collected)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_fault fault = { .size = sizeof(fault) };

	EXPECT_EQ(-ENOENT, accel_stream_get_fault(stream, &fault));
	for (int round = 0; round < 3; round++) {
		stage_launch(stage, stream, "note", 'a');
		stage_launch(stage, stream, "crash", 16 + round);
		stage_launch(stage, stream, "note", 'X');
		EXPECT_ERROR(EFAULT, "kernel 'crash' faulted", accel_stream_wait(stream, PATIENCE));
		ASSERT_OK(accel_stream_get_fault(stream, &fault));
		EXPECT_EQ(16 + round, fault.address);
		ASSERT_OK(accel_stream_wait(stream, 0));
	}
	EXPECT_LOG(stage, "aaa");
}

TEST_F(stream, failure_does_not_stop_the_default_stream)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	stage_launch(stage, stream, "await_gate", 0);
	stage_launch(stage, stream, "crash", 0);
	stage_launch(stage, NULL, "note", 'a');
	stage->board->gates[0] = 1;
	EXPECT_EQ(-EFAULT, accel_stream_wait(rig_default_stream(rig), PATIENCE));
	EXPECT_LOG(stage, "a");
	EXPECT_EQ(-EFAULT, accel_device_wait_idle(rig->device, PATIENCE));
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), 0));
	ASSERT_OK(accel_device_wait_idle(rig->device, 0));
}

TEST_F(stream, time_limit_ends_only_an_endless_kernel)
{
	struct accel_stream *patient =
		rig_stream(rig, (struct accel_stream_options){ .time_limit = PATIENCE });
	struct accel_stream *hasty =
		rig_stream(rig, (struct accel_stream_options){ .time_limit = 100 * MILLISECOND });
	struct accel_fault fault = { .size = sizeof(fault) };

	stage_launch(stage, patient, "await_gate", 0);
	stage_launch(stage, hasty, "await_gate", 0);
	EXPECT_ERROR(ETIME, "kernel 'await_gate'", accel_stream_wait(hasty, PATIENCE));
	EXPECT_ERROR_HAS("time limit");
	ASSERT_OK(accel_stream_get_fault(hasty, &fault));
	EXPECT_EQ(ACCEL_FAULT_TIME_LIMIT, fault.kind);
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(patient, PATIENCE));
}

TEST_F(stream, abort_cancels_work_and_is_nothing_when_idle)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	ASSERT_OK(accel_stream_abort(stream));
	stage_launch(stage, stream, "await_gate", 0);
	stage_launch(stage, stream, "note", 'X');
	ASSERT_OK(accel_stream_abort(stream));
	EXPECT_ERROR(ECANCELED, "aborted", accel_stream_wait(stream, PATIENCE));
	for (int i = 0; i < 100; i++) {
		stage_launch(stage, stream, "open_gate", 1);
		ASSERT_OK(accel_stream_abort(stream));
		accel_stream_wait(stream, PATIENCE);
	}
	stage_launch(stage, stream, "note", 'a');
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_LOG(stage, "a");
}

TEST_F(stream, free_finishes_the_work_and_returns_the_memory)
{
	uint64_t available = rig_free_memory(rig);
	struct accel_stream *stream = stage_stream(stage, 0);

	stage_launch(stage, stream, "take_milliseconds", 30);
	stage_launch(stage, stream, "note", 'a');
	available += accel_program_size(rig->program);
	accel_program_free(rig->program);
	accel_stream_free(stream);
	EXPECT_LOG(stage, "a");
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_F(stream, close_ends_spinning_and_waiting_work)
{
	uint64_t available = rig_free_memory(rig);
	struct stage other = stage_open();

	stage_launch(&other, NULL, "await_gate", 0);
	stage_record(&other, stage_stream(&other, 0));
	ASSERT_OK(stage_start(&other, rig_group(&other.rig, 2), stage_stream(&other, 0), "note",
			      'X'));
	accel_device_close(other.rig.device);
	EXPECT_EQ(available, rig_free_memory(rig));
}

static void count_line(const char *line, size_t length, void *data)
{
	unsigned int *count = data;
	char expected[32];

	snprintf(expected, sizeof(expected), "line %u\n", count[0]);
	count[0] += !strcmp(line, expected);
	count[1] += !strcmp(line, "end\n");
}

TEST_F(stream, output_flows_unattended_and_is_complete_after_a_wait)
{
	unsigned int count[2] = { 0 };

	ASSERT_OK(accel_device_set_print_handler(rig->device, count_line, count));
	stage_launch(stage, NULL, "print", 2000);
	stage_launch(stage, NULL, "note", 'a');
	EVENTUALLY(stage->board->length);
	stage_launch(stage, NULL, "print", 0);
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), PATIENCE));
	EXPECT_EQ(2000, count[0]);
	EXPECT_EQ(2, count[1]);
}

TEST_F(stream, group_starts_in_order_with_the_stream)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_group *group = rig_group(rig, 3);

	stage_launch(stage, stream, "await_gate", 0);
	stage_launch(stage, stream, "note", 'a');
	ASSERT_OK(stage_start(stage, group, stream, "note", 'b'));
	stage_launch(stage, stream, "note", 'c');
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(group, 50 * MILLISECOND));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	ASSERT_OK(stage_start(stage, group, stream, "note", 'd'));
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_LOG(stage, "abbbcddd");
}

static void copy_and_resume(struct accel_interrupt *irq, void *buffer)
{
	if (accel_interrupt_kind(irq) != ACCEL_INTERRUPT_SOFTWARE)
		accel_interrupt_clear(irq);
	else if (!accel_buffer_write(buffer, offsetof(struct board, log), "h", 1))
		accel_interrupt_clear_and_resume(irq);
}

TEST_F(stream, group_on_the_default_stream_is_served_by_its_handler)
{
	struct accel_stream *stream = rig_default_stream(rig);
	struct accel_group *group = rig_group(rig, 1);

	ASSERT_OK(stage_start(stage, group, stream, "interrupt", 7));
	EXPECT_ERROR(EDEADLK, "software interrupt 7", accel_stream_wait(stream, ACCEL_FOREVER));
	ASSERT_OK(accel_group_set_handler(group, copy_and_resume, stage->buffer));
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_LOG(stage, "h");
}

TEST_F(stream, group_and_stream_fail_together)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_group *group = rig_group(rig, 2);

	ASSERT_OK(stage_start(stage, group, stream, "crash", 32));
	stage_launch(stage, stream, "note", 'X');
	EXPECT_ERROR(EFAULT, "kernel 'crash' faulted", accel_stream_wait(stream, PATIENCE));

	stage_launch(stage, stream, "crash", 48);
	ASSERT_OK(stage_start(stage, group, stream, "note", 'Y'));
	EXPECT_ERROR(EFAULT, "address 0x30", accel_stream_wait(stream, PATIENCE));

	ASSERT_OK(stage_start(stage, group, stream, "await_gate", 0));
	ASSERT_OK(accel_stream_abort(stream));
	EXPECT_EQ(-ECANCELED, accel_stream_wait(stream, PATIENCE));

	ASSERT_OK(stage_start(stage, group, stream, "note", 'a'));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_LOG(stage, "aa");
}

TEST_F(stream, group_has_a_time_limit_on_request)
{
	const struct accel_start_options options = { .size = sizeof(options),
						     .time_limit = 50 * MILLISECOND };
	struct accel_group *group = rig_group(rig, 2);

	ASSERT_OK(accel_group_start(group, rig_kernel(rig, "interrupt"),
				    ARGS(ACCEL_ARG_ADDRESS(0), ACCEL_ARG_U32(0)), &options));
	EXPECT_ERROR(ETIME, "kernel 'interrupt'", accel_group_wait(group, PATIENCE));
}

static void *use_streams(void *data)
{
	struct stage *stage = data;

	for (int i = 0; i < 10; i++) {
		struct accel_stream *stream = stage_stream(stage, i & 1);

		stage_launch(stage, stream, "note", 's');
		stage_launch(stage, NULL, "note", 'd');
		accel_event_free(stage_record(stage, stream));
		ASSERT_OK(accel_device_wait_idle(stage->rig.device, PATIENCE));
		accel_stream_free(stream);
	}
	return NULL;
}

TEST_F(stream, eight_threads_share_the_default_and_make_their_own)
{
	EXPECT_EQ(0, run_threads(8, use_streams, stage));
	EXPECT_EQ(160, stage->board->length);
}

TEST_F(stream, order_with_the_default_outlasts_a_failure)
{
	struct accel_stream *streams[] = { rig_default_stream(rig), stage_stream(stage, 0) };

	for (uint32_t i = 0; i < 2; i++) {
		struct accel_stream *failing = streams[i], *spinning = streams[!i];

		stage_launch(stage, failing, "crash", 0);
		ASSERT_EQ(-EFAULT, accel_event_wait(stage_record(stage, failing), PATIENCE));
		stage_launch(stage, spinning, "await_gate", i);
		stage_launch(stage, failing, "note", 'X');
		ASSERT_EQ(-EFAULT, accel_stream_wait(failing, PATIENCE));
		stage_launch(stage, failing, "note", 'a');
		EXPECT_HELD(failing);
		stage->board->gates[i] = 1;
		ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	}
	EXPECT_LOG(stage, "aa");
}

TEST_F(stream, event_after_a_group_finds_it_idle_or_has_its_fault)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_group *group = rig_group(rig, 2);

	for (int i = 0; i < 30; i++) {
		ASSERT_OK(stage_start(stage, group, stream, "note", 'a'));
		ASSERT_OK(accel_event_wait(stage_record(stage, stream), PATIENCE));
		ASSERT_OK(stage_start(stage, group, stream, "crash", 0));
		EXPECT_ERROR(EFAULT, "'crash'",
			     accel_event_wait(stage_record(stage, stream), PATIENCE));
		ASSERT_EQ(-EFAULT, accel_stream_wait(stream, PATIENCE));
	}
}

TEST_F(stream, wait_behind_an_unserved_interrupt_says_so)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	ASSERT_OK(stage_start(stage, rig_group(rig, 1), stream, "interrupt", 7));
	EXPECT_ERROR(EDEADLK, "interrupt 7",
		     accel_event_wait(stage_record(stage, NULL), ACCEL_FOREVER));
	EXPECT_EQ(-EDEADLK, accel_stream_wait(rig_default_stream(rig), ACCEL_FOREVER));
	accel_stream_free(stream);
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), PATIENCE));
}

static void hold_line(const char *line, size_t length, void *data)
{
	const atomic_bool *released = data;

	while (!*released)
		usleep(1000);
}

TEST_F(stream, poll_does_not_wait_for_the_print_handler)
{
	static atomic_bool released;

	ASSERT_OK(accel_device_set_print_handler(rig->device, hold_line, &released));
	stage_launch(stage, NULL, "print", 3);
	EVENTUALLY(!accel_stream_wait(rig_default_stream(rig), 0));
	released = true;
}

TEST_F(stream, copy_between_pointers_needs_a_stream)
{
	char from = 'a', to = 0;

	EXPECT_ERROR(EINVAL, "no handle",
		     accel_copy_async(ACCEL_HOST(&to), ACCEL_HOST(&from), 1, ACCEL_COPY_INFERRED,
				      NULL));
}

TEST_HARNESS_MAIN
