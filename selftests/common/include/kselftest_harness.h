/* SPDX-License-Identifier: MIT */
/* The kernel's harness, with a longer time limit, slow cases, and assertions in helpers. */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include_next <kselftest_harness.h>

/* Time for a case to run on the debug kernel of a busy machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 400

/* The running case, which the assertions report to. Each case is a process of its own. */
__attribute__((weak)) struct __test_metadata *_metadata;

static inline void enter_case(struct __test_metadata *metadata)
{
	_metadata = metadata;
}

/* Every case starts in one of these two. */
#undef TEST
#define TEST(name)                     \
	static void name##_body(void); \
	__TEST_IMPL(name, -1)          \
	{                              \
		enter_case(_metadata); \
		name##_body();         \
	}                              \
	static void name##_body(void)

#undef FIXTURE_SETUP
#define FIXTURE_PARAMETERS(name) FIXTURE_DATA(name) * self, const FIXTURE_VARIANT(name) * variant
#define FIXTURE_SETUP(name)                                                                  \
	static void name##_setup_body(FIXTURE_PARAMETERS(name));                             \
	static void name##_setup(struct __test_metadata *metadata, FIXTURE_PARAMETERS(name)) \
	{                                                                                    \
		enter_case(metadata);                                                        \
		name##_setup_body(self, variant);                                            \
	}                                                                                    \
	static void name##_setup_body(FIXTURE_PARAMETERS(name))

/* clang-format off */
#define NO_SETUP(name) FIXTURE_SETUP(name) {}
#define NO_TEARDOWN(name) FIXTURE_TEARDOWN(name) {}

/* Fixtures with no data and no teardown. The body of the first's set-up follows the macro. */
#define SETUP_FIXTURE(name) FIXTURE(name){}; NO_TEARDOWN(name) FIXTURE_SETUP(name)
#define EMPTY_FIXTURE(name) FIXTURE(name){}; NO_TEARDOWN(name) NO_SETUP(name)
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
