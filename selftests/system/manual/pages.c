// SPDX-License-Identifier: MIT
/* What the man pages and the README repeat is still so. */
#include <kselftest_harness.h>

#include "process.h"

#define DOCUMENTATION SOURCE_ROOT "/Documentation/"
/* Options, and the commands that begin a line of --help. */
#define OPTION "(?<![\\w-])--?[a-zA-Z][\\w-]*"
#define COMMAND "(?<=^  )[a-z]+(?= [^\\n]*  )"
/* The options that head an entry of a man page's source. */
#define ENTRY "(?<=^``|^   ``|^``--help``, ``)--[a-z][\\w-]*(?=[^\\n]*``\\n   )"

static char *man_source(const char *name)
{
	return read_file(g_strconcat(DOCUMENTATION "man/", name, ".rst", NULL));
}

static void expect_all_listed(char **wanted, char **present, const char *where)
{
	ASSERT_NE(NULL, *wanted);
	for (; *wanted; wanted++) {
		EXPECT_TRUE(g_strv_contains((const char *const *)present, *wanted))
		TH_LOG("%s is not in %s", *wanted, where);
	}
}

FIXTURE(man)
{
	const char *help, *page;
};

FIXTURE_VARIANT(man)
{
	const char *tool;
};

FIXTURE_VARIANT_ADD(man, accel_bench){ "accel-bench" };
FIXTURE_VARIANT_ADD(man, accel_cc){ "accel-cc" };
FIXTURE_VARIANT_ADD(man, accel_vm){ "accel-vm" };
FIXTURE_VARIANT_ADD(man, accelctl){ "accelctl" };

FIXTURE_SETUP(man)
{
	const struct result result = process_run(ARGV(variant->tool, "--help"));

	ASSERT_EQ(0, result.status);
	self->help = result.out;
	self->page = man_source(variant->tool);
}

NO_TEARDOWN(man);

TEST_F(man, has_every_option_and_command_of_the_help)
{
	char **wanted = all_matches(OPTION "|" COMMAND, self->help);
	char **present = all_matches(OPTION "|(?<=^``)[a-z]+", self->page);

	expect_all_listed(wanted, present, "the man page");
}

TEST_F(man, has_no_long_option_that_the_help_lacks)
{
	char **wanted = all_matches(ENTRY, self->page);
	char **present = all_matches(OPTION, self->help);

	expect_all_listed(wanted, present, "--help");
}

TEST(libaccels_man_page_has_every_variable_that_the_library_reads)
{
	const struct result uses =
		process_run(ARGV("grep", "-rh", "--include=*.[ch]", "ACCEL_", SOURCE_ROOT "/lib",
				 SOURCE_ROOT "/qemu-device", SOURCE_ROOT "/tools/accel-cc",
				 SOURCE_ROOT "/tools/common"));
	char **wanted = all_matches("(?<=\")ACCEL_\\w+(?=\")", uses.out);
	char **present = all_matches("(?<=^``)ACCEL_\\w+", man_source("libaccel"));

	expect_all_listed(wanted, present, "libaccel's man page");
}

/* Sphinx checks the manual's own links, and that the index reaches every page. */
TEST(the_readme_links_nothing_that_is_missing)
{
	char **links = all_matches("(?<=\\]\\()[^)#]+", read_file(SOURCE_ROOT "/README.md"));

	ASSERT_NE(NULL, *links);
	for (; *links; links++) {
		EXPECT_EQ(0, access(g_build_filename(SOURCE_ROOT, *links, NULL), F_OK))
		TH_LOG("%s does not exist", *links);
	}
}

TEST_HARNESS_MAIN
