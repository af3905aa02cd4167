/* SPDX-License-Identifier: MIT */
/* Runs a set of workloads, in the same way on the device, the host and qemu-riscv64. */
#ifndef SUITE_H
#define SUITE_H

#include "workloads.h"

#define WORKLOAD_INDEX(name, ...) WORKLOAD_##name,
enum {
	WORKLOADS(WORKLOAD_INDEX) WORKLOAD_COUNT
};

/* Sets of workloads, as bit masks. */
#define WORKLOAD(name) (1U << WORKLOAD_##name)
#define ALL_WORKLOADS ((1U << WORKLOAD_COUNT) - 1)

/* A constant that the host randomizes, so that the program misses the translation cache. */
#define SUITE_SALT "salt: not yet set"

struct suite_job {
	uint64_t rounds[WORKLOAD_COUNT]; /* zero skips the workload */
};

static inline void suite_run(const struct suite_job *job, void *memory, double *checksums)
{
#define RUN_WORKLOAD(name, ...)           \
	if (job->rounds[WORKLOAD_##name]) \
		checksums[WORKLOAD_##name] = workload_##name(memory, job->rounds[WORKLOAD_##name]);
	WORKLOADS(RUN_WORKLOAD)
}

#endif
