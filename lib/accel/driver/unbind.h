/* SPDX-License-Identifier: MIT */
/* Unbinding memory once the work that may be using it is over, without waiting for that. */
#ifndef ACCEL_DRIVER_UNBIND_H
#define ACCEL_DRIVER_UNBIND_H

#include <sys/queue.h>

#include "rvaccel_drm.h"
#include "driver/timeline.h"

struct unbinder;

/* A queue's latest work that can reach memory. */
struct latest_work {
	LIST_ENTRY(latest_work) link;
	uint64_t serial; /* zero while it is not listed */
	struct point end; /* the queue holds the reference */
};

struct binding {
	uint64_t address;
	uint64_t size;
	enum drm_rvaccel_placement placement;
};

int unbinder_init(struct accel_device *device);
void unbinder_fini(struct accel_device *device);

/* How much work has been submitted so far. */
uint64_t unbinder_serial(const struct unbinder *unbinder);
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
