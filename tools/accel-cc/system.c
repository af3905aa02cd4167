// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "common/sysinfo.h"
#include "system.h"

static char *temporary_directory;
static const char *child_name;
static volatile sig_atomic_t child, ending_signal, is_interruptible;

char *runtime_path(const char *name)
{
	char *path = path_beside_executable(g_build_filename(RUNTIME_DIRECTORY, name, NULL));

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		fail("the installation is incomplete: there is no %s", path);
	return path;
}

/* Safe in a signal handler. */
static void clean_up(void)
{
	const int directory = open(temporary_directory, O_RDONLY | O_DIRECTORY);
	struct dirent64 entries[16], *entry;
	char path[PATH_MAX + sizeof(entry->d_name)];

	/* NOLINTNEXTLINE(bugprone-signal-handler): it is a plain system call. */
	for (ssize_t size; (size = getdents64(directory, entries, sizeof(entries))) > 0;) {
		for (ssize_t offset = 0; offset < size; offset += entry->d_reclen) {
			entry = (void *)((char *)entries + offset);
			stpcpy(stpcpy(stpcpy(path, temporary_directory), "/"), entry->d_name);
			unlink(path);
		}
	}
	rmdir(temporary_directory);
	if (ending_signal) {
		signal(ending_signal, SIG_DFL);
		raise(ending_signal);
	}
}

/* Killing the child makes run() exit, and the exit handler removes the temporary files. */
static void forward_signal(int number)
{
	ending_signal = number;
	if (child)
		kill(child, number);
	else if (is_interruptible)
		clean_up();
}

void set_interruptible(bool on)
{
	is_interruptible = on;
	if (ending_signal)
		exit(EXIT_FAILURE);
}

char *temporary_path(const char *name)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
	GError *error = NULL;

	if (!temporary_directory) {
		temporary_directory = g_dir_make_tmp("accel-cc-XXXXXX", &error);
		if (!temporary_directory)
			fail("cannot make a temporary directory: %s", error->message);
		atexit(clean_up);
		for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
			if (signal(signals[i], forward_signal) == SIG_IGN)
				signal(signals[i], SIG_IGN);
	}
	return g_build_filename(temporary_directory, name, NULL);
}

GByteArray *read_file(const char *path)
{
	GError *error = NULL;
	char *contents;
	GStatBuf status;
	size_t size;

	if (!g_stat(path, &status) && status.st_size > G_MAXINT32)
		fail("%s has %jd bytes; the limit is 2 GiB", path, (intmax_t)status.st_size);
	if (!g_file_get_contents(path, &contents, &size, &error))
		fail("%s", error->message);
	return g_byte_array_new_take((guint8 *)contents, size);
}

void write_file(const char *path, const void *data, size_t size)
{
	/* Follow links, and never replace something like /dev/null. */
	const char *target = realpath(path, NULL) ?: path;
	GError *error = NULL;
	FILE *file;

	if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		file = fopen(path, "w");
		if (!file || fwrite(data, 1, size, file) != size || fclose(file))
			fail_errno("cannot write %s", path);
	} else if (!g_file_set_contents_full(target, data, size, G_FILE_SET_CONTENTS_CONSISTENT,
					     0666, &error)) {
		fail("cannot write %s: %s", path, error->message);
	}
}

void start_command(GStrvBuilder *command, bool verbose)
{
	char **argv = g_strv_builder_end(command);
	GError *error = NULL;
	GPid pid;

	for (char **word = argv; verbose && *word; word++)
		fprintf(stderr, "%s%c", g_shell_quote(*word), word[1] ? ' ' : '\n');
	if (ending_signal)
		exit(EXIT_FAILURE);
	if (!g_spawn_async(NULL, argv, NULL,
			   G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN |
				   G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
			   NULL, NULL, &pid, &error))
		fail("%s", error->message);
	child = pid;
	child_name = argv[0];
}

bool finish_command(void)
{
	int status = 0;

	if (waitpid(child, &status, 0) < 0)
		fail_errno("cannot wait for %s", child_name);
	child = 0;
	if (ending_signal)
		exit(EXIT_FAILURE);
	if (WIFSIGNALED(status))
		fail("%s died: %s", child_name, g_strsignal(WTERMSIG(status)));
	return !WEXITSTATUS(status);
}

bool run(GStrvBuilder *command, bool verbose)
{
	start_command(command, verbose);
	return finish_command();
}
