// SPDX-License-Identifier: MIT
/* The node, the queries, and the rules that let the interface grow. */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "rvaccel_hw.h"
#include "system.h"

/* The same ioctl, as a program with a structure of another size would make it. */
#define RESIZED(name, size) \
	_IOC(_IOC_READ | _IOC_WRITE, DRM_IOCTL_BASE, _IOC_NR(DRM_IOCTL_RVACCEL_##name), size)

TEST(version_names_the_driver)
{
	char name[32] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };

	ASSERT_EQ(0, client_ioctl(client_open(), DRM_IOCTL_VERSION, &version));
	EXPECT_STREQ("rvaccel", name);
	EXPECT_EQ(1, version.version_major);
}

TEST(info_describes_the_default_device)
{
	struct drm_rvaccel_info info = client_open()->info;

	EXPECT_EQ(4 * GIB, info.memory_size);
	EXPECT_EQ(4 * MIB, info.sram_size);
	EXPECT_EQ(2, info.clusters);
	EXPECT_EQ(4, info.cluster_cores);
	EXPECT_EQ(9, info.vectors);
	EXPECT_EQ(256 * 1024, info.vmem_size);
	EXPECT_EQ(RVACCEL_ISA_RV64GC, info.isa);
	EXPECT_EQ(RVACCEL_VERSION_MAJOR, info.hardware_version >> RVACCEL_VERSION_MAJOR_SHIFT);
	EXPECT_LE(1, info.host_threads);
}

TEST(state_counts_every_files_memory_and_queues)
{
	struct client *client = client_open(), *other = client_open();

	bo_create(other, 3 * PAGE, DEVICE);
	bo_create(other, PAGE, HOST);
	bo_create(other, 5 * PAGE, SRAM);
	MUST(queue_try_create(other, 0));
	MUST(queue_try_create(client, 1));

	EXPECT_EQ(client->info.memory_size - 3 * PAGE, client_state(client).memory_free);
	EXPECT_EQ(4 * MIB - 5 * PAGE, client_state(client).sram_free);
	EXPECT_EQ(2, client_state(client).queues);
	EXPECT_EQ(0, client_state(client).flags);
}

static uint64_t instructions(struct client *client)
{
	struct drm_rvaccel_counters counters;

	MUST(client_query(client, DRM_RVACCEL_QUERY_COUNTERS, &counters, sizeof(counters)));
	return counters.interpreted_instructions + counters.translated_instructions;
}

TEST(counters_rise_when_a_kernel_runs)
{
	struct client *client = client_open();
	struct stream *stream = stream_create(client, 1);
	uint64_t args[] = { buffer_create(client, PAGE, DEVICE).address, 0 };
	uint64_t before = instructions(client);

	ASSERT_EQ(0, stream_run(stream, op_start(stream, KERNEL_STORE, args, sizeof(args))));
	EXPECT_LT(before, instructions(client));
}

TEST(query_without_room_gives_the_size)
{
	struct drm_rvaccel_query args = { .type = DRM_RVACCEL_QUERY_STATE };

	ASSERT_EQ(0, TRY(client_open(), QUERY, &args));
	EXPECT_EQ(sizeof(struct drm_rvaccel_state), args.size);
}

TEST(query_fills_only_the_room_it_is_given)
{
	uint64_t answer[] = { 1, 2 };

	ASSERT_EQ(0, client_query(client_open(), DRM_RVACCEL_QUERY_INFO, answer, sizeof(*answer)));
	EXPECT_EQ(4 * GIB, answer[0]);
	EXPECT_EQ(2, answer[1]);
}

TEST(query_zeroes_spare_room)
{
	const size_t size = sizeof(struct drm_rvaccel_info);
	uint8_t *answer = memset(allocate(PAGE), 0xff, PAGE);

	ASSERT_EQ(0, client_query(client_open(), DRM_RVACCEL_QUERY_INFO, answer, PAGE));
	EXPECT_TRUE(is_filled(answer + size, PAGE - size, 0));
}

TEST(older_argument_reads_as_zeroes)
{
	struct drm_rvaccel_bo_create args = { .size = 1, .reserved = 1 };
	size_t size = offsetof(struct drm_rvaccel_bo_create, reserved);

	ASSERT_EQ(0, client_ioctl(client_open(), RESIZED(BO_CREATE, size), &args));
	EXPECT_NE(0, args.handle);
	EXPECT_EQ(1, args.reserved);
}

TEST(newer_argument_works_until_it_asks_for_more)
{
	struct client *client = client_open();
	struct {
		struct drm_rvaccel_bo_create known;
		uint64_t added[32];
	} args = { .known.size = 1 };

	EXPECT_EQ(0, client_ioctl(client, RESIZED(BO_CREATE, sizeof(args)), &args));
	EXPECT_NE(0, args.known.handle);

	args.added[31] = 1;
	EXPECT_EQ(-E2BIG, client_ioctl(client, RESIZED(BO_CREATE, sizeof(args)), &args));
}

TEST(newer_operations_are_read_at_their_stride)
{
	struct stream *stream = stream_create(client_open(), 0);
	struct {
		struct drm_rvaccel_op known;
		uint64_t added;
	} ops[3];
	struct drm_rvaccel_queue_submit args = { .ops = ARRAY_OF(ops, 3), .queue = stream->queue };

	memset(ops, 0, sizeof(ops));
	ops[2].known.signal = POINT(stream->timeline, 7);
	ASSERT_EQ(0, TRY(stream->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(0, timeline_wait(stream->client, stream->timeline, 7, patience()));
}

TEST(newer_points_are_read_at_their_stride)
{
	struct client *client = client_open();
	uint32_t timeline = timeline_create(client);
	struct {
		struct drm_rvaccel_point known;
		uint64_t added;
	} points[] = { { POINT(timeline, 1), 0 }, { POINT(timeline, 0), 0 } };
	struct drm_rvaccel_timeline_wait args = { .points = ARRAY_OF(points, 2),
						  .flags = DRM_RVACCEL_WAIT_ANY };

	ASSERT_EQ(0, TRY(client, TIMELINE_WAIT, &args));
	EXPECT_EQ(1, args.index);
}

TEST(newer_events_are_written_at_their_stride)
{
	struct stream *stream = stream_create(client_open(), 2);
	uint64_t count = 1;
	struct {
		struct drm_rvaccel_event known;
		uint64_t added;
	} events[3];
	struct drm_rvaccel_read_events args = { .events = ARRAY_OF(events, 3) };
	struct drm_rvaccel_op op = op_start(stream, KERNEL_PRINT, (uint64_t[]){ count, 'x' }, 16);

	memset(events, 0xff, sizeof(events));
	ASSERT_EQ(0, stream_run(stream, op));
	ASSERT_EQ(0, TRY(stream->client, READ_EVENTS, &args));
	ASSERT_EQ(2, args.count);
	EXPECT_EQ(RVACCEL_EVENT_TEXT, events[1].known.event.kind);
	EXPECT_EQ(0, events[0].added | events[1].added);
	EXPECT_TRUE(is_filled(&events[2], sizeof(events[2]), 0xff));
}

TEST(unknown_ioctl_is_refused)
{
	uint64_t args = 0;

	EXPECT_EQ(-EINVAL, client_ioctl(client_open(), DRM_IOWR(DRM_COMMAND_END - 1, args), &args));
}

TEST(bad_argument_pointer_is_refused)
{
	EXPECT_EQ(-EFAULT, TRY(client_open(), BO_CREATE, NULL));
}

TEST(files_share_no_names)
{
	struct client *owner = client_open(), *other = client_open();
	struct stream *stream = stream_create(owner, 0);
	uint32_t handle = bo_create(owner, PAGE, HOST);

	EXPECT_EQ(-ENOENT, vm_bind(other, handle, 0, GIB, PAGE, READ_WRITE));
	EXPECT_EQ(-ENOENT, timeline_signal(other, stream->timeline, 1, 0));
	EXPECT_EQ(-ENOENT, queue_abort(other, stream->queue));
	EXPECT_EQ(-EACCES,
		  client_mmap(other, bo_offset(owner, handle), PAGE, PROT_READ, MAP_SHARED));
	EXPECT_EQ(-EACCES,
		  client_mmap(other, owner->info.timelines_offset, PAGE, PROT_READ, MAP_SHARED));
}

TEST(a_32_bit_program_works)
{
	const char *program = setting("TEST_CALLER32");

	if (!fork()) {
		dup2(MUST(device_open()), STDIN_FILENO);
		execl(program, program, NULL);
		_exit(127);
	}
	EXPECT_EQ(0, process_wait(-1))
	TH_LOG("the status is the line of caller32.c that failed");
}

TEST_HARNESS_MAIN
