// SPDX-License-Identifier: MIT
#include "work/event.h"

#include <stdlib.h>

#include "base/deadline.h"
#include "base/sized.h"
#include "driver/hooks.h"
#include "work/stream.h"

#define STAMPS_PER_PAGE (RVACCEL_PAGE_SIZE / sizeof(uint64_t))

/* A slot for a timestamp. Each record takes a new one, since the device may still write the last. */
struct stamp {
	TAILQ_ENTRY(stamp) link; /* in spare_stamps */
	uint64_t address;
	const uint64_t *time;
	struct point written; /* while it is spare */
};

struct stamp_page {
	SLIST_ENTRY(stamp_page) link;
	struct memory memory;
	struct stamp stamps[STAMPS_PER_PAGE];
};

/* The device's lock guards what changes, and all stamps. */
struct accel_event {
	struct accel_device *device;
	LIST_ENTRY(accel_event) link;
	uint32_t flags;
	struct point point;
	struct stamp *stamp;
};

/* A handle's events. */
struct events {
	LIST_HEAD(, accel_event) all;
	SLIST_HEAD(, stamp_page) stamp_pages;
	TAILQ_HEAD(, stamp) spare_stamps;
};

static int add_stamps(struct accel_device *device)
{
	struct stamp_page *page;
	int ret = allocate_zeroed(page) ?:
			  memory_alloc_mapped(&page->memory, device, RVACCEL_PAGE_SIZE);

	if (ret) {
		free(page);
		return ret;
	}
	SLIST_INSERT_HEAD(&device->events->stamp_pages, page, link);
	for (size_t i = 0; i < STAMPS_PER_PAGE; i++) {
		page->stamps[i].address = page->memory.range.start + i * sizeof(uint64_t);
		page->stamps[i].time = (const uint64_t *)page->memory.mapping + i;
		TAILQ_INSERT_HEAD(&device->events->spare_stamps, &page->stamps[i], link);
	}
	return 0;
}

static int take_stamp(struct accel_device *device, struct stamp **stamp)
{
	struct stamp *first = TAILQ_FIRST(&device->events->spare_stamps);

	if (!first || !point_is_reached(first->written)) {
		int ret;

		/* Rotate, so that a stamp whose stream is stuck does not hide the others. */
		if (first) {
			TAILQ_REMOVE(&device->events->spare_stamps, first, link);
			TAILQ_INSERT_TAIL(&device->events->spare_stamps, first, link);
		}
		ret = add_stamps(device);
		if (ret)
			return ret;
	}
	*stamp = TAILQ_FIRST(&device->events->spare_stamps);
	TAILQ_REMOVE(&device->events->spare_stamps, *stamp, link);
	point_release(&(*stamp)->written);
	return 0;
}

static void return_stamp(struct accel_device *device, struct stamp *stamp, struct point written)
{
	if (!stamp)
		return;
	if (point_is_reached(written)) {
		TAILQ_INSERT_HEAD(&device->events->spare_stamps, stamp, link);
	} else {
		stamp->written = point_copy(written);
		TAILQ_INSERT_TAIL(&device->events->spare_stamps, stamp, link);
	}
}

static void move_event(struct accel_event *event, struct point point, struct stamp *stamp)
{
	return_stamp(event->device, event->stamp, event->point);
	point_release(&event->point);
	event->point = point_copy(point);
	event->stamp = stamp;
}

int accel_event_create(struct accel_device *device, const struct accel_event_options *options,
		       struct accel_event **event)
{
	struct accel_event_options chosen;
	int ret = clear_output(event) ?: device_check(device);

	if (!ret)
		ret = options_read(&chosen, options, ACCEL_EVENT_NO_TIMESTAMP,
				   "accel_event_options");
	if (!ret)
		ret = allocate_zeroed(*event);
	if (ret)
		return ret;
	**event = (struct accel_event){ .device = device, .flags = chosen.flags };
	device_lock(device);
	LIST_INSERT_HEAD(&device->events->all, *event, link);
	device_unlock(device);
	return 0;
}

void accel_event_free(struct accel_event *event)
{
	if (!event || device_is_inherited(event->device))
		return;
	device_lock(event->device);
	move_event(event, (struct point){ 0 }, NULL);
	LIST_REMOVE(event, link);
	device_unlock(event->device);
	free(event);
}

int events_init(struct accel_device *device)
{
	const int ret = allocate_zeroed(device->events);

	if (!ret)
		TAILQ_INIT(&device->events->spare_stamps);
	return ret;
}

void events_fini(struct accel_device *device)
{
	struct accel_event *event, *next;

	LIST_FOREACH_SAFE(event, &device->events->all, link, next)
		accel_event_free(event);
	while (!SLIST_EMPTY(&device->events->stamp_pages)) {
		struct stamp_page *page = SLIST_FIRST(&device->events->stamp_pages);

		SLIST_REMOVE_HEAD(&device->events->stamp_pages, link);
		for (size_t i = 0; i < STAMPS_PER_PAGE; i++)
			point_release(&page->stamps[i].written);
		memory_free_unused(&page->memory);
		free(page);
	}
	free(device->events);
}

void events_release_timelines(struct accel_device *device)
{
	struct accel_event *event;

	device_lock(device);
	LIST_FOREACH(event, &device->events->all, link) {
		if (point_has_succeeded(event->point))
			point_release(&event->point);
	}
	device_unlock(device);
}

static int record(struct accel_event *event, struct accel_stream *stream)
{
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_TIMESTAMP);
	struct accel_device *device = event->device;
	struct stamp *stamp = NULL;
	int ret = 0;

	if (!(event->flags & ACCEL_EVENT_NO_TIMESTAMP)) {
		device_lock(device);
		ret = take_stamp(device, &stamp);
		device_unlock(device);
		if (ret)
			return ret;
		op.timestamp = stamp->address;
		ret = stream_submit(stream, &op);
	}
	device_lock(device);
	if (ret)
		return_stamp(device, stamp, (struct point){ 0 });
	else
		move_event(event, stream->last, stamp);
	device_unlock(device);
	return ret ? device_fail(device, ret, "record the event") : 0;
}

int accel_event_record(struct accel_event *event, struct accel_stream *stream)
{
	TRACE_CALL(accel_event_record, event, stream);
	int ret = object_check(event) ?: stream_resolve(event->device, &stream);

	if (!ret)
		ret = stream_begin(stream);
	if (ret)
		return ret;
	ret = record(event, stream);
	stream_end(stream);
	return ret;
}

static struct point event_point(struct accel_event *event)
{
	struct point point;

	device_lock(event->device);
	point = point_copy(event->point);
	device_unlock(event->device);
	return point;
}

int accel_event_wait(struct accel_event *event, int64_t timeout)
{
	TRACE_CALL(accel_event_wait, event, timeout);
	struct failure failure;
	struct point point;
	int64_t deadline;
	int ret = object_check(event) ?: deadline_from_timeout(timeout, &deadline);

	if (ret)
		return ret;
	point = event_point(event);
	ret = point_await(point, deadline, &failure) ?: point_check_before(point, &failure);
	point_release(&point);
	return ret;
}

/* Makes the stream, or else the device's default one, wait for the point, which it releases. */
static int depend(struct accel_stream *stream, struct accel_device *device, struct point point)
{
	int ret = stream ? device_check_usable(stream->device) :
			   accel_stream_default(device, &stream);

	if (!ret && stream_depends_on_host(stream, point)) {
		struct failure failure;

		ret = point_await(point, DRM_RVACCEL_NO_DEADLINE, &failure);
		if (failure.result)
			ret = 0; /* stream_depend() passes the failure on to the stream */
	}
	if (!ret)
		ret = stream_begin(stream);
	if (!ret) {
		ret = stream_depend(stream, point);
		stream_end(stream);
	}
	point_release(&point);
	return ret;
}

int accel_stream_wait_event(struct accel_stream *stream, struct accel_event *event)
{
	TRACE_CALL(accel_stream_wait_event, stream, event);
	return object_check(event) ?: depend(stream, event->device, event_point(event));
}

int accel_stream_wait_stream(struct accel_stream *stream, struct accel_stream *other)
{
	TRACE_CALL(accel_stream_wait_stream, stream, other);
	return object_check(other) ?: depend(stream, other->device, stream_last(other));
}

int accel_event_get_timestamp(struct accel_event *event, uint64_t *nanoseconds)
{
	int ret = accel_event_wait(event, 0);

	if (ret)
		return ret == -ETIMEDOUT ? fail(EBUSY, "the event has not been reached yet") : ret;
	if (!nanoseconds)
		return fail_null(nanoseconds);
	device_lock(event->device);
	if (event->stamp)
		*nanoseconds = *event->stamp->time;
	else if (event->flags & ACCEL_EVENT_NO_TIMESTAMP)
		ret = fail(EINVAL, "the event was created with ACCEL_EVENT_NO_TIMESTAMP");
	else
		ret = fail(EINVAL, "the event has never been recorded");
	device_unlock(event->device);
	return ret;
}

int accel_event_get_elapsed(struct accel_event *start, struct accel_event *end,
			    int64_t *nanoseconds)
{
	uint64_t from, to;
	int ret = null_check(nanoseconds) ?: accel_event_get_timestamp(start, &from);

	if (!ret)
		ret = accel_event_get_timestamp(end, &to);
	if (!ret)
		*nanoseconds = (int64_t)(to - from);
	return ret;
}
