// SPDX-License-Identifier: MIT
/* The form of accel-bench's output, on the backend that ACCEL_BACKEND names. Speed plays no part. */
#include <kselftest_harness.h>

#include "process.h"

#define TIMEOUT 240
#define NUMBER " +[0-9]+\\.[0-9]{2}"
#define PERCENT " +[0-9]+%"

static bool has_line(const char *text, const char *pattern)
{
	return g_regex_match_simple(g_strdup_printf("^%s$", pattern), text, G_REGEX_MULTILINE, 0);
}

FIXTURE(bench){};

FIXTURE_SETUP(bench)
{
}

FIXTURE_TEARDOWN(bench)
{
}

TEST_F_TIMEOUT(bench, table_has_every_row, TIMEOUT)
{
	static const char *const kinds[] = { "stream", "to-vmem", "from-vmem" };
	static const char *const fair_rows[] = { "launch-alone", "launch-median", "launch-p95",
						 "share-equal",	 "share-queues",  "share-cores" };
	const struct result result = process_run(ARGV(ACCEL_BENCH, "--size", "2", "--runs", "2"));

	ASSERT_EQ(0, result.status) TH_LOG("%s", result.err);
	EXPECT_CONTAINS(result.out, g_strdup_printf("backend %s, 2 MiB", getenv("ACCEL_BACKEND")));
	for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
		for (int width = 256; width <= 4096; width *= 4) {
			const char *line =
				g_strdup_printf("tiles-%s-%d +GB/s%s +host memcpy%s 0.50",
						kinds[kind], width, NUMBER PERCENT,
						NUMBER PERCENT NUMBER " +");

			EXPECT_TRUE(has_line(result.out, line))
			TH_LOG("no %s in %s", line, result.out);
		}
	}
	EXPECT_TRUE(has_line(result.out, "il-nbody +M/s" NUMBER PERCENT
					 " +device C" NUMBER PERCENT NUMBER " +0.67"))
	TH_LOG("%s", result.out);
	for (size_t i = 0; i < G_N_ELEMENTS(fair_rows); i++) {
		const char *line = g_strdup_printf("fair-%s +./s%s +(time slices|greater)%s",
						   fair_rows[i], NUMBER PERCENT,
						   NUMBER PERCENT NUMBER NUMBER);

		EXPECT_TRUE(has_line(result.out, line)) TH_LOG("no %s in %s", line, result.out);
	}
}

TEST_F_TIMEOUT(bench, json_summarizes_the_chosen_rows_runs, TIMEOUT)
{
	static const char check[] =
		"import json, math, statistics, sys\n"
		"def close(a, b): return math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-4)\n"
		"rows = json.load(sys.stdin)['rows']\n"
		"assert [row['name'] for row in rows] == ['tiles-stream-256', 'tiles-to-vmem-1024']\n"
		"for row in rows:\n"
		"    for side in row['subject'], row['baseline']:\n"
		"        runs = side['runs']\n"
		"        assert len(runs) == 4 and min(runs) > 0\n"
		"        assert close(side['median'], statistics.median(runs))\n"
		"        assert close(side['spread'], (max(runs) - min(runs)) / side['median'])\n"
		"    assert close(row['ratio'], row['subject']['median'] / row['baseline']['median'])\n";
	const struct result result = process_run(ARGV(ACCEL_BENCH, "tiles-to-vmem-1", "--json",
						      "--size=1", "--runs=4", "tiles-stream-256"));
	struct result checked;

	ASSERT_EQ(0, result.status) TH_LOG("%s", result.err);
	checked = process_run_with_input(ARGV("python3", "-c", check), result.out, result.out_size);
	EXPECT_EQ(0, checked.status) TH_LOG("%s%s", checked.err, result.out);
}

TEST(bad_arguments_are_named)
{
	static const char *const cases[][2] = {
		{ "--size=0", "--size takes a number from 1 to 256, not '0'" },
		{ "--size=257", "not '257'" },
		{ "--runs=many", "--runs takes a number from 1 to 99, not 'many'" },
		{ "--fast", "--fast" },
		{ "bricks", "no row begins with 'bricks'" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		const struct result result = process_run(ARGV(ACCEL_BENCH, cases[i][0]));

		EXPECT_EQ(2, result.status);
		EXPECT_STREQ("", result.out);
		EXPECT_CONTAINS(result.err, cases[i][1]);
	}
}

TEST(help_and_version)
{
	const struct result help = process_run(ARGV(ACCEL_BENCH, "--help"));
	const struct result version = process_run(ARGV(ACCEL_BENCH, "--version"));

	EXPECT_EQ(0, help.status);
	EXPECT_CONTAINS(help.out, "tiles-from-vmem-4096");
	EXPECT_EQ(0, version.status);
	EXPECT_STREQ("accel-bench " RVACCEL_VERSION "\n", version.out);
}

TEST_HARNESS_MAIN
