/* SPDX-License-Identifier: MIT */
/* The profile block of one run of a kernel, which a profile and the trace may both hold. */
#ifndef ACCEL_PROFILE_RECORDING_H
#define ACCEL_PROFILE_RECORDING_H

#include <pthread.h>

#include "driver/memory.h"
#include "driver/timeline.h"
#include "program/functions.h"
#include "rvaccel_profile.h"

struct recording {
	atomic_uint references;
	char *kernel_name;
	uint32_t flags; /* ACCEL_PROFILE_COUNT */
	atomic_uint cores; /* lowered if a launch gets fewer, while the trace may be reading it */
	struct function_table *table;
	struct memory memory; /* the block, and then its bins */
	const struct rvaccel_profile_bin *bins;
	struct point end; /* of the kernel, if that may outlast the last reference */

	/* Set by recording_rank(). */
	pthread_mutex_t rank_lock;
	bool is_ranked;
	size_t ranked_count;
	struct accel_profile_function ranked[];
};

/* Where a kind of memory is in struct accel_profile_figures, by enum rvaccel_memory_kind. */
extern const struct traffic_kind {
	const char *name;
	size_t offset;
} traffic_kinds[RVACCEL_MEMORY_KINDS] MODULE_API(traffic_kinds);

static inline struct accel_traffic *traffic_of(const struct accel_profile_figures *figures,
					       enum rvaccel_memory_kind kind)
{
	return (struct accel_traffic *)((const char *)figures + traffic_kinds[kind].offset);
}

static inline size_t profile_block_size(unsigned int cores)
{
	return sizeof(struct rvaccel_profile) + cores * sizeof(struct rvaccel_core_profile);
}

int recording_create(const struct accel_kernel *kernel, unsigned int cores, uint32_t flags,
		     struct recording **recording) MODULE_API(recording_create);
/* Both accept NULL. */
struct recording *recording_get(struct recording *recording) MODULE_API(recording_get);
void recording_put(struct recording *recording) MODULE_API(recording_put);

/* For rvaccel_start.profile. */
static inline uint64_t recording_address(const struct recording *recording)
{
	return recording ? recording->memory.range.start : 0;
}

/* The rest are for when the kernel is over. They leave the figures' member 'failed' zero. */

/* Lists the functions that ran, the busiest first. */
void recording_rank(struct recording *recording);
struct accel_profile_figures recording_core(const struct recording *recording, unsigned int core);
struct accel_profile_figures recording_total(struct recording *recording)
	MODULE_API(recording_total);

/* In report.c. */
int recording_print(struct recording *recording, FILE *file);

#endif
