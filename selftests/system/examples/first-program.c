// SPDX-License-Identifier: MIT
#include <kselftest_harness.h>

#include "process.h"

#define EXAMPLE SOURCE_ROOT "/examples/first-program/"
#define COMMAND_PREFIX " *   "
#define IN_A_GUEST "accel-vm -- "

SETUP_FIXTURE(first_program)
{
	enter_new_directory();
	for (const char *const *name = ARGV("host.c", "kernel.c", "protocol.h"); *name; name++)
		write_file(*name, read_file(g_strconcat(EXAMPLE, *name, NULL)));
}

TEST_F(first_program, works_by_the_commands_in_its_header)
{
	struct result result = { 0 };
	unsigned int commands = 0;

	for (char **line = g_strsplit(read_file("host.c"), "\n", -1); *line; line++) {
		const char *command;

		if (!g_str_has_prefix(*line, COMMAND_PREFIX))
			continue;
		command = *line + strlen(COMMAND_PREFIX);
		if (!g_strcmp0(g_getenv("ACCEL_BACKEND"), "emu") &&
		    g_str_has_prefix(command, IN_A_GUEST))
			command += strlen(IN_A_GUEST);
		/* With eval, pkg-config's escapes hold if the build's path has spaces. */
		result = process_run(ARGV("sh", "-c", g_strdup_printf("eval \"%s\"", command)));
		ASSERT_EQ(0, result.status)
		TH_LOG("%s: %s", *line, result.err);
		EXPECT_STREQ("", result.err);
		commands++;
	}
	ASSERT_EQ(3, commands);
	EXPECT_STREQ("4 cores finished, 100003 values scaled, 0 wrong\n", result.out);
}

TEST_HARNESS_MAIN
