// SPDX-License-Identifier: MIT
/* The driver's crash dumps, as accelctl prints them, against what the test did. */
#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "pretend.h"
#include "planted.h"
#include "recovery_rig.h"

#define CORES 3
#define EXPECT_PRINTED(text, ...) EXPECT_CONTAINS(text, g_strdup_printf(__VA_ARGS__))

static struct stage *stage;

FIXTURE(dump)
{
	struct stage stage;
	struct accel_group *group;
};

FIXTURE_SETUP(dump)
{
	enter_new_directory();
	/* Takes whatever earlier tests left. */
	process_run(ARGV("accelctl", "dump", "--save"));
	self->stage = stage_open();
	stage = &self->stage;
	rig = &stage->rig;
	self->group = rig_group(rig, CORES);
}

CLOSING_TEARDOWN(dump, stage.rig.device);

static char *take_dump(void)
{
	struct result result;

	EVENTUALLY((result = process_run(ARGV("accelctl", "dump", "--save")), *result.out));
	EXPECT_SUCCEEDED(result);
	return result.out;
}

static void expect_planted(const char *text)
{
	for (unsigned int core = 0; core < CORES; core++) {
		const char *start = strstr(text, g_strdup_printf("\n  core %u: ", core));
		char *registers;

		ASSERT_NE(NULL, start) TH_LOG("%s", text);
		registers = g_strsplit(start, "\n\n", 2)[0];
		EXPECT_PRINTED(registers, " s2 %016llx", PLANTED_S2 + core);
		EXPECT_PRINTED(registers, " t6 %016llx", PLANTED_T6 + core);
		EXPECT_PRINTED(registers, " fs3 %016llx", PLANTED_FS3 + core);
	}
}

static void crash(struct stage *stage, struct accel_stream *stream, uint32_t address)
{
	stage_launch(stage, stream, "crash", address);
	ASSERT_EQ(-EFAULT, accel_stream_wait(stream, PATIENCE));
}

/* Loses the handle. Opening another waits for the reset, and so for its dump. */
static void reset_by(struct stage *stage, const char *kind)
{
	struct accel_stream *stream = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	struct accel_device *again;

	INJECT(PLAIN_DEVICE, kind);
	ASSERT_EQ(-EIO, stage_provoke(stage, stream));
	ASSERT_OK(accel_device_open(NULL, &again));
	accel_device_close(again);
}

TEST_F(dump, a_fault_has_the_process_the_rings_and_every_cores_registers)
{
	struct accel_fault fault = { .size = sizeof(fault) };
	struct result result;

	prctl(PR_SET_NAME, "a\033[2J\"\xff");
	ASSERT_OK(stage_start(stage, self->group, NULL, "plant", CORES));
	ASSERT_EQ(-EFAULT, accel_group_wait(self->group, PATIENCE));
	ASSERT_OK(accel_group_get_fault(self->group, &fault));
	accel_group_free(self->group);

	result = process_run(ARGV("accelctl", "dump", "--output", "a fault.dump"));
	ASSERT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.out, "reason:  a queue failed\n");
	EXPECT_PRINTED(result.out, "of process %d \"a\\x1b[2J\\x22\\xff\"", getpid());
	EXPECT_PRINTED(result.out,
		       "fault:  unmapped memory, writing %#x, core %u, pc %#" PRIx64 ",",
		       BAD_ADDRESS, CORES - 1, fault.pc);
	EXPECT_PRINTED(result.out, ", pc %#" PRIx64 ", fcsr", fault.pc);
	EXPECT_CONTAINS(result.out, "start at 0x");
	EXPECT_CONTAINS(result.out, "  fault: unmapped memory");
	expect_planted(result.out);

	/* The dump has moved from the kernel to the file. */
	EXPECT_STREQ(result.out, process_run(ARGV("accelctl", "dump", "a fault.dump")).out);
	EXPECT_FAILED(1, "no crash dump", process_run(ARGV("accelctl", "dump", "--save")));
}

TEST_F(dump, a_fault_that_nobody_collects_is_dumped_too)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	stage_launch(stage, stream, "crash", 0x50);
	EXPECT_CONTAINS(take_dump(), "writing 0x50");
	EXPECT_EQ(-EFAULT, accel_stream_wait(stream, PATIENCE));
	EXPECT_EQ(1, process_run(ARGV("accelctl", "dump", "--save")).status);

	/* The queue was stopped for the dump, and its next fault is a new one. */
	stage_check(stage, stream);
	crash(stage, stream, 0x58);
	EXPECT_CONTAINS(take_dump(), "writing 0x58");
}

TEST_F(dump, a_time_limit_is_dumped)
{
	struct accel_stream *stream =
		rig_stream(rig, (struct accel_stream_options){ .time_limit = 100 * MILLISECOND });
	char *text;

	INJECT(PLAIN_DEVICE, "hang-core");
	stage_launch(stage, stream, "note", 'a');
	ASSERT_EQ(-ETIME, accel_stream_wait(stream, PATIENCE));
	text = take_dump();
	EXPECT_CONTAINS(text, "fault:  time limit");
	EXPECT_CONTAINS(text, "limit 100000000 ns");
}

TEST_F(dump, an_abort_is_no_crash)
{
	ASSERT_OK(stage_start(stage, self->group, NULL, "plant", 0));
	ASSERT_OK(accel_group_abort(self->group));
	accel_group_free(self->group);
	EXPECT_EQ(1, process_run(ARGV("accelctl", "dump", "--save")).status);
}

TEST_F(dump, the_first_fault_is_kept_until_a_reset_replaces_it)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	char *text;

	crash(stage, stream, 0x60);
	crash(stage, stream, 0x68);
	text = process_run(ARGV("accelctl", "dump")).out;
	EXPECT_CONTAINS(text, "fault:  unmapped memory, writing 0x60");

	ASSERT_OK(stage_start(stage, self->group, NULL, "plant", 0));
	EVENTUALLY(stage->board->waiting == CORES);
	/* Cores take their first turns in order, so the second's note comes after the hang. */
	INJECT(PLAIN_DEVICE, "hang-core");
	ASSERT_OK(stage_start(stage, rig_group(rig, 2), NULL, "note", 'a'));
	EVENTUALLY(stage->board->length);
	reset_by(stage, "wedge");
	text = take_dump();
	EXPECT_CONTAINS(text, "the device was reset: it does not answer commands");
	EXPECT_CONTAINS(text, "core 0: running");
	EXPECT_CONTAINS(text, "core 0: hung");
	EXPECT_TRUE(g_regex_match_simple("\\* +0  fill 8 bytes", text, 0, 0)) TH_LOG("%s", text);
	expect_planted(text);
}

TEST_F(dump, a_corrupt_completion_shows_the_claim)
{
	char *text;

	reset_by(stage, "corrupt-completion");
	text = take_dump();
	EXPECT_CONTAINS(text, "a queue's count of completions is impossible");
	EXPECT_CONTAINS(text, " 0 completed; the device claims 10737418");
}

TEST_F(dump, a_ring_that_has_wrapped_is_read_from_a_descriptor)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	/* Each extra fill moves the oldest slot that is kept to another part of a launch. */
	for (int round = 0; round < 3; round++) {
		char *text;

		for (int i = 0; i < 150; i++)
			stage_launch(stage, stream, "open_gate", 0);
		for (int i = 0; i < round; i++)
			ASSERT_OK(stage_fill(stage, stream, 1));
		crash(stage, stream, 8);
		text = take_dump();
		EXPECT_CONTAINS(text, "start at 0x");
		EXPECT_EQ(NULL, strstr(text, "unknown")) TH_LOG("%s", text);
	}
}

TEST_F_SLOW(dump, a_dump_of_many_queues_is_bounded)
{
	struct accel_stream *first = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	struct result result;
	struct stat status;

	stage_launch(stage, first, "await_gate", 0);
	for (int i = 0; i < 24; i++) {
		struct accel_stream *stream = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);

		ASSERT_OK(accel_stream_wait_stream(stream, first));
		for (int slot = 0; slot < 200; slot++)
			ASSERT_OK(stage_fill(stage, stream, 1));
	}
	reset_by(stage, "wedge");

	result = process_run(ARGV("accelctl", "dump", "--output", "large"));
	EXPECT_SUCCEEDED(result);
	EXPECT_TRUE(strstr(result.out, "no room for the rest"));
	ASSERT_EQ(0, stat("large", &status));
	EXPECT_LE(status.st_size, 512 * KIB);
	EXPECT_EQ(0600, status.st_mode & 0777);
}

TEST_F(dump, a_dump_that_cannot_be_saved_is_not_lost)
{
	crash(stage, stage_stream(stage, 0), 0x70);
	write_file("precious", "mine");
	EXPECT_FAILED(1, "stays with the kernel",
		      process_run(ARGV("accelctl", "dump", "--output", "precious")));
	EXPECT_STREQ("mine", read_file("precious"));
	EXPECT_CONTAINS(take_dump(), "writing 0x70");
}

TEST_F(dump, a_dump_outlives_the_module)
{
	struct result result;

	crash(stage, stage_stream(stage, 0), 0x78);
	accel_device_close(rig->device);
	rig->device = NULL;

	result = process_run(ARGV("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; rmmod rvaccel"));
	EXPECT_SUCCEEDED(result);
	EXPECT_CONTAINS(take_dump(), "writing 0x78");
	result = process_run(ARGV("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; modprobe rvaccel"));
	EXPECT_SUCCEEDED(result);
}

TEST_F(dump, a_user_is_told_to_be_root)
{
	struct result result;

	crash(stage, stage_stream(stage, 0), 8);
	pretend("nobody");
	EXPECT_FAILED(1, "dump needs root", process_run(ARGV("accelctl", "dump")));
	result = process_run(ARGV("accelctl", "inject", "wedge"));
	EXPECT_FAILED(1, "inject needs root", result);
	EXPECT_CONTAINS(result.err, "accel-vm --root");
}

TEST_HARNESS_MAIN
