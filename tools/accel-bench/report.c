// SPDX-License-Identifier: MIT
/* Prints results. Every string comes from this program's own tables, and needs no escaping. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "guest.h"

#define JSON_FORMAT 1

struct summary {
	double median;
	double spread; /* the range, as a fraction of the median, or zero if that is zero */
};

struct family_summary {
	unsigned int count; /* of its rows that were measured */
	double mean, least;
	const char *least_row;
};

static int compare_rates(const void *first, const void *second)
{
	const double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

static struct summary summarize(const double *rates, unsigned int runs)
{
	double sorted[MAX_RUNS], median;

	memcpy(sorted, rates, runs * sizeof(*rates));
	qsort(sorted, runs, sizeof(*sorted), compare_rates);
	median = (sorted[(runs - 1) / 2] + sorted[runs / 2]) / 2;
	return (struct summary){ median, median ? (sorted[runs - 1] - sorted[0]) / median : 0 };
}

static double ratio_of(const struct result *result, unsigned int runs)
{
	return summarize(result->subject, runs).median / summarize(result->baseline, runs).median;
}

static struct family_summary summarize_family(const struct family *family,
					      const struct result *results, size_t count,
					      unsigned int runs)
{
	struct family_summary summary = { .least = INFINITY, .least_row = "" };
	double logarithms = 0;

	for (size_t i = 0; i < count; i++) {
		const double ratio = ratio_of(&results[i], runs);

		if (!g_str_has_prefix(results[i].row->name, family->prefix))
			continue;
		summary.count++;
		logarithms += log(ratio);
		if (ratio < summary.least) {
			summary.least = ratio;
			summary.least_row = results[i].row->name;
		}
	}
	summary.mean = exp(logarithms / MAX(summary.count, 1));
	return summary;
}

static bool is_met(struct goal goal, double ratio)
{
	return goal.bound == GOAL_AT_MOST ? ratio <= goal.ratio : ratio >= goal.ratio;
}

static const char *bound_name(struct goal goal)
{
	return goal.bound == GOAL_AT_MOST ? "at most" : "at least";
}

static const char *baseline_name(const struct row *row)
{
	const struct probe *probe = row->baseline.probe;

	if (probe != row->subject.probe)
		return probe->name;
	return probe->own_baseline_name ?: "fewer";
}

/* Ends a line of the table. */
static void print_verdict(double ratio, struct goal goal)
{
	printf(" %8.2f", ratio);
	if (goal.bound != GOAL_NONE)
		printf("  %-8s %5.2f  %s", bound_name(goal), goal.ratio,
		       is_met(goal, ratio) ? "yes" : "NO");
	printf("\n");
}

static void print_family(const struct family *family, struct family_summary summary)
{
	g_autofree char *mean =
		g_strdup_printf("geometric mean of %u %s rows", summary.count, family->prefix);
	g_autofree char *least = g_strdup_printf("least of them, %s", summary.least_row);

	printf("\n%-80s", mean);
	print_verdict(summary.mean, family->mean);
	printf("%-80s", least);
	print_verdict(summary.least, family->least);
}

void print_table(const struct settings *settings, const char *backend, const struct result *results,
		 size_t count)
{
	printf("backend %s, %u MiB a run, medians of %u", backend, settings->mebibytes,
	       settings->runs);
	if (guest_accelerator())
		printf(", accelerator %s", guest_accelerator());
	printf("\n\n");
	printf("%-24s %-4s %9s %7s  %-13s %9s %7s %8s  %-14s  %s\n", "row", "unit", "median",
	       "spread", "baseline", "median", "spread", "ratio", "goal", "met");
	for (size_t i = 0; i < count; i++) {
		const struct row *row = results[i].row;
		const struct summary subject = summarize(results[i].subject, settings->runs);
		const struct summary baseline = summarize(results[i].baseline, settings->runs);

		printf("%-24s %-4s %9.2f %6.0f%%  %-13s %9.2f %6.0f%%", row->name, row->unit,
		       subject.median, 100 * subject.spread, baseline_name(row), baseline.median,
		       100 * baseline.spread);
		print_verdict(subject.median / baseline.median, row->goal);
	}
	for (size_t i = 0; i < family_count; i++) {
		const struct family_summary summary =
			summarize_family(&families[i], results, count, settings->runs);

		if (summary.count)
			print_family(&families[i], summary);
	}
}

static void print_json_side(const char *key, const char *name, const double *rates,
			    unsigned int runs)
{
	const struct summary summary = summarize(rates, runs);

	printf("   \"%s\": {\"name\": \"%s\", \"median\": %g, \"spread\": %g, \"runs\": [", key,
	       name, summary.median, summary.spread);
	for (unsigned int run = 0; run < runs; run++)
		printf("%s%g", run ? ", " : "", rates[run]);
	printf("]},\n");
}

static void print_json_verdict(double ratio, struct goal goal)
{
	printf("\"ratio\": %g, ", ratio);
	if (goal.bound == GOAL_NONE)
		printf("\"goal\": null, \"bound\": null, \"met\": null");
	else
		printf("\"goal\": %g, \"bound\": \"%s\", \"met\": %s", goal.ratio, bound_name(goal),
		       is_met(goal, ratio) ? "true" : "false");
}

static void print_json_families(const struct result *results, size_t count, unsigned int runs)
{
	const char *separator = "";

	for (size_t i = 0; i < family_count; i++) {
		const struct family_summary summary =
			summarize_family(&families[i], results, count, runs);

		if (!summary.count)
			continue;
		printf("%s\n  {\"prefix\": \"%s\", \"count\": %u,\n   \"geometric_mean\": {",
		       separator, families[i].prefix, summary.count);
		print_json_verdict(summary.mean, families[i].mean);
		printf("},\n   \"least\": {\"row\": \"%s\", ", summary.least_row);
		print_json_verdict(summary.least, families[i].least);
		printf("}}");
		separator = ",";
	}
}

void print_json(const struct settings *settings, const char *backend, const struct result *results,
		size_t count)
{
	printf("{\"format\": %d, \"version\": \"%s\", \"backend\": \"%s\", \"mebibytes\": %u, ",
	       JSON_FORMAT, accel_version(), backend, settings->mebibytes);
	if (guest_accelerator())
		printf("\"accelerator\": \"%s\", \"rows\": [\n", guest_accelerator());
	else
		printf("\"accelerator\": null, \"rows\": [\n");
	for (size_t i = 0; i < count; i++) {
		const struct row *row = results[i].row;

		printf("  {\"name\": \"%s\", \"unit\": \"%s\",\n", row->name, row->unit);
		print_json_side("subject", row->subject.probe->name, results[i].subject,
				settings->runs);
		print_json_side("baseline", baseline_name(row), results[i].baseline,
				settings->runs);
		printf("   ");
		print_json_verdict(ratio_of(&results[i], settings->runs), row->goal);
		printf("}%s\n", i + 1 < count ? "," : "");
	}
	printf("], \"summaries\": [");
	print_json_families(results, count, settings->runs);
	printf("]}\n");
}
