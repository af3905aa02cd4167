// SPDX-License-Identifier: MIT
/* One file at its limits leaves the device to the others. High priority is a privilege. */
#include <kselftest_harness.h>

#include "capabilities.h"
#include "victim.h"

/* As the manual states them. */
#define FILE_QUEUES 1024
#define FILE_CORES 16384
#define FILE_TIMELINES 4095

FIXTURE(greedy)
{
	struct client *client;
};

FIXTURE_SETUP(greedy)
{
	self->client = client_open();
}

NO_TEARDOWN(greedy);

static bool another_process_works(void)
{
	return victim_is_unharmed(victim_start());
}

TEST_F(greedy, cores_stop_at_the_files_limit)
{
	const uint32_t cores = client_cores(self->client);
	uint32_t last = 0;

	for (uint32_t total = 0; total < FILE_CORES; total += cores)
		last = MUST(queue_try_create(self->client, cores));
	EXPECT_EQ(-ENOSPC, queue_try_create(self->client, 1));
	EXPECT_LT(0, queue_try_create(self->client, 0));
	EXPECT_LT(0, queue_try_create(client_open(), cores));
	EXPECT_TRUE(another_process_works());

	ASSERT_EQ(0, queue_destroy(self->client, last));
	EXPECT_LT(0, queue_try_create(self->client, cores));
}

TEST_F(greedy, queues_timelines_and_pending_work_stop_at_the_files_limits)
{
	struct client *client = self->client;
	struct stream *stream = stream_create(client, 0);
	struct drm_rvaccel_timeline timeline = {};
	struct drm_rvaccel_op *ops;
	const uint32_t gate = timeline_create(client);
	struct drm_rvaccel_queue_submit submit = stream_nops(stream, client->info.ring_size + 1);

	ops = (void *)(uintptr_t)submit.ops.pointer;
	ops[0] = op_wait(gate, 1);
	submit.deadline = 0;
	for (uint32_t i = 0; i < FILE_QUEUES; i++) {
		submit.queue = i ? MUST(queue_try_create(client, 0)) : stream->queue;
		submit.taken = 0;
		ASSERT_EQ(-ETIME, TRY(client, QUEUE_SUBMIT, &submit));
		ASSERT_EQ(client->info.ring_size, submit.taken);
	}
	EXPECT_EQ(-ENOSPC, queue_try_create(client, 0));

	for (uint32_t count = 2; count < FILE_TIMELINES; count++)
		timeline_create(client);
	EXPECT_EQ(-ENOSPC, TRY(client, TIMELINE_CREATE, &timeline));
	EXPECT_TRUE(another_process_works());
}

/* The other process belongs to another user. */
TEST_F(greedy, pins_stop_at_the_users_limit)
{
	struct stream *stream = stream_create(self->client, 0);
	void *data = allocate(MIB);

	stream_block(stream);
	limit_locked_memory(MIB);
	ASSERT_EQ(0, setresuid(1000, 1000, 0));
	ASSERT_EQ(0, stream_submit(stream, op_upload(GIB, data, MIB)));
	EXPECT_EQ(-ENOMEM, stream_submit(stream, op_upload(GIB, data, 1)));
	EXPECT_EQ(MIB, pinned_bytes());

	ASSERT_EQ(0, setresuid(0, 0, 0));
	ASSERT_EQ(0, set_capabilities(ALL_CAPABILITIES_BUT(CAP_IPC_LOCK)));
	EXPECT_TRUE(another_process_works());
}

static int try_priority(struct client *client, uint32_t priority)
{
	struct drm_rvaccel_queue_create args = { .priority = priority };

	return TRY(client, QUEUE_CREATE, &args);
}

TEST_F(greedy, high_priority_needs_cap_sys_nice_and_nothing_else)
{
	ASSERT_EQ(0, set_capabilities(ALL_CAPABILITIES_BUT(CAP_SYS_NICE)));
	EXPECT_EQ(-EACCES, try_priority(self->client, RVACCEL_PRIORITY_HIGH));
	ASSERT_EQ(0, set_capabilities(CAP_TO_MASK(CAP_SYS_NICE)));
	EXPECT_EQ(0, try_priority(self->client, RVACCEL_PRIORITY_HIGH));
	ASSERT_EQ(0, set_capabilities(0));
	EXPECT_EQ(0, try_priority(self->client, RVACCEL_PRIORITY_NORMAL));
	EXPECT_EQ(0, try_priority(self->client, RVACCEL_PRIORITY_LOW));
}

TEST_F(greedy, a_user_namespace_gives_no_high_priority)
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	ASSERT_EQ(0, set_capabilities(CAP_TO_MASK(CAP_SYS_NICE)));
	EXPECT_EQ(-EACCES, try_priority(self->client, RVACCEL_PRIORITY_HIGH));
}

TEST_HARNESS_MAIN
