// SPDX-License-Identifier: MIT
/* Waiting for streams and whole handles, and collecting their failures. */
#include "base/deadline.h"
#include "driver/hooks.h"
#include "work/group.h"
#include "work/orphan.h"
#include "work/stream.h"

/* Lets a stream run again, unless another thread has already. */
static void recover_stream(struct accel_stream *stream, const struct timeline *failed,
			   const struct failure *failure)
{
	struct rvaccel_event event;

	pthread_mutex_lock(&stream->submit_lock);
	if (stream->queue.last.timeline == failed) {
		/* This fails only if the device is lost, which the next call on it reports. */
		queue_recover(&stream->queue, &event);
		device_lock(stream->device);
		stream->last.timeline->collected = true;
		stream_forget_timeline(stream);
		stream_forget_order(stream);
		stream->fault = failure->fault;
		device_unlock(stream->device);
	}
	pthread_mutex_unlock(&stream->submit_lock);
}

/* After a wait has seen the stream's work succeed up to a point. */
static void settle_stream(struct accel_stream *stream, struct point reached)
{
	device_lock(stream->device);
	stream_retire(stream);
	if (stream->last.timeline == reached.timeline && stream->last.value == reached.value)
		stream_deactivate(stream);
	device_unlock(stream->device);
}

static int collect_stream(struct accel_stream *stream, const struct timeline *failed,
			  const struct failure *failure, int64_t deadline)
{
	/* After a failure the stream no longer waits for its groups, which must stop too. */
	int ret = groups_wait(stream->device, stream, deadline);

	if (ret)
		return ret;
	recover_stream(stream, failed, failure);
	device_lock(stream->device);
	groups_collect_on_stream(stream);
	device_unlock(stream->device);
	return failure_return(failure);
}

/* As point_await(), for a point of the stream's. */
static int await_stream(struct accel_stream *stream, struct point point, int64_t deadline,
			struct failure *failure)
{
	int ret = point_await(point, deadline, failure);

	if (!ret)
		settle_stream(stream, point);
	return ret;
}

static int wait_and_collect(struct accel_stream *stream, struct point last, int64_t deadline)
{
	struct failure failure;
	int ret = await_stream(stream, last, deadline, &failure);

	return failure.result ? collect_stream(stream, last.timeline, &failure, deadline) : ret;
}

static int check_work_before(struct accel_stream *stream, struct point last)
{
	struct failure failure;
	int ret = point_check_before(last, &failure);

	if (ret) {
		device_lock(stream->device);
		stream->fault = failure.fault;
		device_unlock(stream->device);
	}
	return ret;
}

int stream_wait_until(struct accel_stream *stream, struct point last, int64_t deadline)
{
	int ret = wait_and_collect(stream, last, deadline) ?: check_work_before(stream, last);

	point_release(&last);
	return ret;
}

static int wait_for_own_failure(struct accel_stream *stream, int64_t deadline)
{
	struct point last = stream_last(stream);
	int ret = wait_and_collect(stream, last, deadline);

	point_release(&last);
	return ret;
}

static int await_last(struct accel_stream *stream, int64_t deadline, struct failure *failure)
{
	struct point last = stream_last(stream);
	int ret = await_stream(stream, last, deadline, failure);

	point_release(&last);
	return ret;
}

static int wait_without_collecting(struct accel_stream *stream, int64_t deadline)
{
	struct failure failure;

	return await_last(stream, deadline, &failure);
}

static int wait_ignoring_failure(struct accel_stream *stream, int64_t deadline)
{
	struct failure failure;
	int ret = await_last(stream, deadline, &failure);

	return failure.result ? 0 : ret;
}

static int peek_at_failure(struct accel_stream *stream, int64_t deadline)
{
	struct point last = stream_last(stream);
	struct failure failure;
	int ret = 0;

	if (point_is_reached(last))
		ret = await_stream(stream, last, deadline, &failure);
	point_release(&last);
	return ret;
}

int accel_stream_wait(struct accel_stream *stream, int64_t timeout)
{
	TRACE_CALL(accel_stream_wait, stream, timeout);
	int64_t deadline;
	int ret = object_check(stream) ?: deadline_from_timeout(timeout, &deadline);

	return ret ?: stream_wait_until(stream, stream_last(stream), deadline);
}

static int visit_all_active(struct accel_device *device, stream_visitor *visit, int64_t deadline)
{
	return streams_visit_active(device, true, visit, deadline) ?:
		       streams_visit_active(device, false, visit, deadline);
}

static int find_failure(struct accel_device *device, stream_visitor *visit, int64_t deadline)
{
	int ret;

	/* A handler must not wait for streams, which may be waiting for the handler. */
	if (caller_is_group_handler(device) || printer_is_caller(device->printer))
		return 0;
	ret = streams_visit_active(device, true, visit, deadline);
	if (ret)
		return ret;
	device_lock(device);
	ret = orphans_peek(device->orphans);
	device_unlock(device);
	return ret;
}

int streams_synchronise(struct accel_device *device)
{
	return find_failure(device, wait_without_collecting, DRM_RVACCEL_NO_DEADLINE);
}

int streams_check(struct accel_device *device)
{
	return find_failure(device, peek_at_failure, 0);
}

int accel_device_wait_idle(struct accel_device *device, int64_t timeout)
{
	TRACE_CALL(accel_device_wait_idle, device, timeout);
	int64_t deadline;
	int ret = device_check(device) ?: deadline_from_timeout(timeout, &deadline);

	if (ret)
		return ret;
	if (caller_is_group_handler(device))
		return fail(EDEADLK, "a handler cannot wait for its own device to be idle");
	/* Everything must be idle before the first failure is returned. */
	ret = groups_wait(device, NULL, deadline);
	if (!ret)
		ret = visit_all_active(device, wait_ignoring_failure, deadline);
	if (!ret)
		ret = visit_all_active(device, wait_for_own_failure, deadline);
	if (!ret)
		ret = groups_collect_failure(device);
	unbinder_retry(device);
	printer_flush(device->printer, deadline);
	return ret;
}
