// SPDX-License-Identifier: MIT
/* The driver's tracepoints, as tracefs prints them. */
#include <fcntl.h>
#include <inttypes.h>
#include <kselftest_harness.h>
#include <sys/mount.h>

#include "monitor.h"

#define TRACING "/sys/kernel/tracing/"

/* The first queue and space of an idle device have the number zero. */
#define QUEUE "dev=0 queue=0 "
#define SPACE "dev=0 space=0 "

/* The text follows the previous one in the trace. */
#define EXPECT_NEXT(text) EXPECT_TRUE(skip_past(&rest, text))

static const char *trace(void)
{
	return require_file(TRACING "trace");
}

static bool skip_past(const char **rest, const char *text)
{
	const char *found = strstr(*rest, text);

	if (found)
		*rest = found + strlen(text);
	else
		fprintf(stderr, "# no '%s' in:\n%s", text, *rest);
	return found;
}

FIXTURE(tracing)
{
	struct client *client;
};

FIXTURE_SETUP(tracing)
{
	if (access(TRACING "trace", F_OK))
		ASSERT_EQ(0, mount("tracefs", TRACING, "tracefs", 0, NULL));
	close(open(TRACING "trace", O_WRONLY | O_TRUNC));
	set_attribute(TRACING "trace_clock", "global");
	set_attribute(TRACING "events/rvaccel/enable", "1");
	self->client = client_open();
}

FIXTURE_TEARDOWN(tracing)
{
	set_attribute(TRACING "events/rvaccel/enable", "0");
}

TEST_F(tracing, file_buffer_and_binding)
{
	uint32_t handle = bo_create(self->client, 3 * PAGE, SRAM);
	const char *rest;

	EXPECT_EQ(1, occurrences(trace(), "rvaccel_attach: dev=0 client=%" PRIu64 " space=0\n",
				 fdinfo_number(self->client, "drm-client-id")));
	MUST(vm_bind(self->client, handle, 0, 0x7000, 2 * PAGE, READ_WRITE));
	MUST(bo_close(self->client, handle));
	MUST(vm_unbind(self->client, 0x7000, 2 * PAGE));
	client_close(self->client);

	rest = trace();
	EXPECT_NEXT("rvaccel_bo_create: dev=0 region=sram size=12288\n");
	EXPECT_NEXT("rvaccel_bind: " SPACE "address=0x7000 size=8192 region=sram\n");
	EXPECT_NEXT("rvaccel_command: dev=0 opcode=3 result=1\n");
	EXPECT_NEXT("rvaccel_unbind: " SPACE "address=0x7000 size=8192 region=sram\n");
	EXPECT_NEXT("rvaccel_bo_free: dev=0 region=sram size=12288\n");
	EXPECT_NEXT("rvaccel_detach: dev=0 client=");
}

TEST_F(tracing, work_from_submit_to_completion)
{
	struct stream *stream = stream_create(self->client, 1);
	struct drm_rvaccel_event event;
	struct sleeper *sleeper;
	const char *rest;

	MUST(stream_submit(stream, OP_START(stream, KERNEL_INTERRUPT, 1)));
	ASSERT_EQ(1, read_events(self->client, stream->queue, &event, 1, patience()));
	sleeper = sleeper_wait(self->client, stream->timeline, 1);
	MUST(core_resume(self->client, stream->queue, 0));
	ASSERT_EQ(0, sleeper_join(sleeper));
	MUST(queue_destroy(self->client, stream->queue));

	rest = trace();
	EXPECT_EQ(0, occurrences(rest, "rvaccel_fault"));
	EXPECT_NEXT("rvaccel_queue_create: " QUEUE
		    "space=0 handle=1 cores=1 priority=0 fenced=0\n");
	/* The arguments take a slot too. */
	EXPECT_NEXT("rvaccel_submit: " QUEUE "position=2 op=start timeline=1 value=1\n");
	EXPECT_NEXT("rvaccel_doorbell: " QUEUE "position=2\n");
	EXPECT_NEXT("rvaccel_event: " QUEUE "kind=software core=0 value=1\n");
	EXPECT_NEXT(" source=0\n");
	EXPECT_NEXT("rvaccel_complete: " QUEUE "position=2\n");
	EXPECT_NEXT("rvaccel_queue_destroy: " QUEUE);
}

TEST_F(tracing, each_fault_once)
{
	struct stream *stream = stream_create(self->client, 1);
	const char *text;

	for (uint64_t address = 0x5000; address <= 0x6000; address += PAGE) {
		ASSERT_EQ(RVACCEL_ERROR_UNMAPPED,
			  stream_run(stream, OP_START(stream, KERNEL_STORE, address, 0)));
		queue_recover(self->client, stream->queue);
		stream->timeline = timeline_create(self->client);
	}

	text = trace();
	EXPECT_EQ(2, occurrences(text, "rvaccel_fault: " QUEUE "core=0 error=1 "));
	/* The pc is in the first 256 bytes of the code. */
	EXPECT_EQ(1, occurrences(text, "address=0x5000 pc=%#" PRIx64, self->client->code >> 8));
	EXPECT_EQ(1, occurrences(text, "address=0x6000 "));
}

TEST_F(tracing, suspend_resume_and_reset)
{
	const char *rest;

	/* A queue keeps the device out of runtime suspend. */
	MUST(queue_try_create(self->client, 0));
	ASSERT_EQ(0, suspend_devices("0"));
	device_reset();

	rest = trace();
	EXPECT_NEXT("rvaccel_queue_create: ");
	EXPECT_NEXT("rvaccel_suspend: dev=0 intact=1\n");
	EXPECT_NEXT("rvaccel_resume: dev=0 intact=1\n");
	EXPECT_NEXT("rvaccel_reset: dev=0 reason=the host asked\n");
	EXPECT_NEXT("rvaccel_detach: ");
}

TEST_HARNESS_MAIN
