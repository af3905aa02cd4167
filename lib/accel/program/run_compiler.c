// SPDX-License-Identifier: MIT
/*
 * Running accel-cc; its libaccel_mode.c is the other side. Everything passes through files in
 * memory, which unlike pipes cannot fill, raise SIGPIPE, or be held open by another thread's fork.
 * Nothing depends on the exit status, which is lost if the program ignores or handles SIGCHLD.
 * In a guest, the host is asked first: an emulated CPU takes too long even to start accel-cc.
 */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/module.h"
#include "program/build.h"
#include "remote_build.h"
#include "rvaccel_build.h"
#include "rvaccel_program.h"

#define ACCEL_CC_FROM_LIBRARY "rvaccel/accel-cc"
#define FIRST_UNUSED_FD (RVACCEL_BUILD_INPUTS_FD + 1)

struct files {
	int source;
	int log;
	int program;
	int inputs;
};

static int create_file(int *fd)
{
	const int created = memfd_create("accel-build", MFD_CLOEXEC);
	int ret = 0;

	if (created < 0)
		return fail_errno("cannot make a file for accel-cc");
	/* Out of the way of the numbers that the child's files are about to get. */
	*fd = fcntl(created, F_DUPFD_CLOEXEC, FIRST_UNUSED_FD);
	if (*fd < 0)
		ret = fail_errno("cannot make a file for accel-cc");
	close(created);
	return ret;
}

static void close_file(int fd)
{
	if (fd >= 0)
		close(fd);
}

static int write_source(const struct build_request *request, int fd)
{
	const struct accel_build_options *options = &request->options;
	const int copy = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_UNUSED_FD);
	FILE *file = fdopen(copy, "w");
	bool failed;

	if (!file) {
		const int ret = fail_errno("cannot pass the source to accel-cc");

		close_file(copy);
		return ret;
	}
	if (!(options->flags & ACCEL_BUILD_NO_PREAMBLE))
		fputs(accel_build_preamble(), file);
	fputs("#line 1 \"", file);
	for (const char *letter = options->name; *letter; letter++)
		fprintf(file, "%s%c", strchr("\"\\?", *letter) ? "\\" : "", *letter);
	fputs("\"\n", file);
	fwrite(request->source, 1, options->source_size, file);

	failed = ferror(file);
	if (fclose(file) || failed || lseek(fd, 0, SEEK_SET))
		return fail_errno("cannot pass the source to accel-cc");
	return 0;
}

static const char **make_command(const char *path, const struct accel_build_options *options)
{
	static const char *const languages[] = {
		[ACCEL_LANGUAGE_C] = "c",
		[ACCEL_LANGUAGE_CXX] = "c++",
		[ACCEL_LANGUAGE_ASSEMBLY] = "assembler-with-cpp",
	};
	const char *const start[] = {
		path,
		options->flags & ACCEL_BUILD_NO_CACHE ? RVACCEL_BUILD_AFRESH : RVACCEL_BUILD_CACHED,
		options->name,
		languages[options->language],
	};
	const char **command;
	size_t count = 0;

	while (options->arguments[count])
		count++;
	command = calloc(ACCEL_COUNT(start) + count + 1, sizeof(*command));
	if (command) {
		memcpy(command, start, sizeof(start));
		memcpy(command + ACCEL_COUNT(start), options->arguments, count * sizeof(*command));
	}
	return command;
}

/* Returns a positive errno. The child gets none of the program's files or signal settings. */
static int spawn(const char **command, const struct files *files, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int error;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigaddset(&signals, SIGCHLD);
	posix_spawnattr_setsigdefault(&attributes, &signals);

	posix_spawn_file_actions_init(&actions);
	if (posix_spawn_file_actions_adddup2(&actions, files->source, STDIN_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, files->log, STDOUT_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, files->log, STDERR_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, files->program, RVACCEL_BUILD_PROGRAM_FD) ||
	    posix_spawn_file_actions_adddup2(&actions, files->inputs, RVACCEL_BUILD_INPUTS_FD) ||
	    posix_spawn_file_actions_addclosefrom_np(&actions, FIRST_UNUSED_FD))
		error = ENOMEM;
	else
		error = posix_spawn(pid, command[0], &actions, &attributes, (char **)command,
				    environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error;
}

/* Reads from the offset to the end, and adds a NUL. */
static int read_rest(int fd, size_t offset, char **bytes, size_t *size)
{
	struct stat status;

	if (fstat(fd, &status))
		return fail(EIO, "cannot find the size of accel-cc's output");
	*size = status.st_size - offset;
	*bytes = calloc(*size + 1, 1);
	if (!*bytes)
		return fail_memory();
	if (pread(fd, *bytes, *size, (off_t)offset) == (ssize_t)*size)
		return 0;
	free(*bytes);
	*bytes = NULL;
	return fail(EIO, "cannot read %zu bytes of accel-cc's output", *size);
}

static bool store_part(const struct remote_reply *reply, enum rvaccel_build_reply_part part, int fd)
{
	const struct iovec *bytes = &reply->parts[part];

	return !bytes->iov_len || writev(fd, bytes, 1) == (ssize_t)bytes->iov_len;
}

/* Fills the files as accel-cc would. Returns 1 if the host did the build, and 0 if it declined. */
static int run_on_host(const char **command, const struct files *files)
{
	struct remote_reply reply;
	char *source;
	size_t size;
	int ret = read_rest(files->source, 0, &source, &size);

	if (ret)
		return ret;
	if (remote_build(command, source, size, RVACCEL_BUILD_ONE_OUTPUT, &reply)) {
		const bool stored = store_part(&reply, RVACCEL_BUILD_STDOUT, files->log) &&
				    store_part(&reply, RVACCEL_BUILD_INPUTS, files->inputs) &&
				    store_part(&reply, RVACCEL_BUILD_PROGRAM, files->program);

		ret = stored ? 1 : fail_memory();
		free(reply.bytes);
	}
	free(source);
	return ret;
}

static int run_here(const char **command, const struct files *files, int *status)
{
	pid_t pid = 0;
	const int ret = -spawn(command, files, &pid);

	if (ret)
		error_set_cause(ret, "cannot run %s", command[0]);
	else /* If the program reaps the child itself, this fails, but only once the child has ended. */
		TEMP_FAILURE_RETRY(waitpid(pid, status, 0));
	return ret;
}

static int run(const struct accel_build_options *options, const struct files *files, int *status)
{
	const char **command;
	char *path;
	int ret = installed_path(ACCEL_CC_FROM_LIBRARY, &path);

	if (ret)
		return ret;
	command = make_command(path, options);
	if (!command)
		ret = fail_memory();
	else if (!remote_build_is_offered() || !(ret = run_on_host(command, files)))
		ret = run_here(command, files, status);
	free(command);
	free(path);
	return ret < 0 ? ret : 0;
}

static bool is_complete(int program)
{
	struct rvaccel_embedded_program header;
	struct stat status;

	return pread(program, &header, sizeof(header), 0) == sizeof(header) &&
	       !fstat(program, &status) && status.st_size - sizeof(header) == header.size;
}

static bool line_has(const char *line, const char *words)
{
	return memmem(line, strcspn(line, "\n"), words, strlen(words));
}

static bool is_error(const char *line)
{
	/* Lines that quote the source are indented. */
	return *line != ' ' && line_has(line, "error: ") && !line_has(line, ": warning: ") &&
	       !line_has(line, ": note: ");
}

static const char *find_first_error(const char *log)
{
	static const char own_prefix[] = "accel-cc: ";
	const char *first = NULL;

	for (const char *line = log; *line; line += *line == '\n') {
		/* accel-cc's own messages explain the linker's. */
		if (!strncmp(line, own_prefix, strlen(own_prefix)))
			return line;
		if (!first && is_error(line))
			first = line;
		line = strchrnul(line, '\n');
	}
	return first ?: log;
}

static int fail_build(const char *name, const char *log, int status)
{
	const char *message = find_first_error(log);

	if (WIFSIGNALED(status))
		return fail(EINTR, "cannot build %s: signal %d ended accel-cc", name,
			    WTERMSIG(status));
	if (!*message)
		return fail(EINTR, "cannot build %s: accel-cc ended without a word", name);
	return fail(ENOEXEC, "cannot build %s: %.*s", name, (int)strcspn(message, "\n"), message);
}

static int collect(const char *name, const struct files *files, int status,
		   struct build_result *result)
{
	size_t size;
	int ret = read_rest(files->log, 0, &result->log, &size);

	if (ret)
		return ret;
	if (!is_complete(files->program))
		return fail_build(name, result->log, status);
	ret = read_rest(files->inputs, 0, &result->inputs, &result->inputs_size);
	if (!ret)
		ret = read_rest(files->program, sizeof(struct rvaccel_embedded_program),
				&result->program, &size);
	if (!ret)
		result->size = size;
	return ret;
}

int build_run(const struct build_request *request, struct build_result *result)
{
	struct files files = { -1, -1, -1, -1 };
	int status = 0;
	int ret = create_file(&files.source) ?: create_file(&files.log);

	if (!ret)
		ret = create_file(&files.program) ?: create_file(&files.inputs);
	if (!ret)
		ret = write_source(request, files.source);
	if (!ret)
		ret = run(&request->options, &files, &status);
	if (!ret)
		ret = collect(request->options.name, &files, status, result);
	close_file(files.source);
	close_file(files.log);
	close_file(files.program);
	close_file(files.inputs);
	return ret;
}

void build_result_fini(struct build_result *result)
{
	free(result->program);
	free(result->log);
	free(result->inputs);
}
