// SPDX-License-Identifier: MIT
/* accel-vm, seen from the host. A boot takes seconds, so one case checks all that it can. */
#include <pty.h>
#include <sys/prctl.h>

#include "../../../tools/common/cache_path.h"
#include "vm.h"

FIXTURE(vm)
{
	char *directory;
};

FIXTURE_SETUP(vm)
{
	const char *verdicts = g_canonicalize_filename(cache_entry_path("kvm"), NULL);

	self->directory = enter_new_directory();
	/* Otherwise each case would begin with a trial of KVM. */
	ASSERT_FALSE(g_mkdir_with_parents(verdicts, 0777) || mkdir("cache", 0777) ||
		     symlink(verdicts, "cache/kvm"));
	setenv("ACCEL_CACHE_DIR", g_build_filename(self->directory, "cache", NULL), 1);
}

NO_TEARDOWN(vm);

/* Returns what is in the log that a message names. */
static char *named_log(const char *message)
{
	const char *name = strstr(message, "the log is ");

	return name ? read_file(g_strchomp(g_strdup(name + strlen("the log is ")))) : "";
}

TEST_F(vm, streams_and_status_pass_through)
{
	enum {
		SIZE = 3000001
	};
	GRand *random = g_rand_new_with_seed(1);
	char *input = g_malloc(SIZE);
	struct result result;

	for (size_t i = 0; i < SIZE; i++)
		input[i] = (char)g_rand_int(random);

	/* The sleep keeps the streams open, and must not hold up the end. */
	result = process_run_with_input(VM("--", "sh", "-c",
					   "sleep 1000 & cat; printf late >/dev/stderr; exit 42"),
					input, SIZE);
	EXPECT_EQ(42, result.status);
	EXPECT_STREQ("late", result.err);
	ASSERT_EQ(SIZE, result.out_size);
	EXPECT_EQ(0, memcmp(input, result.out, SIZE));
	/* Only an empty directory can be removed: a good run leaves no log. */
	EXPECT_EQ(0, rmdir("cache/logs"));
}

TEST_F_SLOW(vm, arguments_and_surroundings_pass_through)
{
	static const char script[] =
		"printf '[%s]' \"$@\" \"$ODD\" \"$ACCEL_BACKEND\" \"$(umask)\" \"$(id -u)\" \"$(pwd -P)\"";
	char bytes[256] = "";
	struct result result;

	for (int i = 1; i < 256; i++)
		bytes[i - 1] = (char)i;
	setenv("ODD", bytes, 1);
	setenv("ACCEL_BACKEND", "other", 1);
	umask(027);

	result = process_run(VM("--", "sh", "-c", script, "sh", bytes, "", "--help"));
	EXPECT_EQ(0, result.status);
	EXPECT_STREQ(g_strdup_printf("[%s][][--help][%s][drm][0027][%u][%s]", bytes, bytes,
				     geteuid(), self->directory),
		     result.out);
}

TEST_F(vm, only_shared_directories_change_the_host)
{
	/* The checkout may be in a temporary directory, so what must not change is in the root. */
	static const char script[] = "echo 1 >here; echo 2 >../shared/there;"
				     "echo 3 >\"$ACCEL_CACHE_DIR/kernels/cached\";"
				     "mount -o remount,rw /; LC_ALL=C mkdir /accel-vm-test";
	struct result result;

	ASSERT_FALSE(mkdir("work", 0777) || mkdir("shared", 0777) || chdir("work"));
	result = process_run(VM("--root", "--rw", "../shared", "--", "sh", "-c", script));
	EXPECT_STREQ("1\n", read_file("here"));
	EXPECT_STREQ("2\n", read_file("../shared/there"));
	EXPECT_STREQ("3\n", read_file("../cache/kernels/cached"));
	EXPECT_CONTAINS(result.err, "'/accel-vm-test': Read-only file system");
	EXPECT_EQ(-1, rmdir("/accel-vm-test"));
}

TEST_F_SLOW(vm, virtio_devices_can_be_added)
{
	static const char script[] =
		"/sbin/modprobe -a 9pnet_virtio 9p && mount -t 9p -o trans=virtio mine /mnt &&"
		"cat /mnt/file && grep -lx mine /sys/class/virtio-ports/*/name | wc -l";
	struct result result;

	write_file("file", "text\n");
	result = process_run(VM("--root", "--qemu-arg=-virtfs",
				"--qemu-arg=local,path=.,mount_tag=mine,security_model=none",
				"--qemu-arg=-device", "--qemu-arg=virtio-serial-pci,id=mine",
				"--qemu-arg=-device",
				"--qemu-arg=virtserialport,bus=mine.0,name=mine", "--", "sh", "-c",
				script));
	EXPECT_STREQ("text\n1\n", result.out);
	EXPECT_STREQ("", result.err);
}

TEST_F(vm, options_shape_the_machine)
{
	static const char script[] =
		"nproc; ls /sys/bus/acpi/devices | grep -c LNXCPU;"
		"ls /dev/accel; ls /sys/class/iommu; grep -o 'one=1 two=2' /proc/cmdline;"
		"cat /sys/class/dmi/id/product_name /sys/module/drm/parameters/vblankoffdelay;"
		"awk '/MemTotal/ { print ($2 > 400 * 1024 && $2 <= 512 * 1024) }' /proc/meminfo";
	struct result result =
		process_run(VM("--root", "--cpus", "1", "--memory", "0.5G", "--device", "cores=1",
			       "--device", "clusters=1,cores=2", "--iommu", "--append", "one=1",
			       "--append", "two=2 drm.vblankoffdelay=77", "--qemu-arg", "-smbios",
			       "--qemu-arg", "type=1,product=a b", "--", "sh", "-c", script));

	EXPECT_STREQ("1\n2\naccel0\naccel1\ndmar0\none=1 two=2\na b\n77\n1\n", result.out);
	EXPECT_STREQ("", result.err);
}

TEST_F_SLOW(vm, a_terminal_gets_ordered_output_and_signals_reach_the_command)
{
	static const char script[] = "trap 'echo interrupted' INT;"
				     "test -t 1 && echo 1 && echo 2 >&2 && echo 3;"
				     "while :; do sleep 1 & wait; done";
	int master, slave;
	pid_t vm;

	/* A trial of KVM would announce itself on the terminal. */
	setenv("ACCEL_VM_ACCEL", "tcg", 1);
	ASSERT_EQ(0, openpty(&master, &slave, NULL, NULL, NULL));
	vm = process_start(VM("--", "sh", "-c", script), -1, slave, slave);
	close(slave);
	ASSERT_STREQ("1\r\n2\r\n3\r\n", read_until(master, "3\r\n"));
	kill(vm, SIGINT);
	ASSERT_STREQ("interrupted\r\n", read_until(master, "\n"));
	kill(vm, SIGTERM);
	EXPECT_EQ(-SIGTERM, process_wait(vm));
}

TEST_F_SLOW(vm, a_closed_pipe_ends_the_command)
{
	const struct child vm = process_start_piped(VM("--", "yes"));

	EXPECT_STREQ("y\n", read_until(vm.out, "\n"));
	close(vm.out);
	EXPECT_EQ(-SIGPIPE, process_wait(vm.pid));
}

TEST_F_SLOW(vm, lost_output_is_a_failure)
{
	EXPECT_FAILED(125, "No space left on device",
		      process_run(ARGV("sh", "-c", "accel-vm -- echo text >/dev/full")));
}

TEST_F_SLOW(vm, a_missing_command_is_127)
{
	EXPECT_FAILED(127, "'no-such-command': No such file",
		      process_run(VM("--", "no-such-command")));
}

TEST_F_SLOW(vm, a_file_that_cannot_run_is_126)
{
	write_file("data", "text");
	EXPECT_FAILED(126, "'./data': Permission denied", process_run(VM("--", "./data")));
}

TEST_F_SLOW(vm, a_timeout_is_124_even_if_the_command_ignores_it)
{
	EXPECT_FAILED(124, "timed out after 8 s",
		      process_run(
			      VM("--timeout", "8", "--", "sh", "-c", "trap '' TERM; sleep 1000")));
}

TEST_F(vm, a_timeout_covers_the_boot)
{
	EXPECT_EQ(124,
		  process_run(VM("--timeout", "0.2", "--qemu-arg", "-S", "--", "true")).status);
}

TEST_F_SLOW(vm, a_panic_names_the_cause_and_the_log)
{
	struct result result =
		process_run(VM("--root", "--", "sh", "-c", "echo c >/proc/sysrq-trigger"));

	EXPECT_FAILED(125, "Kernel panic - not syncing: sysrq triggered crash", result);
	EXPECT_CONTAINS(named_log(result.err), "Call Trace");
}

TEST_F_SLOW(vm, an_unbound_device_stops_the_run)
{
	/* Linux never looks at function 1 of a slot that has no function 0. */
	struct result result =
		process_run(VM("--device", "", "--device", "addr=1d.1", "--", "echo", "ran"));

	EXPECT_REJECTED(125, "bound 1 of 2 devices", result);
	EXPECT_CONTAINS(named_log(result.err), "rvaccel");
}

TEST_F(vm, a_signal_during_the_boot_ends_it)
{
	pid_t vm = start_paused();

	kill(vm, SIGINT);
	EXPECT_EQ(-SIGINT, process_wait(vm));
	EXPECT_EQ(-1, kill(atoi(read_file("pid")), 0));
}

TEST_F(vm, qemu_dies_with_accel_vm)
{
	pid_t vm;

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	vm = start_paused();
	kill(vm, SIGKILL);
	EXPECT_EQ(-SIGKILL, process_wait(vm));
	EXPECT_EQ(-SIGKILL, process_wait(atoi(read_file("pid"))));
}

TEST_F(vm, bad_options_are_refused_by_value)
{
	const struct {
		const char *option, *value, *message;
	} cases[] = {
		{ "--cpus", "0", "'0'" },
		{ "--cpus", "256", "'256'" },
		{ "--cpus", "2x", "'2x'" },
		{ "--memory", "1M", "'1M'" },
		{ "--memory", "2X", "'2X'" },
		{ "--memory", "nan", "'nan'" },
		{ "--timeout", "-1", "'-1'" },
		{ "--timeout", "", "''" },
		{ "--accel", "xen", "'xen'" },
		{ "--rw", "/no/such", "'/no/such' with the guest: No such file" },
		{ "--rw", "/etc/passwd", "Not a directory" },
		{ "--append", g_strnfill(2000, 'x'), "at most 1536 bytes" },
		{ "--device", "colour=red", "rvaccel.colour" },
		{ "--device", "foo", "Property 'rvaccel.foo' not found" },
		{ "--qemu-arg", "-nonsense", "-nonsense: invalid option" },
		{ "--nonsense", "1", "'--nonsense'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_REJECTED(125, cases[i].message,
				process_run(VM(cases[i].option, cases[i].value, "--", "true")));
	EXPECT_CONTAINS(process_run(VM("--root", "--")).err, "no command");
}

TEST(help_and_version_go_to_stdout)
{
	EXPECT_CONTAINS(process_run(VM("--help")).out, "--qemu-arg ARG");
	EXPECT_STREQ("accel-vm " RVACCEL_VERSION "\n", process_run(VM("--version")).out);
}

TEST_F_SLOW(vm, an_emulated_cpu_is_told_the_rate_of_its_clock)
{
	const struct child guest = process_start_piped(
		VM("--accel=tcg", "--", "sh", "-c", "cat /proc/cmdline; read go; sleep 2"));
	int64_t start;

	EXPECT_CONTAINS(read_until(guest.out, "\n"), " tsc_early_khz=");
	start = g_get_monotonic_time();
	close(guest.in);
	EXPECT_EQ(0, process_wait(guest.pid));
	EXPECT_GT(g_get_monotonic_time() - start, 19 * G_USEC_PER_SEC / 10);
}

TEST_HARNESS_MAIN
