/* SPDX-License-Identifier: MIT */
/* Table-driven cases. They all go into one stream, since each stream costs a run of clang. */
#ifndef SELFTESTS_IL_CASES_H
#define SELFTESTS_IL_CASES_H

#include <accel-il.h>
#include <glib.h>

#define LANES 4
#define CASE_SOURCES 3

/*
 * The code finds the sources in r1, r2 and r3, read from memory so that they cannot be folded, and
 * leaves its result in r0. A value is up to four words, the last repeating:
 *
 *   -3 0xff          an integer
 *   1.0 inf -max     a float, bit for bit; max is FLT_MAX
 *   d1.5             a double, in two lanes
 *   nan dnan         as a result, any NaN
 *   ~1.4142135       a float, to one part in a million
 *   =0.0             a float that compares equal
 *   _                what r0 held before
 */
struct il_case {
	const char *code;
	const char *expected;
	const char *sources[CASE_SOURCES];
};

struct case_table {
	const struct il_case *cases;
	size_t count;
};

#define CASE_TABLE(name, cases) const struct case_table name = { cases, ACCEL_COUNT(cases) }

extern const struct case_table float_cases, integer_cases, operand_cases, control_cases,
	memory_cases;

/* Each adds what its table's code refers to. */
void control_cases_prepare(struct accel_il *code);
void memory_cases_prepare(struct accel_il *code, struct accel_device *device);

/* Runs an array of struct il_case, taking o0 and i12 to i15, and prints a TAP line for each. */
void cases_run(struct accel_il *code, struct accel_device *device, const GArray *cases);

#endif
