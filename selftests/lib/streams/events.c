// SPDX-License-Identifier: MIT
#include "stream_rig.h"

STAGE_FIXTURE(event);

TEST_F(event, marks_its_place_in_the_stream)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_event *event;
	uint64_t time;

	stage_launch(stage, stream, "await_gate", 0);
	event = stage_record(stage, stream);
	stage_launch(stage, stream, "await_gate", 1);
	EXPECT_EQ(-ETIMEDOUT, accel_event_wait(event, 20 * MILLISECOND));
	EXPECT_ERROR(EBUSY, "not been reached", accel_event_get_timestamp(event, &time));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_event_wait(event, PATIENCE));
	EXPECT_HELD(stream);
}

TEST_F(event, timestamps_are_on_the_kernels_clock)
{
	struct accel_event *start = stage_record(stage, NULL), *end;
	uint64_t started, ended;
	int64_t elapsed;

	stage_launch(stage, NULL, "take_milliseconds", 20);
	end = stage_record(stage, NULL);
	ASSERT_OK(accel_event_wait(end, PATIENCE));
	ASSERT_OK(accel_event_get_timestamp(start, &started));
	ASSERT_OK(accel_event_get_timestamp(end, &ended));
	EXPECT_GT(started, 0);
	EXPECT_LE(started, stage->board->clock);
	EXPECT_GE(ended, stage->board->clock + 20 * MILLISECOND);
	ASSERT_OK(accel_event_get_elapsed(end, start, &elapsed));
	EXPECT_EQ(ended - started, -elapsed);
}

TEST_F(event, without_a_time_is_reached_but_has_none)
{
	struct accel_event_options options = { .size = sizeof(options),
					       .flags = ACCEL_EVENT_NO_TIMESTAMP };
	struct accel_event *event;
	uint64_t time;

	ASSERT_OK(accel_event_create(rig->device, NULL, &event));
	ASSERT_OK(accel_event_wait(event, 0));
	ASSERT_OK(accel_stream_wait_event(NULL, event));
	EXPECT_ERROR(EINVAL, "never been recorded", accel_event_get_timestamp(event, &time));

	ASSERT_OK(accel_event_create(rig->device, &options, &event));
	stage_launch(stage, NULL, "await_gate", 0);
	ASSERT_OK(accel_event_record(event, NULL));
	EXPECT_EQ(-ETIMEDOUT, accel_event_wait(event, 0));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_event_wait(event, PATIENCE));
	EXPECT_ERROR(EINVAL, "NO_TIMESTAMP", accel_event_get_timestamp(event, &time));
}

TEST_F(event, orders_one_stream_after_another)
{
	struct accel_stream *first = stage_stream(stage, 0), *second = stage_stream(stage, 0),
			    *third = stage_stream(stage, 0);
	struct accel_event *event;

	stage_launch(stage, first, "await_gate", 0);
	stage_launch(stage, first, "note", 'a');
	event = stage_record(stage, first);
	ASSERT_OK(accel_stream_wait_event(second, event));
	accel_event_free(event);
	stage_launch(stage, second, "note", 'b');
	ASSERT_OK(accel_stream_wait_stream(third, second));
	stage_launch(stage, third, "note", 'c');
	EXPECT_HELD(third);
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(third, PATIENCE));
	EXPECT_LOG(stage, "abc");
}

TEST_F(event, recording_again_changes_neither_old_waits_nor_the_new_time)
{
	struct accel_stream *slow = stage_stream(stage, 0), *waiter = stage_stream(stage, 0);
	struct accel_event *event;
	uint64_t before, after;

	stage_launch(stage, slow, "await_gate", 0);
	event = stage_record(stage, slow);
	ASSERT_OK(accel_stream_wait_event(waiter, event));
	ASSERT_OK(accel_event_record(event, stage_stream(stage, 0)));
	ASSERT_OK(accel_event_wait(event, PATIENCE));
	ASSERT_OK(accel_event_get_timestamp(event, &before));
	EXPECT_HELD(waiter);
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	ASSERT_OK(accel_event_get_timestamp(event, &after));
	EXPECT_EQ(before, after);
}

TEST_F(event, many_keep_their_own_times)
{
	static struct accel_event *events[1200];
	uint64_t last = 0, time;

	for (size_t i = 0; i < ACCEL_COUNT(events); i++)
		events[i] = stage_record(stage, NULL);
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	for (size_t i = 0; i < ACCEL_COUNT(events); i++) {
		ASSERT_OK(accel_event_get_timestamp(events[i], &time));
		ASSERT_GT(time, last);
		last = time;
	}
}

TEST_F(event, after_a_failure_fails_for_good_and_before_it_does_not)
{
	struct accel_stream *stream = stage_stream(stage, 0), *late = stage_stream(stage, 0);
	struct accel_event *before = stage_record(stage, stream), *after;

	stage_launch(stage, stream, "crash", 16);
	after = stage_record(stage, stream);
	EXPECT_ERROR(EFAULT, "kernel 'crash'", accel_event_wait(after, PATIENCE));
	EXPECT_EQ(-EFAULT, accel_stream_wait(stream, 0));
	accel_stream_free(stream);

	ASSERT_OK(accel_event_wait(before, 0));
	ASSERT_OK(accel_stream_wait_event(late, after));
	stage_launch(stage, late, "note", 'X');
	EXPECT_ERROR(EFAULT, "waited for work that failed: kernel 'crash'",
		     accel_stream_wait(late, PATIENCE));
	EXPECT_LOG(stage, "");
}

TEST_F(event, two_failures_give_a_waiting_stream_one_error)
{
	struct accel_stream *waiter = stage_stream(stage, 0), *last = stage_stream(stage, 0);

	for (uint32_t i = 1; i <= 2; i++) {
		struct accel_stream *stream = stage_stream(stage, 0);

		stage_launch(stage, stream, "await_gate", 0);
		stage_launch(stage, stream, "crash", 16 * i);
		ASSERT_OK(accel_stream_wait_stream(waiter, stream));
	}
	stage_launch(stage, waiter, "note", 'X');
	ASSERT_OK(accel_stream_wait_stream(last, waiter));
	stage->board->gates[0] = 1;
	EXPECT_ERROR(EFAULT, "address 0x10", accel_stream_wait(last, PATIENCE));
	EXPECT_ERROR(EFAULT, "address 0x10", accel_stream_wait(waiter, PATIENCE));
	stage_launch(stage, waiter, "note", 'a');
	ASSERT_OK(accel_stream_wait(waiter, PATIENCE));
	EXPECT_LOG(stage, "a");
}

TEST_F(event, of_another_handle_orders_and_fails_a_stream)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_event *event;
	struct stage other = stage_open();

	stage_launch(&other, NULL, "take_milliseconds", 30);
	event = stage_record(&other, NULL);
	EXPECT_ERROR(EINVAL, "another device handle", accel_event_record(event, stream));
	ASSERT_OK(accel_stream_wait_event(stream, event));
	ASSERT_OK(accel_event_wait(event, 0));

	stage_launch(stage, stream, "take_milliseconds", 30);
	stage_launch(stage, stream, "note", 'a');
	stage_launch(&other, NULL, "crash", 16);
	ASSERT_OK(accel_stream_wait_event(stream, stage_record(&other, NULL)));
	accel_device_close(other.rig.device);
	stage_launch(stage, stream, "note", 'X');
	EXPECT_ERROR(EFAULT, "kernel 'crash'", accel_stream_wait(stream, PATIENCE));
	EXPECT_LOG(stage, "a");
}

/* Each failure ends a timeline, of which a handle has 4095. */
TEST_F_SLOW(event, more_are_kept_than_there_are_timelines)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	for (int i = 0; i < 4200; i++) {
		stage_record(stage, stream);
		stage_launch(stage, stream, "crash", 0);
		ASSERT_EQ(-EFAULT, accel_stream_wait(stream, PATIENCE));
	}
}

TEST_HARNESS_MAIN
