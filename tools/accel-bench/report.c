// SPDX-License-Identifier: MIT
/* Prints the results as a table or as JSON. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/json.h"
#include "guest.h"
#include "rows.h"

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

static struct summary summarize(const double *rates, unsigned int runs)
{
	double sorted[MAX_RUNS], median;

	memcpy(sorted, rates, runs * sizeof(*rates));
	qsort(sorted, runs, sizeof(*sorted), compare_doubles);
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

		if (!row_has_prefix(results[i].row, family->prefix))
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

static struct json_object *side_to_json(const char *name, const double *rates, unsigned int runs)
{
	const struct summary summary = summarize(rates, runs);
	struct json_object *figures = json_object_new_array();

	for (unsigned int run = 0; run < runs; run++)
		json_object_array_add(figures, json_real("%g", rates[run]));
	return JSON_OBJECT({ "name", json_text(name) },
			   { "median", json_real("%g", summary.median) },
			   { "spread", json_real("%g", summary.spread) }, { "runs", figures });
}

/* Returns the object that it adds to. */
static struct json_object *add_verdict(struct json_object *object, double ratio, struct goal goal)
{
	const bool has_goal = goal.bound != GOAL_NONE;

	json_object_object_add(object, "ratio", json_real("%g", ratio));
	json_object_object_add(object, "goal", has_goal ? json_real("%g", goal.ratio) : NULL);
	json_object_object_add(object, "bound", has_goal ? json_text(bound_name(goal)) : NULL);
	json_object_object_add(object, "met",
			       has_goal ? json_object_new_boolean(is_met(goal, ratio)) : NULL);
	return object;
}

static struct json_object *result_to_json(const struct result *result, unsigned int runs)
{
	const struct row *row = result->row;
	struct json_object *object =
		JSON_OBJECT({ "name", json_text(row->name) }, { "unit", json_text(row->unit) },
			    { "subject",
			      side_to_json(row->subject.probe->name, result->subject, runs) },
			    { "baseline",
			      side_to_json(baseline_name(row), result->baseline, runs) });

	return add_verdict(object, ratio_of(result, runs), row->goal);
}

static struct json_object *family_to_json(const struct family *family,
					  struct family_summary summary)
{
	struct json_object *mean = json_object_new_object();
	struct json_object *least = JSON_OBJECT({ "row", json_text(summary.least_row) });

	return JSON_OBJECT({ "prefix", json_text(family->prefix) },
			   { "count", json_object_new_uint64(summary.count) },
			   { "geometric_mean", add_verdict(mean, summary.mean, family->mean) },
			   { "least", add_verdict(least, summary.least, family->least) });
}

void print_json(const struct settings *settings, const char *backend, const struct result *results,
		size_t count)
{
	struct json_object *json_rows = json_object_new_array();
	struct json_object *summaries = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(json_rows, result_to_json(&results[i], settings->runs));
	for (size_t i = 0; i < family_count; i++) {
		const struct family_summary summary =
			summarize_family(&families[i], results, count, settings->runs);

		if (summary.count)
			json_object_array_add(summaries, family_to_json(&families[i], summary));
	}
	json_print(JSON_OBJECT({ "format", json_object_new_int(JSON_FORMAT) },
			       { "version", json_text(accel_version()) },
			       { "backend", json_text(backend) },
			       { "mebibytes", json_object_new_uint64(settings->mebibytes) },
			       { "accelerator", json_text(guest_accelerator()) },
			       { "rows", json_rows }, { "summaries", summaries }));
}
