// SPDX-License-Identifier: MIT
/* In a guest of accel-vm, has the host run the command, since an emulated CPU takes seconds. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../../lib/remote/remote_build.h"
#include "build.h"
#include "common/sysinfo.h"

static bool reads_stdin(const struct options *options)
{
	for (guint i = 0; i < options->inputs->len; i++)
		if (g_str_equal(g_array_index(options->inputs, struct input, i).path, "-"))
			return true;
	return false;
}

static void write_stream(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t count = write(fd, (const char *)bytes + done, size - done);

		if (count < 0)
			fail_errno("cannot write the output");
		done += count;
	}
}

/* Leaves a copy as standard input, for clang to read if the host declines. */
static void take_stdin(GByteArray *input)
{
	const int copy = memfd_create("stdin", MFD_CLOEXEC);
	guint8 block[BUFSIZ];
	ssize_t count;

	while ((count = read(STDIN_FILENO, block, sizeof(block))) > 0)
		g_byte_array_append(input, block, count);
	if (count < 0 || copy < 0)
		fail_errno("cannot read standard input");
	write_stream(copy, input->data, input->len);
	if (lseek(copy, 0, SEEK_SET) || dup2(copy, STDIN_FILENO) < 0)
		fail_errno("cannot read standard input");
}

static uint32_t describe_outputs(void)
{
	struct stat out, err;
	uint32_t flags = 0;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (isatty(fd))
			flags |= RVACCEL_BUILD_TERMINAL(fd);
	if (!fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	    out.st_dev == err.st_dev && out.st_ino == err.st_ino)
		flags |= RVACCEL_BUILD_ONE_OUTPUT;
	return flags;
}

static void rename_outputs(const struct iovec *list)
{
	const char *from = list->iov_base, *end = from + list->iov_len;

	while (from < end) {
		const char *to = strchr(from, 0) + 1;

		if (rename(from, to))
			fail_errno("cannot rename %s to %s", from, to);
		from = strchr(to, 0) + 1;
	}
}

void try_on_host(char **argv, const struct options *options)
{
	struct remote_reply reply;
	GByteArray *input;
	char **command;

	if (!remote_build_is_offered())
		return;
	input = g_byte_array_new();
	if (reads_stdin(options))
		take_stdin(input);
	command = g_strdupv(argv);
	command[0] = executable_path();
	if (!remote_build((const char **)command, input->data, input->len, describe_outputs(),
			  &reply))
		return;

	rename_outputs(&reply.parts[RVACCEL_BUILD_RENAMES]);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		write_stream(fd, reply.parts[fd].iov_base, reply.parts[fd].iov_len);
	exit(reply.exit_status);
}
