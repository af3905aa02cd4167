// SPDX-License-Identifier: MIT
/* Each injected fault as a program sees it, from QEMU's command line and from accelctl. */
#include <poll.h>

#include "other_drivers.h"
#include "recovery_rig.h"

#define WATCHDOG_PARAMETER "/sys/module/rvaccel/parameters/watchdog_ms"

/* Another process, whose kernel runs until it is told to finish. */
struct bystander {
	pid_t pid;
	int finish;
};

static int stand_by(unsigned int device, int ready, int finish)
{
	struct accel_stream *stream;
	struct stage stage;
	char byte = 0;
	int err;

	stage_open_index(&stage, device);
	stream = stage_stream(&stage, 0);
	stage_launch(&stage, stream, "await_gate", 0);
	EVENTUALLY(stage.board->waiting);
	ASSERT_EQ(1, write(ready, &byte, 1));
	ASSERT_EQ(0, read(finish, &byte, 1));

	stage.board->gates[0] = 1;
	err = accel_stream_wait(stream, PATIENCE);
	if (!err)
		stage_check(&stage, stream);
	return -err;
}

static struct bystander bystander_start(unsigned int device)
{
	int ready[2], finish[2];
	char byte;
	pid_t pid;

	ASSERT_EQ(0, pipe(ready) || pipe(finish));
	pid = fork();
	if (!pid) {
		close(finish[1]);
		_exit(stand_by(device, ready[1], finish[0]));
	}
	close(ready[1]);
	ASSERT_EQ(1, read(ready[0], &byte, 1));
	return (struct bystander){ pid, finish[1] };
}

/* Returns the result of the bystander's kernel. */
static int bystander_finish(struct bystander bystander)
{
	close(bystander.finish);
	return -process_wait(bystander.pid);
}

static uint64_t interrupt_count(unsigned int device)
{
	struct accel_device_info info = { .size = sizeof(info) };
	uint64_t total = 0;

	accel_device_describe(device, &info);
	for (char **line = g_strsplit(read_file("/proc/interrupts"), "\n", 0); *line; line++) {
		char *at = strchr(*line, ':'), *end;

		if (!at || !g_str_has_suffix(*line, g_strconcat("@", info.bus_id, NULL)))
			continue;
		for (at++; total += strtoull(at, &end, 10), end != at; at = end)
			;
	}
	return total;
}

STAGE_FIXTURE(injecting);

FIXTURE(fault)
{
	struct stage stage;
};

FIXTURE_VARIANT(fault)
{
	bool at_boot;
};

FIXTURE_VARIANT_ADD(fault, from_accelctl){ false };
FIXTURE_VARIANT_ADD(fault, from_the_command_line){ true };
SLOW_VARIANT(from_the_command_line);

FIXTURE_SETUP(fault)
{
	stage = &self->stage;
	rig = &stage->rig;
}

CLOSING_TEARDOWN(fault, stage.rig.device);

#define DEVICE(at_boot_device) (variant->at_boot ? at_boot_device : PLAIN_DEVICE)
#define ARM(device, ...)                             \
	do {                                         \
		if (!variant->at_boot)               \
			INJECT(device, __VA_ARGS__); \
	} while (0)

TEST_F(fault, dropped_interrupts_only_delay)
{
	const unsigned int device = DEVICE(DROPPING_DEVICE);
	struct accel_interrupt *interrupt;
	struct accel_stream *stream;
	struct accel_group *group;
	uint64_t before;

	ARM(device, "drop-interrupt", "--count", "255");
	before = interrupt_count(device);

	/* Commands, then a completion that is slept for, and then an event. */
	stage_open_index(stage, device);
	stream = stage_stream(stage, 0);
	stage_launch(stage, stream, "take_milliseconds", 30);
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	group = rig_group(rig, 1);
	ASSERT_OK(stage_start(stage, group, NULL, "interrupt", 77));
	ASSERT_OK(accel_group_take_interrupt(group, PATIENCE, &interrupt));
	EXPECT_EQ(77, accel_interrupt_code(interrupt));
	ASSERT_OK(accel_interrupt_clear_and_resume(interrupt));
	ASSERT_OK(accel_group_wait(group, PATIENCE));
	EXPECT_EQ(before, interrupt_count(device));

	/* No vector is left stuck. */
	INJECT(device, "drop-interrupt", "--count", "0");
	EVENTUALLY((accel_group_free(rig_group(rig, 1)), interrupt_count(device) > before));
	stage_check(stage, stream);
}

TEST_F(fault, a_failed_dma_ends_only_its_streams_work)
{
	const unsigned int device = DEVICE(FAILING_DEVICE);
	struct bystander bystander = bystander_start(device);
	struct accel_stream *stream;

	stage_open_index(stage, device);
	stream = stage_stream(stage, 0);
	ARM(device, "fail-dma");
	EXPECT_ERROR(EIO, "bus error", stage_provoke(stage, stream));

	ASSERT_OK(stage_fill(stage, stream, 5));
	stage_check(stage, stream);
	EXPECT_EQ(5, stage->board->clock);
	EXPECT_EQ(0, bystander_finish(bystander));
}

TEST_F(fault, a_hung_core_is_ended_by_its_time_limit)
{
	const struct accel_start_options limited = { .size = sizeof(limited),
						     .time_limit = 300 * MILLISECOND };
	const unsigned int device = DEVICE(HANGING_DEVICE);
	struct bystander bystander = bystander_start(device);
	struct accel_group *group;

	stage_open_index(stage, device);
	group = rig_group(rig, 1);
	ARM(device, "hang-core", "--count", "2");
	ASSERT_OK(accel_group_start(group, rig_kernel(rig, "note"),
				    ARGS(ACCEL_ARG_BUFFER(stage->buffer), ACCEL_ARG_U32('x')),
				    &limited));
	EXPECT_ERROR(ETIME, "note", accel_group_wait(group, PATIENCE));

	/* Without a limit it is like any endless kernel, which the watchdog leaves alone. */
	ASSERT_OK(stage_start(stage, group, NULL, "note", 'y'));
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(group, 600 * MILLISECOND));
	ASSERT_OK(accel_group_abort(group));
	EXPECT_EQ(0, stage->board->length);

	stage_check(stage, stage_stream(stage, 0));
	EXPECT_EQ(0, bystander_finish(bystander));
}

/* Has every kind of waiter when the fault comes, and checks that each gets the error. */
static void lose_device(struct stage *stage, unsigned int device, const char *kind_to_inject,
			int error)
{
	struct bystander bystander = bystander_start(device);
	struct accel_stream *fenced, *stream, *provoker;
	struct pollfd group_poll = { .events = POLLIN };
	volatile uint32_t *device_memory;
	struct accel_buffer *buffer;
	struct accel_group *group;
	static char pinned[1 << 16];
	int fence;

	stage_open_index(stage, device);
	buffer = rig_buffer(&stage->rig, MIB, ACCEL_MEM_DEVICE);
	device_memory = rig_map(buffer);
	fenced = stage_stream(stage, ACCEL_STREAM_FENCED);
	stream = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	provoker = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	group = rig_group(&stage->rig, 1);

	ASSERT_OK(stage_start(stage, group, NULL, "await_gate", 0));
	group_poll.fd = accel_group_poll_fd(group);
	stage_launch(stage, stream, "await_gate", 0);
	memset(pinned, 'p', sizeof(pinned));
	ASSERT_OK(accel_buffer_read_async(buffer, 0, pinned, sizeof(pinned), stream));
	stage_launch(stage, fenced, "await_gate", 0);
	ASSERT_OK(accel_stream_export_sync_file(fenced, &fence));
	EVENTUALLY(stage->board->waiting == 3);

	if (kind_to_inject)
		INJECT(device, kind_to_inject);
	EXPECT_EQ(-error, stage_provoke(stage, provoker));
	EXPECT_EQ(-ENODEV, sync_file_wait(fence));
	EXPECT_EQ(1, poll(&group_poll, 1, PATIENCE / MILLISECOND));
	EXPECT_EQ(-error, accel_group_wait(group, PATIENCE));
	EXPECT_EQ(-error, accel_stream_wait(stream, PATIENCE));
	EXPECT_EQ(-error,
		  accel_buffer_alloc(stage->rig.device, MIB, ACCEL_MEM_DEVICE, NULL, &buffer));
	EXPECT_EQ(-error, bystander_finish(bystander));

	/* The copy never ran, its pages are the process's again, and mappings raise no signal. */
	EXPECT_EQ('p', pinned[0]);
	EVENTUALLY(g_regex_match_simple("VmPin:\\s+0 kB", read_file("/proc/self/status"), 0, 0));
	device_memory[MIB / sizeof(*device_memory) - 1] = device_memory[0];
	stage->board->gates[0] = 1;
	accel_device_close(stage->rig.device);
	stage->rig.device = NULL;
}

TEST_F(fault, a_wedge_fails_every_waiter_and_new_work_runs)
{
	const unsigned int device = DEVICE(WEDGING_DEVICE);

	lose_device(stage, device, variant->at_boot ? NULL : "wedge", EIO);
	stage_open_index(stage, device);
	stage_check(stage, stage_stream(stage, 0));
}

TEST_F(fault, a_corrupt_completion_is_not_believed)
{
	const unsigned int device = DEVICE(CORRUPTING_DEVICE);

	lose_device(stage, device, variant->at_boot ? NULL : "corrupt-completion", EIO);
	stage_open_index(stage, device);
	stage_check(stage, stage_stream(stage, 0));
}

TEST_F(fault, a_vanished_device_is_enodev)
{
	const unsigned int device = variant->at_boot ? VANISHING_DEVICE : SPARE_DEVICE;
	struct result result;

	lose_device(stage, device, variant->at_boot ? NULL : "vanish", ENODEV);
	EXPECT_EQ(-ENODEV, accel_device_open_index(device, NULL, &rig->device));
	result = process_run(ARGV("accelctl", "dump", "--save"));
	EXPECT_CONTAINS(result.out, "the device vanished: its registers do not answer");

	stage_open_index(stage, PLAIN_DEVICE);
	stage_check(stage, stage_stream(stage, 0));
}

TEST_F(injecting, skip_and_count_pick_the_occasions)
{
	static const int results[] = { 0, 0, -EIO, -EIO, -EIO, 0, 0 };
	struct accel_stream *stream = stage_stream(stage, 0);

	INJECT(PLAIN_DEVICE, "fail-dma", "--skip", "2", "--count=3");
	for (size_t i = 0; i < ACCEL_COUNT(results); i++) {
		ASSERT_OK(stage_fill(stage, stream, i));
		EXPECT_EQ(results[i], accel_stream_wait(stream, PATIENCE));
	}
}

TEST_F(injecting, a_wedge_is_found_with_nobody_waiting)
{
	struct accel_stream *stream = stage_stream(stage, 0);

	INJECT(PLAIN_DEVICE, "wedge");
	ASSERT_OK(stage_fill(stage, stream, 1));
	EVENTUALLY(accel_stream_wait(stream, 0) == -EIO);
}

TEST_F(injecting, a_command_to_a_wedged_device_fails)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_group *group;

	INJECT(PLAIN_DEVICE, "wedge");
	ASSERT_OK(stage_fill(stage, stream, 1));
	EVENTUALLY(accel_group_alloc(rig->device, 1, NULL, &group) == -EIO);
}

TEST(the_watchdog_refuses_a_timeout_out_of_range)
{
	EXPECT_NE(0, process_run(ARGV("sh", "-c", "echo 0 >" WATCHDOG_PARAMETER)).status);
	EXPECT_STREQ("200\n", read_file(WATCHDOG_PARAMETER));
}

TEST_HARNESS_MAIN
