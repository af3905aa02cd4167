// SPDX-License-Identifier: MIT
/* What a stream's queue reports: its kernels' text, and why it failed. */
#include <sys/param.h>

#include "deadline.h"
#include "group.h"
#include "stacks.h"
#include "thread.h"

#define EVENTS_PER_READ 64
/* How often a wait looks whether the group that it is behind has got stuck. */
#define DEADLOCK_CHECK_INTERVAL (100 * NS_PER_MS)

static const struct pending *find_pending(const struct accel_stream *stream, uint64_t point)
{
	const struct pending *pending;

	TAILQ_FOREACH(pending, &stream->pending, link) {
		if (pending->point == point)
			break;
	}
	return pending;
}

static void record_fault(struct accel_stream *stream, const struct rvaccel_event *event)
{
	const struct pending *pending;
	struct timeline *timeline;

	device_lock(stream->device);
	timeline = stream->last.timeline;
	pending = find_pending(stream, event->point);
	if (timeline && !timeline->failure.result && !timeline->cause) {
		if (pending && event->fault.error == RVACCEL_ERROR_DEPENDENCY)
			timeline->cause = timeline_get(pending->dependency.timeline);
		else if (pending && pending->kernel)
			failure_from_kernel(&timeline->failure, pending->kernel, &pending->grid,
					    event);
		else
			failure_from_fault(&timeline->failure, "the stream's work", &event->fault);
	}
	device_unlock(stream->device);
}

/* Returns whether there may be more. */
static bool read_some(struct accel_stream *stream, uint64_t finished)
{
	struct drm_rvaccel_event events[EVENTS_PER_READ];
	struct drm_rvaccel_read_events args = {
		.events = DRM_ARRAY(events, EVENTS_PER_READ),
		.queue = stream->queue.handle,
	};

	if (device_ioctl(stream->device, DRM_IOCTL_RVACCEL_READ_EVENTS, &args))
		return false;
	for (uint32_t i = 0; i < args.count; i++) {
		output_add(&stream->output, &events[i].event);
		if (events[i].event.kind == RVACCEL_EVENT_FAULT)
			record_fault(stream, &events[i].event);
	}
	/* A later kernel may print for ever. */
	return args.count == EVENTS_PER_READ && events[args.count - 1].event.point <= finished;
}

void stream_read_reports(struct accel_stream *stream, uint64_t finished)
{
	pthread_mutex_lock(&stream->report_lock);
	while (read_some(stream, finished))
		;
	if (finished)
		output_finish(&stream->output, finished);
	pthread_mutex_unlock(&stream->report_lock);
}

static void *listen_for_text(void *argument)
{
	struct accel_stream *stream = argument;
	struct drm_rvaccel_read_events args = {
		.deadline = DRM_RVACCEL_NO_DEADLINE,
		.queue = stream->queue.handle,
		.flags = DRM_RVACCEL_READ_NOTHING,
	};

	while (!device_ioctl(stream->device, DRM_IOCTL_RVACCEL_READ_EVENTS, &args)) {
		if (printer_await_room(stream->output.printer, stream->output.ticket))
			stream_read_reports(stream, 0);
	}
	return NULL;
}

int stream_listen(struct accel_stream *stream)
{
	int ret;

	if (stream->has_listener)
		return 0;
	ret = printer_start(stream->output.printer) ?:
		      thread_start(&stream->listener, "accel-stream", listen_for_text, stream);
	stream->has_listener = !ret;
	return ret;
}

/* Lets the stream that signals a timeline, if there still is one, catch up with its finished work. */
static void consult_owner(struct timeline *timeline, uint64_t finished, bool only_for_text,
			  int64_t deadline)
{
	struct accel_stream *owner;

	device_lock(timeline->device);
	owner = timeline->owner;
	if (owner)
		owner->references++;
	device_unlock(timeline->device);
	if (owner && (!only_for_text || owner->has_listener)) {
		stream_read_reports(owner, finished);
		printer_wait(owner->output.printer, owner->output.ticket, deadline);
	}
	if (owner)
		stacks_trim(owner);
	stream_put(owner);
}

static void explain(struct timeline *timeline, uint32_t error, int64_t deadline,
		    struct failure *failure)
{
	struct accel_device *device = timeline->device;
	const struct timeline *first = timeline, *last;
	unsigned int streams = 0;

	/* Each timeline keeps its cause alive. */
	do {
		consult_owner(timeline, UINT64_MAX, false, deadline);
		last = timeline;
		streams += !timeline->belongs_to_group;
		device_lock(device);
		*failure = timeline->failure;
		timeline = timeline->cause;
		device_unlock(device);
	} while (timeline);

	if (!failure->result)
		failure_from_fault(failure, "the work", &(struct rvaccel_fault){ .error = error });
	else if (last != first)
		failure_mark_indirect(failure);
	/* An abort of the stream's own group is the program's wish, but one of other work is not. */
	failure->aborted &= streams == 1;
}

/* The group that a point waits for next, through any number of streams. Needs the lock. */
static const struct accel_group *find_group_ahead(struct point point)
{
	while (!point_is_reached(point) && point.timeline->owner) {
		const struct pending *pending;

		TAILQ_FOREACH(pending, &point.timeline->owner->pending, link) {
			if (!point_is_reached(pending->dependency))
				break;
		}
		if (!pending || pending->point > point.value)
			return NULL;
		point = pending->dependency;
	}
	return point_is_reached(point) ? NULL : point.timeline->group;
}

/* As point_wait(), or -EDEADLK with its sentence. */
static int wait_unless_stuck(struct point point, int64_t deadline)
{
	struct accel_device *device = point.timeline->device;
	int64_t until;
	int ret;

	do {
		const struct accel_group *group;
		bool has_groups;

		device_lock(device);
		has_groups = !LIST_EMPTY(&device->groups);
		group = has_groups ? find_group_ahead(point) : NULL;
		ret = group ? group_check_can_finish(group, deadline) : 0;
		device_unlock(device);
		until = has_groups ? MIN(deadline, deadline_after(DEADLOCK_CHECK_INTERVAL)) :
				     deadline;
		if (!ret)
			ret = point_wait(point, until);
	} while (ret == -ETIME && until < deadline);
	return ret;
}

int point_await(struct point point, int64_t deadline, struct failure *failure)
{
	int ret;

	failure->result = 0;
	if (!point.timeline)
		return 0;
	ret = wait_unless_stuck(point, deadline);
	if (ret == -EDEADLK)
		return ret;
	if (ret == -ETIME)
		return fail(ETIMEDOUT, "timed out: the stream's work is not complete");
	if (ret == RVACCEL_ERROR_DEVICE_LOST)
		return device_fail_lost(point.timeline->device, "wait for the stream");
	if (ret < 0)
		return device_fail(point.timeline->device, ret, "wait for the stream");
	unbinder_retry(point.timeline->device);
	if (!ret) {
		consult_owner(point.timeline, point.value, true, deadline);
		return 0;
	}
	explain(point.timeline, ret, deadline, failure);
	return failure_return(failure);
}

int point_check_before(struct point point, struct failure *failure)
{
	struct point failed = point_failure_before(point);

	point_await(failed, 0, failure);
	point_release(&failed);
	if (!failure->result)
		return 0;
	failure_mark_indirect(failure);
	return failure_return(failure);
}
