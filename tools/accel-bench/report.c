// SPDX-License-Identifier: MIT
/* Prints results. Every string comes from this program's own tables, and needs no escaping. */
#include <stdio.h>
#include <string.h>

#include "bench.h"

#define JSON_FORMAT 1

struct summary {
	double median;
	double spread; /* the range, as a fraction of the median */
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
	return (struct summary){ median, (sorted[runs - 1] - sorted[0]) / median };
}

void print_table(const struct settings *settings, const char *backend, const struct result *results,
		 size_t count)
{
	printf("backend %s, %u MiB a run, medians of %u\n\n", backend, settings->mebibytes,
	       settings->runs);
	printf("%-22s %-5s %8s %7s  %-12s %8s %7s %7s %5s\n", "row", "unit", "median", "spread",
	       "baseline", "median", "spread", "ratio", "goal");
	for (size_t i = 0; i < count; i++) {
		const struct row *row = results[i].row;
		const struct summary subject = summarize(results[i].subject, settings->runs);
		const struct summary baseline = summarize(results[i].baseline, settings->runs);

		printf("%-22s %-5s %8.2f %6.0f%%  %-12s %8.2f %6.0f%% %7.2f %5.2f\n", row->name,
		       row->unit, subject.median, 100 * subject.spread, row->baseline->name,
		       baseline.median, 100 * baseline.spread, subject.median / baseline.median,
		       row->goal);
	}
}

/* Returns the median. */
static double print_json_probe(const char *key, const struct probe *probe, const double *rates,
			       unsigned int runs)
{
	const struct summary summary = summarize(rates, runs);

	printf("   \"%s\": {\"name\": \"%s\", \"median\": %g, \"spread\": %g, \"runs\": [", key,
	       probe->name, summary.median, summary.spread);
	for (unsigned int run = 0; run < runs; run++)
		printf("%s%g", run ? ", " : "", rates[run]);
	printf("]},\n");
	return summary.median;
}

void print_json(const struct settings *settings, const char *backend, const struct result *results,
		size_t count)
{
	printf("{\"format\": %d, \"version\": \"%s\", \"backend\": \"%s\", \"mebibytes\": %u, \"rows\": [\n",
	       JSON_FORMAT, accel_version(), backend, settings->mebibytes);
	for (size_t i = 0; i < count; i++) {
		const struct row *row = results[i].row;
		double subject, baseline;

		printf("  {\"name\": \"%s\", \"unit\": \"%s\",\n", row->name, row->unit);
		subject = print_json_probe("subject", row->subject, results[i].subject,
					   settings->runs);
		baseline = print_json_probe("baseline", row->baseline, results[i].baseline,
					    settings->runs);
		printf("   \"ratio\": %g, \"goal\": %g}%s\n", subject / baseline, row->goal,
		       i + 1 < count ? "," : "");
	}
	printf("]}\n");
}
