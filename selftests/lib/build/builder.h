/* SPDX-License-Identifier: MIT */
/* Building source without a device, in a directory and with a cache of the case's own. */
#ifndef SELFTESTS_BUILD_BUILDER_H
#define SELFTESTS_BUILD_BUILDER_H

#include <accel.h>
#include <glib/gstdio.h>
#include <kselftest_harness.h>

#include "process.h"

#define KERNEL "ACCEL_KERNEL void kernel(void) {}\n"
/* A program that holds the string that the macro WORD stands for. */
#define WORD_PROGRAM "char word[] = \"<\" WORD \">\";\n" KERNEL
#define CACHE "cache/kernels"
/* accel-cc needs a temporary directory for clang's output, so with this only a hit succeeds. */
#define NO_TMPDIR "/proc/none"

#define OPTIONS(...) \
	(&(struct accel_build_options){ .size = sizeof(struct accel_build_options), __VA_ARGS__ })
#define WITH(...) OPTIONS(.arguments = ARGV(__VA_ARGS__))

#define EXPECT_BUILT(outcome)                                      \
	do {                                                       \
		const struct built checked = outcome;              \
		ASSERT_EQ(0, checked.result)                       \
		TH_LOG("%s\n%s", accel_last_error(), checked.log); \
	} while (0)

#define EXPECT_WORD(word, outcome)                        \
	do {                                              \
		const struct built holder = outcome;      \
		EXPECT_BUILT(holder);                     \
		EXPECT_TRUE(holds(holder, "<" word ">")); \
	} while (0)

#define EXPECT_REFUSED(code, text, outcome)                \
	do {                                               \
		EXPECT_EQ(-(code), (outcome).result);      \
		EXPECT_CONTAINS(accel_last_error(), text); \
	} while (0)

#define EXPECT_MISS(source, options) \
	EXPECT_REFUSED(ENOEXEC, "temporary directory", build_without_clang(source, options))

#define BUILD_FIXTURE(name)                                                                       \
	SETUP_FIXTURE(name)                                                                       \
	{                                                                                         \
		setenv("ACCEL_CACHE_DIR", g_strconcat(enter_new_directory(), "/cache", NULL), 1); \
	}

struct built {
	int result;
	void *data;
	size_t size;
	char *log;
};

static inline struct built build(const char *source, const struct accel_build_options *options)
{
	struct built built = { 0 };

	built.result = accel_compile(source, options, &built.data, &built.size, &built.log);
	return built;
}

static inline struct built build_without_clang(const char *source,
					       const struct accel_build_options *options)
{
	const char *usual = g_strdup(g_getenv("TMPDIR"));
	struct built built;

	setenv("TMPDIR", NO_TMPDIR, 1);
	built = build(source, options);
	setenv("TMPDIR", usual ?: "/tmp", 1);
	return built;
}

static inline bool holds(struct built built, const char *text)
{
	return memmem(built.data, built.size, text, strlen(text));
}

#endif
