// SPDX-License-Identifier: MIT
/* Waiting for groups and streams, and collecting their failures. */
#include "deadline.h"
#include "group.h"
#include "image.h"
#include "stream.h"
#include "trace/trace.h"

#define KEPT_STACKS_DIVISOR 16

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
	int64_t deadline;
	int ret = object_check(group) ?: deadline_from_timeout(timeout, &deadline);

	if (ret)
		return ret;
	device_lock(group->device);
	ret = wait_group(group, deadline);
	device_unlock(group->device);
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

/* Needs the lock. Their failures are the stream's too, which its wait returns. */
static void collect_groups_on_stream(const struct accel_stream *stream)
{
	struct accel_group *group;

	LIST_FOREACH(group, &stream->device->groups, link) {
		if (group->state == GROUP_IDLE && group->stream == stream)
			collect(&group->failure);
	}
}

static int collect_one_group(struct accel_device *device)
{
	struct accel_group *group;
	int ret = 0;

	device_lock(device);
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
		stream_forget_timeline(stream);
		stream_forget_order(stream);
		stream->fault = failure->fault;
		device_unlock(stream->device);
	}
	pthread_mutex_unlock(&stream->submit_lock);
}

/* A grid with large stacks would otherwise keep much of the device's memory for good. */
static void release_large_stacks(struct accel_stream *stream)
{
	if (pthread_mutex_trylock(&stream->submit_lock))
		return;
	if (stream->stacks.range.size > stream->device->info.memory_size / KEPT_STACKS_DIVISOR &&
	    point_is_reached(stream->queue.last))
		memory_free_unused(&stream->stacks);
	pthread_mutex_unlock(&stream->submit_lock);
}

int stream_wait_until(struct accel_stream *stream, struct point last, int64_t deadline)
{
	struct failure failure;
	int ret = point_await(last, deadline, &failure);

	/* After a failure the stream no longer waits for its groups, which must stop too. */
	if (failure.result) {
		ret = wait_groups(stream->device, stream, deadline);
		if (!ret)
			recover_stream(stream, last.timeline, &failure);
	}
	point_release(&last);
	if (ret)
		return ret;
	release_large_stacks(stream);
	device_lock(stream->device);
	stream_retire(stream);
	if (failure.result)
		collect_groups_on_stream(stream);
	device_unlock(stream->device);
	return failure.result ? failure_return(&failure) : 0;
}

static int wait_stream(struct accel_stream *stream, int64_t deadline)
{
	return stream_wait_until(stream, stream_last(stream), deadline);
}

static int wait_without_collecting(struct accel_stream *stream, int64_t deadline,
				   bool return_failure)
{
	struct point last = stream_last(stream);
	struct failure failure;
	int ret = point_await(last, deadline, &failure);

	point_release(&last);
	return failure.result && !return_failure ? 0 : ret;
}

static int wait_quietly(struct accel_stream *stream, int64_t deadline)
{
	return wait_without_collecting(stream, deadline, false);
}

int accel_stream_wait(struct accel_stream *stream, int64_t timeout)
{
	TRACE_CALL(accel_stream_wait, stream, timeout);
	int64_t deadline;
	int ret = object_check(stream) ?: deadline_from_timeout(timeout, &deadline);

	return ret ?: wait_stream(stream, deadline);
}

/* Stops at the first error. */
static int wait_streams(struct accel_device *device, int64_t deadline,
			int (*wait)(struct accel_stream *stream, int64_t deadline))
{
	struct accel_stream *stream = NULL;
	int ret = 0;

	while (!ret && (stream = stream_next(device, stream)))
		ret = wait(stream, deadline);
	stream_put(stream);
	return ret;
}

static int wait_if_blocking(struct accel_stream *stream, int64_t deadline)
{
	if (!stream_is_blocking(stream))
		return 0;
	return wait_without_collecting(stream, deadline, stream->is_default);
}

int streams_synchronise(struct accel_device *device)
{
	/* A stream may be waiting for the handler. */
	if (group_is_serving_device(device) || printer_is_caller(&device->printer))
		return 0;
	return wait_streams(device, DRM_RVACCEL_NO_DEADLINE, wait_if_blocking);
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
		ret = wait_streams(device, deadline, wait_quietly);
	if (!ret)
		ret = wait_streams(device, deadline, wait_stream);
	if (!ret)
		ret = collect_one_group(device);
	printer_wait(&device->printer, device->printer.queued, deadline);
	return ret;
}
