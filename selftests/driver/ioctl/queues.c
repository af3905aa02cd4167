// SPDX-License-Identifier: MIT
/* Submitting, back-pressure, and the ways that a queue's work ends. */
#include <signal.h>

#include "client_test.h"

STREAM_FIXTURE(queue, 1, 0);

TEST_F(queue, every_priority_can_be_had)
{
	struct drm_rvaccel_queue_create args = { .priority = RVACCEL_PRIORITY_HIGH };

	EXPECT_EQ(0, TRY(self->client, QUEUE_CREATE, &args));
	become_user();
	args.priority = RVACCEL_PRIORITY_LOW;
	EXPECT_EQ(0, TRY(self->client, QUEUE_CREATE, &args));
}

TEST_F(queue, handle_is_not_reused)
{
	ASSERT_EQ(0, queue_destroy(self->client, self->stream->queue));
	EXPECT_NE(self->stream->queue, MUST(queue_try_create(self->client, 0)));
	EXPECT_EQ(-ENOENT, stream_submit(self->stream, op_nop()));
}

TEST_F(queue, empty_submit_does_nothing)
{
	struct drm_rvaccel_queue_submit args = { .queue = self->stream->queue };

	EXPECT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(0, args.taken);
}

TEST_F(queue, error_names_its_operation_and_earlier_ones_run)
{
	struct drm_rvaccel_queue_submit args = stream_nops(self->stream, 4);
	struct drm_rvaccel_op *ops = (void *)(uintptr_t)args.ops.pointer;

	ops[2].flags = 1;
	EXPECT_EQ(-EINVAL, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(2, args.taken);
	EXPECT_EQ(0, timeline_wait(self->client, self->stream->timeline, 2, patience()));
	EXPECT_EQ(2, timeline_value(self->client, self->stream->timeline));

	args.taken++;
	EXPECT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(4, args.taken);
	EXPECT_EQ(0, stream_finish(self->stream));
}

TEST_F(queue, argument_blocks_arrive_whole_wherever_the_ring_wraps)
{
	const uint64_t stride = RVACCEL_MAX_ARGS_SIZE;
	struct buffer out = buffer_create(self->client, 64 * stride, HOST);
	uint64_t *blocks = allocate(out.size), *args = allocate(stride);

	for (uint32_t i = 0; i < 64; i++) {
		uint32_t size = RVACCEL_MAX_ARGS_SIZE - 13 * i;

		fill_random(args, size, i);
		args[0] = out.address + i * stride;
		args[1] = size;
		memcpy((char *)blocks + i * stride, args, size);
		ASSERT_EQ(0, stream_submit(self->stream,
					   op_start(self->stream, KERNEL_ECHO, args, size)));
	}
	ASSERT_EQ(0, stream_finish(self->stream));
	EXPECT_EQ(0, memcmp(blocks, out.data, out.size));
}

TEST_F(queue, mailbox_works_both_ways_while_a_kernel_runs)
{
	volatile __u64 *params = self->stream->mailboxes[0].params;

	EXPECT_TRUE(is_filled(self->stream->mailboxes, sizeof(struct rvaccel_mailbox), 0));
	ASSERT_EQ(0, stream_submit(self->stream, op_start(self->stream, KERNEL_MAILBOX, NULL, 0)));
	params[0] = 41;
	ASSERT_EQ(0, stream_finish(self->stream));
	EXPECT_EQ(42, params[1]);
}

TEST_F(queue, mailbox_mapping_stays_private_after_destroy)
{
	ASSERT_EQ(0, queue_destroy(self->client, self->stream->queue));
	for (int i = 0; i < 8; i++) {
		struct stream *next = stream_create(self->client, 1);

		memset(self->stream->mailboxes, 0xff, PAGE);
		EXPECT_TRUE(is_filled(next->mailboxes, PAGE, 0));
	}
}

TEST_F(queue, one_call_takes_more_than_three_rings_hold)
{
	struct drm_rvaccel_queue_submit args =
		stream_nops(self->stream, 3 * self->client->info.ring_size + 1);

	ASSERT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(args.ops.count, args.taken);
	EXPECT_EQ(0, stream_finish(self->stream));
}

TEST_F(queue, full_ring_holds_submit_until_the_deadline)
{
	uint32_t gate = stream_block(self->stream);
	struct drm_rvaccel_queue_submit args =
		stream_nops(self->stream, self->client->info.ring_size + 5);

	args.deadline = now() + 20 * MILLISECOND;
	EXPECT_EQ(-ETIME, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_LE(args.deadline, now());
	EXPECT_EQ(self->client->info.ring_size - 1, args.taken);

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	args.deadline = patience();
	EXPECT_EQ(0, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(0, stream_finish(self->stream));
}

TEST_F(queue, full_ring_holds_up_nothing_else)
{
	uint32_t gate = stream_block(self->stream);
	struct sleeper *sleeper = sleeper_submit(self->stream);

	EXPECT_EQ(0, stream_run(stream_create(self->client, 1), op_nop()));
	EXPECT_EQ(0, timeline_destroy(self->client, timeline_create(self->client)));
	EXPECT_EQ(0, queue_recover(self->client, self->stream->queue).kind);

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	EXPECT_EQ(0, sleeper_join(sleeper));
	EXPECT_EQ(0, stream_finish(self->stream));
}

TEST_F(queue, abort_releases_a_held_submit)
{
	struct sleeper *sleeper;

	stream_block(self->stream);
	sleeper = sleeper_submit(self->stream);
	ASSERT_EQ(0, queue_abort(self->client, self->stream->queue));
	EXPECT_EQ(0, sleeper_join(sleeper));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, stream_finish(self->stream));
}

TEST_F(queue, destroy_ends_a_held_submit)
{
	struct sleeper *sleeper;

	stream_block(self->stream);
	sleeper = sleeper_submit(self->stream);
	ASSERT_EQ(0, queue_destroy(self->client, self->stream->queue));
	EXPECT_EQ(-ENOENT, sleeper_join(sleeper));
}

/* Each copy moves every byte one cell along, so one that ran twice or never would show. */
TEST_F(queue, interrupted_submit_repeats_nothing)
{
	const uint32_t count = 2 * self->client->info.ring_size;
	struct buffer cells = buffer_create(self->client, 2 * PAGE, HOST);
	uint32_t gate = stream_block(self->stream);
	struct drm_rvaccel_queue_submit args = stream_nops(self->stream, count);
	struct drm_rvaccel_op *ops = (void *)(uintptr_t)args.ops.pointer;
	uint8_t *bytes = cells.data, expected[3] = { 1, 2, 0 };
	int result;

	memcpy(bytes, expected, sizeof(expected));
	for (uint32_t i = 0; i < count; i++) {
		uint32_t to = (2 * i + 2) % 3, from = (2 * i + 1) % 3;

		ops[i].type = DRM_RVACCEL_OP_COPY;
		ops[i].copy = op_copy(cells.address + to, cells.address + from, 1).copy;
		expected[to] = expected[from];
	}

	start_signal_storm(0);
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(-EINTR, TRY(self->client, QUEUE_SUBMIT, &args));
	EXPECT_EQ(self->client->info.ring_size - 1, args.taken);

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	while ((result = TRY(self->client, QUEUE_SUBMIT, &args)) == -EINTR)
		continue;
	ASSERT_EQ(0, result);
	signal(SIGUSR1, SIG_IGN);
	ASSERT_EQ(0, stream_finish(self->stream));
	EXPECT_EQ(0, memcmp(expected, bytes, sizeof(expected)));
}

TEST_F(queue, fault_sticks_until_it_is_collected)
{
	struct rvaccel_event fault;

	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED,
		  stream_run(self->stream, OP_START(self->stream, KERNEL_STORE, 8, 0)));
	self->stream->timeline = timeline_create(self->client);
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, stream_run(self->stream, op_nop()));

	fault = queue_recover(self->client, self->stream->queue);
	EXPECT_EQ(RVACCEL_EVENT_FAULT, fault.kind);
	EXPECT_EQ(0, fault.core);
	EXPECT_EQ(1, fault.point);
	EXPECT_EQ(8, fault.fault.address);
	EXPECT_EQ(RVACCEL_ACCESS_WRITE, fault.fault.access);

	self->stream->timeline = timeline_create(self->client);
	EXPECT_EQ(0, stream_run(self->stream, op_nop()));
}

TEST_F(queue, recovering_a_well_queue_reports_nothing)
{
	struct rvaccel_event fault = queue_recover(self->client, self->stream->queue);

	EXPECT_TRUE(is_filled(&fault, sizeof(fault), 0));
}

TEST_F(queue, failure_reaches_only_what_depends_on_it)
{
	struct stream *dependent = stream_create(self->client, 0);
	struct stream *bystander = stream_create(self->client, 0);

	ASSERT_EQ(0, stream_submit(dependent, op_wait(self->stream->timeline, 1)));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, stream_run(self->stream, op_copy(8, 16, 1)));
	EXPECT_EQ(RVACCEL_ERROR_DEPENDENCY, stream_finish(dependent));
	EXPECT_EQ(0, stream_run(bystander, op_nop()));
}

TEST_F(queue, abort_has_signalled_everything_on_return)
{
	ASSERT_EQ(0, stream_submit(self->stream, op_start(self->stream, KERNEL_SPIN, NULL, 0)));
	ASSERT_EQ(0, stream_submit(self->stream, op_nop()));
	ASSERT_EQ(0, queue_abort(self->client, self->stream->queue));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED,
		  timeline_wait(self->client, self->stream->timeline, 2, 0));
}

TEST_F(queue, destroy_stops_a_kernel_and_wakes_its_waiter)
{
	struct sleeper *sleeper = sleeper_wait(self->client, self->stream->timeline, 1);

	ASSERT_EQ(0, stream_submit(self->stream, op_start(self->stream, KERNEL_SPIN, NULL, 0)));
	ASSERT_EQ(0, queue_destroy(self->client, self->stream->queue));
	EXPECT_EQ(0, sleeper_join(sleeper));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED,
		  timeline_wait(self->client, self->stream->timeline, 1, 0));
}

/* Frees everything before its work has completed. Returns how many results were wrong. */
static void *churn(void *data)
{
	struct client *client = data;
	uintptr_t wrong = 0;

	for (uint8_t round = 1; round <= 20; round++) {
		uint64_t address = ((uint64_t)gettid() << 24) + round * 2 * PAGE;
		uint32_t handle = bo_create(client, PAGE, round % 2 ? HOST : DEVICE);
		struct stream *stream = stream_create(client, 0);
		uint8_t in[100], out[100] = { 0 };

		memset(in, round, sizeof(in));
		MUST(vm_bind(client, handle, 0, address, PAGE, READ_WRITE));
		MUST(bo_close(client, handle));
		MUST(stream_submit(stream, op_upload(address, in, sizeof(in))));
		MUST(stream_submit(stream, op_download(out, address, sizeof(out))));
		MUST(vm_unbind(client, address, PAGE));
		wrong += stream_finish(stream) || !is_filled(out, sizeof(out), round);
		MUST(timeline_destroy(client, stream->timeline));
		MUST(queue_destroy(client, stream->queue));
	}
	return (void *)wrong;
}

CLIENT_TEST(eight_threads_share_a_file)
{
	EXPECT_EQ(0, run_threads(8, churn, client));
	EXPECT_EQ(client->info.memory_size, client_state(client).memory_free);
}

TEST(mailboxes_cannot_hold_code)
{
	struct stream *stream = stream_create(client_open(), 1);

	EXPECT_EQ(-EACCES, or_errno(mprotect(stream->mailboxes, PAGE, PROT_READ | PROT_EXEC)));
}

TEST_HARNESS_MAIN
