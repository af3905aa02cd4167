/* SPDX-License-Identifier: MIT */
/* Unbinding memory once the work that may be using it is over, without waiting for that. */
#ifndef ACCEL_UNBIND_H
#define ACCEL_UNBIND_H

#include <pthread.h>
#include <sys/queue.h>

#include "rvaccel_drm.h"
#include "timeline.h"

/* A queue's latest work that can reach memory. */
struct latest_work {
	LIST_ENTRY(latest_work) link;
	uint64_t serial; /* zero while it is not listed */
	struct point end; /* the queue holds the reference */
};

/* A handle's part. Its lock comes inside all others. */
struct unbinder {
	pthread_mutex_t lock;
	_Atomic uint64_t serial; /* counts submissions */
	LIST_HEAD(, latest_work) work; /* the newest first */
	size_t work_count;
	/* Unbinds that the driver had no watches left for, and their totals by placement. */
	SLIST_HEAD(, unbind) backlog;
	struct drm_rvaccel_unbinds backlog_totals[DRM_RVACCEL_PLACEMENT_SRAM + 1];
	atomic_bool has_backlog;
};

struct binding {
	uint64_t address;
	uint64_t size;
	enum drm_rvaccel_placement placement;
};

void unbinder_fini(struct unbinder *unbinder);
void unbinder_note_work(struct unbinder *unbinder, struct latest_work *work, struct point end);
/* For a queue whose work is all over, before it drops its timeline. */
void unbinder_forget_work(struct unbinder *unbinder, struct latest_work *work);

void unbind_after_points(struct accel_device *device, struct binding binding,
			 const struct point *points, size_t count);
/* After the work that has been submitted since the unbinder had this serial. */
void unbind_after_work_since(struct accel_device *device, struct binding binding, uint64_t serial);
/* Offers the backlog to the driver again. */
void unbinder_retry(struct accel_device *device);
struct drm_rvaccel_unbinds unbinder_backlog(struct unbinder *unbinder,
					    enum drm_rvaccel_placement placement);

#endif
