// SPDX-License-Identifier: MIT
/* The commands of the tutorial and the README. */
#include <kselftest_harness.h>

#include "process.h"

#define TUTORIAL SOURCE_ROOT "/examples/tutorial/"
#define PROMPT "$ "
/* How the tutorial's program begins an error. */
#define FAILURE "host: "

static struct result run_command(const char *command)
{
	/* With eval, pkg-config's escapes hold if the build's path has spaces. */
	if (strstr(command, "pkg-config"))
		command = g_strdup_printf("eval \"%s\"", command);
	return process_run(ARGV("sh", "-c", g_strconcat("exec 2>&1; ", command, NULL)));
}

/* Takes the lines up to the next command, comment or blank line, as a pattern. */
static char *take_output(char ***line)
{
	GString *output = g_string_new(NULL);

	for (; **line && ***line && ***line != '#' && !g_str_has_prefix(**line, PROMPT); ++*line)
		g_string_append_printf(output, "%s\n", **line);
	g_string_replace(output, "...", "*", 0);
	return output->str;
}

TEST(the_readme_shows_the_tutorials_kernel_and_commands)
{
	const char *readme = read_file(SOURCE_ROOT "/README.md");
	const char *commands = read_file(TUTORIAL "commands.txt");
	const char *kernel = strstr(read_file(TUTORIAL "saxpy.c"), "#include");
	char **block = g_strsplit(readme, "cd examples/tutorial\n", 2);
	unsigned int count = 0;

	ASSERT_NE(NULL, kernel);
	EXPECT_CONTAINS(readme, kernel);
	ASSERT_EQ(2, g_strv_length(block));
	for (char **line = g_strsplit(block[1], "\n", -1); *line && **line != '`'; line++) {
		const char *command = g_strchomp(g_strsplit(*line, "#", 2)[0]);

		EXPECT_CONTAINS(commands, g_strconcat("\n" PROMPT, command, "\n", NULL));
		count++;
	}
	EXPECT_NE(0, count);
}

SETUP_FIXTURE(tutorial)
{
	enter_new_directory();
	for (const char *const *name = ARGV("host.c", "saxpy.c"); *name; name++)
		write_file(*name, read_file(g_strconcat(TUTORIAL, *name, NULL)));
}

TEST_F(tutorial, each_command_prints_what_the_page_shows)
{
	char **line = g_strsplit(read_file(TUTORIAL "commands.txt"), "\n", -1);
	unsigned int count = 0;

	while (*line) {
		const char *command = *line++, *expected;
		struct result result;

		if (!g_str_has_prefix(command, PROMPT))
			continue;
		expected = take_output(&line);
		result = run_command(command + strlen(PROMPT));
		EXPECT_TRUE(g_pattern_match_simple(expected, result.out))
		TH_LOG("%s printed: %s", command, result.out);
		ASSERT_EQ(g_str_has_prefix(expected, FAILURE), result.status)
		TH_LOG("%s", command);
		count++;
	}
	EXPECT_NE(0, count);
}

TEST_HARNESS_MAIN
