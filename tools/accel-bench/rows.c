// SPDX-License-Identifier: MIT
/* The table of rows: each one's subject, baseline and goal. */
#include "rows.h"

#include "probes/probes.h"
#include "probes/problems.h"

/* clang-format off */
#define AT_LEAST(ratio) { GOAL_AT_LEAST, ratio }
#define AT_MOST(ratio) { GOAL_AT_MOST, ratio }
#define NO_GOAL { GOAL_NONE, 0 }

#define SIDE(what) { .probe = &what }

#define LEAST_OF_NATIVE AT_LEAST(0.35)
#define FASTER_THAN_QEMU AT_LEAST(1)
#define LEAST_IN_HOST_MEMORY AT_LEAST(0.5)
#define LEAST_OF_POCL AT_LEAST(0.35)
#define FLAT AT_MOST(1.25)

#define AGAINST_HOST(name, ...) \
	{ "c-" #name, "1/s", { &workloads_on_core, WORKLOAD(name) }, \
	  { &workloads_native, WORKLOAD(name) }, LEAST_OF_NATIVE },
#define AGAINST_QEMU(name, ...) \
	{ "qemu-" #name, "1/s", { &workloads_on_core, WORKLOAD(name) }, \
	  { &workloads_on_qemu, WORKLOAD(name) }, FASTER_THAN_QEMU },
#define IN_HOST_MEMORY(name, ...) \
	{ "hostmem-" #name, "1/s", { &workloads_in_host_memory, WORKLOAD(name) }, \
	  { &workloads_on_core, WORKLOAD(name) }, LEAST_IN_HOST_MEMORY },
#define THREADS(name) \
	{ "threads-" #name, "1/s", { &workloads_two_threads, WORKLOAD(name) }, \
	  { &workloads_one_thread, WORKLOAD(name) }, AT_LEAST(1.7) }
#define FIRST_RUN(name, set) \
	{ "first-run-" name, "ms", { &first_run, set }, { &second_run, set }, AT_MOST(1.5) }
#define AGAINST_POCL(name, ...) \
	{ "grid-" #name "-pocl", "M/s", { &blocks_on_device, ALGORITHM(name) }, \
	  { &blocks_on_pocl, ALGORITHM(name) }, LEAST_OF_POCL },
#define AGAINST_OCLGRIND(name) \
	{ "grid-" #name "-oclgrind", "M/s", { &blocks_on_device, ALGORITHM(name) }, \
	  { &blocks_on_oclgrind, ALGORITHM(name) }, AT_LEAST(20) }
#define TENFOLD_BUILD(name, probe) \
	{ "build-" name, "ms", { &probe, SCALE_FULL }, { &probe, SCALE_SMALL }, AT_MOST(12) }
#define COPIES(name, probe, baseline, ratio) \
	{ "copy-" name "-to-device", "GB/s", { &probe, ACCEL_COPY_HOST_TO_DEVICE }, \
	  SIDE(baseline), AT_LEAST(ratio) }, \
	{ "copy-" name "-from-device", "GB/s", { &probe, ACCEL_COPY_DEVICE_TO_HOST }, \
	  SIDE(baseline), AT_LEAST(ratio) }
#define SCALING(name, unit, probe) \
	{ "scale-" name, unit, { &probe, SCALE_FULL }, { &probe, SCALE_SMALL }, FLAT }
#define TILE_ROW(name, probe, width) \
	{ "tiles-" name "-" #width, "GB/s", { &probe, width }, SIDE(host_memcpy), AT_LEAST(0.5) }
#define TILES(name, probe) \
	TILE_ROW(name, probe, 256), TILE_ROW(name, probe, 1024), TILE_ROW(name, probe, 4096)
#define FAIR_LAUNCH(name, probe, percentile, slices) \
	{ "fair-launch-" name, "1/s", { &probe, percentile }, SIDE(time_slices), \
	  AT_LEAST(1.0 / slices) }
#define FAIR_SHARE(name, rivalry) \
	{ "fair-share-" name, "M/s", { &lesser_share, rivalry }, { &greater_share, rivalry }, \
	  AT_LEAST(1 / 1.2) }
#define TWO_SHAPES(name, mix) \
	{ "launch-alternate-" name, "us", { &launch_of_two_shapes, mix | MIX_ALTERNATES }, \
	  { &launch_of_two_shapes, mix }, FLAT }
#define OBSERVED(name, unit, probe, observer) \
	{ name, unit, { &probe, observer }, { &probe, OBSERVER_NONE }, NO_GOAL }

const struct row rows[] = {
	WORKLOADS(AGAINST_HOST)
	WORKLOADS(AGAINST_QEMU)
	WORKLOADS(IN_HOST_MEMORY)
	THREADS(matmul),
	THREADS(quicksort),

	{ "grid-saxpy", "M/s", SIDE(saxpy_on_grid), SIDE(saxpy_native), AT_LEAST(0.3) },
	PORTABLE_ALGORITHMS(AGAINST_POCL)
	AGAINST_OCLGRIND(matmul),
	AGAINST_OCLGRIND(reduce),
	{ "grid-matvec-warps", "M/s", { &blocks_on_device, ALGORITHM(matvec_warps) },
	  { &blocks_on_device, ALGORITHM(matvec_threads) }, AT_LEAST(0.5) },

	{ "build-small", "ms", SIDE(small_build), SIDE(small_build_by_clang), AT_MOST(1.9) },
	TENFOLD_BUILD("kernels", build_of_kernels),
	TENFOLD_BUILD("barriers", build_of_barriers),
	TENFOLD_BUILD("branches", build_of_branches),
	{ "guest-cache-miss", "ms", SIDE(miss_in_guest), SIDE(miss_on_host), AT_MOST(3) },

	FIRST_RUN("sha256", WORKLOAD(sha256)),
	FIRST_RUN("options", WORKLOAD(options)),
	FIRST_RUN("all", ALL_WORKLOADS),
	{ "reload-printf", "ms", SIDE(reloaded_run), SIDE(loaded_run), FLAT },

	{ "launch-stream", "us", SIDE(stream_launch), SIDE(nvme_read), AT_MOST(0.25) },
	{ "launch-group", "us", SIDE(group_launch), SIDE(nvme_read), AT_MOST(0.25) },
	{ "launch-idle-stream", "us", { &stream_launch, WAIT_FOR_DEVICE }, SIDE(nvme_read), NO_GOAL },
	{ "launch-idle-group", "us", { &group_launch, WAIT_FOR_DEVICE }, SIDE(nvme_read), NO_GOAL },
	{ "launch-handler", "us", SIDE(handled_group_launch), SIDE(nvme_read), NO_GOAL },
	{ "launch-busy-stream", "us", SIDE(busy_stream_launch), SIDE(busy_nvme_read), AT_MOST(1) },
	{ "launch-busy-group", "us", SIDE(busy_group_launch), SIDE(busy_nvme_read), AT_MOST(1) },
	{ "launch-queued", "us", { &queued_launches, SCALE_FULL }, SIDE(null_ioctl), AT_MOST(4) },
	TWO_SHAPES("global", 0),
	TWO_SHAPES("block", MIX_ONE_BLOCK),
	{ "interrupt", "us", SIDE(interrupt_round_trip), SIDE(nvme_read), AT_MOST(1) },

	OBSERVED("trace-launch", "us", observed_launch, OBSERVER_TRACE),
	OBSERVED("trace-fill", "us", observed_fill, OBSERVER_TRACE),
	OBSERVED("trace-loop", "ns", observed_loop, OBSERVER_TRACE),
	OBSERVED("profile-launch", "us", observed_launch, OBSERVER_SAMPLES),
	OBSERVED("profile-loop-sampled", "ns", observed_loop, OBSERVER_SAMPLES),
	OBSERVED("profile-loop-counted", "ns", observed_loop, OBSERVER_COUNTS),

	COPIES("buffer", buffer_copy, host_memcpy, 0.7),
	COPIES("malloc", malloc_copy, guest_memcpy, 3),

	SCALING("buffers", "us", time_per_buffer),
	SCALING("jobs", "us", queued_launches),
	SCALING("processes", "ms", time_per_process),
	SCALING("blocks", "ns", time_per_block),
	SCALING("bytes", "ns", time_per_kibibyte),
	{ "scale-launch", "us", { &launch_among_buffers, 5000 }, { &launch_among_buffers, 5 }, FLAT },
	{ "scale-streams", "us", { &launch_among_streams, 1000 }, { &launch_among_streams, 1 }, FLAT },

	{ "idle-device", "%", SIDE(idle_device), SIDE(whole_core), AT_MOST(0.01) },
	{ "idle-qemu", "%", SIDE(idle_qemu), SIDE(whole_core), NO_GOAL },
	{ "memory-untouched", "MiB", SIDE(untouched_memory), SIDE(allocated_memory), AT_MOST(0.01) },
	{ "memory-freed", "MiB", SIDE(freed_memory), SIDE(allocated_memory), AT_MOST(0.01) },

	TILES("stream", tiles_on_stream),
	TILES("to-vmem", tiles_to_vmem),
	TILES("from-vmem", tiles_from_vmem),

	{ "il-nbody", "M/s", SIDE(nbody_generated), SIDE(nbody_in_c), AT_LEAST(1 / 1.5) },

	FAIR_LAUNCH("alone", launches_alone, 50, 1),
	FAIR_LAUNCH("median", launches_beside_spinner, 50, 3),
	FAIR_LAUNCH("p95", launches_beside_spinner, 95, 5),
	FAIR_SHARE("equal", RIVAL_IS_EQUAL),
	FAIR_SHARE("queues", RIVAL_HAS_MORE_QUEUES),
	FAIR_SHARE("cores", RIVAL_HAS_MORE_CORES),
};

const struct family families[] = {
	{ "c-", AT_LEAST(0.7), LEAST_OF_NATIVE },
	{ "qemu-", NO_GOAL, FASTER_THAN_QEMU },
	{ "hostmem-", NO_GOAL, LEAST_IN_HOST_MEMORY },
	{ "grid-*-pocl", AT_LEAST(0.8), LEAST_OF_POCL },
};
/* clang-format on */

const size_t row_count = ACCEL_COUNT(rows);
const size_t family_count = ACCEL_COUNT(families);

bool row_has_prefix(const struct row *row, const char *prefix)
{
	g_autofree char *pattern = g_strconcat(prefix, "*", NULL);

	return g_pattern_match_simple(pattern, row->name);
}
