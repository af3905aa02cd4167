// SPDX-License-Identifier: MIT
/*
 * What a file can multiply is charged to its cgroup, and given back when it closes. Each case makes
 * many of one thing, and returns the least that they can take.
 */
#include "sharing.h"
#include "client_test.h"
#include "rvaccel_hw.h"

/* Linux charges ahead, by up to 64 pages for each CPU. */
#define SLACK MIB
/* The least that a tree node with two other pointers can take. */
#define NODE_SIZE (5 * sizeof(uint64_t))

static uint64_t make_host_buffers(struct client *client)
{
	for (int i = 0; i < 256; i++)
		bo_create(client, 8 * PAGE, HOST);
	return 256 * 8 * PAGE;
}

/* A GEM object alone is larger than this. */
static uint64_t make_device_buffers(struct client *client)
{
	for (int i = 0; i < 8192; i++)
		bo_create(client, PAGE, DEVICE);
	return 8192 * 256;
}

static uint64_t make_queues(struct client *client)
{
	const uint32_t count = 256, cores = 64, events = 256;

	for (uint32_t i = 0; i < count; i++)
		MUST(queue_try_create(client, cores));
	return count *
	       (client->info.ring_size * sizeof(struct rvaccel_descriptor) +
		events * sizeof(struct rvaccel_event) + cores * sizeof(struct rvaccel_mailbox));
}

static uint64_t make_page_tables(struct client *client)
{
	const uint32_t page = bo_create(client, PAGE, DEVICE);

	for (uint64_t i = 0; i < 1024; i++)
		MUST(vm_bind(client, page, 0, GIB + i * 2 * MIB, PAGE, READ_WRITE));
	return 1024 * PAGE;
}

static uint64_t make_bindings(struct client *client)
{
	const uint32_t page = bo_create(client, PAGE, DEVICE);

	for (uint64_t i = 0; i < 16384; i++)
		MUST(vm_bind(client, page, 0, GIB + i * PAGE, PAGE, READ_WRITE));
	return 16384 * 3 * NODE_SIZE;
}

/* The copies all pin the same page, and each has a page for its scatter list. */
static uint64_t make_pins(struct client *client)
{
	const uint32_t streams = 4, each = client->info.ring_size - 2;

	for (uint32_t i = 0; i < streams; i++) {
		struct stream *stream = stream_create(client, 0);

		stream_block(stream);
		for (uint32_t j = 0; j < each; j++)
			MUST(stream_submit(stream, op_upload(GIB, client, 1)));
	}
	return streams * each * PAGE;
}

static uint64_t make_watches(struct client *client)
{
	const uint32_t page = bo_create(client, PAGE, DEVICE), unbinds = 32;
	struct drm_rvaccel_point points[1024];

	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		points[i] = POINT(timeline_create(client), 1);
	for (uint64_t i = 0; i < unbinds; i++) {
		MUST(vm_bind(client, page, 0, GIB + i * PAGE, PAGE, READ_WRITE));
		MUST(vm_unbind_after(client, GIB + i * PAGE, PAGE, points, ARRAY_SIZE(points)));
	}
	return unbinds * ARRAY_SIZE(points) * (NODE_SIZE + 2 * sizeof(uint64_t));
}

/* A syncobj keeps the link of its last point, which is a fence and more. */
static uint64_t make_syncobj_points(struct client *client)
{
	static struct drm_rvaccel_syncobj points[DRM_RVACCEL_MAX_ARRAY_COUNT];
	struct stream *stream = stream_create_fenced(client, 0);
	const uint32_t jobs = 6;

	for (uint32_t job = 0; job < jobs; job++) {
		struct drm_rvaccel_queue_submit args = stream_nops(stream, 1);

		for (size_t i = 0; i < ARRAY_SIZE(points); i++)
			points[i] = (struct drm_rvaccel_syncobj){ 1, syncobj_create(client, 0) };
		args.signal_syncobjs = ARRAY_OF(points, ARRAY_SIZE(points));
		MUST(TRY(client, QUEUE_SUBMIT, &args));
	}
	munmap(stream->mailboxes, PAGE);
	return jobs * ARRAY_SIZE(points) * 2 * NODE_SIZE;
}

EMPTY_FIXTURE(cgroup);

FIXTURE_VARIANT(cgroup)
{
	uint64_t (*make)(struct client *client);
};

FIXTURE_VARIANT_ADD(cgroup, host_buffers){ make_host_buffers };
FIXTURE_VARIANT_ADD(cgroup, device_buffers){ make_device_buffers };
FIXTURE_VARIANT_ADD(cgroup, rings_and_mailboxes){ make_queues };
FIXTURE_VARIANT_ADD(cgroup, page_tables){ make_page_tables };
FIXTURE_VARIANT_ADD(cgroup, bindings){ make_bindings };
FIXTURE_VARIANT_ADD(cgroup, lists_of_pins){ make_pins };
FIXTURE_VARIANT_ADD(cgroup, watches){ make_watches };
FIXTURE_VARIANT_ADD(cgroup, syncobj_points){ make_syncobj_points };

TEST_F(cgroup, are_charged_until_the_file_closes)
{
	struct client *client = client_open();
	const char *usage = enter_cgroup("max");
	const uint64_t least = variant->make(client);
	const uint64_t charged = read_number(usage, "");

	EXPECT_LE(least, charged);
	client_close(client);
	EXPECT_TRUE(COMES_TRUE(read_number(usage, "") + least <= charged + SLACK));
}

TEST(open_files_are_charged_for_their_timelines)
{
	const struct client *client = client_open();
	const char *usage = enter_cgroup("max");

	for (int i = 0; i < 64; i++)
		MUST(device_open());
	EXPECT_LE(64 * client->info.max_timelines * sizeof(struct rvaccel_timeline),
		  read_number(usage, ""));
}

TEST_HARNESS_MAIN
