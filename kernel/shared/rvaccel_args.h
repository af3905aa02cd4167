/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef RVACCEL_ARGS_H
#define RVACCEL_ARGS_H

#include <linux/errno.h>

#ifdef __KERNEL__
#include <linux/stddef.h>
#else
#include <stdbool.h>
#include <stddef.h>
#endif

#include "rvaccel_drm.h"
#include "rvaccel_hw.h"

#define RVACCEL_MAX_USER_COPY (64 << 20)
#define RVACCEL_FILE_QUEUES 1024
#define RVACCEL_FILE_CORES 16384
#define RVACCEL_FILE_TIMELINES 4096
#define RVACCEL_PLACEMENT_COUNT (DRM_RVACCEL_PLACEMENT_SRAM + 1)

/* &struct drm_rvaccel_counters holds this many of the device's counters, in their order. */
#define RVACCEL_QUERY_COUNTER_COUNT (RVACCEL_COUNTER_CLOCK_NS + 1)

/* A wake_at that asks for no interrupt. */
#define RVACCEL_WAKE_NEVER (~0ULL)

int rvaccel_check_args(unsigned long cmd, const void *args, __u32 device_cores);
int rvaccel_check_array(const struct drm_rvaccel_array *array, size_t min_stride);
int rvaccel_check_bind_range(const struct drm_rvaccel_vm_bind *args, __u64 buffer_size);

static inline int rvaccel_check_point(const struct drm_rvaccel_point *point)
{
	return point->reserved ? -EINVAL : 0;
}

#endif
