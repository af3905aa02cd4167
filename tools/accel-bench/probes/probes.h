/* SPDX-License-Identifier: MIT */
/* Every probe, with the unit of its figures and the meaning of its parameter. */
#ifndef BENCH_PROBES_H
#define BENCH_PROBES_H

#include "../probe.h"

/* memcpy.c: gigabytes a second. */
extern const struct probe host_memcpy, guest_memcpy;

/* tiles.c: the parameter is the bytes in a row. */
extern const struct probe tiles_on_stream, tiles_to_vmem, tiles_from_vmem;

/* nbody.c: the rates are millions of pairs of bodies a second. */
extern const struct probe nbody_generated, nbody_in_c;

/* fairness.c: launches a second. The parameter is the percentile of their times to use. */
extern const struct probe launches_alone, launches_beside_spinner, time_slices;
/* Millions of steps a second by two tenants. The lesser must be measured before the greater. */
extern const struct probe lesser_share, greater_share;
enum rivalry {
	RIVAL_IS_EQUAL,
	RIVAL_HAS_MORE_QUEUES,
	RIVAL_HAS_MORE_CORES,
};

/* copies.c: the parameter is an enum accel_copy_kind, to or from the device. */
extern const struct probe buffer_copy, malloc_copy;
/* Nanoseconds a KiB to the device. The parameter is an enum scale. */
extern const struct probe time_per_kibibyte;

/* A count of items, in tenths of the full count. */
enum scale {
	SCALE_SMALL = 1,
	SCALE_FULL = 10,
};

/* workloads.c: runs a second, or a first or second run's ms. The parameter is a WORKLOAD() mask. */
extern const struct probe workloads_native, workloads_on_qemu, workloads_on_core;
extern const struct probe workloads_in_host_memory, workloads_one_thread, workloads_two_threads;
/* first_run must be measured before second_run. */
extern const struct probe first_run, second_run;

/* reload.c: milliseconds. */
extern const struct probe reloaded_run, loaded_run;

/* cache_miss.c: milliseconds. */
extern const struct probe miss_in_guest, miss_on_host;

/* saxpy.c: millions of elements a second, for each host thread. */
extern const struct probe saxpy_on_grid, saxpy_native;

/* blocks.c: millions of operations a second. The parameter is an enum algorithm. */
extern const struct probe blocks_on_device, blocks_on_oclgrind, blocks_on_pocl;

/* builds.c: milliseconds. The parameter of the last three is an enum scale. */
extern const struct probe small_build, small_build_by_clang;
extern const struct probe build_of_kernels, build_of_barriers, build_of_branches;

/* latency.c: microseconds each. The parameter of queued_launches is an enum scale. */
extern const struct probe stream_launch, group_launch, queued_launches, interrupt_round_trip;
extern const struct probe busy_stream_launch, busy_group_launch, handled_group_launch;
/* A parameter for the first two, which then wait with accel_device_wait_idle(). */
#define WAIT_FOR_DEVICE UINT_MAX

/* tracing.c: microseconds each, or nanoseconds a step of the loop. */
extern const struct probe observed_launch, observed_fill, observed_loop;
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

/* mixed_launches.c: microseconds each. The parameter is the number of idle streams. */
extern const struct probe launch_among_streams;
extern const struct probe launch_of_two_shapes;
enum shape_mix {
	MIX_ALTERNATES = 1 << 0,
	MIX_ONE_BLOCK = 1 << 1, /* with a barrier, so each thread has a stack */
};

/* footprint.c: percent of a host core, and MiB of the host's memory. */
extern const struct probe idle_device, idle_qemu, whole_core;
extern const struct probe untouched_memory, freed_memory, allocated_memory;

#endif
