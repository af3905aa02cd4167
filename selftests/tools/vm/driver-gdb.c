// SPDX-License-Identifier: MIT
/* --gdb, with the real GDB and the command that accel-vm prints. */
#include <sys/xattr.h>

#include "vm.h"

/* The protocol of each of a process's sockets, a line each. */
static char *socket_protocols(pid_t pid)
{
	const char *path = g_strdup_printf("/proc/%d/fd", pid), *name;
	GDir *descriptors = g_dir_open(path, 0, NULL);
	GString *protocols = g_string_new("");

	/* /proc/net/unix can miss a socket while others come and go. */
	while ((name = g_dir_read_name(descriptors))) {
		char protocol[32] = "";

		if (getxattr(g_build_filename(path, name, NULL), "system.sockprotoname", protocol,
			     sizeof(protocol) - 1) > 0)
			g_string_append_printf(protocols, "%s\n", protocol);
	}
	return protocols->str;
}

DIRECTORY_FIXTURE(vm);

TEST_F(vm, gdb_stops_in_the_probe_and_in_a_system_call_with_source)
{
	char *script, *directory, *protocols;
	struct result gdb;
	struct stat file;
	struct child vm;

	umask(0);
	vm = process_start_piped(VM("--gdb", "--qemu-arg=-pidfile", "--qemu-arg=pid", "--", "sh",
				    "-c", "exec 3</dev/accel/accel0; echo opened; exit 5"));
	script = read_until(vm.out, "  gdb-multiarch -q -x ");
	ASSERT_TRUE(strstr(script, "stopped before the driver's probe")) TH_LOG("%s", script);
	script = g_strchomp(read_until(vm.out, "\n"));
	directory = g_path_get_dirname(script);

	ASSERT_EQ(0, stat(directory, &file));
	EXPECT_EQ(S_IFDIR | 0700, file.st_mode);
	protocols = socket_protocols(atoi(read_file("pid")));
	EXPECT_MATCHES(protocols, "\\A(UNIX.*\n)+\\z");

	write_file("commands", "break rvaccel_pci_probe\n"
			       "continue\n"
			       "print/x pdev->device\n"
			       "print rvaccel_drm_driver.name\n"
			       /* A step over a breakpoint can end before it has moved. */
			       "delete\n"
			       "break rvaccel_file_open\n"
			       "continue\n"
			       "backtrace 1\n"
			       "detach\n");
	gdb = process_run(ARGV("gdb-multiarch", "-nx", "-batch", "-x", script, "-x", "commands"));
	ASSERT_EQ(0, gdb.status) TH_LOG("%s%s", gdb.out, gdb.err);
	EXPECT_MATCHES(gdb.out, "Breakpoint 1, rvaccel_pci_probe \\(pdev=.*rvaccel_drv.c:\\d+\n"
				"\\d+\t\\s*(\\{|.*;)$");
	EXPECT_CONTAINS(gdb.out, "$1 = 0x10f0\n");
	EXPECT_MATCHES(gdb.out, "^\\$2 = .*\"rvaccel\"$");
	EXPECT_MATCHES(gdb.out, "^#0 +rvaccel_file_open \\(.*rvaccel_file.c:\\d+$");

	EXPECT_STREQ("opened\n", read_until(vm.out, "\n"));
	EXPECT_EQ(5, process_wait(vm.pid));
	EXPECT_EQ(-1, access(directory, F_OK));
}

TEST_HARNESS_MAIN
