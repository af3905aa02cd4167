// SPDX-License-Identifier: MIT
/* examples/ci/job.sh, with this checkout's build and cache standing for a restored one. */
#include <kselftest_harness.h>

#include "process.h"

#define JOB SOURCE_ROOT "/examples/ci/job.sh"
#define TUTORIAL SOURCE_ROOT "/examples/tutorial/"
#define RESULT "y = 1, 3, 5, and so on to 199999\n"

DIRECTORY_FIXTURE(ci);

/* The host's program says which backend it has, and fails on the one that is named. */
static struct result run_job(const char *failing_backend)
{
	static const char reporter[] = "#include <stdlib.h>\n"
				       "#include <string.h>\n"
				       "__attribute__((destructor)) static void report(void) {\n"
				       "	const char *name;\n"
				       "	check(accel_backend_get_active(&name));\n"
				       "	printf(\"on %%s\\n\", name);\n"
				       "	fflush(stdout);\n"
				       "	if (!strcmp(name, \"%s\")) _Exit(7);\n"
				       "}\n";

	write_file("saxpy.c", read_file(TUTORIAL "saxpy.c"));
	write_file("host.c", g_strconcat(read_file(TUTORIAL "host.c"),
					 g_strdup_printf(reporter, failing_backend), NULL));
	g_setenv("RVACCEL_DIR", SOURCE_ROOT, true);
	g_setenv("ACCEL_BUILD_DIR", BUILD_ROOT, true);
	g_setenv("ACCEL_CACHE_DIR", g_build_filename(g_get_home_dir(), ".cache/rvaccel", NULL),
		 false);
	return process_run(ARGV(JOB));
}

TEST_F(ci, the_job_tests_on_emu_and_then_in_a_guest)
{
	const struct result result = run_job("neither");

	EXPECT_SUCCEEDED(result);
	EXPECT_STREQ(RESULT "on emu\n" RESULT "on drm\n", result.out);
}

TEST_F(ci, a_failure_on_either_backend_fails_the_job)
{
	struct result result = run_job("emu");

	EXPECT_EQ(7, result.status);
	EXPECT_STREQ(RESULT "on emu\n", result.out);
	result = run_job("drm");
	EXPECT_EQ(7, result.status);
	EXPECT_CONTAINS(result.out, "on drm\n");
}

TEST_F(ci, the_key_changes_with_the_recipes_alone)
{
	struct result first;

	EXPECT_NE(0, process_run(ARGV(JOB, "key")).status);

	ASSERT_EQ(0, g_mkdir_with_parents("rvaccel/tools/setup/recipes", 0777));
	write_file("rvaccel/tools/setup/recipes/qemu", "one");
	first = process_run(ARGV(JOB, "key"));
	ASSERT_EQ(0, first.status);
	EXPECT_TRUE(g_regex_match_simple("^[0-9a-f]{16}$", first.out, 0, 0));

	write_file("rvaccel/meson.build", "changed");
	EXPECT_STREQ(first.out, process_run(ARGV(JOB, "key")).out);
	write_file("rvaccel/tools/setup/recipes/qemu", "two");
	EXPECT_STRNE(first.out, process_run(ARGV(JOB, "key")).out);
}

TEST_HARNESS_MAIN
