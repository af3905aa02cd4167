// SPDX-License-Identifier: MIT
/* Events and the interrupts behind them. It runs with every kind of interrupt. */
#include <poll.h>
#include <sys/param.h>

#include "client_test.h"

#define POLL_PATIENCE_MS 20000

STREAM_FIXTURE(events, client_cores(self->client), 0);

static int start_interrupting(struct stream *stream, uint64_t count)
{
	return stream_submit(stream, op_start(stream, KERNEL_INTERRUPT, &count, sizeof(count)));
}

/* A kernel whose only events are its cores' ends. */
static int start_reporting(struct stream *stream)
{
	struct drm_rvaccel_op op = OP_START(stream, KERNEL_STORE, stream->stacks, 0);

	op.start.kernel.flags = RVACCEL_START_REPORT_END;
	return stream_submit(stream, op);
}

TEST_F(events, vectors_are_as_the_guest_allows)
{
	const uint32_t count = setting_number("TEST_VECTORS");

	EXPECT_EQ(count, self->client->info.vectors);
	for (uint32_t vector = 0; vector < count; vector++) {
		const char *line = vector_line(vector);

		ASSERT_NE(NULL, line);
		EXPECT_NE(NULL, strstr(line, setting("TEST_INTERRUPT_CHIP")));
	}
	EXPECT_EQ(NULL, vector_line(count));
}

TEST_F(events, every_cores_vector_fires)
{
	const uint32_t count = self->client->info.vectors;
	uint64_t before[RVACCEL_MAX_CORES + 1];

	for (uint32_t vector = 0; vector < count; vector++)
		before[vector] = vector_count(vector);
	ASSERT_EQ(0, start_interrupting(self->stream, 1));
	for (uint32_t vector = count > 1; vector < count; vector++)
		ASSERT_TRUE(COMES_TRUE(vector_count(vector) > before[vector]));
}

static uint64_t all_interrupts(const struct client *client)
{
	uint64_t total = 0;

	for (uint32_t vector = 0; vector < client->info.vectors; vector++)
		total += vector_count(vector);
	return total;
}

TEST_F(events, polled_work_raises_no_interrupts)
{
	const uint32_t rounds = 100;
	uint64_t before = all_interrupts(self->client);

	for (uint32_t round = 0; round < rounds; round++) {
		ASSERT_EQ(0, stream_submit(self->stream, op_nop()));
		while (timeline_wait(self->client, self->stream->timeline, round + 1, 0) == -ETIME)
			sched_yield();
	}
	/* A few interrupts from the setup may arrive late. */
	EXPECT_GT(before + rounds / 10, all_interrupts(self->client));
}

TEST_F(events, sleeper_is_woken_every_time)
{
	for (int round = 0; round < 300; round++)
		ASSERT_EQ(0, stream_run(self->stream, op_nop()));
}

TEST_F(events, each_interrupt_arrives_once_and_in_order)
{
	const uint32_t each = 10;
	uint32_t next_code[RVACCEL_MAX_CORES] = { 0 };
	struct drm_rvaccel_event event;

	ASSERT_EQ(0, start_interrupting(self->stream, each));
	for (uint32_t i = 0; i < each * client_cores(self->client); i++) {
		ASSERT_EQ(POLLIN, client_poll(self->client, POLL_PATIENCE_MS));
		ASSERT_EQ(1, read_events(self->client, 0, &event, 1, 0));
		ASSERT_EQ(self->stream->queue, event.queue);
		ASSERT_EQ(RVACCEL_EVENT_SOFTWARE, event.event.kind);
		ASSERT_GT(client_cores(self->client), event.event.core);
		ASSERT_EQ(next_code[event.event.core]++, event.event.code);
		ASSERT_EQ(0, core_resume(self->client, event.queue, event.event.core));
	}
	EXPECT_EQ(0, stream_finish(self->stream));
	EXPECT_EQ(0, client_poll(self->client, 10));
}

TEST_F(events, resume_is_ignored_unless_the_core_waits)
{
	struct stream *stream = stream_create(self->client, 1);
	struct drm_rvaccel_event event;

	ASSERT_EQ(0, core_resume(self->client, stream->queue, 0));
	ASSERT_EQ(0, start_interrupting(stream, 1));
	ASSERT_EQ(1, read_events(self->client, stream->queue, &event, 1, patience()));
	EXPECT_EQ(-ETIME,
		  timeline_wait(self->client, stream->timeline, 1, now() + 20 * MILLISECOND));
}

TEST_F(events, are_readable_once_the_work_has_signalled)
{
	struct drm_rvaccel_event events[RVACCEL_MAX_CORES + 1];

	ASSERT_EQ(0, start_reporting(self->stream));
	while (!timeline_value(self->client, self->stream->timeline))
		sched_yield();
	EXPECT_EQ(POLLIN, client_poll(self->client, 0));
	EXPECT_EQ(client_cores(self->client),
		  read_events(self->client, 0, events, ARRAY_SIZE(events), 0));
}

TEST_F(events, full_ring_holds_the_cores_and_loses_nothing)
{
	const uint32_t starts =
		MIN(1024 / client_cores(self->client), self->client->info.ring_size / 2);
	uint64_t last_point[RVACCEL_MAX_CORES] = { 0 };
	struct drm_rvaccel_event events[37];

	for (uint32_t i = 0; i < starts; i++)
		ASSERT_EQ(0, start_reporting(self->stream));
	ASSERT_EQ(-ETIME, timeline_wait(self->client, self->stream->timeline, starts,
					now() + 200 * MILLISECOND));

	for (uint32_t left = starts * client_cores(self->client); left;) {
		int count = MUST(read_events(self->client, self->stream->queue, events,
					     ARRAY_SIZE(events), patience()));

		for (int i = 0; i < count; i++, left--) {
			ASSERT_EQ(RVACCEL_EVENT_END, events[i].event.kind);
			ASSERT_EQ(++last_point[events[i].event.core], events[i].event.point);
		}
	}
	EXPECT_EQ(0, stream_finish(self->stream));
	EXPECT_EQ(-ETIME, read_events(self->client, 0, events, 1, 0));
}

TEST_F(events, text_arrives_in_pieces)
{
	struct stream *stream = stream_create(self->client, 1);
	struct {
		uint64_t size;
		char text[200];
	} args = { .size = sizeof(args.text) };
	struct drm_rvaccel_event event;

	fill_random(args.text, sizeof(args.text), 6);
	ASSERT_EQ(0, stream_run(stream, op_start(stream, KERNEL_PRINT, &args, sizeof(args))));
	for (size_t done = 0; done < sizeof(args.text); done += event.event.text_size) {
		ASSERT_EQ(1, read_events(self->client, stream->queue, &event, 1, 0));
		ASSERT_EQ(RVACCEL_EVENT_TEXT, event.event.kind);
		ASSERT_EQ(0, memcmp(args.text + done, event.event.text, event.event.text_size));
	}
}

TEST_F(events, queues_take_turns)
{
	struct stream *other = stream_create(self->client, 2);
	uint32_t last = 0;

	ASSERT_EQ(0, start_reporting(self->stream));
	ASSERT_EQ(0, start_reporting(other));
	ASSERT_EQ(0, stream_finish(self->stream) | stream_finish(other));
	for (int i = 0; i < 4; i++) {
		/* Untouched, so that the driver must fault it in and try again. */
		struct drm_rvaccel_event *event = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
						       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		ASSERT_EQ(1, read_events(self->client, 0, event, 1, 0));
		EXPECT_NE(last, event->queue);
		last = event->queue;
	}
}

TEST_F(events, reader_of_one_queue_ignores_another)
{
	struct stream *other = stream_create(self->client, 1);
	struct sleeper *sleeper = sleeper_read(self->client, other->queue);
	struct drm_rvaccel_read_events *args = sleeper->args;

	ASSERT_EQ(0, start_reporting(self->stream));
	ASSERT_EQ(0, stream_finish(self->stream));
	ASSERT_EQ(0, start_reporting(other));
	ASSERT_EQ(0, sleeper_join(sleeper));
	EXPECT_EQ(other->queue,
		  ((struct drm_rvaccel_event *)(uintptr_t)args->events.pointer)->queue);
}

/* One signal makes more queues want attention at once than a single interrupt serves. */
TEST_F(events, burst_from_many_queues_is_delivered)
{
	struct drm_rvaccel_point points[150];
	struct drm_rvaccel_timeline_wait args = { .points = ARRAY_OF(points, ARRAY_SIZE(points)),
						  .deadline = DRM_RVACCEL_NO_DEADLINE };
	uint32_t gate = timeline_create(self->client);
	struct sleeper *sleeper;

	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		struct stream *stream = stream_create(self->client, 0);

		ASSERT_EQ(0, stream_submit(stream, op_wait(gate, 1)));
		points[i] = POINT(stream->timeline, 1);
	}
	sleeper = sleeper_start(self->client, DRM_IOCTL_RVACCEL_TIMELINE_WAIT, &args);
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	EXPECT_EQ(0, sleeper_join(sleeper));
	EXPECT_EQ(0, stream_run(self->stream, op_nop()));
}

TEST_F(events, destroy_drops_them)
{
	ASSERT_EQ(0, start_interrupting(self->stream, 1));
	ASSERT_EQ(POLLIN, client_poll(self->client, POLL_PATIENCE_MS));
	ASSERT_EQ(0, queue_destroy(self->client, self->stream->queue));
	EXPECT_EQ(0, client_poll(self->client, 0));
}

TEST_F(events, destroy_ends_a_read)
{
	struct sleeper *sleeper = sleeper_read(self->client, self->stream->queue);

	ASSERT_EQ(0, queue_destroy(self->client, self->stream->queue));
	EXPECT_EQ(-ENOENT, sleeper_join(sleeper));
}

TEST_F(events, signal_interrupts_a_read)
{
	struct drm_rvaccel_event event;

	start_signal_storm(0);
	EXPECT_EQ(-EINTR, read_events(self->client, 0, &event, 1, DRM_RVACCEL_NO_DEADLINE));
}

TEST_HARNESS_MAIN
