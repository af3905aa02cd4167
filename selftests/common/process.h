/* SPDX-License-Identifier: MIT */
/* Other processes, files and their text. Each case is a process of its own, so nothing is freed. */
#ifndef PROCESS_H
#define PROCESS_H

#include <err.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FORMAT(...) g_strdup_printf(__VA_ARGS__)

/* An assertion for code that runs outside the harness. */
#define REQUIRE(condition)       \
	((condition) ? (void)0 : \
		       errx(EXIT_FAILURE, "%s:%d: not so: %s", __FILE__, __LINE__, #condition))

#define ASSERT_SUCCEEDED(result) ASSERT_EQ(0, (result).status) TH_LOG("%s", (result).err)
#define EXPECT_SUCCEEDED(result) EXPECT_EQ(0, (result).status) TH_LOG("%s", (result).err)

#define EXPECT_CONTAINS(text, part)                            \
	do {                                                   \
		EXPECT_TRUE(strstr(text, part))                \
		TH_LOG("\"%s\" is not in \"%s\"", part, text); \
	} while (0)

#define EXPECT_LACKS(text, part)                           \
	do {                                               \
		EXPECT_FALSE(strstr(text, part))           \
		TH_LOG("\"%s\" is in \"%s\"", part, text); \
	} while (0)

#define EXPECT_MATCHES(text, pattern)                                                  \
	do {                                                                           \
		EXPECT_TRUE(g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0)) \
		TH_LOG("\"%s\" does not match \"%s\"", pattern, text);                 \
	} while (0)

/* The command exited with that status, and the message is part of its errors. */
#define EXPECT_FAILED(code, message, outcome)         \
	do {                                          \
		const struct result failed = outcome; \
		EXPECT_EQ(code, failed.status);       \
		EXPECT_CONTAINS(failed.err, message); \
	} while (0)

/* As EXPECT_FAILED(), and the command wrote no output. */
#define EXPECT_REJECTED(code, message, outcome)         \
	do {                                            \
		const struct result rejected = outcome; \
		EXPECT_FAILED(code, message, rejected); \
		EXPECT_STREQ("", rejected.out);         \
	} while (0)

/* A fixture whose cases each start in a new directory. */
#define DIRECTORY_FIXTURE(name)        \
	SETUP_FIXTURE(name)            \
	{                              \
		enter_new_directory(); \
	}

/* A running command, and pipes to its input and from both of its outputs. */
struct child {
	pid_t pid;
	int in, out;
};

struct result {
	int status; /* the exit status, or minus the signal that ended it */
	char *out;
	size_t out_size;
	char *err;
};

/* A stream given as -1 is /dev/null for input, and the test's own for output. */
pid_t process_start(const char *const *argv, int in, int out, int err);
struct child process_start_piped(const char *const *argv);
/* As fork(), but the child does not outlive a test that fails. */
pid_t fork_tied(void);
/* Zeroed memory that children share. */
void *share_memory(size_t size);
/* Returns the exit status, or minus the signal. A pid of -1 is any child. */
int process_wait(pid_t pid);
struct result process_run_with_input(const char *const *argv, const void *input, size_t size);
struct result process_run(const char *const *argv);

/* Runs the function on that many threads at once. Returns how many did not return NULL. */
unsigned int run_threads(unsigned int count, void *(*function)(void *), void *data);

/* Has later commands load a module first, even if its path has spaces. */
void preload(const char *module);

/* Reads until the text has been seen or the stream ends, and returns all that was read. */
char *read_until(int fd, const char *text);

/* Creates and enters a directory whose name needs quoting everywhere. Returns its path. */
char *enter_new_directory(void);
void write_file(const char *path, const char *text);
void write_script(const char *path, const char *commands);
/* Returns "" if there is no such file. */
char *read_file(const char *path);
/* As read_file(), but any error ends the test. */
char *require_file(const char *path);
/* These two are for the kernel's files. The second ends the test if the kernel refuses. */
bool write_attribute(const char *path, const char *text);
void set_attribute(const char *path, const char *text);
/* The number after a key in a file such as /proc/meminfo. */
uint64_t read_number(const char *path, const char *key);

/* Ends with NULL. In the pattern, ^ and $ match at each line. */
char **all_matches(const char *pattern, const char *text);

#endif
