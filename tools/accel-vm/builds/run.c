// SPDX-License-Identifier: MIT
/* Runs one build: starts the confined compiler, serves it until it ends, and packs the reply. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "builds.h"

/* Linux 6.6 added these. An older one refuses them, and works the same. */
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

struct compiler {
	pid_t pid; /* also of its process group, which seccomp lets no process leave */
	int pidfd;
	int listener;
};

/* The descriptors below PORT_FD are all free, so the files get accel-cc's numbers. */
static int open_streams(const struct request *request)
{
	for (int fd = 0; fd < PORT_FD; fd++)
		if (memfd_create("accel-build", 0) != fd)
			return decline("cannot make a file for accel-cc: %s", strerror(errno));
	if (!write_all(STDIN_FILENO, request->input, request->input_size) ||
	    lseek(STDIN_FILENO, 0, SEEK_SET) ||
	    ((request->flags & RVACCEL_BUILD_ONE_OUTPUT) && dup2(STDOUT_FILENO, STDERR_FILENO) < 0))
		return decline("cannot pass the source to accel-cc: %s", strerror(errno));
	return 0;
}

static int check_compiler(const struct build *build)
{
	const char *wanted = build->request.arguments[0];
	DEFINE_PLACE(place);
	const int ret = view_find(build, wanted, true, &place);

	for (int program = 0; program < PROGRAM_COUNT; program++)
		if (!build->host->programs[program].path)
			return decline("the host lacks accel-cc, clang or lld");
	if (!ret && g_str_equal(place.path, build->host->programs[PROGRAM_ACCEL_CC].path))
		return 0;
	return ret == DECLINED ? ret : decline("%s is not the host's accel-cc", wanted);
}

static int enter_directory(const struct build *build)
{
	DEFINE_PLACE(place);
	const int ret = view_find(build, ".", true, &place);

	if (!ret && !place.is_guests_own && !fchdir(place.fd))
		return 0;
	return ret == DECLINED ? ret : decline("cannot enter %s", build->request.directory);
}

static _Noreturn void become_compiler(const struct build *build, int report)
{
	sigset_t none;
	int listener;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGXFSZ, SIG_DFL);
	listener = setpgid(0, 0) ? -errno : confine_compiler(build->host);
	if (write_all(report, &listener, sizeof(listener)) && listener >= 0)
		execve(build->host->programs[PROGRAM_ACCEL_CC].path, build->request.arguments,
		       build->request.environment);
	_exit(EXIT_CANNOT_RUN);
}

static int start_compiler(const struct build *build, struct compiler *compiler)
{
	int report[2];

	if (prctl(PR_SET_CHILD_SUBREAPER, 1) || pipe2(report, O_CLOEXEC))
		return decline("cannot start accel-cc: %s", strerror(errno));
	/* Until its execve(), the child shares the descriptors, so its listener is open here too. */
	compiler->pid = (pid_t)syscall(SYS_clone, CLONE_FILES | CLONE_PIDFD | SIGCHLD, NULL,
				       &compiler->pidfd, NULL, 0);
	if (compiler->pid < 0)
		return decline("cannot start accel-cc: %s", strerror(errno));
	if (!compiler->pid)
		become_compiler(build, report[1]);
	if (!read_all(report[0], &compiler->listener, sizeof(compiler->listener)) ||
	    compiler->listener < 0)
		return decline("the host cannot use seccomp: %s", strerror(-compiler->listener));
	/* The two take turns a thousand times, which is much quicker on one CPU. */
	ioctl(compiler->listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS,
	      SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	return 0;
}

static int serve_compiler(struct build *build, const struct compiler *compiler)
{
	const int64_t deadline =
		g_get_monotonic_time() + (int64_t)MAX_BUILD_SECONDS * G_USEC_PER_SEC;
	struct pollfd fds[] = {
		{ .fd = PORT_FD, .events = POLLIN },
		{ .fd = compiler->pidfd, .events = POLLIN },
		{ .fd = compiler->listener, .events = POLLIN },
	};

	for (;;) {
		const int64_t left = deadline - g_get_monotonic_time();

		if (left <= 0 || poll(fds, G_N_ELEMENTS(fds), (int)(left / 1000)) <= 0)
			return decline("the build takes over %d s", MAX_BUILD_SECONDS);
		/* The client has gone, or the whole guest. */
		if (fds[0].revents)
			return DECLINED;
		if (fds[1].revents)
			return 0;
		/* The listener hangs up just before the last process has ended. */
		if (!(fds[2].revents & POLLIN))
			fds[2].fd = -1;
		else if (broker_answer(build, compiler->listener))
			return DECLINED;
	}
}

/* Ends every process of the build. Returns accel-cc's wait status. */
static int stop_compiler(const struct compiler *compiler)
{
	int status = 0;

	kill(-compiler->pid, SIGKILL);
	waitpid(compiler->pid, &status, 0);
	while (wait(NULL) > 0)
		continue;
	return status;
}

/* Returns accel-cc's exit status. */
static int run_compiler(struct build *build)
{
	struct compiler compiler = {};
	const int ret = start_compiler(build, &compiler) ?: serve_compiler(build, &compiler);
	const int status = compiler.pid > 0 ? stop_compiler(&compiler) : 0;

	if (ret)
		return ret;
	if (!WIFEXITED(status) || WEXITSTATUS(status) >= EXIT_CANNOT_RUN)
		return decline("accel-cc has ended with the wait status %#x", status);
	return WEXITSTATUS(status);
}

static int pack_reply(const struct build *build, int exit_status, GByteArray *reply)
{
	struct rvaccel_build_reply header = { .exit_status = exit_status };
	const GByteArray *renames = build->outputs.renames;

	g_byte_array_set_size(reply, sizeof(header));
	if (renames) {
		header.sizes[RVACCEL_BUILD_RENAMES] = renames->len;
		g_byte_array_append(reply, renames->data, renames->len);
	}
	for (int fd = RVACCEL_BUILD_STDOUT; fd < RVACCEL_BUILD_REPLY_PARTS; fd++) {
		const off_t size = lseek(fd, 0, SEEK_END);

		if (fd == STDERR_FILENO && (build->request.flags & RVACCEL_BUILD_ONE_OUTPUT))
			continue;
		if (size < 0 || reply->len + size > RVACCEL_BUILD_MAX_MESSAGE)
			return decline("the output is too large to send");
		header.sizes[fd] = size;
		g_byte_array_set_size(reply, reply->len + size);
		if (pread(fd, reply->data + reply->len - size, size, 0) != size)
			return decline("cannot read accel-cc's output: %s", strerror(errno));
	}
	memcpy(reply->data, &header, sizeof(header));
	return 0;
}

GByteArray *build_run(struct build *build)
{
	const struct request *request = &build->request;
	GByteArray *reply = g_byte_array_new();
	int ret = check_arguments(request->arguments) ?: filter_environment(request->environment);

	build->outputs.created = g_ptr_array_new();
	build->outputs.renames = is_libaccel_command(request->arguments) ? NULL :
									   g_byte_array_new();
	umask(request->umask);
	if (!ret)
		ret = open_streams(request) ?: check_compiler(build);
	if (!ret)
		ret = confine_broker(build->host) ?: enter_directory(build);
	if (!ret)
		ret = run_compiler(build);
	if (ret == DECLINED || pack_reply(build, ret, reply)) {
		outputs_remove_created(&build->outputs);
		g_byte_array_set_size(reply, 0);
	}
	return reply;
}
