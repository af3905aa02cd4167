// SPDX-License-Identifier: MIT
/* How much of the kernel's memory one file, or one user, can hold. */
#include "client_test.h"

/* As the manual states them. */
#define FILE_BINDINGS 262144
#define FILE_TABLES 16384
#define FILE_WATCHES 32768

#define MAX_POINTS DRM_RVACCEL_MAX_ARRAY_COUNT

FIXTURE(file)
{
	struct client *client;
	uint32_t page;
};

FIXTURE_SETUP(file)
{
	self->client = client_open();
	self->page = bo_create(self->client, PAGE, DEVICE);
}

NO_TEARDOWN(file);

static int bind_page(FIXTURE_DATA(file) * self, uint64_t address)
{
	return vm_bind(self->client, self->page, 0, address, PAGE, READ_WRITE);
}

TEST_F(file, page_tables_stop_at_the_budget)
{
	const uint64_t budget = FILE_TABLES + self->client->info.memory_size / (2 * MIB);
	uint64_t count = 0;
	int result;

	while (!(result = bind_page(self, GIB + count * 2 * MIB)))
		ASSERT_GT(budget, ++count);
	EXPECT_EQ(-ENOSPC, result);
	/* The root, one table below it, one for each GiB, and one for each binding. */
	EXPECT_EQ(budget, 2 + (count + 511) / 512 + count);

	EXPECT_EQ(0, bind_page(self, GIB + PAGE));
	ASSERT_EQ(0, vm_unbind(self->client, GIB + 2 * MIB, PAGE));
	EXPECT_EQ(0, bind_page(self, GIB + count * 2 * MIB));
}

TEST_F_SLOW(file, bindings_stop_at_the_budget)
{
	for (uint64_t i = 0; i < FILE_BINDINGS; i++)
		MUST(bind_page(self, GIB + i * PAGE));
	EXPECT_EQ(-ENOSPC, bind_page(self, PAGE));
	ASSERT_EQ(0, vm_unbind(self->client, GIB, PAGE));
	EXPECT_EQ(0, bind_page(self, PAGE));
}

TEST_F(file, an_unbind_watches_only_the_highest_point_of_a_timeline)
{
	struct drm_rvaccel_point *points = allocate(MAX_POINTS * sizeof(*points));
	const uint32_t timeline = timeline_create(self->client);

	for (uint32_t i = 0; i < MAX_POINTS; i++)
		points[i] = POINT(timeline, (i + 100) % MAX_POINTS + 1);
	for (uint64_t i = 1; i <= 2 * FILE_WATCHES / MAX_POINTS; i++) {
		ASSERT_EQ(0, bind_page(self, i * PAGE));
		ASSERT_EQ(0, vm_unbind_after(self->client, i * PAGE, PAGE, points, MAX_POINTS));
	}

	ASSERT_EQ(0, timeline_signal(self->client, timeline, MAX_POINTS - 1, 0));
	EXPECT_EQ(-EBUSY, bind_page(self, PAGE));
	ASSERT_EQ(0, timeline_signal(self->client, timeline, MAX_POINTS, 0));
	EXPECT_EQ(0, bind_page(self, PAGE));
}

TEST_F(file, watches_stop_at_the_budget)
{
	struct client *client = self->client;
	struct stream *stream = stream_create(client, 0);
	struct drm_rvaccel_point points[128];
	struct drm_rvaccel_timeline_wait wait = { .points = ARRAY_OF(points, 5) };

	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		points[i] = POINT(timeline_create(client), 1);
	for (uint64_t i = 0; i < FILE_WATCHES / ARRAY_SIZE(points); i++) {
		ASSERT_EQ(0, bind_page(self, GIB + i * PAGE));
		ASSERT_EQ(0, vm_unbind_after(client, GIB + i * PAGE, PAGE, points,
					     ARRAY_SIZE(points)));
	}

	ASSERT_EQ(0, bind_page(self, PAGE));
	stream_block(stream);
	EXPECT_EQ(-ENOSPC, vm_unbind_after(client, PAGE, PAGE, points, 1));
	EXPECT_EQ(-ENOSPC, vm_unbind(client, PAGE, PAGE));
	EXPECT_EQ(-ENOSPC, timeline_destroy(client, stream->timeline));
	EXPECT_EQ(-ENOSPC, TRY(client, TIMELINE_WAIT, &wait));
	EXPECT_EQ(-ENOMEM, stream_submit(stream, op_upload(PAGE, points, 1)));
	EXPECT_EQ(-ETIME, timeline_wait(client, stream->timeline, 1, 0));

	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		ASSERT_EQ(0, timeline_signal(client, points[i].timeline, 1, 0));
	EXPECT_EQ(0, vm_unbind(client, PAGE, PAGE));
	EXPECT_EQ(-EBUSY, bind_page(self, PAGE));
	EXPECT_EQ(0, timeline_destroy(client, stream->timeline));
}

TEST_F(file, unbinds_behind_the_same_work_share_their_watches)
{
	const uint64_t count = 10000, last = GIB + (count - 1) * PAGE;
	struct stream *streams[8];
	uint32_t gates[ARRAY_SIZE(streams)];

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		streams[i] = stream_create(self->client, 0);
		gates[i] = stream_block(streams[i]);
	}
	for (uint64_t i = 0; i < count; i++) {
		ASSERT_EQ(0, bind_page(self, GIB + i * PAGE));
		ASSERT_EQ(0, vm_unbind(self->client, GIB + i * PAGE, PAGE));
	}
	stream_block(streams[0]);
	ASSERT_EQ(0, bind_page(self, PAGE));
	ASSERT_EQ(0, vm_unbind(self->client, PAGE, PAGE));

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		EXPECT_EQ(-EBUSY, bind_page(self, last));
		ASSERT_EQ(0, timeline_signal(self->client, gates[i], 1, 0));
		ASSERT_EQ(0, timeline_wait(self->client, streams[i]->timeline, 1, patience()));
	}
	EXPECT_EQ(0, bind_page(self, last));
	EXPECT_EQ(-EBUSY, bind_page(self, PAGE));
}

CLIENT_TEST(pins_count_against_the_user_after_their_process_exits)
{
	struct stream *stream = stream_create(client, 0);
	struct buffer buffer = buffer_create(client, MIB, DEVICE);
	struct drm_rvaccel_op upload = op_upload(buffer.address, allocate(MIB), MIB);
	uint32_t gate = stream_block(stream);

	limit_locked_memory(MIB);
	become_user();
	if (!fork())
		_exit(-stream_submit(stream, upload));
	ASSERT_EQ(0, process_wait(-1));
	stream->last++;

	EXPECT_EQ(-ENOMEM, stream_submit(stream, upload));
	ASSERT_EQ(0, timeline_signal(client, gate, 1, 0));
	ASSERT_EQ(0, stream_finish(stream));
	EXPECT_EQ(0, stream_run(stream, upload));
}

TEST(a_start_can_grow_at_its_end)
{
	EXPECT_EQ(0, offsetof(struct drm_rvaccel_op_start, args));
	EXPECT_EQ(sizeof(struct drm_rvaccel_op_start),
		  offsetof(struct drm_rvaccel_op_start, kernel) + sizeof(struct rvaccel_start));
}

TEST_HARNESS_MAIN
