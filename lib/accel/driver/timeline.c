// SPDX-License-Identifier: MIT
#include "driver/timeline.h"

#include <stdlib.h>

#include "base/deadline.h"
#include "driver/handle.h"
#include "driver/queue.h"

/* Short work ends sooner than a thread can sleep and be woken. */
#define POLLS_BEFORE_SLEEP 32768
#define POLLS_PER_CLOCK 4096

int timeline_create(struct accel_device *device, struct timeline **timeline)
{
	struct timeline *created = calloc(1, sizeof(*created));
	struct drm_rvaccel_timeline args = { 0 };
	int ret = created ? device_ioctl(device, DRM_IOCTL_RVACCEL_TIMELINE_CREATE, &args) :
			    -ENOMEM;

	if (ret) {
		free(created);
		return ret;
	}
	created->device = device;
	created->references = 1;
	created->index = args.timeline;
	*timeline = created;
	return 0;
}

struct timeline *timeline_get(struct timeline *timeline)
{
	if (timeline)
		timeline->references++;
	return timeline;
}

void timeline_put(struct timeline *timeline)
{
	while (timeline && !--timeline->references) {
		struct drm_rvaccel_timeline args = { .timeline = timeline->index };
		struct timeline *cause = timeline->cause;

		device_ioctl(timeline->device, DRM_IOCTL_RVACCEL_TIMELINE_DESTROY, &args);
		free(timeline);
		timeline = cause;
	}
}

struct point point_copy(struct point point)
{
	timeline_get(point.timeline);
	return point;
}

void point_release(struct point *point)
{
	timeline_put(point->timeline);
	*point = (struct point){ 0 };
}

static const struct rvaccel_timeline *state_of(const struct timeline *timeline)
{
	return &timeline->device->timelines[timeline->index];
}

bool point_is_reached(struct point point)
{
	return !point.timeline ||
	       __atomic_load_n(&state_of(point.timeline)->value, __ATOMIC_ACQUIRE) >= point.value;
}

uint32_t point_error(struct point point)
{
	return rvaccel_point_error(state_of(point.timeline), point.value);
}

bool point_has_succeeded(struct point point)
{
	return !point.timeline || (point_is_reached(point) && !point_error(point));
}

bool point_poll(struct point point, int64_t deadline)
{
	for (int i = 0; i < POLLS_BEFORE_SLEEP; i++) {
		if (point_is_reached(point))
			return true;
		if (i % POLLS_PER_CLOCK == 0 && deadline != DRM_RVACCEL_NO_DEADLINE &&
		    deadline_after(0) >= deadline)
			break;
	}
	return false;
}

int point_wait(struct point point, int64_t deadline)
{
	struct drm_rvaccel_point target = { .value = point.value };
	struct drm_rvaccel_timeline_wait args = {
		.points = DRM_ARRAY(&target, 1),
		.deadline = deadline,
	};

	if (!point.timeline)
		return RVACCEL_ERROR_NONE;
	if (point_poll(point, deadline))
		return (int)point_error(point);
	target.timeline = point.timeline->index;
	return device_ioctl(point.timeline->device, DRM_IOCTL_RVACCEL_TIMELINE_WAIT, &args) ?:
		       (int)args.error;
}

void point_signal(struct point point, bool failed)
{
	struct drm_rvaccel_timeline_signal args = {
		.value = point.value,
		.timeline = point.timeline->index,
		.flags = failed ? DRM_RVACCEL_SIGNAL_FAILED : 0,
	};

	device_ioctl(point.timeline->device, DRM_IOCTL_RVACCEL_TIMELINE_SIGNAL, &args);
}

struct drm_rvaccel_op point_wait_op(struct point point)
{
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_WAIT);

	op.wait.timeline = point.timeline->index;
	op.wait.value = point.value;
	return op;
}
