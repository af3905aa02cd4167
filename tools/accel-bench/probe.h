/* SPDX-License-Identifier: MIT */
/* A probe is one thing to measure. Each row of the report compares two probes. */
#ifndef BENCH_PROBE_H
#define BENCH_PROBE_H

#include <accel.h>
#include <glib.h>

#include "common/fail.h"
#include "workloads/suite.h"

#define MIB (1 << 20)
#define DEFAULT_MEBIBYTES 64
#define MAX_MEBIBYTES 256
#define MAX_RUNS 99

#define MUST(call)                                      \
	do {                                            \
		if (ACCEL_CHECK(call) < 0)              \
			fail("%s", accel_last_error()); \
	} while (0)

struct settings {
	unsigned int mebibytes;
	unsigned int runs;
};

/* Which process measures. */
enum place {
	WITH_DEVICE, /* the guest's process, or this process with the emu backend */
	IN_GUEST,
	ON_HOST,
};

/* What must be set up first. */
enum need {
	NEEDS_NVME = 1 << 0,
	NEEDS_THREAD_DEVICES = 1 << 1, /* two more devices, with one host thread and with two */
	NEEDS_BUSY_HOST = 1 << 2,
	NEEDS_QEMU_USER = 1 << 3,
	NEEDS_OPENCL = 1 << 4,
	NEEDS_OCLGRIND = 1 << 5,
};

/* What a probe is asked to measure. */
struct trial {
	struct settings settings;
	unsigned int parameter;
	double expected[WORKLOAD_COUNT];
};

struct measurement;

/*
 * A probe warms up, gives a figure for each run, and exits if a result is wrong. It has either
 * measure(), which does all runs at once, or run(), whose calls alternate with those of the probes
 * that it is compared to.
 */
struct probe {
	const char *name;
	const char *own_baseline_name; /* when it is its own baseline; NULL means "fewer" */
	enum place place;
	unsigned int needs;
	void (*measure)(const struct settings *settings, unsigned int parameter, double *rates);
	/* Optional, on the host: computes expected results, which would take a guest too long. */
	void (*expect)(struct trial *trial);
	/* Optional: returns the state for run() and close(). The default state is the trial. */
	void *(*open)(const struct trial *trial);
	double (*run)(void *state);
	void (*close)(void *state);
	/* Optional, on the host: calls take_step(), and returns a figure in place of run()'s. */
	double (*observe)(struct measurement *measurement);
};

static inline double microseconds_since(int64_t start)
{
	return (double)MAX(g_get_monotonic_time() - start, 1);
}

static inline int compare_doubles(const void *first, const void *second)
{
	const double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

/* Scales an amount of work that suits the default --size. */
static inline size_t scaled(const struct settings *settings, size_t amount)
{
	return MAX(amount * settings->mebibytes / DEFAULT_MEBIBYTES, 1);
}

#endif
