// SPDX-License-Identifier: MIT
/* The user's side of interrupts: handlers, polling, clearing and resuming. */
#include <sys/eventfd.h>

#include "base/deadline.h"
#include "driver/hooks.h"
#include "work/group.h"

static void set_handler(struct accel_group *group, struct handler *handler,
			accel_interrupt_handler function, void *data)
{
	struct accel_device *device = group->device;

	device_lock(device);
	group_end_quiet(group);
	*handler = (struct handler){ function, data };
	pthread_cond_broadcast(&device->groups->changed);
	device_unlock(device);
}

int accel_group_set_handler(struct accel_group *group, accel_interrupt_handler handler, void *data)
{
	int ret = object_check(group);

	if (!ret)
		set_handler(group, &group->handler, handler, data);
	return ret;
}

int accel_core_set_handler(struct accel_core *core, accel_interrupt_handler handler, void *data)
{
	int ret = object_check(core);

	if (!ret)
		set_handler(core->group, &core->handler, handler, data);
	return ret;
}

static int take(struct accel_group *group, int64_t deadline, struct accel_interrupt **interrupt)
{
	bool in_time = true;

	while (TAILQ_EMPTY(&group->untaken)) {
		if (group->state == GROUP_IDLE)
			return 0;
		if (!in_time)
			return fail(ETIMEDOUT, "timed out: no core has an interrupt to take");
		if (group_awaits_caller(group))
			return fail(EDEADLK,
				    "a handler cannot wait for interrupts that wait for it");
		in_time = group_await_change(group, deadline);
	}
	*interrupt = TAILQ_FIRST(&group->untaken);
	TAILQ_REMOVE(&group->untaken, *interrupt, link);
	interrupt_take(*interrupt);
	group_notify(group);
	return 0;
}

int accel_group_take_interrupt(struct accel_group *group, int64_t timeout,
			       struct accel_interrupt **interrupt)
{
	TRACE_CALL(accel_group_take_interrupt, group, timeout, interrupt);
	int64_t deadline;
	int ret = clear_output(interrupt) ?: object_check(group);

	if (!ret)
		ret = deadline_from_timeout(timeout, &deadline);
	if (ret)
		return ret;
	device_lock(group->device);
	ret = take(group, deadline, interrupt);
	device_unlock(group->device);
	return ret;
}

int accel_group_poll_fd(struct accel_group *group)
{
	int ret = object_check(group);

	if (ret)
		return ret;
	device_lock(group->device);
	if (group->poll_fd < 0)
		group->poll_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	ret = group->poll_fd < 0 ? fail_errno("cannot create an eventfd") : group->poll_fd;
	group_end_quiet(group);
	group_notify(group);
	device_unlock(group->device);
	return ret;
}

struct accel_core *accel_interrupt_core(const struct accel_interrupt *interrupt)
{
	return interrupt->core;
}

enum accel_interrupt_type accel_interrupt_kind(const struct accel_interrupt *interrupt)
{
	return interrupt->kind;
}

uint32_t accel_interrupt_code(const struct accel_interrupt *interrupt)
{
	return interrupt->code;
}

static int resume(struct accel_core *core)
{
	struct drm_rvaccel_core_resume args = {
		.queue = core->group->queue.handle,
		.core = core->index,
	};
	int ret = device_ioctl(core->device, DRM_IOCTL_RVACCEL_CORE_RESUME, &args);

	if (ret)
		return device_fail(core->device, ret, "resume the core");
	core->state = ACCEL_CORE_RUNNING;
	return 0;
}

static int clear_locked(struct accel_interrupt *interrupt, bool and_resume)
{
	const bool is_software = interrupt->kind == ACCEL_INTERRUPT_SOFTWARE;
	struct accel_core *core = interrupt->core;

	if (!interrupt->taken)
		return fail(EINVAL, "the interrupt of core %u is clear already", core->index);
	if (and_resume && !is_software)
		return fail(EINVAL, "core %u cannot resume after %s; only clear the interrupt",
			    core->index,
			    interrupt->kind == ACCEL_INTERRUPT_FAULT ? "a fault" :
								       "the end of its kernel");
	interrupt->taken = false;
	/* The kernel may have been stopped meanwhile, which is for the wait to report. */
	if (core->state != ACCEL_CORE_INTERRUPTED)
		return 0;
	core->state = is_software ? ACCEL_CORE_PARKED : ACCEL_CORE_IDLE;
	return and_resume ? resume(core) : 0;
}

static int clear(struct accel_interrupt *interrupt, bool and_resume)
{
	struct accel_device *device = interrupt->core->device;
	int ret = device_check_usable(device);

	if (ret)
		return ret;
	device_lock(device);
	ret = clear_locked(interrupt, and_resume);
	device_unlock(device);
	return ret;
}

int accel_interrupt_clear(struct accel_interrupt *interrupt)
{
	TRACE_CALL(accel_interrupt_clear, interrupt);
	return interrupt ? clear(interrupt, false) : fail_null(interrupt);
}

int accel_interrupt_clear_and_resume(struct accel_interrupt *interrupt)
{
	TRACE_CALL(accel_interrupt_clear_and_resume, interrupt);
	return interrupt ? clear(interrupt, true) : fail_null(interrupt);
}

int accel_core_resume(struct accel_core *core)
{
	TRACE_CALL(accel_core_resume, core);
	int ret = object_check(core);

	if (ret)
		return ret;
	device_lock(core->device);
	if (core->state == ACCEL_CORE_PARKED)
		ret = resume(core);
	else
		ret = fail(EINVAL, "core %u is not parked", core->index);
	device_unlock(core->device);
	return ret;
}
