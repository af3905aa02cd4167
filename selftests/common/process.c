// SPDX-License-Identifier: MIT
#include "process.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void prepare_child(void *unused)
{
	/* The tests send these signals, and may have inherited SIG_IGN for them. */
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

pid_t process_start(const char *const *argv, int in, int out, int err)
{
	GError *error = NULL;
	pid_t pid;

	g_spawn_async_with_fds(NULL, (char **)argv, NULL,
			       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, prepare_child, NULL,
			       &pid, in, out, err, &error);
	g_assert_no_error(error);
	return pid;
}

struct child process_start_piped(const char *const *argv)
{
	int in[2], out[2];
	pid_t pid;

	g_assert_false(pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC));
	pid = process_start(argv, in[0], out[1], out[1]);
	close(in[0]);
	close(out[1]);
	return (struct child){ pid, in[1], out[0] };
}

pid_t fork_tied(void)
{
	const pid_t child = fork();

	g_assert_no_errno(child);
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

void *share_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	REQUIRE(memory != MAP_FAILED);
	return memory;
}

int process_wait(pid_t pid)
{
	int status;

	g_assert_true(waitpid(pid, &status, 0) > 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static char *memory_file_contents(int fd, size_t *size)
{
	char *text;

	g_assert_true(
		g_file_get_contents(g_strdup_printf("/proc/self/fd/%d", fd), &text, size, NULL));
	close(fd);
	return text;
}

struct result process_run_with_input(const char *const *argv, const void *input, size_t size)
{
	int in = memfd_create("in", MFD_CLOEXEC);
	int out = memfd_create("out", MFD_CLOEXEC);
	int err = memfd_create("err", MFD_CLOEXEC);
	struct result result;

	g_assert_true(pwrite(in, input, size, 0) == (ssize_t)size);
	result.status = process_wait(process_start(argv, in, out, err));
	result.out = memory_file_contents(out, &result.out_size);
	result.err = memory_file_contents(err, NULL);
	close(in);
	return result;
}

struct result process_run(const char *const *argv)
{
	return process_run_with_input(argv, "", 0);
}

unsigned int run_threads(unsigned int count, void *(*function)(void *), void *data)
{
	unsigned int failures = 0;
	pthread_t threads[count];
	void *result;

	for (unsigned int i = 0; i < count; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, function, data));
	for (unsigned int i = 0; i < count; i++)
		failures += pthread_join(threads[i], &result) || result;
	return failures;
}

void preload(const char *module)
{
	const int fd = open(module, O_RDONLY | O_CLOEXEC);

	g_assert_no_errno(fd);
	setenv("LD_PRELOAD", g_strdup_printf("/proc/%d/fd/%d", getpid(), fd), 1);
}

char *read_until(int fd, const char *text)
{
	GString *seen = g_string_new(NULL);
	char byte;

	while (!g_str_has_suffix(seen->str, text) && read(fd, &byte, 1) == 1)
		g_string_append_c(seen, byte);
	return g_string_free(seen, FALSE);
}

char *enter_new_directory(void)
{
	char name[] = "a b,c:'d XXXXXX";

	g_assert_true(g_mkdtemp(name) && !chdir(name));
	return realpath(".", NULL);
}

void write_file(const char *path, const char *text)
{
	g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

void write_script(const char *path, const char *commands)
{
	write_file(path, g_strdup_printf("#!/bin/sh\n%s\n", commands));
	g_assert_no_errno(chmod(path, 0755));
}

char *read_file(const char *path)
{
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : "";
}

char *require_file(const char *path)
{
	g_autoptr(GError) error = NULL;
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, &error);
	g_assert_no_error(error);
	return text;
}

bool write_attribute(const char *path, const char *text)
{
	const int fd = open(path, O_WRONLY | O_CLOEXEC);
	const bool written = fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	if (fd >= 0)
		close(fd);
	return written;
}

void set_attribute(const char *path, const char *text)
{
	if (!write_attribute(path, text))
		err(EXIT_FAILURE, "writing '%s' to %s", text, path);
}

uint64_t read_number(const char *path, const char *key)
{
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL) || !*text || !strstr(text, key))
		errx(EXIT_FAILURE, "cannot read '%s' in %s", key, path);
	return strtoull(strstr(text, key) + strlen(key), NULL, 10);
}

char **all_matches(const char *pattern, const char *text)
{
	GStrvBuilder *found = g_strv_builder_new();
	GMatchInfo *match;

	g_regex_match(g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL), text, 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL))
		g_strv_builder_add(found, g_match_info_fetch(match, 0));
	return g_strv_builder_end(found);
}
