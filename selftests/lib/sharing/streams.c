// SPDX-License-Identifier: MIT
/* libaccel's dma-bufs, sync files and syncobjs, on a guest with two devices. */
#include <fcntl.h>

#include "other_drivers.h"
#include "stream_rig.h"

STAGE_FIXTURE(share);

static struct accel_stream *fenced_stream(struct stage *stage)
{
	return stage_stream(stage, ACCEL_STREAM_FENCED);
}

TEST_F(share, a_sync_file_signals_after_the_streams_work)
{
	struct accel_stream *stream = fenced_stream(stage);
	int fd;

	stage_launch(stage, stream, "await_gate", 0);
	ASSERT_OK(accel_stream_export_sync_file(stream, &fd));
	stage_launch(stage, stream, "await_gate", 1);
	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	EXPECT_EQ(FENCE_PENDING, sync_file_poll(fd, 20));
	stage->board->gates[0] = 1;
	EXPECT_EQ(0, sync_file_wait(fd));
	EXPECT_HELD(stream);
}

TEST_F(share, any_stream_waits_for_another_drivers_sync_file)
{
	struct accel_stream *streams[] = { fenced_stream(stage), stage_stream(stage, 0) };

	for (size_t i = 0; i < ACCEL_COUNT(streams); i++) {
		struct vgem_fence fence = vgem_fence_create();

		ASSERT_OK(accel_stream_wait_sync_file(streams[i], fence.sync_file));
		close(fence.sync_file);
		stage_launch(stage, streams[i], "note", 'a');
		EXPECT_HELD(streams[i]);
		EXPECT_EQ(i, stage->board->length);
		vgem_fence_signal(&fence);
		ASSERT_OK(accel_stream_wait(streams[i], PATIENCE));
		EXPECT_EQ(i + 1, stage->board->length);
	}
}

TEST_F(share, a_failure_passes_through_a_sync_file_and_can_be_collected)
{
	struct accel_stream *source = fenced_stream(stage), *follower = stage_stream(stage, 0);
	int fd;

	stage_launch(stage, source, "crash", 8);
	ASSERT_OK(accel_stream_export_sync_file(source, &fd));
	ASSERT_OK(accel_stream_wait_sync_file(follower, fd));
	stage_launch(stage, follower, "note", 'a');
	EXPECT_EQ(-EIO, sync_file_wait(fd));
	EXPECT_ERROR(EFAULT, "crash", accel_stream_wait(source, PATIENCE));
	EXPECT_ERROR(ECANCELED, "waited for", accel_stream_wait(follower, PATIENCE));

	stage_launch(stage, source, "note", 'b');
	ASSERT_OK(accel_stream_export_sync_file(source, &fd));
	EXPECT_EQ(0, sync_file_wait(fd));
	EXPECT_LOG(stage, "b");
}

TEST_F(share, a_fenced_stream_finishes_a_long_running_dependency_first)
{
	struct accel_stream *fenced = fenced_stream(stage), *other = stage_stream(stage, 0);

	stage_launch(stage, other, "take_milliseconds", 50);
	stage_launch(stage, other, "note", 'a');
	ASSERT_OK(accel_stream_wait_stream(fenced, other));
	EXPECT_LOG(stage, "a");
	stage_launch(stage, fenced, "note", 'b');
	ASSERT_OK(accel_stream_wait(fenced, PATIENCE));
	EXPECT_LOG(stage, "ab");
}

TEST_F(share, a_syncobj_orders_two_devices_that_share_a_buffer)
{
	struct accel_device *device = rig->device, *other;
	struct accel_stream *producer = fenced_stream(stage), *consumer;
	struct accel_buffer *made = rig_buffer(rig, 6, ACCEL_MEM_HOST), *seen, *result;
	char text[7] = "";
	int dma_buf, syncobj;
	uint64_t point;

	ASSERT_OK(accel_device_open_index(1, NULL, &other));
	ASSERT_OK(accel_stream_create(other, NULL, &consumer));
	ASSERT_OK(accel_buffer_alloc(other, 6, ACCEL_MEM_DEVICE, NULL, &result));
	ASSERT_OK(accel_buffer_export(made, 0, &dma_buf));
	ASSERT_OK(accel_buffer_import(other, dma_buf, 0, &seen));
	ASSERT_OK(accel_syncobj_create(device, &syncobj));

	ASSERT_OK(accel_stream_signal_syncobj(producer, syncobj, 3));
	stage_launch(stage, producer, "await_gate", 0);
	ASSERT_OK(accel_fill_async(accel_buffer_address(made), 6, "abc", 3, producer));
	ASSERT_OK(accel_stream_signal_syncobj(producer, syncobj, 5));
	ASSERT_OK(accel_stream_wait_syncobj(consumer, syncobj, 5));
	ASSERT_OK(accel_buffer_copy_async(result, 0, seen, 0, 6, consumer));

	ASSERT_OK(accel_syncobj_wait(other, syncobj, 3, PATIENCE));
	EXPECT_ERROR(ETIMEDOUT, "point 5", accel_syncobj_wait(other, syncobj, 5, 20 * MILLISECOND));
	ASSERT_OK(accel_syncobj_get_point(other, syncobj, &point));
	EXPECT_EQ(3, point);

	stage->board->gates[0] = 1;
	ASSERT_OK(accel_buffer_read(result, 0, text, 6));
	EXPECT_STREQ("abcabc", text);
}

TEST_F(share, a_wait_for_a_syncobj_reports_failed_work)
{
	for (uint64_t point = 0; point <= 7; point += 7) {
		struct accel_stream *stream = fenced_stream(stage);
		int syncobj;

		ASSERT_OK(accel_syncobj_create(rig->device, &syncobj));
		stage_launch(stage, stream, "take_milliseconds", 20);
		stage_launch(stage, stream, "crash", 8);
		ASSERT_OK(accel_stream_signal_syncobj(stream, syncobj, point));
		/* Before the fence has signalled, and after. */
		for (int i = 0; i < 2; i++)
			EXPECT_ERROR(ECANCELED, "failed, with the status -5",
				     accel_syncobj_wait(rig->device, syncobj, point, PATIENCE));
	}
}

TEST_F(share, a_wait_for_a_timeline_reports_a_failure_among_points_that_succeed)
{
	struct accel_device *device = rig->device;

	for (uint64_t awaited = 1; awaited <= 2; awaited++) {
		const struct accel_stream_options options = { .flags = ACCEL_STREAM_FENCED,
							      .time_limit = 1000 * MILLISECOND };
		struct accel_stream *failing = rig_stream(rig, options);
		int syncobj;

		ASSERT_OK(accel_syncobj_create(device, &syncobj));
		stage_launch(stage, failing, "await_gate", 0);
		ASSERT_OK(accel_stream_signal_syncobj(failing, syncobj, 1));
		ASSERT_OK(accel_syncobj_signal(device, syncobj, 2));
		ASSERT_OK(accel_syncobj_signal(device, syncobj, 3));
		EXPECT_ERROR(ECANCELED, "status -110",
			     accel_syncobj_wait(device, syncobj, awaited, PATIENCE));
	}
}

TEST_F(share, the_host_signals_a_syncobj)
{
	struct accel_device *device = rig->device;
	struct accel_stream *stream = stage_stream(stage, 0);

	for (uint64_t point = 0; point <= 7; point += 7) {
		int syncobj;

		ASSERT_OK(accel_syncobj_create(device, &syncobj));
		EXPECT_EQ(-ETIMEDOUT, accel_syncobj_wait(device, syncobj, point, 0));
		EXPECT_ERROR(EBUSY, "no fence yet",
			     accel_stream_wait_syncobj(stream, syncobj, point));
		ASSERT_OK(accel_syncobj_signal(device, syncobj, point));
		ASSERT_OK(accel_syncobj_wait(device, syncobj, point, ACCEL_FOREVER));
		ASSERT_OK(accel_stream_wait_syncobj(stream, syncobj, point));
		ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	}
}

TEST_F(share, a_udmabuf_becomes_a_buffer)
{
	struct accel_buffer *buffer;
	char *data;
	int fd = udmabuf_create(64 * KIB, (void **)&data);

	ASSERT_OK(accel_buffer_import(rig->device, fd, 0, &buffer));
	close(fd);
	EXPECT_EQ(64 * KIB, accel_buffer_size(buffer));
	EXPECT_EQ(ACCEL_MEM_HOST, accel_buffer_memory(buffer));
	ASSERT_OK(accel_buffer_write(buffer, 40000, "shared", 6));
	EXPECT_STREQ("shared", data + 40000);
	EXPECT_STREQ("shared", (char *)rig_map(buffer) + 40000);
}

TEST_F(share, importing_memory_that_the_handle_has_gives_another_reference)
{
	struct accel_buffer *buffer = rig_buffer(rig, 3, ACCEL_MEM_HOST), *again;
	int fd;

	ASSERT_OK(accel_buffer_write(buffer, 0, "ok", 3));
	ASSERT_OK(accel_buffer_export(buffer, 0, &fd));
	ASSERT_OK(accel_buffer_import(rig->device, fd, 0, &again));
	EXPECT_EQ(buffer, again);
	EXPECT_EQ(2, accel_buffer_reference_count(buffer));
	accel_buffer_free(buffer);
	accel_buffer_free(again);

	ASSERT_OK(accel_buffer_import(rig->device, fd, 0, &again));
	EXPECT_STREQ("ok", rig_map(again));
}

TEST_F(share, a_read_only_dma_buf_can_be_read_in_every_way_and_written_in_none)
{
	struct accel_buffer *made = rig_buffer(rig, 8, ACCEL_MEM_HOST), *seen;
	struct accel_buffer *other = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_tile_transfer transfer = { .size = sizeof(transfer), .width = 8 };
	struct accel_sequence *sequence;
	char text[8];
	uint64_t address;
	int fd;

	ASSERT_OK(accel_buffer_write(made, 0, "to read", 8));
	ASSERT_OK(accel_buffer_export(made, ACCEL_EXPORT_READ_ONLY, &fd));
	EXPECT_EQ(O_RDONLY, fcntl(fd, F_GETFL) & O_ACCMODE);
	ASSERT_OK(accel_buffer_import(rig->device, fd, 0, &seen));
	address = accel_buffer_address(seen);

	EXPECT_ERROR(EACCES, "read-only", accel_buffer_write(seen, 0, "x", 1));
	EXPECT_ERROR(EACCES, "read-only", accel_buffer_write_async(seen, 0, "x", 1, stream));
	EXPECT_ERROR(EACCES, "read-only", accel_buffer_copy(seen, 0, other, 0, 8));
	EXPECT_ERROR(EACCES, "read-only", accel_device_write(rig->device, address, "x", 1));
	EXPECT_ERROR(EACCES, "read-only", accel_fill(address, 8, "x", 1));
	EXPECT_ERROR(EACCES, "read-only", accel_buffer_read(other, 0, rig_map(seen), 8));
	EXPECT_ERROR(EACCES, "ACCEL_EXPORT_READ_ONLY", accel_buffer_export(seen, 0, &fd));
	transfer.source.address = accel_buffer_address(other);
	transfer.destination.address = address;
	ASSERT_OK(accel_sequence_create(rig->device, NULL, &sequence));
	EXPECT_ERROR(EACCES, "read-only", accel_sequence_add(sequence, &transfer));

	ASSERT_OK(accel_buffer_export(seen, ACCEL_EXPORT_READ_ONLY, &fd));
	EXPECT_STREQ("to read", rig_map(seen));
	ASSERT_OK(accel_buffer_copy(other, 0, seen, 0, 8));
	ASSERT_OK(accel_buffer_read(other, 0, text, 8));
	EXPECT_STREQ("to read", text);

	ASSERT_OK(accel_buffer_import(rig->device, udmabuf_create(4 * KIB, NULL), 0, &seen));
	EXPECT_ERROR(EOPNOTSUPP, "only its exporter",
		     accel_buffer_export(seen, ACCEL_EXPORT_READ_ONLY, &fd));
}

TEST_F(share, bad_requests_are_refused_by_name)
{
	struct accel_stream *plain = stage_stream(stage, 0), *fenced = fenced_stream(stage);
	struct accel_buffer *buffer = rig_buffer(rig, 1, ACCEL_MEM_DEVICE);
	uint64_t point;
	int fd, syncobj;

	ASSERT_OK(accel_syncobj_create(rig->device, &syncobj));
	EXPECT_ERROR(EOPNOTSUPP, "host memory", accel_buffer_export(buffer, 0, &fd));
	EXPECT_EQ(-1, fd);
	EXPECT_ERROR(EINVAL, "flags 0x4", accel_buffer_export(buffer, 4, &fd));
	EXPECT_ERROR(EINVAL, "'fd' is NULL", accel_buffer_export(buffer, 0, NULL));
	EXPECT_ERROR(EINVAL, "flags 0x4", accel_buffer_import(rig->device, syncobj, 4, &buffer));
	EXPECT_ERROR(EBADF, "not a dma-buf", accel_buffer_import(rig->device, syncobj, 0, &buffer));
	EXPECT_ERROR(EBADF, "-1 is not", accel_buffer_import(rig->device, -1, 0, &buffer));
	EXPECT_EQ(NULL, buffer);

	EXPECT_ERROR(EINVAL, "ACCEL_STREAM_FENCED", accel_stream_export_sync_file(plain, &fd));
	EXPECT_ERROR(EINVAL, "ACCEL_STREAM_FENCED", accel_stream_signal_syncobj(plain, syncobj, 1));
	EXPECT_ERROR(EINVAL, "is NULL", accel_stream_wait_sync_file(NULL, 0));
	EXPECT_ERROR(EBADF, "not a sync file", accel_stream_wait_sync_file(plain, syncobj));
	EXPECT_ERROR(EBADF, "not a syncobj", accel_stream_wait_syncobj(plain, 1, 0));
	EXPECT_ERROR(EBADF, "not a syncobj", accel_stream_signal_syncobj(fenced, -1, 0));
	EXPECT_ERROR(EBADF, "not a syncobj", accel_syncobj_signal(rig->device, 1, 0));
	EXPECT_ERROR(EBADF, "not a syncobj", accel_syncobj_get_point(rig->device, 1, &point));
	EXPECT_EQ(-EINVAL, accel_syncobj_wait(rig->device, syncobj, 0, -1));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(share, a_fenced_stream_refuses_groups_and_long_limits)
{
	const struct accel_stream_options options = { .size = sizeof(options),
						      .flags = ACCEL_STREAM_FENCED,
						      .time_limit = 60000 * MILLISECOND };
	struct accel_stream *stream;

	EXPECT_ERROR(EINVAL, "at most 10000000000 ns, not 60000000000",
		     accel_stream_create(rig->device, &options, &stream));
	EXPECT_ERROR(EINVAL, "fenced stream",
		     stage_start(stage, rig_group(rig, 1), fenced_stream(stage), "note", 'X'));
}

TEST_HARNESS_MAIN
