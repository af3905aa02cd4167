/* SPDX-License-Identifier: MIT */
/* The driver's timelines, counted so that events and waiting streams can outlast a queue. */
#ifndef ACCEL_TIMELINE_H
#define ACCEL_TIMELINE_H

#include <stdatomic.h>

#include "fault.h"

struct timeline {
	struct accel_device *device;
	atomic_uint references;
	uint32_t index;
	bool belongs_to_group; /* the host signals it when that group goes idle */

	/* Why it failed, once that is known. The device's lock guards these. */
	struct accel_stream *owner; /* whose unread events may say */
	struct accel_group *group; /* that signals it, while its kernel runs */
	struct timeline *cause; /* if it failed because that one did */
	struct failure failure;
	bool collected; /* a wait has returned that failure for good */
};

/* It holds a reference. With no timeline, it has been reached. */
struct point {
	struct timeline *timeline;
	uint64_t value;
};

/* Returns the driver's negative errno and leaves the sentence to the caller. */
int timeline_create(struct accel_device *device, struct timeline **timeline);
/* Both accept NULL. */
struct timeline *timeline_get(struct timeline *timeline);
void timeline_put(struct timeline *timeline);

struct point point_copy(struct point point);
void point_release(struct point *point);
bool point_is_reached(struct point point);
/* Whether it is reached within a moment, and by the deadline. */
bool point_poll(struct point point, int64_t deadline);
bool point_has_succeeded(struct point point);
/* The enum rvaccel_error of a point of a timeline that has reached it. */
uint32_t point_error(struct point point);
/* Returns the point's enum rvaccel_error, or the driver's negative errno, such as -ETIME. */
int point_wait(struct point point, int64_t deadline);
/* Leaves no sentence, since it fails only if the device is lost. */
void point_signal(struct point point, bool failed);
/* An operation that makes a queue wait for the point. */
struct drm_rvaccel_op point_wait_op(struct point point);

#endif
