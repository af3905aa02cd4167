// SPDX-License-Identifier: MIT
/* Regions, fills, timestamps, and the flags of waits and reads. */
#include "client_test.h"

STREAM_FIXTURE(queue, 0, PAGE);

TEST_F(queue, a_fill_covers_its_rows_and_slices)
{
	struct drm_rvaccel_op op = op_fill(self->buffer.address + 1, 4, "ab");

	op.fill.repeat = (struct rvaccel_repeat){ 2, 2 };
	op.fill.pitches = (struct rvaccel_pitches){ 5, 11 };
	memset(self->buffer.data, '.', 22);
	ASSERT_EQ(0, stream_run(self->stream, op));
	EXPECT_STREQ(".abab.abab..abab.abab.", self->buffer.data);
}

TEST_F(queue, a_region_of_user_pages_is_pinned_for_its_whole_span)
{
	char *pages = allocate(8 * PAGE), *start = pages + PAGE - 1;
	struct drm_rvaccel_op down = op_download(start, self->buffer.address, 2);
	struct drm_rvaccel_op up = op_upload(self->buffer.address + 8, start, 2);
	uint32_t gate = stream_block(self->stream);

	strcpy(self->buffer.data, "abcdefgh");
	down.copy.repeat = up.copy.repeat = (struct rvaccel_repeat){ 2, 2 };
	down.copy.source_pitches = up.copy.destination_pitches = (struct rvaccel_pitches){ 2, 4 };
	down.copy.destination_pitches = (struct rvaccel_pitches){ PAGE, 4 * PAGE };
	up.copy.source_pitches = down.copy.destination_pitches;

	ASSERT_EQ(0, stream_submit(self->stream, down));
	EXPECT_EQ(7 * PAGE, pinned_bytes());
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	ASSERT_EQ(0, stream_run(self->stream, up));
	EXPECT_STREQ("cd", start + PAGE);
	EXPECT_STREQ("gh", start + 5 * PAGE);
	EXPECT_STREQ("abcdefghabcdefgh", self->buffer.data);
}

TEST_F(queue, timestamps_rise)
{
	const uint64_t *times = self->buffer.data;

	ASSERT_EQ(0, stream_run(self->stream, op_timestamp(self->buffer.address)));
	ASSERT_EQ(0, stream_run(self->stream, op_timestamp(self->buffer.address + 8)));
	EXPECT_LT(0, times[0]);
	EXPECT_LT(times[0], times[1]);
}

TEST_F(queue, a_wait_can_ignore_a_failure)
{
	uint32_t gate = timeline_create(self->client);
	struct drm_rvaccel_op op = op_wait(gate, 1);

	op.flags = DRM_RVACCEL_OP_IGNORE_ERROR;
	ASSERT_EQ(0, stream_submit(self->stream, op));
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, DRM_RVACCEL_SIGNAL_FAILED));
	EXPECT_EQ(0, stream_finish(self->stream));
}

TEST_F(queue, reading_nothing_waits_for_an_event_and_leaves_it)
{
	struct drm_rvaccel_read_events one = { .queue = self->stream->queue,
					       .flags = DRM_RVACCEL_READ_NOTHING };
	struct drm_rvaccel_read_events any = { .flags = DRM_RVACCEL_READ_NOTHING };
	struct drm_rvaccel_event event;
	struct sleeper *sleeper;

	EXPECT_EQ(-ETIME, TRY(self->client, READ_EVENTS, &any));
	one.deadline = DRM_RVACCEL_NO_DEADLINE;
	sleeper = sleeper_start(self->client, DRM_IOCTL_RVACCEL_READ_EVENTS, &one);
	ASSERT_EQ(0, queue_abort(self->client, one.queue));
	EXPECT_EQ(0, sleeper_join(sleeper));
	EXPECT_EQ(0, one.count);
	EXPECT_EQ(0, TRY(self->client, READ_EVENTS, &any));
	EXPECT_EQ(1, read_events(self->client, one.queue, &event, 1, 0));

	sleeper = sleeper_start(self->client, DRM_IOCTL_RVACCEL_READ_EVENTS, &one);
	ASSERT_EQ(0, queue_destroy(self->client, one.queue));
	EXPECT_EQ(-ENOENT, sleeper_join(sleeper));
}

TEST_HARNESS_MAIN
