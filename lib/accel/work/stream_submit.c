// SPDX-License-Identifier: MIT
/* Putting work on a stream, in order with the streams that it depends on. */
#include <stdlib.h>

#include "program/program.h"
#include "work/event.h"
#include "work/stream.h"

/* Whether a wait can be left out: the point has succeeded, with no uncollected failure before it. */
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
	stream_note_submission(stream);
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
		stream_drop_pending(stream, kept);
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

static int order_with_default(struct accel_stream *stream)
{
	struct point point;
	int ret = 0;

	while (!ret && stream_take_predecessor(stream, &point)) {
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
