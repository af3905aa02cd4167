// SPDX-License-Identifier: MIT
/* The test runner, on made-up builds whose programs are lines of shell. */
#include <kselftest_harness.h>

#include "process.h"

/* One at a time, unless the arguments say otherwise, so that the order is known. */
#define RUN_TESTS(...) process_run(ARGV(SOURCE_ROOT "/tools/run-tests", "-j1", __VA_ARGS__))
#define PASSES "echo 1..1; echo ok 1 a"

struct program {
	const char *name;
	const char *script;
	const char *vm_option; /* NULL for the host */
	int timeout;
	bool slow;
};

/* accel-vm's stand-in records its first option in the file test-runs/boots. */
static void make_build(const struct program *programs, size_t count)
{
	char *directory = enter_new_directory();
	GString *json = g_string_new("[");

	write_script("accel-vm",
		     "echo $1 >>boots; while [ $1 != -- ]; do shift; done; shift; exec \"$@\"");
	for (const struct program *each = programs; each < programs + count; each++) {
		g_string_append_printf(json, "%s{\"name\": \"%s\", \"cmd\": [",
				       each == programs ? "" : ",", each->name);
		if (each->vm_option)
			g_string_append_printf(json, "\"%s/accel-vm\", \"%s\", \"--\", ", directory,
					       each->vm_option);
		g_string_append_printf(json,
				       "\"sh\", \"-c\", \"%s\"], \"suite\": [\"project:%s\"%s], "
				       "\"timeout\": %d, \"env\": {}, \"depends\": []}",
				       each->script, each->vm_option ? "guest" : "host",
				       each->slow ? ", \"project:slow\"" : "", each->timeout ?: 60);
	}
	g_mkdir_with_parents("meson-info", 0777);
	write_file("meson-info/intro-targets.json", "[]");
	write_file("meson-info/intro-tests.json", g_string_append(json, "]")->str);
}

/* The programs that a run passed, in order. */
#define PASSED(...) g_strjoinv(" ", all_matches("(?m)^ok \\d+ \\K.*", RUN_TESTS(__VA_ARGS__).out))

TEST(every_way_to_go_wrong_is_a_failure)
{
	static const struct {
		struct program program;
		const char *last_line;
	} cases[] = {
		{ { "fails", "echo 1..2; echo ok 1; echo not ok 2; exit 1" },
		  "1 passed, 1 failed" },
		{ { "skips", "echo 1..1; echo ok 1 a '#' SKIP why" }, "0 passed, 1 failed" },
		{ { "skips-all", "echo 1..0 '#' SKIP why" }, "0 passed, 1 failed" },
		{ { "no-plan", "echo ok 1" }, "1 passed, 1 failed" },
		{ { "stops-early", "echo 1..2; echo ok 1" }, "1 passed, 1 failed" },
		{ { "crashes", PASSES "; kill -9 $$" }, "1 passed, 1 failed" },
		{ { "exits-with-1", PASSES "; exit 1" }, "1 passed, 1 failed" },
		{ { "hangs", "sleep 1000", .timeout = 1 }, "0 passed, 1 failed" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct result result;

		make_build(&cases[i].program, 1);
		result = RUN_TESTS(".");
		EXPECT_EQ(1, result.status);
		EXPECT_CONTAINS(result.out, g_strdup_printf("\n%s\n", cases[i].last_line));
	}
}

TEST(programs_with_equal_options_share_a_boot)
{
	static const struct program programs[] = {
		{ "a", PASSES, "--root" },
		{ "b", PASSES, "--iommu" },
		{ "c", PASSES, "--root" },
		{ "d", PASSES },
	};
	struct result result;

	make_build(programs, ARRAY_SIZE(programs));
	result = RUN_TESTS(".");
	EXPECT_EQ(0, result.status);
	EXPECT_TRUE(g_str_has_suffix(result.out, "\n4 passed, 0 failed\n"));
	EXPECT_STREQ("--root\n--iommu\n", read_file("test-runs/boots"));
}

TEST(jobs_run_at_the_same_time)
{
	/* Opening a FIFO waits for its other end. */
	static const struct program programs[] = {
		{ "a", "echo >../../../fifo; " PASSES },
		{ "b", "cat ../../../fifo; " PASSES, "--root" },
	};

	make_build(programs, ARRAY_SIZE(programs));
	process_run(ARGV("mkfifo", "fifo"));
	EXPECT_CONTAINS(RUN_TESTS("--jobs", "2", ".").out, "\n2 passed, 0 failed\n");
	EXPECT_CONTAINS(RUN_TESTS("--jobs", "0", ".").err, "at least 1, not 0");
}

TEST(programs_after_a_dead_guest_get_a_new_one)
{
	static const struct program programs[] = {
		{ "a", PASSES "; kill -9 $PPID", "--root" },
		{ "b", PASSES, "--root" },
	};
	struct result result;

	make_build(programs, ARRAY_SIZE(programs));
	result = RUN_TESTS(".");
	EXPECT_CONTAINS(result.out, "\nnot ok 1 guest/a\n");
	EXPECT_CONTAINS(result.out, "\nok 2 guest/b\n");
	EXPECT_STREQ("--root\n--root\n", read_file("test-runs/boots"));
}

TEST(a_guest_that_fails_before_or_after_its_programs_fails_them)
{
	static const struct program program = { "a", PASSES, "--root" };

	make_build(&program, 1);
	write_script("accel-vm", "exit 125");
	EXPECT_CONTAINS(RUN_TESTS(".").out, "\n0 passed, 1 failed\n");
	write_script("accel-vm", "shift 2; \"$@\"; exit 125");
	EXPECT_CONTAINS(RUN_TESTS(".").out, "\n1 passed, 1 failed\n");
}

TEST(names_select_suites_and_programs)
{
	static const struct program programs[] = {
		{ "a", PASSES },
		{ "b", PASSES },
		{ "a", PASSES, "--root" },
	};
	struct result result;

	make_build(programs, ARRAY_SIZE(programs));
	EXPECT_CONTAINS(RUN_TESTS(".", "host").out, "\n2 passed");
	EXPECT_CONTAINS(RUN_TESTS(".", "b").out, "\n1 passed");
	EXPECT_CONTAINS(RUN_TESTS(".", "guest/a", "b").out, "\n2 passed");

	result = RUN_TESTS(".", "a", "c");
	EXPECT_FAILED(1, "no test is named 'c'", result);
	EXPECT_CONTAINS(result.err, "host: a b\n  guest: a\n");
}

TEST(a_suffix_selects_one_backend)
{
	static const struct program programs[] = {
		{ "a.emu", PASSES },
		{ "b.emu", PASSES },
		{ "c", PASSES },
		{ "a.drm", PASSES, "--root" },
	};

	make_build(programs, ARRAY_SIZE(programs));
	EXPECT_STREQ("host/a.emu guest/a.drm", PASSED(".", "a"));
	EXPECT_STREQ("host/a.emu", PASSED(".", "a.emu"));
	EXPECT_STREQ("host/a.emu host/b.emu", PASSED(".", "host.emu"));
	EXPECT_STREQ("guest/a.drm", PASSED(".", "drm"));
	EXPECT_EQ(1, RUN_TESTS(".", "c.emu").status);
}

TEST(options_add_to_the_default_set_and_repeat_nothing)
{
	static const struct program programs[] = {
		{ "a", PASSES, "--root" },
		{ "b", PASSES, "--root", .slow = true },
		{ "c", PASSES, "--debug-kernel" },
		{ "d", PASSES },
	};

	make_build(programs, ARRAY_SIZE(programs));
	EXPECT_STREQ("guest/a host/d", PASSED("."));
	EXPECT_STREQ("--root\n", read_file("test-runs/boots"));
	EXPECT_STREQ("guest/a guest/c", PASSED("--debug-kernel", "."));
	EXPECT_STREQ("guest/a guest/b guest/c host/d", PASSED("--slow", "."));
	unlink("test-runs/boots");
	EXPECT_STREQ("guest/a guest/b guest/a@newest guest/b@newest guest/c host/d",
		     PASSED("--all", "."));
	EXPECT_STREQ("--root\n--kernel=newest\n--debug-kernel\n", read_file("test-runs/boots"));
}

TEST(only_the_default_set_is_quick_and_has_a_budget)
{
	static const struct program program = { "a", "echo 1..1; echo ok 1 quick=$TEST_QUICK" };

	unsetenv("TEST_QUICK");
	make_build(&program, 1);
	EXPECT_MATCHES(RUN_TESTS(".").out, "quick=1$(?s:.*)the slowest: host/a \\d+ s\n.*budget");
	for (const char *const *word = ARGV("a", "--slow", "--all"); *word; word++) {
		const char *output = RUN_TESTS(".", *word).out;

		EXPECT_CONTAINS(output, "quick=\n");
		EXPECT_LACKS(output, "budget");
	}
}

TEST(a_suite_cannot_make_all_its_guest_programs_slow)
{
	static const struct program program = { "a", PASSES, "--root", .slow = true };

	make_build(&program, 1);
	EXPECT_CONTAINS(RUN_TESTS(".").err, "must keep a guest's program of: guest");
}

TEST_SLOW(a_slow_case_is_not_in_a_quick_run)
{
	EXPECT_FALSE(is_quick_run());
}

TEST(what_the_tests_depend_on_is_built_for_a_full_run_too)
{
	static const struct program program = { "a", PASSES };

	make_build(&program, 1);
	write_file("meson-info/intro-targets.json", "[{\"id\": \"k\", \"filename\": [\"k.elf\"]}]");
	process_run(ARGV("sed", "-i", "s/\\[]}/[\"k\"]}/", "meson-info/intro-tests.json"));
	EXPECT_STREQ("k.elf\n", RUN_TESTS("--targets", ".", "a").out);
	EXPECT_STREQ("all\nk.elf\n", RUN_TESTS("--targets", ".").out);
}

TEST_HARNESS_MAIN
