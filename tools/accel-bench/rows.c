// SPDX-License-Identifier: MIT
/* What is measured, and against what. */
#include "bench.h"

const struct row rows[] = {
	{ "tiles-stream-256", "GB/s", &tiles_on_stream, &host_memcpy, 256, 0.5 },
	{ "tiles-stream-1024", "GB/s", &tiles_on_stream, &host_memcpy, 1024, 0.5 },
	{ "tiles-stream-4096", "GB/s", &tiles_on_stream, &host_memcpy, 4096, 0.5 },
	{ "tiles-to-vmem-256", "GB/s", &tiles_to_vmem, &host_memcpy, 256, 0.5 },
	{ "tiles-to-vmem-1024", "GB/s", &tiles_to_vmem, &host_memcpy, 1024, 0.5 },
	{ "tiles-to-vmem-4096", "GB/s", &tiles_to_vmem, &host_memcpy, 4096, 0.5 },
	{ "tiles-from-vmem-256", "GB/s", &tiles_from_vmem, &host_memcpy, 256, 0.5 },
	{ "tiles-from-vmem-1024", "GB/s", &tiles_from_vmem, &host_memcpy, 1024, 0.5 },
	{ "tiles-from-vmem-4096", "GB/s", &tiles_from_vmem, &host_memcpy, 4096, 0.5 },
	{ "il-nbody", "M/s", &nbody_generated, &nbody_in_c, 0, 1 / 1.5 },
	{ "fair-launch-alone", "1/s", &launches_alone, &time_slices, 50, 1 },
	{ "fair-launch-median", "1/s", &launches_beside_spinner, &time_slices, 50, 1 / 3.0 },
	{ "fair-launch-p95", "1/s", &launches_beside_spinner, &time_slices, 95, 1 / 5.0 },
	{ "fair-share-equal", "M/s", &lesser_share, &greater_share, RIVAL_IS_EQUAL, 1 / 1.2 },
	{ "fair-share-queues", "M/s", &lesser_share, &greater_share, RIVAL_HAS_MORE_QUEUES,
	  1 / 1.2 },
	{ "fair-share-cores", "M/s", &lesser_share, &greater_share, RIVAL_HAS_MORE_CORES, 1 / 1.2 },
};

const size_t row_count = ACCEL_COUNT(rows);
