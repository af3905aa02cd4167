// SPDX-License-Identifier: MIT
/* What accelctl top reports. Runs as root, with the two devices that meson.build describes. */
#include <sys/prctl.h>

#include "rig.h"
#include "accelctl_rig.h"

#define TOP ACCELCTL, "top", "--interval"
#define ONE_FRAME(...) process_run(ARGV(TOP, "0.01", "--count", "1", ##__VA_ARGS__))
#define POWER "/sys/class/accel/accel0/device/power/"
#define DRIVER "/sys/bus/pci/drivers/rvaccel"

struct top {
	pid_t pid;
	int out;
};

static struct top start_top(const char *const *argv)
{
	struct top top;
	int ends[2];

	g_assert_no_errno(pipe2(ends, O_CLOEXEC));
	top = (struct top){ process_start(argv, -1, ends[1], -1), ends[0] };
	close(ends[1]);
	return top;
}

/* The count ends a wait for what never comes. */
#define START_TOP(...) start_top(ARGV(TOP, "0.05", "--count", "1000", ##__VA_ARGS__))

static void stop_top(const struct top *top)
{
	kill(top->pid, SIGTERM);
	process_wait(top->pid);
}

static bool shows(const struct top *top, const char *text)
{
	return g_str_has_suffix(read_until(top->out, text), text);
}

static char *next_frame(const struct top *top)
{
	shows(top, "accelctl top at");
	return read_until(top->out, "accelctl top at");
}

RIG_FIXTURE(in_use);

TEST_F(in_use, a_process_is_one_row_with_all_its_memory)
{
	struct rig other;
	struct result result;
	pid_t child;

	/* Two files, each with two descriptors here and one in a child. */
	other = rig_open(NULL);
	rig_buffer(rig, 8 * MIB, ACCEL_MEM_DEVICE);
	rig_buffer(&other, 16 * MIB, ACCEL_MEM_DEVICE);
	rig_buffer(&other, MIB, ACCEL_MEM_SRAM);
	rig_buffer(&other, 5 * MIB, ACCEL_MEM_HOST);
	for (int fd = 0; fd < 32; fd++)
		dup2(fd, 100 + fd);
	child = fork_tied();
	if (!child)
		pause();
	prctl(PR_SET_NAME, "a\033[2J\n\"\xc2\x9b\xff");

	result = ONE_FRAME("--json");
	EXPECT_EQ(0, result.status);
	EXPECT_JSON(
		result.out,
		FORMAT("it['all_processes_visible'] and it['devices'][1]['processes'] == [] and "
		       "(d := it['devices'][0])['bus_id'] == '%s' and d['memory_size'] == 64 << 20 "
		       "and d['memory_used'] == %llu and d['sram_used'] == 1 << 20 and "
		       "[(p['pid'], p['name'], p['device_memory'] >> 20, p['sram'], "
		       "p['host_memory'] >> 20) for p in d['processes']] == "
		       "[(%d, 'a\\x1b[2J\\n\"\\x9b\\ufffd', 24, 1 << 20, 5)]",
		       pci_address(0), 64ULL * MIB - rig_free_memory(&other), getpid()));

	result = ONE_FRAME();
	EXPECT_MATCHES(result.out, "\\A[ -~\n]+\\z");
	EXPECT_MATCHES(result.out,
		       FORMAT("^ +%d +0.0%% .* 24.. MiB +1.0 MiB +5.. MiB  a", getpid()));
	EXPECT_CONTAINS(result.out, "a\\x1b[2J\\x0a\\x22\\xc2\\x9b\\xff\n");
	EXPECT_LACKS(result.out, "not visible");

	kill(child, SIGKILL);
	process_wait(child);
}

/* The two figures come from different counters. */
TEST(a_spinning_core_is_one_of_64_for_its_process)
{
	struct top top = START_TOP("--json");
	struct rig rig;

	rig = rig_open(&(struct accel_device_options){ .size = sizeof(struct accel_device_options),
						       .clusters = 8 });
	rig_spinning_group(&rig, 1);
	EXPECT_EQ(0,
		  process_wait(process_start(
			  ARGV(FIND_JSON,
			       "not any(it['devices'][0]['core_percents']) and "
			       "len(cores := (d := it['devices'][1])['core_percents']) == 64 and "
			       "70 < (busy := sum(filter(None, cores))) < 110 and "
			       "abs(d['processes'][0]['compute_percent'] - busy / 64) < 0.2 and "
			       "d['processes'][0]['copy_percent'] == 0"),
			  top.out, -1, -1)));
	stop_top(&top);
}

TEST_F(in_use, copies_count_apart)
{
	struct accel_buffer *from = rig_buffer(rig, 16 * MIB, ACCEL_MEM_DEVICE);
	struct accel_buffer *to = rig_buffer(rig, 16 * MIB, ACCEL_MEM_DEVICE);
	struct top top = START_TOP();
	const char *row = FORMAT("^ +%d +0.0%% +(?!0.0%%)[0-9.]+%% ", getpid());
	const char *frame;

	do {
		ASSERT_OK(accel_buffer_copy(to, 0, from, 0, 16 * MIB));
		frame = read_until(top.out, "accelctl top at");
	} while (*frame && !g_regex_match_simple(row, frame, G_REGEX_MULTILINE, 0));
	EXPECT_MATCHES(frame, row);
	stop_top(&top);
}

TEST(processes_and_devices_come_and_go)
{
	const char *address = pci_address(1), *frame;
	struct top top = START_TOP();
	int fd;

	ASSERT_TRUE(shows(&top, "device 1: /dev/accel/accel1"));
	fd = open("/dev/accel/accel0", O_RDWR | O_CLOEXEC);
	EXPECT_TRUE(shows(&top, FORMAT(" %d ", getpid())));
	close(fd);

	ASSERT_TRUE(write_attribute(DRIVER "/unbind", address));
	do
		frame = next_frame(&top);
	while (strstr(frame, "device 1") || strstr(frame, "PID"));
	EXPECT_CONTAINS(frame, "device 0");
	ASSERT_TRUE(write_attribute(DRIVER "/bind", address));
	EXPECT_TRUE(shows(&top, "  63 ["));
	stop_top(&top);
}

TEST_F(in_use, other_users_are_said_to_be_hidden)
{
	struct result result;

	pretend("nobody");
	result = process_run(ARGV(TOP, "0.01", "--count", "2"));
	EXPECT_EQ(0, result.status);
	EXPECT_EQ(3, g_strv_length(g_strsplit(result.out, "processes are not visible", -1)));
	EXPECT_LACKS(result.out, "PID");
	EXPECT_CONTAINS(result.out, "   1 [");

	hide_directory("/dev/accel");
	EXPECT_CONTAINS(ONE_FRAME().out, "cannot ask /dev/accel/accel0 about its cores: No such");
}

TEST_F(in_use, an_old_driver_points_to_doctor)
{
	pretend("driver 1.2");
	EXPECT_CONTAINS(ONE_FRAME().out, "about its cores: Invalid argument; see accelctl doctor");
}

FIXTURE(sleepy)
{
	char *delay;
};

FIXTURE_SETUP(sleepy)
{
	self->delay = read_file(POWER "autosuspend_delay_ms");
	ASSERT_TRUE(write_attribute(POWER "control", "on"));
	ASSERT_TRUE(write_attribute(POWER "autosuspend_delay_ms", "500"));
}

FIXTURE_TEARDOWN(sleepy)
{
	EXPECT_TRUE(write_attribute(POWER "control", "auto"));
	EXPECT_TRUE(write_attribute(POWER "autosuspend_delay_ms", self->delay));
}

TEST_F(sleepy, a_watched_device_goes_to_sleep_and_stays_so)
{
	const char *address = pci_address(0), *time_awake;
	struct top top = START_TOP();

	EXPECT_TRUE(shows(&top, FORMAT("%s, awake", address)));
	ASSERT_TRUE(write_attribute(POWER "control", "auto"));
	EXPECT_TRUE(shows(&top, FORMAT("%s, asleep", address)));

	time_awake = read_file(POWER "runtime_active_time");
	EXPECT_MATCHES(ONE_FRAME().out, "asleep\n.*\n +0 \\[ +\\] +0%");
	stop_top(&top);
	EXPECT_STREQ(time_awake, read_file(POWER "runtime_active_time"));
}

TEST_HARNESS_MAIN
