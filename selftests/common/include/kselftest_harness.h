/* SPDX-License-Identifier: MIT */
/* The kernel's harness, with a longer time limit, slow cases, and fixtures that lack a part. */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include_next <kselftest_harness.h>

/* Time for a case to run on the debug kernel of a busy machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 400

/* clang-format off */
#define NO_SETUP(name) FIXTURE_SETUP(name) {}
#define NO_TEARDOWN(name) FIXTURE_TEARDOWN(name) {}
/* clang-format on */

/* Whether this is the default set of tools/dev test, which has a budget of time. */
static inline bool is_quick_run(void)
{
	return getenv("TEST_QUICK");
}

/* How many rounds of a repetitive test to run. */
#define ROUNDS_OF(full) (is_quick_run() ? ((full) + 4) / 5 : (full))

/* For each slow case or variant, the harness's option that excludes it. */
static char *slow_options[64];
static int slow_count;

#define MARK_SLOW(option, name)                                         \
	static void __attribute__((constructor)) mark_slow_##name(void) \
	{                                                               \
		slow_options[slow_count++] = option #name;              \
	}

/* The default set leaves these out. */
#define TEST_SLOW(name) MARK_SLOW("-T", name) TEST(name)
#define TEST_F_SLOW(fixture, name) MARK_SLOW("-T", name) TEST_F(fixture, name)
#define SLOW_VARIANT(name) MARK_SLOW("-V", name)

#undef TEST_HARNESS_MAIN
#define TEST_HARNESS_MAIN                                                               \
	int main(int argc, char **argv)                                                 \
	{                                                                               \
		const int count = argc + (is_quick_run() ? slow_count : 0);             \
		char *arguments[count + 1];                                             \
                                                                                        \
		memcpy(arguments, argv, argc * sizeof(*argv));                          \
		memcpy(arguments + argc, slow_options, (count - argc) * sizeof(*argv)); \
		arguments[count] = NULL;                                                \
		return test_harness_run(count, arguments);                              \
	}

#endif
