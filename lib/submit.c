// SPDX-License-Identifier: MIT
/* Putting work on a stream, in order with the streams that it depends on. */
#include <stdlib.h>

#include "event.h"
#include "program.h"
#include "stream.h"

struct point stream_last(struct accel_stream *stream)
{
	struct point last;

	device_lock(stream->device);
	last = point_copy(stream->last);
	device_unlock(stream->device);
	return last;
}

static void drop_pending(struct accel_stream *stream, struct pending *pending)
{
	TAILQ_REMOVE(&stream->pending, pending, link);
	if (pending->kernel)
		program_put(pending->kernel->program);
	point_release(&pending->dependency);
	free(pending);
}

static void retire_until(struct accel_stream *stream, uint64_t value);

/* For a point that has been reached: the failures that its stream's work came after, or NULL. */
static const struct ordered_failures *failures_before(struct point point)
{
	struct accel_stream *owner = point.timeline ? point.timeline->owner : NULL;

	if (!owner)
		return NULL;
	retire_until(owner, point.value);
	return &owner->failures_before;
}

static void retire(struct accel_stream *stream, struct pending *pending)
{
	const struct point dependency = pending->dependency;
	const struct ordered_failures *inherited = failures_before(dependency);

	if (!point_has_succeeded(dependency))
		ordered_failures_add(&stream->failures_before, dependency, pending->point);
	else if (inherited)
		ordered_failures_inherit(&stream->failures_before, inherited, dependency.value,
					 pending->point);
	drop_pending(stream, pending);
}

/* An operation depends only on earlier ones, so the recursion never comes back to the same. */
static void retire_until(struct accel_stream *stream, uint64_t value)
{
	struct pending *pending;

	while ((pending = TAILQ_FIRST(&stream->pending)) && pending->point <= value &&
	       point_has_succeeded((struct point){ stream->last.timeline, pending->point }))
		retire(stream, pending);
}

void stream_retire(struct accel_stream *stream)
{
	/* An entry beyond the last point belongs to a submission that is still under way. */
	retire_until(stream, stream->last.value);
}

struct point point_failure_before(struct point point)
{
	const struct ordered_failures *failures;
	struct point failed = { 0 };

	if (!point.timeline)
		return failed;
	device_lock(point.timeline->device);
	failures = failures_before(point);
	if (failures)
		failed = point_copy(ordered_failures_find(failures, point.value));
	device_unlock(point.timeline->device);
	return failed;
}

/* Whether a wait for the point would neither hold a stream up nor have a failure to pass on. */
static bool is_settled(struct point point)
{
	struct point failed;
	bool settled;

	if (!point_has_succeeded(point))
		return false;
	failed = point_failure_before(point);
	settled = !failed.timeline;
	point_release(&failed);
	return settled;
}

static void set_ahead_of_default(struct accel_stream *stream, bool ahead)
{
	if (stream->ahead_of_default == ahead)
		return;
	stream->ahead_of_default = ahead;
	if (ahead)
		LIST_INSERT_HEAD(&stream->device->ahead_of_default, stream, ahead_link);
	else
		LIST_REMOVE(stream, ahead_link);
}

static void activate(struct accel_stream *stream)
{
	struct accel_device *device = stream->device;

	if (stream->activation)
		return;
	stream->activation = ++device->activations;
	TAILQ_INSERT_TAIL(&device->active_streams[stream_is_blocking(stream)], stream, active_link);
}

void stream_deactivate(struct accel_stream *stream)
{
	if (!stream->activation)
		return;
	stream->activation = 0;
	TAILQ_REMOVE(&stream->device->active_streams[stream_is_blocking(stream)], stream,
		     active_link);
	set_ahead_of_default(stream, false);
}

void stream_forget_timeline(struct accel_stream *stream)
{
	struct pending *pending, *next;

	stream_deactivate(stream);
	for (pending = TAILQ_FIRST(&stream->pending); pending; pending = next) {
		next = TAILQ_NEXT(pending, link);
		drop_pending(stream, pending);
	}
	ordered_failures_clear(&stream->failures_before);
	if (stream->last.timeline)
		stream->last.timeline->owner = NULL;
	point_release(&stream->last);
}

/* The timeline must be known before its first operation can fail. */
static int ensure_timeline(struct accel_stream *stream)
{
	int ret;

	if (stream->queue.last.timeline)
		return 0;
	ret = queue_ensure_timeline(&stream->queue);
	if (ret == -ENOSPC) {
		events_release_timelines(stream->device);
		ret = queue_ensure_timeline(&stream->queue);
	}
	if (ret)
		return ret;
	device_lock(stream->device);
	stream->last = point_copy(stream->queue.last);
	stream->last.timeline->owner = stream;
	device_unlock(stream->device);
	return 0;
}

int stream_submit_with(struct accel_stream *stream, struct drm_rvaccel_op *op,
		       struct drm_rvaccel_queue_submit args)
{
	struct accel_device *device = stream->device;
	int ret = ensure_timeline(stream) ?: queue_submit_with(&stream->queue, op, args);

	if (ret)
		return ret;
	device_lock(device);
	stream->last.value = stream->queue.last.value;
	activate(stream);
	if (stream->is_default)
		device->default_work++;
	else
		set_ahead_of_default(stream, stream_is_blocking(stream));
	stream_retire(stream);
	device_unlock(device);
	return 0;
}

int stream_submit(struct accel_stream *stream, struct drm_rvaccel_op *op)
{
	return stream_submit_with(stream, op, (struct drm_rvaccel_queue_submit){ 0 });
}

int stream_submit_pending(struct accel_stream *stream, struct drm_rvaccel_op *op,
			  const struct pending *pending)
{
	struct pending *kept = malloc(sizeof(*kept));
	int ret;

	if (!kept)
		return -ENOMEM;
	*kept = *pending;
	kept->point = stream->queue.last.value + 1;
	if (kept->kernel)
		program_get(kept->kernel->program);
	kept->dependency = point_copy(pending->dependency);
	device_lock(stream->device);
	TAILQ_INSERT_TAIL(&stream->pending, kept, link);
	device_unlock(stream->device);

	ret = stream_submit(stream, op);
	if (ret) {
		device_lock(stream->device);
		drop_pending(stream, kept);
		device_unlock(stream->device);
	}
	return ret;
}

int stream_show_failure(struct accel_stream *stream)
{
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_NOP);
	int ret = stream_submit(stream, &op);

	return ret ? device_fail(stream->device, ret, "abort the stream") : 0;
}

bool stream_depends_on_host(const struct accel_stream *stream, struct point point)
{
	return point.timeline && (point.timeline->device != stream->device ||
				  stream->options.flags & ACCEL_STREAM_FENCED);
}

static int depend_on_host(struct accel_stream *stream, struct point point)
{
	struct failure failure = { 0 };
	struct timeline *timeline;
	struct point last;
	int ret = point_await(point, DRM_RVACCEL_NO_DEADLINE, &failure) ?:
			  point_check_before(point, &failure);

	if (!failure.result)
		return ret;
	/* Earlier work does not depend on the point, so it must not be aborted. */
	last = stream_last(stream);
	ret = point_wait(last, DRM_RVACCEL_NO_DEADLINE);
	point_release(&last);
	if (ret > 0)
		return 0;
	ret = ret ?: ensure_timeline(stream);
	if (!ret) {
		timeline = stream->queue.last.timeline;
		failure_mark_indirect(&failure);
		failure.aborted = false;
		device_lock(stream->device);
		timeline->failure = failure;
		device_unlock(stream->device);
		ret = queue_abort(&stream->queue);
	}
	return ret ? device_fail(stream->device, ret, "fail the stream") :
		     stream_show_failure(stream);
}

int stream_depend(struct accel_stream *stream, struct point point)
{
	struct drm_rvaccel_op op;
	int ret;

	if (point.timeline == stream->queue.last.timeline || is_settled(point))
		return 0;
	if (stream_depends_on_host(stream, point))
		return depend_on_host(stream, point);
	op = point_wait_op(point);
	ret = stream_submit_pending(stream, &op, &(struct pending){ .dependency = point });
	return ret ? device_fail(stream->device, ret, "make the stream wait") : 0;
}

/* Needs the device's lock. */
static const struct point *take_work_ahead_of_default(struct accel_device *device)
{
	struct accel_stream *other = LIST_FIRST(&device->ahead_of_default);
	struct orphan *orphan;

	if (other) {
		set_ahead_of_default(other, false);
		return &other->last;
	}
	STAILQ_FOREACH(orphan, &device->orphans, link) {
		if (orphan->ahead_of_default) {
			orphan->ahead_of_default = false;
			return &orphan->end;
		}
	}
	return NULL;
}

/* Finds the end of some work that a blocking stream has yet to be ordered after. */
static bool take_predecessor(struct accel_stream *stream, struct point *point)
{
	struct accel_device *device = stream->device;
	const struct point *end = NULL;

	device_lock(device);
	if (stream->is_default) {
		end = take_work_ahead_of_default(device);
	} else if (stream->default_work_seen != device->default_work) {
		stream->default_work_seen = device->default_work;
		end = &device->default_stream->last;
	}
	if (end)
		*point = point_copy(*end);
	device_unlock(device);
	return end;
}

void stream_forget_order(struct accel_stream *stream)
{
	struct accel_stream *other;
	struct orphan *orphan;

	stream->default_work_seen = 0;
	if (!stream->is_default)
		return;
	TAILQ_FOREACH(other, &stream->device->active_streams[true], active_link)
		set_ahead_of_default(other, other != stream);
	STAILQ_FOREACH(orphan, &stream->device->orphans, link)
		orphan->ahead_of_default = true;
}

static int order_with_default(struct accel_stream *stream)
{
	struct point point;
	int ret = 0;

	while (!ret && take_predecessor(stream, &point)) {
		if (!is_settled(point)) {
			struct drm_rvaccel_op op = point_wait_op(point);

			op.flags = DRM_RVACCEL_OP_IGNORE_ERROR;
			ret = stream_submit_pending(stream, &op,
						    &(struct pending){ .dependency = point });
		}
		point_release(&point);
	}
	return ret;
}

int stream_begin(struct accel_stream *stream)
{
	int ret;

	pthread_mutex_lock(&stream->submit_lock);
	ret = stream_is_blocking(stream) ? order_with_default(stream) : 0;
	if (!ret)
		return 0;
	device_lock(stream->device);
	stream_forget_order(stream);
	device_unlock(stream->device);
	stream_end(stream);
	return device_fail(stream->device, ret, "add work to the stream");
}

void stream_end(struct accel_stream *stream)
{
	pthread_mutex_unlock(&stream->submit_lock);
}

struct point stream_end_at(struct accel_stream *stream)
{
	const struct point last = point_copy(stream->queue.last);

	stream_end(stream);
	return last;
}
