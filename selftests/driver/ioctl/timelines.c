// SPDX-License-Identifier: MIT
/* Timelines: signalling, waiting, and the mapping. */
#include <fcntl.h>
#include <signal.h>

#include "client_test.h"

FIXTURE(timeline)
{
	struct client *client;
	uint32_t a;
	uint32_t b;
};

FIXTURE_SETUP(timeline)
{
	self->client = client_open();
	self->a = timeline_create(self->client);
	self->b = timeline_create(self->client);
}

NO_TEARDOWN(timeline);

TEST_F(timeline, only_rises)
{
	EXPECT_EQ(0, timeline_value(self->client, self->a));
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 5, 0));
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 3, 0));
	EXPECT_EQ(5, timeline_value(self->client, self->a));
	EXPECT_EQ(0, timeline_value(self->client, self->b));
	EXPECT_EQ(0, timeline_wait(self->client, self->a, 5, 0));
	EXPECT_EQ(-ETIME, timeline_wait(self->client, self->a, 6, 0));
}

TEST_F(timeline, failure_spares_earlier_points_and_sticks)
{
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 2, 0));
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 4, DRM_RVACCEL_SIGNAL_FAILED));
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 6, 0));
	EXPECT_EQ(0, timeline_wait(self->client, self->a, 2, 0));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, timeline_wait(self->client, self->a, 3, 0));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, timeline_wait(self->client, self->a, 6, 0));
}

TEST_F(timeline, wait_lasts_until_its_deadline)
{
	int64_t deadline = now() + 50 * MILLISECOND;

	EXPECT_EQ(-ETIME, timeline_wait(self->client, self->a, 1, deadline));
	EXPECT_LE(deadline, now());
}

TEST_F(timeline, each_sleeper_wakes_at_its_own_value)
{
	struct stream *stream = stream_create(self->client, 0);
	struct sleeper *third = sleeper_wait(self->client, stream->timeline, 3);
	struct sleeper *first = sleeper_wait(self->client, stream->timeline, 1);
	struct sleeper *last = sleeper_wait(self->client, stream->timeline, UINT64_MAX);

	ASSERT_EQ(0, stream_submit(stream, op_nop()));
	EXPECT_EQ(0, sleeper_join(first));
	ASSERT_EQ(0, stream_submit(stream, op_nop()));
	EXPECT_EQ(EBUSY, pthread_tryjoin_np(third->thread, NULL));
	ASSERT_EQ(0, stream_submit(stream, op_nop()));
	EXPECT_EQ(0, sleeper_join(third));
	ASSERT_EQ(0, timeline_signal(self->client, stream->timeline, UINT64_MAX, 0));
	EXPECT_EQ(0, sleeper_join(last));
}

TEST_F(timeline, wait_that_gives_up_leaves_others_waiting)
{
	struct stream *stream = stream_create(self->client, 0);
	struct sleeper *sleeper = sleeper_wait(self->client, stream->timeline, 2);

	EXPECT_EQ(-ETIME, timeline_wait(self->client, stream->timeline, 1, now() + MILLISECOND));
	stream->last = 1;
	ASSERT_EQ(0, stream_submit(stream, op_nop()));
	EXPECT_EQ(0, sleeper_join(sleeper));
}

TEST_F(timeline, wait_for_all_reports_the_first_failure)
{
	struct drm_rvaccel_point points[] = { POINT(self->a, 1), POINT(self->b, 1),
					      POINT(self->b, 2) };
	struct drm_rvaccel_timeline_wait args = { .points = ARRAY_OF(points, 3) };

	ASSERT_EQ(0, timeline_signal(self->client, self->b, 2, DRM_RVACCEL_SIGNAL_FAILED));
	EXPECT_EQ(-ETIME, TRY(self->client, TIMELINE_WAIT, &args));
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 1, 0));
	ASSERT_EQ(0, TRY(self->client, TIMELINE_WAIT, &args));
	EXPECT_EQ(1, args.index);
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, args.error);
}

TEST_F(timeline, wait_for_any_names_the_point_among_the_most_allowed)
{
	const uint32_t count = DRM_RVACCEL_MAX_ARRAY_COUNT;
	struct drm_rvaccel_point *points = allocate(count * sizeof(*points));
	struct drm_rvaccel_timeline_wait args = {
		.points = ARRAY_OF(points, count),
		.deadline = patience(),
		.flags = DRM_RVACCEL_WAIT_ANY,
	};
	struct sleeper *sleeper;

	for (uint32_t i = 0; i < count; i++)
		points[i] = POINT(i % 2 ? self->b : self->a, count - i);
	sleeper = sleeper_start(self->client, DRM_IOCTL_RVACCEL_TIMELINE_WAIT, &args);
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 4, 0));
	ASSERT_EQ(0, sleeper_join(sleeper));
	EXPECT_EQ(count - 4, args.index);
	EXPECT_EQ(RVACCEL_ERROR_NONE, args.error);
}

TEST_F(timeline, signal_interrupts_a_wait)
{
	start_signal_storm(0);
	EXPECT_EQ(-EINTR, timeline_wait(self->client, self->a, 1, DRM_RVACCEL_NO_DEADLINE));
}

TEST_F(timeline, restarted_wait_keeps_its_deadline)
{
	int64_t deadline = now() + 200 * MILLISECOND;

	start_signal_storm(SA_RESTART);
	EXPECT_EQ(-ETIME, timeline_wait(self->client, self->a, 1, deadline));
	EXPECT_LE(deadline, now());
	EXPECT_LT(0, signals_received());
}

TEST_F(timeline, destroying_ends_a_wait_that_cannot_succeed)
{
	struct sleeper *sleeper = sleeper_wait(self->client, self->a, 1);

	ASSERT_EQ(0, timeline_destroy(self->client, self->a));
	EXPECT_EQ(-ENOENT, sleeper_join(sleeper));
	EXPECT_EQ(-ENOENT, timeline_destroy(self->client, self->a));
}

TEST_F(timeline, destroyed_one_still_links_submitted_work)
{
	struct stream *first = stream_create(self->client, 0),
		      *second = stream_create(self->client, 0);
	uint32_t gate = stream_block(first);

	ASSERT_EQ(0, stream_submit(second, op_wait(first->timeline, 1)));
	ASSERT_EQ(0, timeline_destroy(self->client, first->timeline));
	EXPECT_EQ(-ENOENT, stream_submit(first, op_nop()));
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	EXPECT_EQ(0, stream_finish(second));
}

static uint32_t create_until_full(struct client *client)
{
	struct drm_rvaccel_timeline args = {};
	uint32_t count = 0;
	int result;

	while (!(result = TRY(client, TIMELINE_CREATE, &args)))
		count++;
	MUST(result == -ENOSPC ? 0 : result);
	return count;
}

TEST_F(timeline, one_too_many_is_refused)
{
	EXPECT_EQ(self->client->info.max_timelines - 1, 2 + create_until_full(self->client));
}

TEST_F(timeline, reused_slot_starts_afresh)
{
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 9, DRM_RVACCEL_SIGNAL_FAILED));
	create_until_full(self->client);
	ASSERT_EQ(0, timeline_destroy(self->client, self->a));

	ASSERT_EQ(self->a, timeline_create(self->client));
	EXPECT_EQ(0, timeline_value(self->client, self->a));
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 10, 0));
	EXPECT_EQ(0, timeline_wait(self->client, self->a, 10, 0));
}

TEST_F(timeline, slot_is_held_only_by_work_that_names_it)
{
	struct stream *stream = stream_create(self->client, 0);
	uint32_t gate = stream_block(stream);

	create_until_full(self->client);
	ASSERT_EQ(0, timeline_destroy(self->client, stream->timeline));
	ASSERT_EQ(0, timeline_destroy(self->client, self->a));
	EXPECT_EQ(1, create_until_full(self->client));

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	ASSERT_TRUE(COMES_TRUE(timeline_value(self->client, stream->timeline) == 1));
	EXPECT_EQ(stream->timeline, timeline_create(self->client));
}

TEST_F(timeline, mapping_cannot_be_written)
{
	void *mapping = (void *)self->client->timelines;
	uint64_t offset = self->client->info.timelines_offset, value = 1;
	int memory = MUST(or_errno(open("/proc/self/mem", O_RDWR)));

	EXPECT_EQ(-EPERM,
		  client_mmap(self->client, offset, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED));
	EXPECT_EQ(-EINVAL, client_mmap(self->client, offset, PAGE, PROT_READ, MAP_PRIVATE));
	EXPECT_EQ(-EACCES, or_errno(mprotect(mapping, PAGE, PROT_READ | PROT_WRITE)));
	EXPECT_EQ(-EIO, or_errno(pwrite(memory, &value, sizeof(value), (off_t)mapping)));
}

TEST_F(timeline, debugger_can_read_the_mapping)
{
	int memory = MUST(or_errno(open("/proc/self/mem", O_RDONLY)));
	uint64_t value = 0;

	ASSERT_EQ(0, timeline_signal(self->client, self->a, 77, 0));
	MUST(or_errno(
		pread(memory, &value, sizeof(value), (off_t)&self->client->timelines[self->a])));
	EXPECT_EQ(77, value);
}

TEST_F(timeline, mapping_outlives_the_descriptor)
{
	ASSERT_EQ(0, timeline_signal(self->client, self->a, 3, 0));
	close(self->client->fd);
	EXPECT_EQ(3, timeline_value(self->client, self->a));
}

TEST_HARNESS_MAIN
