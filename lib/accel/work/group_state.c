// SPDX-License-Identifier: MIT
/* Changes of a group's state, and who may wait for them. */
#include <sys/eventfd.h>

#include "base/deadline.h"
#include "program/elf_file.h"
#include "work/group.h"
#include "work/orphan.h"
#include "work/stream.h"

_Thread_local struct accel_group *own_group;

bool caller_is_group_handler(const struct accel_device *device)
{
	return own_group && own_group->device == device;
}

bool group_awaits_caller(const struct accel_group *group)
{
	while (group && group != own_group)
		group = group->handler_awaits;
	return group;
}

void group_wake_thread(struct accel_group *group)
{
	pthread_cond_signal(&group->woken);
	group->may_pause = false;
}

void group_end_quiet(struct accel_group *group)
{
	group->quiet = false;
	group_wake_thread(group);
}

bool group_await_change(struct accel_group *group, int64_t deadline)
{
	struct accel_device *device = group->device;
	struct accel_group *caller = caller_is_group_handler(device) ? own_group : NULL;
	bool in_time;

	group_wake_thread(group);
	if (caller)
		caller->handler_awaits = group;
	in_time = deadline_wait(&device->groups->changed, &device->lock, deadline);
	if (caller)
		caller->handler_awaits = NULL;
	return in_time;
}

void group_notify(struct accel_group *group)
{
	bool readable = group->state == GROUP_IDLE || !TAILQ_EMPTY(&group->untaken);
	eventfd_t count;

	pthread_cond_broadcast(&group->device->groups->changed);
	if (group->poll_fd < 0 || readable == group->poll_fd_readable)
		return;
	group->poll_fd_readable = readable;
	if (readable)
		eventfd_write(group->poll_fd, 1);
	else
		eventfd_read(group->poll_fd, &count);
}

void group_drop_interrupts(struct accel_group *group)
{
	TAILQ_INIT(&group->untaken);
	for (unsigned int i = 0; i < group->core_count; i++)
		group->cores[i].state = ACCEL_CORE_IDLE;
	group_notify(group);
}

int group_stop(struct accel_group *group)
{
	int ret;

	group->state = GROUP_ABORTING;
	group_wake_thread(group);
	group_drop_interrupts(group);
	/* If the device is lost, the group's thread finds that out too, and finishes. */
	ret = queue_abort(&group->queue);
	return ret ? device_fail(group->device, ret, "abort the kernel") : 0;
}

int group_cancel(struct accel_group *group)
{
	if (group->state != GROUP_RUNNING)
		return 0;
	failure_set(&group->failure, ECANCELED, "kernel '%s' was aborted", group->kernel->name);
	group->failure.aborted = true;
	return group_stop(group);
}

void group_orphan_failure(struct accel_group *group)
{
	/* A stream fails with its group, and reports that itself. */
	if (group->failure.result && !group->failure.collected && !group->stream)
		orphans_add(group->device->orphans, &group->failure, (struct point){ 0 });
	group->failure.collected = true;
}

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
		if (interrupt->taken ? pthread_equal(interrupt->taker, pthread_self()) :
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

int group_fail_timeout(const struct accel_group *group)
{
	const struct accel_core *core = find_unserved_core(group);

	if (core)
		return fail(
			ETIMEDOUT,
			"timed out: core %u of kernel '%s' has software interrupt %u and no handler",
			core->index, group->kernel->name, core->interrupt.code);
	return fail(ETIMEDOUT, "timed out: kernel '%s' is still running", group->kernel->name);
}

struct accel_group *groups_find_busy(struct accel_device *device, const struct accel_stream *stream)
{
	struct accel_group *group;

	LIST_FOREACH(group, &device->groups->all, link) {
		if (group->state != GROUP_IDLE && (!stream || group->stream == stream))
			break;
	}
	return group;
}

void groups_leave_stream(const struct accel_stream *stream)
{
	struct accel_group *group;

	LIST_FOREACH(group, &stream->device->groups->all, link) {
		if (group->stream == stream)
			group->stream = NULL;
	}
}

void groups_collect_on_stream(const struct accel_stream *stream)
{
	struct accel_group *group;

	LIST_FOREACH(group, &stream->device->groups->all, link) {
		if (group->state == GROUP_IDLE && group->stream == stream)
			group->failure.collected = true;
	}
}

void groups_cancel_on_stream(const struct accel_stream *stream)
{
	struct accel_group *group;

	device_lock(stream->device);
	LIST_FOREACH(group, &stream->device->groups->all, link) {
		if (group->stream == stream)
			group_cancel(group);
	}
	device_unlock(stream->device);
}
