/* SPDX-License-Identifier: MIT */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "probe.h"

struct side {
	const struct probe *probe;
	unsigned int parameter;
};

/* For the ratio of the subject's median to the baseline's. */
struct goal {
	enum {
		GOAL_NONE,
		GOAL_AT_LEAST,
		GOAL_AT_MOST
	} bound;
	double ratio;
};

struct row {
	const char *name;
	const char *unit; /* of the subject and the baseline */
	struct side subject, baseline;
	struct goal goal;
};

/* The rows with a common prefix, which the report also sums up. */
struct family {
	const char *prefix;
	struct goal mean, least;
};

struct result {
	const struct row *row;
	const double *subject, *baseline;
};

extern const struct row rows[];
extern const size_t row_count;
extern const struct family families[];
extern const size_t family_count;

/* In the prefix, * stands for any text and ? for any character. */
bool row_has_prefix(const struct row *row, const char *prefix);

/* report.c */
void print_table(const struct settings *settings, const char *backend, const struct result *results,
		 size_t count);
void print_json(const struct settings *settings, const char *backend, const struct result *results,
		size_t count);

#endif
