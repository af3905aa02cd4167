// SPDX-License-Identifier: MIT
/*
 * A builder's process and its port. It is forked before the guest starts and executes nothing
 * unconfined, since the guest may be able to write to the directories that programs come from.
 */
#include "builder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "builds.h"
#include "common/sysinfo.h"
#include "common/toolchain.h"

#define DYNAMIC_LOADER "/lib64/ld-linux-x86-64.so.2"
/* Room for what init adds to a request. */
#define MAX_REQUEST (RVACCEL_BUILD_MAX_MESSAGE + (1 << 20))

static void find_programs(struct host *host, const char *accel_cc)
{
	const char *const paths[] = {
		[PROGRAM_ACCEL_CC] = accel_cc,
		[PROGRAM_CLANG] = CLANG,
		[PROGRAM_LLD] = LLD,
		[PROGRAM_LOADER] = DYNAMIC_LOADER,
	};

	for (int program = 0; program < PROGRAM_COUNT; program++) {
		const int fd = open(paths[program], O_PATH | O_CLOEXEC);

		host->programs[program].path = realpath(paths[program], NULL);
		host->programs[program].fd = fcntl(fd, F_DUPFD_CLOEXEC, LOG_FD + 1);
		close(fd);
	}
}

/* Leaves only these two open. */
static bool arrange_descriptors(int port, int log_fd)
{
	port = fcntl(port, F_DUPFD, LOG_FD + 1);
	log_fd = fcntl(log_fd, F_DUPFD, LOG_FD + 1);
	if (dup3(port, PORT_FD, O_CLOEXEC) < 0 || dup3(log_fd, LOG_FD, O_CLOEXEC) < 0)
		return false;
	for (int fd = 0; fd < PORT_FD; fd++)
		close(fd);
	closefrom(LOG_FD + 1);
	return true;
}

/* Returns false if the port can be used no further. */
static bool answer_request(const struct host *host, size_t size)
{
	struct build build = { .host = host };
	g_autofree char *bytes = g_malloc(size + 1);
	const GByteArray *reply;

	if (!read_all(PORT_FD, bytes, size))
		return false;
	reply = request_parse(&build.request, bytes, size) ? g_byte_array_new() : build_run(&build);
	return message_send(PORT_FD, MESSAGE_DATA, reply->len) &&
	       write_all(PORT_FD, reply->data, reply->len);
}

static void serve_port(const struct host *host)
{
	struct message message;

	while (message_receive(PORT_FD, &message)) {
		int status;
		pid_t pid;

		/* It cancelled the last build, or came too late to. */
		if (message.type == MESSAGE_CLOSED)
			continue;
		if (message.type != MESSAGE_DATA || message.value > MAX_REQUEST)
			return;
		pid = fork();
		if (!pid)
			_exit(answer_request(host, message.value) ? EXIT_SUCCESS : EXIT_FAILURE);
		if (pid < 0 || waitpid(pid, &status, 0) < 0 || status)
			return;
	}
}

pid_t builder_start(int port, const struct options *options, const struct exports *exports,
		    int log_fd)
{
	struct host host = { .exports = exports, .guest_memory = options->memory };
	g_autofree char *accel_cc = path_beside_executable("accel-cc");
	pid_t pid;

	clock_gettime(CLOCK_REALTIME, &host.start);
	pid = fork();
	if (pid < 0)
		fail_errno("cannot start a builder");
	if (pid) {
		close(port);
		return pid;
	}

	/* It outlives a killed accel-vm by a moment, to clean up. The terminal's signals miss it. */
	setsid();
	prctl(PR_SET_NAME, "accel-vm-build");
	signal(SIGXFSZ, SIG_IGN);
	if (arrange_descriptors(port, log_fd)) {
		find_programs(&host, accel_cc);
		serve_port(&host);
	}
	_exit(EXIT_SUCCESS);
}
