// SPDX-License-Identifier: MIT
/* Fenced queues, and syncobjs into and out of queues. */
#include "sharing.h"
#include "client_test.h"

/* Long enough for work that was wrongly let through to show, most of the time. */
#define GLANCE_MS 50
#define SHORT_TIMEOUT (100 * MILLISECOND)
#define UNBOUND PAGE

FIXTURE(fenced)
{
	struct client *client;
	struct stream *stream;
	struct buffer out;
	struct drm_rvaccel_syncobj done;
};

FIXTURE_SETUP(fenced)
{
	self->client = client_open();
	self->stream = stream_create_fenced(self->client, 0);
	self->out = buffer_create(self->client, PAGE, HOST);
	self->done.handle = syncobj_create(self->client, 0);
}

NO_TEARDOWN(fenced);

/* Submits an operation, and returns a sync file for it. */
static int submit(struct stream *stream, struct drm_rvaccel_op op,
		  const struct drm_rvaccel_syncobj *wait)
{
	struct drm_rvaccel_syncobj done = { .handle = syncobj_create(stream->client, 0) };

	MUST(stream_submit_synced(stream, op, wait, &done));
	return syncobj_to_sync_file(stream->client, done);
}

static int finish_within_a_glance(struct stream *stream)
{
	return timeline_wait(stream->client, stream->timeline, stream->last,
			     now() + GLANCE_MS * MILLISECOND);
}

TEST_F(fenced, a_fence_signals_when_the_work_is_done)
{
	int fence = submit(self->stream, op_start(self->stream, KERNEL_MAILBOX, NULL, 0), NULL);

	EXPECT_EQ(FENCE_PENDING, sync_file_poll(fence, GLANCE_MS));
	self->stream->mailboxes->params[0] = 41;
	EXPECT_EQ(0, sync_file_wait(fence));
	EXPECT_EQ(42, self->stream->mailboxes->params[1]);
	EXPECT_EQ(1, timeline_value(self->client, self->stream->timeline));
}

TEST_F(fenced, points_of_a_timeline_syncobj_signal_in_turn)
{
	struct foreign_fence foreign = foreign_fence_create(self->client);
	struct drm_rvaccel_syncobj first = { 1, self->done.handle, 0 };
	struct drm_rvaccel_syncobj second = { UINT64_C(1) << 40, self->done.handle, 0 };
	struct stream *follower = stream_create(self->client, 0);

	ASSERT_EQ(0, stream_submit_synced(self->stream, op_nop(), NULL, &first));
	ASSERT_EQ(0, stream_submit_synced(self->stream, op_nop(), &foreign.syncobj, &second));
	ASSERT_EQ(0, stream_submit_synced(follower, op_nop(), &first, NULL));
	EXPECT_EQ(0, stream_finish(follower));
	ASSERT_EQ(0, stream_submit_synced(follower, op_nop(), &second, NULL));
	EXPECT_EQ(-ETIME, finish_within_a_glance(follower));

	vgem_fence_signal(&foreign.vgem);
	EXPECT_EQ(0, stream_finish(follower));
	EXPECT_EQ(0, sync_file_wait(syncobj_to_sync_file(self->client, second)));
}

TEST_F(fenced, both_kinds_of_queue_wait_for_another_drivers_fence)
{
	struct stream *streams[] = { self->stream, stream_create(self->client, 1) };
	char *text = self->out.data;

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		struct foreign_fence foreign = foreign_fence_create(self->client);

		ASSERT_EQ(0, stream_submit(streams[i], op_fill(self->out.address, 1, "a")));
		ASSERT_EQ(0, stream_submit_synced(streams[i],
						  OP_START(streams[i], KERNEL_STORE,
							   self->out.address + 8, 7 + i),
						  &foreign.syncobj, NULL));
		ASSERT_EQ(0, stream_submit(streams[i], op_fill(self->out.address, 1, "b")));
		ASSERT_EQ(0, timeline_wait(self->client, streams[i]->timeline, 1, patience()));
		EXPECT_EQ(-ETIME, finish_within_a_glance(streams[i]));
		EXPECT_EQ('a', text[0]);

		vgem_fence_signal(&foreign.vgem);
		EXPECT_EQ(0, stream_finish(streams[i]));
		EXPECT_EQ('b', text[0]);
		EXPECT_EQ(7 + i, text[8]);
	}
}

TEST_F(fenced, a_fault_fails_its_job_and_later_ones_until_it_is_collected)
{
	struct foreign_fence foreign = foreign_fence_create(self->client);
	int before = submit(self->stream, op_nop(), &foreign.syncobj);
	int faulty = submit(self->stream, op_fill(UNBOUND, 1, "x"), NULL);
	int after = submit(self->stream, op_nop(), NULL);

	vgem_fence_signal(&foreign.vgem);
	EXPECT_EQ(-EIO, sync_file_wait(after));
	EXPECT_EQ(-EIO, sync_file_poll(faulty, 0));
	EXPECT_EQ(0, sync_file_poll(before, 0));

	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, stream_recover(self->stream).fault.error);
	EXPECT_EQ(0, sync_file_wait(submit(self->stream, op_nop(), NULL)));
}

TEST_F(fenced, a_failed_dependency_fails_both_kinds_of_queue)
{
	for (uint64_t point = 0; point <= 1; point++) {
		struct drm_rvaccel_syncobj failing = { point, syncobj_create(self->client, 0), 0 };
		struct foreign_fence foreign = foreign_fence_create(self->client);
		struct drm_rvaccel_op fill = op_fill(self->out.address, 1, "x");
		struct stream *source = stream_create_fenced(self->client, 0);
		struct stream *late = stream_create(self->client, 0);
		int fence;

		ASSERT_EQ(0, stream_submit_synced(source, op_fill(UNBOUND, 1, "x"),
						  &foreign.syncobj, &failing));
		fence = submit(self->stream, fill, &failing);
		vgem_fence_signal(&foreign.vgem);
		EXPECT_EQ(-ECANCELED, sync_file_wait(fence));
		EXPECT_EQ(RVACCEL_ERROR_DEPENDENCY, stream_recover(self->stream).fault.error);

		ASSERT_EQ(0, stream_submit_synced(late, fill, &failing, NULL));
		EXPECT_EQ(RVACCEL_ERROR_DEPENDENCY, stream_finish(late));
		EXPECT_TRUE(is_filled(self->out.data, PAGE, 0));
	}
}

TEST_F(fenced, a_kernel_that_never_ends_times_out)
{
	struct stream *stream = stream_create_fenced(self->client, SHORT_TIMEOUT);
	int fence = submit(stream, op_start(stream, KERNEL_SPIN, NULL, 0), NULL);

	EXPECT_EQ(-ETIMEDOUT, sync_file_wait(fence));
	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, stream_finish(stream));
	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, stream_recover(stream).fault.error);
	EXPECT_EQ(0, sync_file_wait(submit(stream, op_nop(), NULL)));
	EXPECT_EQ(0, sync_file_wait(submit(self->stream, op_nop(), NULL)));
}

TEST_F(fenced, the_scheduler_ends_a_job_that_has_no_kernel)
{
	struct stream *stream = stream_create_fenced(self->client, SHORT_TIMEOUT);
	const struct drm_rvaccel_op fill = op_endless_fill(self->client);

	EXPECT_EQ(-ETIMEDOUT, sync_file_wait(submit(stream, fill, NULL)));
	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, stream_recover(stream).fault.error);
	EXPECT_EQ(0, sync_file_wait(submit(stream, op_nop(), NULL)));
}

TEST_F(fenced, waiting_for_a_dependency_takes_none_of_the_time)
{
	struct stream *stream = stream_create_fenced(self->client, SHORT_TIMEOUT);
	struct foreign_fence foreign = foreign_fence_create(self->client);
	int fence;

	submit(stream, op_nop(), &foreign.syncobj);
	fence = submit(stream, op_nop(), NULL);
	EXPECT_EQ(FENCE_PENDING, sync_file_poll(fence, 600));
	vgem_fence_signal(&foreign.vgem);
	EXPECT_EQ(0, sync_file_wait(fence));
}

TEST_F(fenced, interrupting_the_host_is_a_fault)
{
	struct drm_rvaccel_op op = OP_START(self->stream, KERNEL_INTERRUPT, 1);

	EXPECT_EQ(-EIO, sync_file_wait(submit(self->stream, op, NULL)));
	EXPECT_EQ(RVACCEL_ERROR_GROUP_ONLY, stream_finish(self->stream));
}

TEST_F(fenced, an_abort_does_not_wait_for_dependencies)
{
	struct foreign_fence foreign = foreign_fence_create(self->client);
	int fence = submit(self->stream, op_fill(self->out.address, 1, "x"), &foreign.syncobj);

	ASSERT_EQ(0, queue_abort(self->client, self->stream->queue));
	EXPECT_EQ(-ECANCELED, sync_file_poll(fence, 0));
	stream_recover(self->stream);
	EXPECT_EQ(0, sync_file_wait(submit(self->stream, op_nop(), NULL)));
	vgem_fence_signal(&foreign.vgem);
	EXPECT_EQ(0, stream_run(self->stream, op_nop()));
	EXPECT_TRUE(is_filled(self->out.data, PAGE, 0));
}

TEST_F(fenced, fences_end_with_their_file_and_outlive_it)
{
	struct client *client = client_open();
	struct stream *stream = stream_create_fenced(client, 0);
	struct foreign_fence foreign = foreign_fence_create(client);
	int running = submit(stream, op_start(stream, KERNEL_SPIN, NULL, 0), NULL);
	int waiting = submit(stream, op_nop(), &foreign.syncobj);

	munmap(stream->mailboxes, PAGE);
	client_close(client);
	EXPECT_EQ(-ECANCELED, sync_file_poll(running, 0));
	EXPECT_EQ(-ECANCELED, sync_file_poll(waiting, 0));
	/* This would fail had the close waited for vgem to give up. */
	vgem_fence_signal(&foreign.vgem);
}

TEST_F(fenced, a_submit_longer_than_the_ring_gives_its_fence_at_the_end)
{
	struct drm_rvaccel_queue_submit args =
		stream_nops(self->stream, 3 * self->client->info.ring_size);
	struct foreign_fence foreign = foreign_fence_create(self->client);
	struct drm_syncobj_wait poll = { .handles = (uintptr_t)&self->done.handle,
					 .count_handles = 1 };

	args.wait_syncobjs = ARRAY_OF(&foreign.syncobj, 1);
	args.signal_syncobjs = ARRAY_OF(&self->done, 1);
	args.deadline = 0;
	EXPECT_EQ(-ETIME, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(self->client->info.ring_size - 2, args.taken);
	EXPECT_EQ(-EINVAL, client_ioctl(self->client, DRM_IOCTL_SYNCOBJ_WAIT, &poll));

	vgem_fence_signal(&foreign.vgem);
	args.deadline = patience();
	ASSERT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(0, sync_file_wait(syncobj_to_sync_file(self->client, self->done)));
	EXPECT_EQ(self->stream->last, timeline_value(self->client, self->stream->timeline));
}

TEST_F(fenced, a_refused_operation_leaves_no_wait_behind)
{
	struct foreign_fence foreign = foreign_fence_create(self->client);

	EXPECT_EQ(-EFAULT, stream_submit_synced(self->stream, op_upload(self->out.address, NULL, 1),
						&foreign.syncobj, &self->done));
	EXPECT_EQ(0, sync_file_wait(submit(self->stream, op_nop(), NULL)));
}

TEST_F(fenced, an_unbind_waits_for_work_that_waits_for_a_fence)
{
	struct foreign_fence foreign = foreign_fence_create(self->client);
	int fence = submit(self->stream, op_download(allocate(PAGE), self->out.address, PAGE),
			   &foreign.syncobj);

	ASSERT_EQ(0, vm_unbind(self->client, self->out.address, PAGE));
	vgem_fence_signal(&foreign.vgem);
	EXPECT_EQ(0, sync_file_wait(fence));
	EXPECT_TRUE(COMES_TRUE(!pinned_bytes()));
}

TEST_F(fenced, a_wait_for_fences_takes_a_timeline_until_it_is_over)
{
	struct stream *stream = stream_create(self->client, 0);
	struct drm_rvaccel_timeline spare = { .timeline = timeline_create(self->client) };
	struct foreign_fence foreign;

	while (!TRY(self->client, TIMELINE_CREATE, &(struct drm_rvaccel_timeline){}))
		continue;
	foreign = foreign_fence_create(self->client);
	EXPECT_EQ(-ENOSPC, stream_submit_synced(stream, op_nop(), &foreign.syncobj, NULL));
	EXPECT_EQ(-ENOSPC, stream_submit(self->stream, op_nop()));

	ASSERT_EQ(0, timeline_destroy(self->client, spare.timeline));
	EXPECT_EQ(0, stream_submit_synced(stream, op_nop(), &foreign.syncobj, NULL));
	vgem_fence_signal(&foreign.vgem);
	ASSERT_EQ(0, stream_finish(stream));
	EXPECT_EQ(0, TRY(self->client, TIMELINE_CREATE, &spare));
}

TEST_F(fenced, too_many_unfinished_fences_are_refused)
{
	struct drm_rvaccel_queue_submit args = stream_nops(stream_create(self->client, 0), 1);
	const uint32_t count = DRM_RVACCEL_MAX_ARRAY_COUNT / 2 + 1;
	struct drm_rvaccel_syncobj *waits = allocate(count * sizeof(*waits));
	struct foreign_fence foreign = foreign_fence_create(self->client);

	for (self->done.point = 1; self->done.point <= 2; self->done.point++)
		ASSERT_EQ(0, stream_submit_synced(self->stream, op_nop(), &foreign.syncobj,
						  &self->done));
	for (uint32_t i = 0; i < count; i++)
		waits[i] = (struct drm_rvaccel_syncobj){ 2, self->done.handle, 0 };
	args.wait_syncobjs = ARRAY_OF(waits, count);
	EXPECT_EQ(-E2BIG, TRY(self->client, QUEUE_SUBMIT, &args));
	args.wait_syncobjs.count--;
	EXPECT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
}

TEST_F(fenced, two_queues_pass_work_back_and_forth)
{
	struct stream *streams[] = { self->stream, stream_create_fenced(self->client, 0) };
	struct drm_rvaccel_syncobj wait = self->done, signal = self->done;
	const uint32_t count = 500;

	*(char *)self->out.data = 'x';
	for (uint32_t i = 0; i < count; i++, wait = signal) {
		signal.point++;
		ASSERT_EQ(0, stream_submit_synced(streams[i % 2],
						  op_copy(self->out.address + i + 1,
							  self->out.address + i, 1),
						  i ? &wait : NULL, &signal));
	}
	EXPECT_EQ(0, sync_file_wait(syncobj_to_sync_file(self->client, signal)));
	EXPECT_TRUE(is_filled(self->out.data, count + 1, 'x'));
}

/* A job's end takes a slot, so these would not fit if each copy became a job of its own. */
TEST_F(fenced, copies_to_absent_pages_are_one_job)
{
	const uint32_t count = self->client->info.ring_size * 3 / 4;
	struct drm_rvaccel_op *ops = allocate(count * sizeof(*ops));
	uint8_t *pages = allocate(count * PAGE);
	struct drm_rvaccel_queue_submit args = { .ops = ARRAY_OF(ops, count),
						 .queue = self->stream->queue };

	ASSERT_EQ(0, madvise(pages, count * PAGE, MADV_NOHUGEPAGE));
	ops[0] = op_start(self->stream, KERNEL_SPIN, NULL, 0);
	for (uint32_t i = 1; i < count; i++)
		ops[i] = op_download(pages + i * PAGE, self->out.address, PAGE);
	EXPECT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(count, args.taken);
}

TEST_HARNESS_MAIN
