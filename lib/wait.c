// SPDX-License-Identifier: MIT
/* Waiting for groups to go idle, and collecting their failures. */
#include "deadline.h"
#include "group.h"
#include "image.h"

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

static int check_can_finish(const struct accel_group *group, int64_t timeout)
{
	const struct accel_core *core = timeout == ACCEL_FOREVER ? find_unserved_core(group) : NULL;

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

static int collect(struct group_failure *failure)
{
	if (!failure->result || failure->collected)
		return 0;
	failure->collected = true;
	return fail(-failure->result, "%s", failure->message);
}

static int wait_group(struct accel_group *group, int64_t timeout, int64_t deadline)
{
	struct group_waiter waiter = { .done = false };
	bool in_time = true;
	int ret = 0;

	if (group->state == GROUP_IDLE)
		return collect(&group->failure);
	LIST_INSERT_HEAD(&group->waiters, &waiter, link);
	while (!waiter.done && !ret) {
		if (group_awaits_caller(group))
			ret = fail(
				EDEADLK,
				"a handler cannot wait for its own group, or for one whose handler waits for it");
		else
			ret = in_time ? check_can_finish(group, timeout) : fail_timeout(group);
		if (!ret)
			in_time = group_await_change(group, deadline);
	}
	LIST_REMOVE(&waiter, link);
	return ret ?: collect(&waiter.failure);
}

/* Where the reader is slow, a program that exits after its wait must not lose output. */
static int await_output(struct printer *printer, uint64_t ticket, int64_t deadline, int result)
{
	if (result != -EDEADLK)
		printer_wait(printer, ticket, deadline);
	return result;
}

int accel_group_wait(struct accel_group *group, int64_t timeout)
{
	int64_t deadline;
	int ret = object_check(group) ?: deadline_from_timeout(timeout, &deadline);

	if (ret)
		return ret;
	device_lock(group->device);
	ret = wait_group(group, timeout, deadline);
	device_unlock(group->device);
	return await_output(group->output.printer, group->output.ticket, deadline, ret);
}

static int wait_device(struct accel_device *device, int64_t timeout, int64_t deadline)
{
	struct accel_group *group;
	bool in_time = true;

	while ((group = groups_find_busy(device))) {
		if (!in_time)
			return fail_timeout(group);
		LIST_FOREACH(group, &device->groups, link) {
			int ret = check_can_finish(group, timeout);

			if (ret)
				return ret;
		}
		in_time = deadline_wait(&device->group_changed, &device->lock, deadline);
	}
	LIST_FOREACH(group, &device->groups, link) {
		int ret = collect(&group->failure);

		if (ret)
			return ret;
	}
	return 0;
}

int accel_device_wait_idle(struct accel_device *device, int64_t timeout)
{
	int64_t deadline;
	int ret = device_check(device) ?: deadline_from_timeout(timeout, &deadline);

	if (ret)
		return ret;
	if (group_is_serving_device(device))
		return fail(EDEADLK, "a handler cannot wait for its own device to be idle");
	device_lock(device);
	ret = wait_device(device, timeout, deadline);
	device_unlock(device);
	return await_output(&device->printer, device->printer.queued, deadline, ret);
}
