// SPDX-License-Identifier: MIT
/* Waiting for groups, and collecting their failures. */
#include "base/deadline.h"
#include "driver/hooks.h"
#include "work/group.h"
#include "work/orphan.h"
#include "work/stream.h"

static int collect(struct failure *failure)
{
	if (!failure->result || failure->collected)
		return 0;
	failure->collected = true;
	return failure_return(failure);
}

/* After a wait that did not have to sleep, the next one probably needs no help from the thread. */
static void let_thread_pause(struct accel_group *group)
{
	group->may_pause = group->quiet && group->state == GROUP_IDLE;
}

static int wait_for_kernel(struct accel_group *group, int64_t deadline)
{
	struct group_waiter waiter = { .done = false };
	bool in_time = true;
	int ret = 0;

	LIST_INSERT_HEAD(&group->waiters, &waiter, link);
	group_try_to_finish(group, deadline);
	if (waiter.done)
		let_thread_pause(group);
	while (!waiter.done && !ret) {
		ret = in_time ? group_check_can_finish(group, deadline) : group_fail_timeout(group);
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
	let_thread_pause(group);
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

int groups_wait(struct accel_device *device, const struct accel_stream *stream, int64_t deadline)
{
	struct accel_group *busy, *group;
	bool in_time = true;
	int ret = 0;

	device_lock(device);
	while (!ret && (busy = groups_find_busy(device, stream))) {
		ret = in_time ? 0 : group_fail_timeout(busy);
		LIST_FOREACH(group, &device->groups->all, link) {
			if (!ret && (!stream || group->stream == stream))
				ret = group_check_can_finish(group, deadline);
		}
		if (!ret)
			in_time = group_await_change(busy, deadline);
	}
	device_unlock(device);
	return ret;
}

int groups_collect_failure(struct accel_device *device)
{
	struct accel_group *group;
	int ret;

	device_lock(device);
	ret = orphans_collect(device->orphans);
	LIST_FOREACH(group, &device->groups->all, link) {
		if (!ret && group->state == GROUP_IDLE)
			ret = collect(&group->failure);
	}
	device_unlock(device);
	return ret;
}
