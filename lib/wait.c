// SPDX-License-Identifier: MIT
/* Waiting for groups and streams, and collecting their failures. */
#include "deadline.h"
#include "group.h"
#include "image.h"
#include "stream.h"
#include "trace/trace.h"

/* A core with a software interrupt that no handler, and no thread but the caller, will clear. */
static const struct accel_core *find_unserved_core(const struct accel_group *group)
{
	if (group->options.flags & ACCEL_GROUP_POLLED_ELSEWHERE)
		return NULL;
	for (unsigned int i = 0; i < group->core_count; i++) {
		const struct accel_core *core = &group->cores[i];
		const struct accel_interrupt *interrupt = &core->interrupt;

		if (core->state != ACCEL_CORE_INTERRUPTED)
			continue;
		if (interrupt->held ? pthread_equal(interrupt->holder, pthread_self()) :
				      !core_handler(core)->function)
			return core;
	}
	return NULL;
}

int group_check_can_finish(const struct accel_group *group, int64_t deadline)
{
	const bool endless = deadline == DRM_RVACCEL_NO_DEADLINE;
	const struct accel_core *core = endless ? find_unserved_core(group) : NULL;

	if (group->state != GROUP_IDLE && group_awaits_caller(group))
		return fail(
			EDEADLK,
			"a handler cannot wait for its own group, or for one whose handler waits for it");
	if (core)
		return fail(
			EDEADLK,
			"the wait would never end: core %u of kernel '%s' has software interrupt %u and no handler; set one, or take and clear the interrupt",
			core->index, group->kernel->name, core->interrupt.code);
	return 0;
}

static int fail_timeout(const struct accel_group *group)
{
	const struct accel_core *core = find_unserved_core(group);

	if (core)
		return fail(
			ETIMEDOUT,
			"timed out: core %u of kernel '%s' has software interrupt %u and no handler",
			core->index, group->kernel->name, core->interrupt.code);
	return fail(ETIMEDOUT, "timed out: kernel '%s' is still running", group->kernel->name);
}

static int collect(struct failure *failure)
{
	if (!failure->result || failure->collected)
		return 0;
	failure->collected = true;
	return failure_return(failure);
}

static int wait_for_kernel(struct accel_group *group, int64_t deadline)
{
	struct group_waiter waiter = { .done = false };
	bool in_time = true;
	int ret = 0;

	LIST_INSERT_HEAD(&group->waiters, &waiter, link);
	group_try_to_finish(group, deadline);
	if (waiter.done)
		group_let_doze(group);
	while (!waiter.done && !ret) {
		ret = in_time ? group_check_can_finish(group, deadline) : fail_timeout(group);
		if (!ret)
			in_time = group_await_change(group, deadline);
	}
	LIST_REMOVE(&waiter, link);
	return ret ?: collect(&waiter.failure);
}

static int wait_group(struct accel_group *group, int64_t deadline)
{
	if (group->state != GROUP_IDLE)
		return wait_for_kernel(group, deadline);
	group_let_doze(group);
	return collect(&group->failure);
}

int accel_group_wait(struct accel_group *group, int64_t timeout)
{
	TRACE_CALL(accel_group_wait, group, timeout);
	struct failure failure;
	struct point after;
	int64_t deadline;
	int ret = object_check(group) ?: deadline_from_timeout(timeout, &deadline);

	if (ret)
		return ret;
	device_lock(group->device);
	after = point_copy(group->after);
	ret = wait_group(group, deadline);
	device_unlock(group->device);
	if (!ret && point_has_succeeded(after))
		ret = point_check_before(after, &failure);
	point_release(&after);
	unbinder_retry(group->device);
	/* Where the reader is slow, a program that exits after its wait must not lose output. */
	printer_wait(group->output.printer, group->output.ticket, deadline);
	return ret;
}

/* Waits for the groups that were started on a stream or, with no stream, for all. */
static int wait_groups(struct accel_device *device, const struct accel_stream *stream,
		       int64_t deadline)
{
	struct accel_group *busy, *group;
	bool in_time = true;
	int ret = 0;

	device_lock(device);
	while (!ret && (busy = groups_find_busy(device, stream))) {
		ret = in_time ? 0 : fail_timeout(busy);
		LIST_FOREACH(group, &device->groups, link) {
			if (!ret && (!stream || group->stream == stream))
				ret = group_check_can_finish(group, deadline);
		}
		if (!ret)
			in_time = group_await_change(busy, deadline);
	}
	device_unlock(device);
	return ret;
}

static int collect_orphan_or_group(struct accel_device *device)
{
	struct accel_group *group;
	int ret;

	device_lock(device);
	ret = orphans_collect(&device->orphans);
	LIST_FOREACH(group, &device->groups, link) {
		if (!ret && group->state == GROUP_IDLE)
			ret = collect(&group->failure);
	}
	device_unlock(device);
	return ret;
}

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
	int ret = wait_groups(stream->device, stream, deadline);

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

	/* A stream may be waiting for the handler. */
	if (group_is_serving_device(device) || printer_is_caller(&device->printer))
		return 0;
	ret = streams_visit_active(device, true, visit, deadline);
	if (ret)
		return ret;
	device_lock(device);
	ret = orphans_peek(&device->orphans);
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
	if (group_is_serving_device(device))
		return fail(EDEADLK, "a handler cannot wait for its own device to be idle");
	/* All is idle before the first failure is returned. */
	ret = wait_groups(device, NULL, deadline);
	if (!ret)
		ret = visit_all_active(device, wait_ignoring_failure, deadline);
	if (!ret)
		ret = visit_all_active(device, wait_for_own_failure, deadline);
	if (!ret)
		ret = collect_orphan_or_group(device);
	unbinder_retry(device);
	printer_wait(&device->printer, device->printer.queued, deadline);
	return ret;
}
