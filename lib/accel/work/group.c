// SPDX-License-Identifier: MIT
/* Allocating and freeing groups. */
#include "work/group.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sized.h"
#include "driver/hooks.h"
#include "program/kernel.h"

/* Enough for most kernels, so that starting one seldom allocates. */
#define FIRST_STACK_SIZE (2 * GROUP_STACK_HEADROOM)

int groups_init(struct accel_device *device)
{
	return allocate_zeroed(device->groups) ?: pthread_cond_init(&device->groups->changed, NULL);
}

void groups_fini(struct accel_device *device)
{
	free(device->groups);
}

static size_t mailboxes_size(const struct accel_group *group)
{
	return group->core_count * sizeof(*group->mailboxes);
}

int group_replace_stacks(struct accel_group *group, uint64_t size)
{
	int ret;

	size = page_align(size);
	memory_free_unused(&group->stacks);
	ret = memory_alloc(&group->stacks, group->device, size * group->core_count,
			   ACCEL_MEM_DEVICE, 0);
	if (ret)
		return fail(-ret, "cannot give %u cores stacks of %" PRIu64 " bytes: %s",
			    group->core_count, size, accel_last_error());
	return 0;
}

static struct accel_group *create(struct accel_device *device, unsigned int cores,
				  const struct accel_group_options *options)
{
	struct accel_group *group = calloc(1, sizeof(*group) + cores * sizeof(group->cores[0]));

	if (!group)
		return NULL;
	group->device = device;
	group->options = *options;
	group->output.printer = device->printer;
	group->poll_fd = -1;
	pthread_cond_init(&group->woken, NULL);
	TAILQ_INIT(&group->untaken);
	group->core_count = cores;
	for (unsigned int i = 0; i < cores; i++) {
		struct accel_core *core = &group->cores[i];

		core->device = device;
		core->group = group;
		core->index = i;
		core->interrupt.core = core;
	}
	return group;
}

/* For a group that has neither its queue nor its thread any more. */
static void destroy(struct accel_group *group)
{
	memory_free_unused(&group->stacks);
	node_unmap(&group->device->node, group->mailboxes, mailboxes_size(group));
	if (group->poll_fd >= 0)
		close(group->poll_fd);
	output_fini(&group->output);
	pthread_cond_destroy(&group->woken);
	free(group);
}

static int map_mailboxes(struct accel_group *group)
{
	void *mailboxes;
	int ret = node_map(&group->device->node, group->queue.mailboxes_offset,
			   mailboxes_size(group), true, &mailboxes);

	if (ret)
		return device_fail(group->device, ret, "map the parameter registers");
	group->mailboxes = mailboxes;
	return 0;
}

static int bring_up(struct accel_group *group)
{
	int ret = group_replace_stacks(group, group->options.stack_size ?: FIRST_STACK_SIZE);

	if (!ret)
		ret = queue_init(&group->queue, group->device, QUEUE_GROUP,
				 (struct drm_rvaccel_queue_create){ .cores = group->core_count });
	if (ret)
		return ret;
	ret = map_mailboxes(group) ?: group_start_thread(group);
	if (ret)
		queue_fini(&group->queue);
	return ret;
}

/* For an idle group that is no longer listed. */
static void tear_down(struct accel_group *group)
{
	device_lock(group->device);
	group_wake_thread(group);
	device_unlock(group->device);
	queue_fini(&group->queue);
	pthread_join(group->thread, NULL);
	point_release(&group->after);
	point_release(&group->idle);
	destroy(group);
}

static void finish_one_deferred_free(struct accel_device *device)
{
	struct accel_group *group;

	device_lock(device);
	LIST_FOREACH(group, &device->groups->all, link) {
		if (group->free_deferred && group->state == GROUP_IDLE) {
			LIST_REMOVE(group, link);
			break;
		}
	}
	device_unlock(device);
	if (group)
		tear_down(group);
}

/* Needs the lock. The group is left busy only if it is waiting for the caller. */
static int cancel_and_settle(struct accel_group *group)
{
	int ret = group_cancel(group);

	while ((group->state == GROUP_ABORTING || group->state == GROUP_FINISHING) &&
	       !group_awaits_caller(group))
		group_await_change(group, DRM_RVACCEL_NO_DEADLINE);
	return ret;
}

int accel_group_alloc(struct accel_device *device, unsigned int cores,
		      const struct accel_group_options *options, struct accel_group **group)
{
	TRACE_CALL(accel_group_alloc, device, cores, options, group);
	struct accel_group_options chosen;
	struct accel_group *created;
	int ret = clear_output(group) ?: device_check(device);

	if (!ret)
		ret = options_read(&chosen, options, ACCEL_GROUP_POLLED_ELSEWHERE,
				   "accel_group_options");
	if (ret)
		return ret;
	if (!cores || cores > accel_device_core_count(device))
		return fail(EINVAL, "a group cannot have %u cores: this handle allows 1 to %u",
			    cores, accel_device_core_count(device));
	ret = kernel_check_stack_size(chosen.stack_size);
	if (ret)
		return ret;

	finish_one_deferred_free(device);
	created = create(device, cores, &chosen);
	if (!created)
		return fail_memory();
	ret = bring_up(created);
	if (ret) {
		destroy(created);
		return ret;
	}
	device_lock(device);
	LIST_INSERT_HEAD(&device->groups->all, created, link);
	device_unlock(device);
	*group = created;
	return 0;
}

void accel_group_free(struct accel_group *group)
{
	TRACE_VOID_CALL(accel_group_free, group);
	bool idle;

	if (!group || device_is_inherited(group->device))
		return;
	device_lock(group->device);
	cancel_and_settle(group);
	idle = group->state == GROUP_IDLE;
	if (idle) {
		group_orphan_failure(group);
		LIST_REMOVE(group, link);
	} else {
		group->free_deferred = true;
	}
	device_unlock(group->device);
	if (idle)
		tear_down(group);
}

void groups_free_all(struct accel_device *device)
{
	struct accel_group *group, *next;

	/* A handler may use any group, so all must stop before the first is freed. */
	device_lock(device);
	while (groups_find_busy(device, NULL)) {
		LIST_FOREACH(group, &device->groups->all, link)
			group_cancel(group);
		pthread_cond_wait(&device->groups->changed, &device->lock);
	}
	device_unlock(device);
	LIST_FOREACH_SAFE(group, &device->groups->all, link, next)
		accel_group_free(group);
}

int accel_group_abort(struct accel_group *group)
{
	TRACE_CALL(accel_group_abort, group);
	int ret = object_check(group);

	if (ret)
		return ret;
	device_lock(group->device);
	ret = cancel_and_settle(group);
	device_unlock(group->device);
	return ret;
}

int accel_group_get_fault(struct accel_group *group, struct accel_fault *fault)
{
	int ret = object_check(group) ?: null_check(fault);

	if (ret)
		return ret;
	device_lock(group->device);
	if (group->failure.fault.size)
		ret = sized_write(fault, &group->failure.fault, sizeof(*fault), "accel_fault");
	else
		ret = fail(ENOENT, "the group's last kernel has not faulted");
	device_unlock(group->device);
	return ret;
}
