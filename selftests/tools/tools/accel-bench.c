// SPDX-License-Identifier: MIT
/* accel-bench's output and errors, on the backend that ACCEL_BACKEND names. Speed plays no part. */
#include <kselftest_harness.h>

#include "process.h"

#define NUMBER " +[0-9]+\\.[0-9]{2}"
#define PERCENT " +[0-9]+%"

static bool has_line(const char *text, const char *pattern)
{
	return g_regex_match_simple(g_strdup_printf("^%s$", pattern), text, G_REGEX_MULTILINE, 0);
}

EMPTY_FIXTURE(bench);

static bool is_emu(void)
{
	return g_str_equal(getenv("ACCEL_BACKEND"), "emu");
}

/* One of each kind of row, but for OpenCL's, whose packages only tools/dev bench installs. */
static const struct {
	const char *name, *unit, *baseline, *goal;
	bool needs_guest;
} sample_rows[] = {
	{ "c-crc32", "1/s", "host C", "at least +0.35" },
	{ "qemu-crc32", "1/s", "qemu-riscv64", "at least +1.00" },
	{ "hostmem-crc32", "1/s", "device memory", "at least +0.50" },
	{ "threads-matmul", "1/s", "one thread", "at least +1.70" },
	{ "grid-saxpy", "M/s", "host loop", "at least +0.30" },
	{ "grid-matvec-warps", "M/s", "thread a row", "at least +0.50" },
	{ "build-small", "ms", "clang -c", "at most +1.90" },
	{ "build-branches", "ms", "fewer", "at most +12.00" },
	{ "guest-cache-miss", "ms", "on the host", "at most +3.00", true },
	{ "first-run-sha256", "ms", "second run", "at most +1.50" },
	{ "reload-printf", "ms", "kept loaded", "at most +1.25" },
	{ "launch-stream", "us", "NVMe read", "at most +0.25", true },
	{ "launch-busy-group", "us", "NVMe read", "at most +1.00", true },
	{ "launch-queued", "us", "null ioctl", "at most +4.00", true },
	{ "interrupt", "us", "NVMe read", "at most +1.00", true },
	{ "copy-buffer-to-device", "GB/s", "host memcpy", "at least +0.70" },
	{ "copy-malloc-from-device", "GB/s", "guest memcpy", "at least +3.00", true },
	{ "scale-buffers", "us", "fewer", "at most +1.25" },
	{ "scale-processes", "ms", "fewer", "at most +1.25", true },
	{ "scale-launch", "us", "fewer", "at most +1.25" },
	{ "idle-device", "%", "a core", "at most +0.01" },
	{ "memory-freed", "MiB", "allocated", "at most +0.01" },
	{ "tiles-stream-256", "GB/s", "host memcpy", "at least +0.50" },
	{ "tiles-to-vmem-1024", "GB/s", "host memcpy", "at least +0.50" },
	{ "tiles-from-vmem-4096", "GB/s", "host memcpy", "at least +0.50" },
	{ "il-nbody", "M/s", "device C", "at least +0.67" },
	{ "fair-launch-p95", "1/s", "time slices", "at least +0.20" },
	{ "fair-share-queues", "M/s", "greater", "at least +0.83" },
};

/* In a guest, a quick run takes one row that computes and one that needs the driver. */
static bool is_chosen(size_t row)
{
	if (is_emu())
		return !sample_rows[row].needs_guest;
	return !is_quick_run() ||
	       g_strv_contains(ARGV("c-crc32", "launch-stream"), sample_rows[row].name);
}

TEST_F(bench, table_has_the_chosen_rows)
{
	GStrvBuilder *command = g_strv_builder_new();
	struct result result;

	g_strv_builder_add_many(command, ACCEL_BENCH, "--size", "1", "--runs", "1", NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(sample_rows); i++) {
		if (is_chosen(i))
			g_strv_builder_add(command, sample_rows[i].name);
	}
	result = process_run((const char *const *)g_strv_builder_end(command));
	ASSERT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.out, g_strdup_printf("backend %s, 1 MiB", getenv("ACCEL_BACKEND")));
	EXPECT_EQ(!is_emu(), has_line(result.out, "backend .*, accelerator (kvm|tcg)"));
	for (size_t i = 0; i < G_N_ELEMENTS(sample_rows); i++) {
		const char *line = g_strdup_printf("%s +%s%s +%s%s +%s +(yes|NO)",
						   sample_rows[i].name, sample_rows[i].unit,
						   NUMBER PERCENT, sample_rows[i].baseline,
						   NUMBER PERCENT NUMBER, sample_rows[i].goal);

		EXPECT_EQ(is_chosen(i), has_line(result.out, line))
		TH_LOG("%s in %s", line, result.out);
	}
	EXPECT_TRUE(has_line(result.out,
			     "geometric mean of 1 c- rows" NUMBER " +at least +0.70 +(yes|NO)"))
	TH_LOG("%s", result.out);
}

TEST_F(bench, traces_and_profiles_are_compared_with_neither)
{
	static const char *const rows[] = { "trace-fill +us", "profile-loop-sampled +ns",
					    "profile-loop-counted +ns" };
	const struct result result = process_run(
		ARGV(ACCEL_BENCH, "--size=1", "--runs=1", "trace-fill", "profile-loop"));

	ASSERT_SUCCEEDED(result);
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		const char *line = g_strconcat(rows[i],
					       NUMBER PERCENT " +off" NUMBER PERCENT NUMBER " *",
					       NULL);

		EXPECT_TRUE(has_line(result.out, line)) TH_LOG("%s in %s", line, result.out);
	}
}

TEST_F(bench, json_summarizes_the_chosen_rows_runs)
{
	static const char check[] =
		"import json, math, statistics, sys\n"
		"def close(a, b): return math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-4)\n"
		"def check_verdict(of, bound):\n"
		"    assert of['bound'] == bound\n"
		"    above = of['ratio'] > of['goal']\n"
		"    assert close(of['ratio'], of['goal']) or of['met'] == (above == (bound == 'at least'))\n"
		"report = json.load(sys.stdin)\n"
		"assert report['accelerator'] in ([None] if report['backend'] == 'emu' else ['kvm', 'tcg'])\n"
		"rows = report['rows']\n"
		"assert [row['name'] for row in rows] == ['c-stencil', 'c-fib', 'scale-jobs',\n"
		"                                         'tiles-stream-256', 'tiles-to-vmem-1024']\n"
		"for row in rows:\n"
		"    for side in row['subject'], row['baseline']:\n"
		"        runs = side['runs']\n"
		"        assert len(runs) == 4 and min(runs) > 0\n"
		"        assert close(side['median'], statistics.median(runs))\n"
		"        assert close(side['spread'], (max(runs) - min(runs)) / side['median'])\n"
		"    assert close(row['ratio'], row['subject']['median'] / row['baseline']['median'])\n"
		"    check_verdict(row, 'at most' if row['unit'] == 'us' else 'at least')\n"
		"assert rows[3]['baseline'] == rows[4]['baseline']\n"
		"summary, = report['summaries']\n"
		"ratios = [row['ratio'] for row in rows[:2]]\n"
		"assert close(summary['geometric_mean']['ratio'], statistics.geometric_mean(ratios))\n"
		"assert close(summary['least']['ratio'], min(ratios))\n"
		"check_verdict(summary['geometric_mean'], 'at least')\n";
	const struct result result =
		process_run(ARGV(ACCEL_BENCH, "tiles-to-vmem-1", "--json", "--size=1", "--runs=4",
				 "tiles-stream-256", "scale-jobs", "c-fib", "c-*ncil"));
	struct result checked;

	ASSERT_SUCCEEDED(result);
	checked = process_run_with_input(ARGV("python3", "-c", check), result.out, result.out_size);
	EXPECT_EQ(0, checked.status) TH_LOG("%s%s", checked.err, result.out);
}

TEST_F(bench, a_wrong_result_fails_the_command)
{
	static const char *const rows[] = { "c-crc32",		 "c-matmul",	 "grid-saxpy",
					    "grid-matvec-warps", "scale-blocks", "scale-buffers" };

	preload(WRONG_RESULTS);
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		EXPECT_REJECTED(1, "a wrong result",
				process_run(ARGV(ACCEL_BENCH, "--size=1", "--runs=1", rows[i])));
}

TEST(a_missing_peer_is_named)
{
	static const char *const cases[][2] = {
		{ "qemu-fib", "needs qemu-riscv64, which is not on PATH" },
		{ "grid-reduce-oclgrind", "needs oclgrind, which is not on PATH" },
	};

	setenv("PATH", "/nonexistent", 1);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		EXPECT_REJECTED(1, cases[i][1], process_run(ARGV(ACCEL_BENCH, cases[i][0])));
}

TEST(bad_arguments_are_named)
{
	static const char *const cases[][2] = {
		{ "--size=0", "--size takes a number from 1 to 256, not '0'" },
		{ "--size=257", "not '257'" },
		{ "--runs=many", "--runs takes a number from 1 to 99, not 'many'" },
		{ "--fast", "--fast" },
		{ "bricks", "no row begins with 'bricks'" },
		{ "interrupt", "interrupt needs a guest, but ACCEL_BACKEND is emu" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		EXPECT_REJECTED(2, cases[i][1], process_run(ARGV(ACCEL_BENCH, cases[i][0])));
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
