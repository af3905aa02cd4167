/* SPDX-License-Identifier: MIT */
/* The driver's timelines, reference-counted so that events and waiting streams can outlast a queue. */
#ifndef ACCEL_DRIVER_TIMELINE_H
#define ACCEL_DRIVER_TIMELINE_H

#include <stdatomic.h>

#include "driver/failure.h"

struct timeline {
	struct accel_device *device;
	atomic_uint references;
	uint32_t index;
	bool belongs_to_group; /* the host signals it when that group goes idle */

	/* Why it failed, once that is known. The device's lock guards these. */
	struct accel_stream *owner; /* its unread events may explain the failure */
	struct accel_group *group; /* signals this timeline when its kernel ends */
	struct timeline *cause; /* the failed timeline that this one depended on */
	struct failure failure;
	bool collected; /* a wait has returned that failure, so no other will */
};

/* A point holds a reference to its timeline. One with no timeline counts as reached. */
struct point {
	struct timeline *timeline;
	uint64_t value;
};

/* Returns the driver's negative errno, and sets no message. */
int timeline_create(struct accel_device *device, struct timeline **timeline);
/* Both accept NULL. */
struct timeline *timeline_get(struct timeline *timeline) MODULE_API(timeline_get);
void timeline_put(struct timeline *timeline) MODULE_API(timeline_put);

struct point point_copy(struct point point);
void point_release(struct point *point);
bool point_is_reached(struct point point) MODULE_API(point_is_reached);
/* Spins briefly, but not past the deadline, and returns whether the point was reached. */
bool point_poll(struct point point, int64_t deadline);
bool point_has_succeeded(struct point point);
/* The enum rvaccel_error of a point of a timeline that has reached it. */
uint32_t point_error(struct point point) MODULE_API(point_error);
/* Returns the point's enum rvaccel_error, or the driver's negative errno, such as -ETIME. */
int point_wait(struct point point, int64_t deadline);
/* This fails only if the device is lost, which the next call on the handle reports. */
void point_signal(struct point point, bool failed);
/* An operation that makes a queue wait for the point. */
struct drm_rvaccel_op point_wait_op(struct point point);

#endif
