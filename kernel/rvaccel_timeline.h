/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_TIMELINE_H
#define RVACCEL_TIMELINE_H

#include <linux/bitmap.h>
#include <linux/mutex.h>
#include <linux/xarray.h>

#include "rvaccel_bo.h"
#include "shared/rvaccel_args.h"

struct rvaccel_file;
struct rvaccel_waiter;

/**
 * struct rvaccel_timelines - A file's timelines.
 * @array: Their values.
 * @slots: The timelines in use, including the driver's own, and destroyed ones that work may use.
 * @next: Where to look for a free slot.
 * @live: A bit for each timeline that userspace has. Submitting reads it without @lock.
 */
struct rvaccel_timelines {
	struct rvaccel_kernel_bo array;
	/** @lock: Guards the members below, and keeps a slot alive while a watch is added. */
	struct mutex lock;
	struct xarray slots;
	u32 next;
	DECLARE_BITMAP(live, RVACCEL_FILE_TIMELINES);
};

static inline bool rvaccel_timeline_exists(const struct rvaccel_timelines *timelines, u32 timeline)
{
	return timeline < RVACCEL_FILE_TIMELINES && test_bit(timeline, timelines->live);
}

int rvaccel_timelines_device_init(struct rvaccel_device *rdev);
int rvaccel_timelines_init(struct rvaccel_file *file);
void rvaccel_timelines_fini(struct rvaccel_file *file);
void rvaccel_timelines_mark_lost(struct rvaccel_file *file);
int rvaccel_timelines_watch_highest(struct rvaccel_file *file, struct rvaccel_waiter *waiter,
				    const struct drm_rvaccel_array *array);

int rvaccel_timeline_reserve(struct rvaccel_file *file, u32 *timeline);
void rvaccel_timeline_release(struct rvaccel_file *file, u32 timeline);
int rvaccel_timeline_signal(struct rvaccel_file *file, u32 timeline, u64 value, bool failed);
void rvaccel_timeline_watch(struct rvaccel_file *file, struct rvaccel_waiter *waiter, u32 timeline,
			    u64 value);

int rvaccel_timeline_create_ioctl(struct rvaccel_file *file, struct drm_rvaccel_timeline *args);
int rvaccel_timeline_destroy_ioctl(struct rvaccel_file *file,
				   const struct drm_rvaccel_timeline *args);
int rvaccel_timeline_signal_ioctl(struct rvaccel_file *file,
				  const struct drm_rvaccel_timeline_signal *args);
int rvaccel_timeline_wait_ioctl(struct rvaccel_file *file, struct drm_rvaccel_timeline_wait *args);

#endif
