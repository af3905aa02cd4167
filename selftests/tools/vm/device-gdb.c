// SPDX-License-Identifier: MIT
/* The port that ACCEL_GDB asks for, between a debugger on the host and a command in the guest. */
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "vm.h"

static const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "a, socket" };

static int bound_socket(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	g_assert_no_errno(bind(fd, (struct sockaddr *)&address, sizeof(address)));
	return fd;
}

DIRECTORY_FIXTURE(vm);

TEST_F(vm, a_socket_reaches_the_command_and_then_goes)
{
	static const char script[] = "stat -c '%F %u %a' \"$ACCEL_GDB\"; exec 3<>\"$ACCEL_GDB\";"
				     "until read -r word <&3; do sleep 0.1; done;"
				     "echo \"got $word\" >&3; read -r word <&3";
	int debugger = socket(AF_UNIX, SOCK_STREAM, 0);
	struct stat file;
	struct child vm;

	/* What a run that was killed leaves behind. */
	close(bound_socket());
	setenv("ACCEL_GDB", address.sun_path, 1);
	umask(0);
	vm = process_start_piped(VM("--", "sh", "-c", script));

	ASSERT_STREQ(g_strdup_printf("character special file %u 600\n", geteuid()),
		     read_until(vm.out, "\n"));
	ASSERT_EQ(0, stat(address.sun_path, &file));
	EXPECT_EQ(S_IFSOCK | 0600, file.st_mode);
	ASSERT_EQ(0, connect(debugger, (struct sockaddr *)&address, sizeof(address)));
	dprintf(debugger, "packet\n");
	EXPECT_STREQ("got packet\n", read_until(debugger, "\n"));
	dprintf(debugger, "end\n");
	EXPECT_EQ(0, process_wait(vm.pid));
	EXPECT_EQ(-1, access(address.sun_path, F_OK));
}

TEST_F(vm, a_port_listens_on_loopback_alone)
{
	struct sockaddr_in place = { .sin_family = AF_INET,
				     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	unsigned int port;
	pid_t vm;

	/* Binding without listening reserves the port, and SO_REUSEADDR lets QEMU use it. */
	ASSERT_EQ(0, setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	ASSERT_EQ(0, bind(holder, (struct sockaddr *)&place, sizeof(place)));
	ASSERT_EQ(0, getsockname(holder, (struct sockaddr *)&place, &(socklen_t){ sizeof(place) }));
	port = ntohs(place.sin_port);
	setenv("ACCEL_GDB", g_strdup_printf("%u", port), 1);

	vm = start_paused();
	EXPECT_TRUE(strstr(read_file("/proc/net/tcp"),
			   g_strdup_printf(" 0100007F:%04X 00000000:0000 0A ", port)));
	EXPECT_REFUSED(PAUSED, "Address already in use");
	kill(vm, SIGTERM);
	EXPECT_EQ(-SIGTERM, process_wait(vm));
}

TEST_F(vm, a_signal_or_a_failure_removes_the_socket)
{
	pid_t vm;

	setenv("ACCEL_GDB", address.sun_path, 1);
	vm = start_paused();
	EXPECT_EQ(0, access(address.sun_path, F_OK));
	kill(vm, SIGTERM);
	EXPECT_EQ(-SIGTERM, process_wait(vm));
	EXPECT_EQ(-1, access(address.sun_path, F_OK));

	EXPECT_REFUSED(VM("--qmp", "no/such", "--", "true"), "no/such");
	EXPECT_EQ(-1, access(address.sun_path, F_OK));
}

TEST_F(vm, nothing_listens_unless_asked)
{
	pid_t vm;

	setenv("ACCEL_GDB", "", 1);
	vm = start_paused();
	EXPECT_EQ(1, process_run(ARGV("grep", "-c", "server=on",
				      g_strdup_printf("/proc/%d/cmdline", atoi(read_file("pid")))))
			     .status);
	kill(vm, SIGTERM);
	process_wait(vm);
}

TEST_F(vm, a_file_or_a_live_socket_is_left_alone)
{
	int live = bound_socket();

	ASSERT_EQ(0, listen(live, 1));
	setenv("ACCEL_GDB", address.sun_path, 1);
	EXPECT_REFUSED(PAUSED, "a, socket for ACCEL_GDB: File exists");
	EXPECT_EQ(0, access(address.sun_path, F_OK));
	/* The socket's owner would mistake a probing connection for a debugger. */
	EXPECT_EQ(-1, accept(live, NULL, NULL));

	write_file("notes", "text");
	setenv("ACCEL_GDB", "notes", 1);
	EXPECT_REFUSED(PAUSED, "File exists");
	EXPECT_STREQ("text", read_file("notes"));
}

TEST_F(vm, bad_places_are_refused_by_value)
{
	const char *const places[] = { "0", "65536", "99999999999999999999", "no/such",
				       g_strnfill(108, 'x') };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		setenv("ACCEL_GDB", places[i], 1);
		EXPECT_REFUSED(PAUSED, places[i]);
	}
}

TEST_HARNESS_MAIN
