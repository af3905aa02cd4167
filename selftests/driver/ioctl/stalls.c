// SPDX-License-Identifier: MIT
/* A page fault that userspace serves can last for ever. It must hold up nobody but its caller. */
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "sharing.h"
#include "client_test.h"

FIXTURE(stall)
{
	struct client *client;
	struct stream *stream;
	struct buffer buffer;
	/* A fault on this page blocks until the userfaultfd is closed. It then reads as zeroes. */
	void *page;
	int userfaultfd;
	pthread_t thread;
	int (*call)(FIXTURE_DATA(stall) * self);
	int result;
};

static int argument(FIXTURE_DATA(stall) * self)
{
	return TRY(self->client, TIMELINE_CREATE, self->page);
}

static int operations(FIXTURE_DATA(stall) * self)
{
	struct drm_rvaccel_queue_submit args = stream_nops(self->stream, 1);

	args.ops.pointer = (uintptr_t)self->page;
	return TRY(self->client, QUEUE_SUBMIT, &args);
}

static int syncobjs(FIXTURE_DATA(stall) * self)
{
	return stream_submit_synced(self->stream, op_nop(), self->page, NULL);
}

static int kernel_arguments(FIXTURE_DATA(stall) * self)
{
	return stream_submit(self->stream, op_start(self->stream, KERNEL_PRINT, self->page, 8));
}

static int upload(FIXTURE_DATA(stall) * self)
{
	return stream_run(self->stream, op_upload(self->buffer.address, self->page, PAGE));
}

static int download(FIXTURE_DATA(stall) * self)
{
	return stream_run(self->stream, op_download(self->page, self->buffer.address, PAGE));
}

static int wait_points(FIXTURE_DATA(stall) * self)
{
	const struct drm_rvaccel_point *points = self->page;

	return TRY(self->client, TIMELINE_WAIT,
		   &(struct drm_rvaccel_timeline_wait){ .points = ARRAY_OF(points, 1) });
}

static int unbind_points(FIXTURE_DATA(stall) * self)
{
	return vm_unbind_after(self->client, self->buffer.address, PAGE, self->page, 1);
}

static int events(FIXTURE_DATA(stall) * self)
{
	struct stream *stream = stream_create(self->client, 0);

	MUST(stream_run(stream, op_fill(0, PAGE, "x")));
	return read_events(self->client, stream->queue, self->page, 1, patience());
}

FIXTURE_VARIANT(stall)
{
	int (*call)(FIXTURE_DATA(stall) * self);
	int result;
};

#define STALL(call, result)              \
	FIXTURE_VARIANT_ADD(stall, call) \
	{                                \
		call, result             \
	}

STALL(argument, 0);
STALL(operations, 0);
STALL(syncobjs, -ENOENT);
STALL(kernel_arguments, 0);
STALL(upload, 0);
STALL(download, 0);
STALL(wait_points, -ENOENT);
STALL(unbind_points, -ENOENT);
STALL(events, 1);

static void *call_main(void *data)
{
	FIXTURE_DATA(stall) *self = data;

	self->result = self->call(self);
	return NULL;
}

static int let_the_call_finish(FIXTURE_DATA(stall) * self)
{
	close(self->userfaultfd);
	pthread_join(self->thread, NULL);
	return self->result;
}

FIXTURE_SETUP(stall)
{
	struct uffdio_register range = { .range.len = PAGE, .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffd_msg fault;

	self->client = client_open();
	self->stream = stream_create(self->client, 1);
	self->buffer = buffer_create(self->client, PAGE, DEVICE);
	self->page = allocate(PAGE);
	self->call = variant->call;

	range.range.start = (uintptr_t)self->page;
	self->userfaultfd = MUST(or_errno(syscall(SYS_userfaultfd, 0)));
	MUST(or_errno(
		ioctl(self->userfaultfd, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API })));
	MUST(or_errno(ioctl(self->userfaultfd, UFFDIO_REGISTER, &range)));
	MUST(-pthread_create(&self->thread, NULL, call_main, self));
	MUST(or_errno(read(self->userfaultfd, &fault, sizeof(fault))));
}

NO_TEARDOWN(stall);

TEST_F(stall, leaves_the_queue_usable_and_then_goes_on)
{
	struct drm_rvaccel_queue_submit args = { .ops = ARRAY_OF(&(struct drm_rvaccel_op){}, 1),
						 .queue = self->stream->queue };

	EXPECT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(variant->result, let_the_call_finish(self));
}

TEST_F(stall, does_not_hold_up_removal)
{
	const char *name = device_pci_name();

	set_attribute(DRIVER "unbind", name);
	EXPECT_EQ(-ENODEV, let_the_call_finish(self));

	/* The device gets its number back only if the old one has gone. */
	munmap(self->buffer.data, PAGE);
	munmap(self->stream->mailboxes, PAGE);
	client_close(self->client);
	set_attribute(DRIVER "bind", name);
}

TEST_HARNESS_MAIN
