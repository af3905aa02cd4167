// SPDX-License-Identifier: MIT
/* The cache holds only complete entries, whatever happens to those who make them. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "process.h"

#define CACHED(...) ARGV(SOURCE_ROOT "/tools/setup/cached", __VA_ARGS__)

/* The recipe works in two steps, and runs its argument between them. */
static const char recipe[] = "echo run >>../runs; echo 1 >>data; eval \"$1\"; echo 2 >>data";

SETUP_FIXTURE(cache)
{
	enter_new_directory();
	setenv("ACCEL_CACHE_DIR", "cache", 1);
	write_script("recipe", recipe);
}

static char *entry_data(struct result result)
{
	return read_file(g_build_filename(g_strchomp(result.out), "data", NULL));
}

TEST_F(cache, an_entry_is_made_once)
{
	EXPECT_STREQ("", entry_data(process_run(CACHED("--path", "recipe"))));
	EXPECT_STREQ("1\n2\n", entry_data(process_run(CACHED("recipe"))));
	EXPECT_STREQ("1\n2\n", entry_data(process_run(CACHED("recipe"))));
	EXPECT_STREQ("run\n", read_file("cache/runs"));
}

TEST_F(cache, a_new_key_or_recipe_makes_a_new_entry)
{
	EXPECT_STREQ("1\n2\n", entry_data(process_run(CACHED("recipe"))));
	EXPECT_STREQ("1\nx\n2\n",
		     entry_data(process_run(CACHED("--key", "x", "recipe", "echo x >>data"))));
	write_script("recipe", "echo 3 >data");
	EXPECT_STREQ("3\n", entry_data(process_run(CACHED("recipe"))));
}

TEST_F(cache, so_does_a_change_to_a_part_that_the_recipe_names)
{
	write_script("recipe", "echo run >>../runs; . ../../part.sh");
	write_file("part.sh", "echo 1 >data");
	EXPECT_STREQ("1\n", entry_data(process_run(CACHED("recipe"))));
	write_file("other.sh", "");
	EXPECT_STREQ("1\n", entry_data(process_run(CACHED("recipe"))));
	write_file("part.sh", "echo 2 >data");
	EXPECT_STREQ("2\n", entry_data(process_run(CACHED("recipe"))));
	EXPECT_STREQ("run\nrun\n", read_file("cache/runs"));
}

TEST_F(cache, a_failed_recipe_leaves_no_entry)
{
	EXPECT_REJECTED(1, "could not make", process_run(CACHED("recipe", "exit 3")));
	EXPECT_STREQ("1\n2\n", entry_data(process_run(CACHED("recipe"))));
}

TEST_F(cache, a_killed_run_leaves_no_entry)
{
	EXPECT_EQ(-SIGKILL, process_run(CACHED("recipe", "kill -9 $PPID $$")).status);
	EXPECT_STREQ("1\n2\n", entry_data(process_run(CACHED("recipe"))));
}

/* Starts a second run while a first is held up at the gate, and returns how the second ended. */
static int run_two_at_once(const char *first_step)
{
	char *step = g_strdup_printf("%s; echo held; read x <../../gate", first_step);
	int messages[2];
	int sink = open("/dev/null", O_WRONLY);
	pid_t second;

	g_assert_true(!mkfifo("gate", 0600) && !pipe(messages));
	process_start(CACHED("recipe", step), -1, sink, messages[1]);
	read_until(messages[0], "held\n");
	second = process_start(CACHED("recipe"), -1, sink, messages[1]);
	read_until(messages[0], "waiting for another process");
	g_assert_true(write(open("gate", O_WRONLY), "\n", 1) == 1);
	return process_wait(second);
}

TEST_F(cache, a_second_run_waits_for_the_first)
{
	EXPECT_EQ(0, run_two_at_once(":"));
	EXPECT_STREQ("1\n2\n", entry_data(process_run(CACHED("recipe"))));
	EXPECT_STREQ("run\n", read_file("cache/runs"));
}

TEST_F(cache, a_recipe_that_outlives_its_run_spoils_nothing)
{
	EXPECT_EQ(0, run_two_at_once("kill -9 $PPID"));
	EXPECT_STREQ("1\n2\n", entry_data(process_run(CACHED("recipe"))));
	EXPECT_STREQ("run\nrun\n", read_file("cache/runs"));
}

TEST_HARNESS_MAIN
