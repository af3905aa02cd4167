/* SPDX-License-Identifier: MIT */
/* Running the tools under test. Each case is a process of its own, so nothing is freed. */
#ifndef PROCESS_H
#define PROCESS_H

#include <glib.h>
#include <sys/types.h>

#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define EXPECT_CONTAINS(text, part)                            \
	do {                                                   \
		EXPECT_TRUE(strstr(text, part))                \
		TH_LOG("\"%s\" is not in \"%s\"", part, text); \
	} while (0)

struct result {
	int status; /* the exit status, or minus the signal that ended it */
	char *out;
	size_t out_size;
	char *err;
};

/* A stream given as -1 is /dev/null for input, and the test's own for output. */
pid_t process_start(const char *const *argv, int in, int out, int err);
/* Returns the exit status, or minus the signal. */
int process_wait(pid_t pid);
struct result process_run_with_input(const char *const *argv, const void *input, size_t size);
struct result process_run(const char *const *argv);

/* Has later commands load a module first, even if its path has spaces. */
void preload(const char *module);

/* Reads until the text has been seen or the stream ends, and returns all that was read. */
char *read_until(int fd, const char *text);

/* Makes a new directory, whose name needs quoting everywhere, the current one. */
char *enter_new_directory(void);
void write_file(const char *path, const char *text);
void write_script(const char *path, const char *commands);
/* Returns "" if there is no such file. */
char *read_file(const char *path);

#endif
