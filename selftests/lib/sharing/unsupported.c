// SPDX-License-Identifier: MIT
/* Without the kernel driver there is nothing to share with. */
#include "rig.h"

RIG_FIXTURE(emu);

#define EXPECT_UNSUPPORTED(call) EXPECT_ERROR(EOPNOTSUPP, "needs the kernel driver", call)

TEST_F(emu, says_that_it_cannot_share)
{
	const struct accel_stream_options fenced = { .size = sizeof(fenced),
						     .flags = ACCEL_STREAM_FENCED };
	struct accel_buffer *buffer = rig_buffer(rig, 1, ACCEL_MEM_HOST);
	struct accel_device *device = rig->device;
	struct accel_stream *stream;
	uint64_t point;
	int fd;

	EXPECT_ERROR(EOPNOTSUPP, "fenced", accel_stream_create(device, &fenced, &stream));
	ASSERT_OK(accel_stream_create(device, NULL, &stream));
	EXPECT_UNSUPPORTED(accel_buffer_export(buffer, 0, &fd));
	EXPECT_UNSUPPORTED(accel_buffer_import(device, 0, 0, &buffer));
	EXPECT_UNSUPPORTED(accel_stream_export_sync_file(stream, &fd));
	EXPECT_UNSUPPORTED(accel_stream_wait_sync_file(stream, 0));
	EXPECT_UNSUPPORTED(accel_stream_signal_syncobj(stream, 0, 1));
	EXPECT_UNSUPPORTED(accel_stream_wait_syncobj(stream, 0, 1));
	EXPECT_UNSUPPORTED(accel_syncobj_create(device, &fd));
	EXPECT_UNSUPPORTED(accel_syncobj_signal(device, 0, 1));
	EXPECT_UNSUPPORTED(accel_syncobj_wait(device, 0, 1, 0));
	EXPECT_UNSUPPORTED(accel_syncobj_get_point(device, 0, &point));
}

TEST_HARNESS_MAIN
