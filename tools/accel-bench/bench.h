/* SPDX-License-Identifier: MIT */
#ifndef BENCH_H
#define BENCH_H

#include <accel.h>
#include <err.h>
#include <glib.h>
#include <stdlib.h>

#include "suite.h"

#define MIB (1 << 20)
#define DEFAULT_MEBIBYTES 64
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

/* Which process measures. */
enum place {
	WITH_DEVICE, /* the guest or, with the emu backend, this one */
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
 * Something to measure. It warms up, gives a figure for each run, and exits if a result is wrong.
 * It has either measure(), which takes all runs at once, or run(), which takes turns with the
 * probes that it is compared to.
 */
struct probe {
	const char *name;
	const char *own_baseline_name; /* where a row compares it with itself; "fewer" if NULL */
	enum place place;
	unsigned int needs;
	void (*measure)(const struct settings *settings, unsigned int parameter, double *rates);
	/* Optional, and on the host: works out results that would take a guest too long. */
	void (*expect)(struct trial *trial);
	/* Optional: returns the state for run() and close(). Without it, that is the trial. */
	void *(*open)(const struct trial *trial);
	double (*run)(void *state);
	void (*close)(void *state);
	/* Optional, and on the host: gives the figure instead, by watching calls of take_step(). */
	double (*observe)(struct measurement *measurement);
};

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
	const char *unit; /* of both sides */
	struct side subject, baseline;
	struct goal goal;
};

/* The rows whose names begin alike, taken together. */
struct family {
	const char *prefix;
	struct goal mean, least;
};

struct result {
	const struct row *row;
	const double *subject, *baseline;
};

static inline double microseconds_since(int64_t start)
{
	return (double)MAX(g_get_monotonic_time() - start, 1);
}

/* Scales an amount of work that suits the default --size. */
static inline size_t scaled(const struct settings *settings, size_t amount)
{
	return MAX(amount * settings->mebibytes / DEFAULT_MEBIBYTES, 1);
}

/* rows.c */
extern const struct row rows[];
extern const size_t row_count;
extern const struct family families[];
extern const size_t family_count;

/* memcpy.c */
extern const struct probe host_memcpy, guest_memcpy;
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

/* copies.c: the parameter is an enum accel_copy_kind, to or from the device. */
extern const struct probe buffer_copy, malloc_copy;
/* Nanoseconds a KiB to the device. The parameter is an enum scale. */
extern const struct probe time_per_kibibyte;

/* A count of items, in tenths of the full one. */
enum scale {
	SCALE_SMALL = 1,
	SCALE_FULL = 10,
};

/* workloads.c: runs a second, or milliseconds for a first or second run. The parameter is a set. */
extern const struct probe workloads_native, workloads_on_qemu, workloads_on_core;
extern const struct probe workloads_in_host_memory, workloads_one_thread, workloads_two_threads;
/* Measure the first run first. */
extern const struct probe first_run, second_run;

/* reload.c: milliseconds. */
extern const struct probe reloaded_run, loaded_run;

/* saxpy.c: millions of elements a second, for each host thread. */
extern const struct probe saxpy_on_grid, saxpy_native;

/* blocks.c: millions of multiply-adds or elements a second. The parameter is an enum algorithm. */
extern const struct probe blocks_on_device, blocks_on_oclgrind, blocks_on_pocl;

/* latency.c: microseconds each. The parameter of queued_launches is an enum scale. */
extern const struct probe stream_launch, group_launch, queued_launches, interrupt_round_trip;
extern const struct probe busy_stream_launch, busy_group_launch, handled_group_launch;
/* Repeats the operation for a while, and returns its mean time in microseconds. */
double time_repeats(const struct settings *settings, void (*operation)(void *state), void *state);

/* observed.c: microseconds each, or nanoseconds a step of the loop. */
extern const struct probe observed_launch, observed_fill, observed_loop;

/* Their parameter. */
enum observer {
	OBSERVER_NONE,
	OBSERVER_TRACE,
	OBSERVER_SAMPLES,
	OBSERVER_COUNTS,
};

/* system_calls.c: microseconds each. */
extern const struct probe nvme_read, busy_nvme_read, null_ioctl;

/* scaling.c: the time for each item. The parameter is an enum scale. */
extern const struct probe time_per_buffer, time_per_process, time_per_block;
/* Microseconds. The parameter is the number of buffers. */
extern const struct probe launch_among_buffers;

/* mixes.c: microseconds each. The parameter is the number of idle streams. */
extern const struct probe launch_among_streams;
extern const struct probe launch_of_two_shapes;

/* The flags of its parameter. */
enum shape_mix {
	MIX_ALTERNATES = 1 << 0,
	MIX_ONE_BLOCK = 1 << 1, /* with a barrier, so each thread has a stack */
};

/* footprint.c: percent of a host core, and MiB of the host's memory. */
extern const struct probe idle_device, idle_qemu, whole_core;
extern const struct probe untouched_memory, freed_memory, allocated_memory;

/* client.c: a handle with the program of small_kernels.c. */
struct client {
	struct accel_device *device;
	struct accel_program *program;
	struct accel_stream *stream;
};

void client_open(struct client *client);
struct accel_kernel *client_kernel(const struct client *client, const char *name);
struct accel_buffer *client_alloc(const struct client *client, size_t size,
				  enum accel_memory memory);
void client_fill(const struct client *client, struct accel_buffer *buffer, uint8_t byte);
/* Launches a kernel that stores a value in a buffer of host memory, waits, and checks it. */
void client_store(const struct client *client, struct accel_buffer *buffer, uint64_t value);
/* Returns the microseconds from the launch to the end of its wait. */
double time_grid(const struct accel_kernel *kernel, struct accel_launch_config config,
		 const struct accel_arg *args, size_t count);

/* warm_up.c: repeats the step until the device runs it as translated code. */
void warm_up(struct accel_device *device, void (*step)(void *data), void *data);
void warm_up_runs(struct accel_device *device, double (*run)(void *state), void *state);

/* report.c */
void print_table(const struct settings *settings, const char *backend, const struct result *results,
		 size_t count);
void print_json(const struct settings *settings, const char *backend, const struct result *results,
		size_t count);

#endif
