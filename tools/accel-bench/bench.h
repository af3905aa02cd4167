/* SPDX-License-Identifier: MIT */
#ifndef BENCH_H
#define BENCH_H

#include <accel.h>
#include <err.h>
#include <glib.h>
#include <stdlib.h>

#define MIB (1 << 20)
#define MAX_MEBIBYTES 256
#define MAX_RUNS 99

#define MUST(call)                                                    \
	do {                                                          \
		if (ACCEL_CHECK(call) < 0)                            \
			errx(EXIT_FAILURE, "%s", accel_last_error()); \
	} while (0)

struct settings {
	unsigned int mebibytes;
	unsigned int runs;
};

/* Something to time. It warms up, gives a rate for each run, and exits if a result is wrong. */
struct probe {
	const char *name;
	void (*measure)(const struct settings *settings, unsigned int parameter, double *rates);
	bool on_host; /* and not where the device is */
};

struct row {
	const char *name;
	const char *unit; /* of both rates, for which more is better */
	const struct probe *subject, *baseline;
	unsigned int parameter;
	double goal; /* for the ratio of their medians */
};

struct result {
	const struct row *row;
	double subject[MAX_RUNS], baseline[MAX_RUNS];
};

/* rows.c */
extern const struct row rows[];
extern const size_t row_count;

/* memcpy.c */
extern const struct probe host_memcpy;
void fill_with_noise(void *data, size_t size);
/* Gigabytes a second, for a run that began at that g_get_monotonic_time() and has just ended. */
double bandwidth_since(int64_t start, const struct settings *settings);

/* tiles.c: the parameter is the bytes in a row. */
extern const struct probe tiles_on_stream, tiles_to_vmem, tiles_from_vmem;

/* nbody.c: the rates are millions of pairs of bodies a second. */
extern const struct probe nbody_generated, nbody_in_c;

/* fairness.c: launches a second, at the percentile of their times that is the parameter. */
extern const struct probe launches_alone, launches_beside_spinner, time_slices;
/* Millions of steps a second, by each of two tenants. Measure the lesser first. */
extern const struct probe lesser_share, greater_share;

/* Their parameter. */
enum rivalry {
	RIVAL_IS_EQUAL,
	RIVAL_HAS_MORE_QUEUES,
	RIVAL_HAS_MORE_CORES,
};

/* warm_up.c: repeats the step until the device runs it as translated code. */
void warm_up(struct accel_device *device, void (*step)(void *data), void *data);

/* report.c */
void print_table(const struct settings *settings, const char *backend, const struct result *results,
		 size_t count);
void print_json(const struct settings *settings, const char *backend, const struct result *results,
		size_t count);

#endif
