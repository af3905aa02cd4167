// SPDX-License-Identifier: MIT
/*
 * The thread that reads a group's events, runs its handlers and finishes its kernels. The functions
 * here are called with the device's lock, and most drop it for a while.
 */
#include "base/deadline.h"
#include "base/thread.h"
#include "driver/hooks.h"
#include "program/program.h"
#include "work/group.h"

/* Only events wake the thread, so while interrupts wait it looks this often for a new handler. */
#define HANDLER_CHECK_INTERVAL (20 * NS_PER_MS)

/*
 * While waiters finish a kernel by polling at least this often, the thread reads no events. That
 * saves an interrupt for each kernel.
 */
#define PAUSE_TIME (4 * NS_PER_MS)
#define ENDS_PER_DISCARD 128

static void run_handler(struct accel_core *core)
{
	const struct handler handler = *core_handler(core);
	struct accel_interrupt *interrupt = &core->interrupt;
	struct accel_group *group = core->group;

	interrupt_take(interrupt);
	device_unlock(group->device);
	printer_catch_up(group->output.printer, group->output.ticket);
	CALL_HOOKS(group->device, enter_handler, interrupt);
	handler.function(interrupt, handler.data);
	CALL_HOOKS(group->device, leave_handler, interrupt);
	device_lock(group->device);

	if (interrupt->taken && group->state == GROUP_RUNNING) {
		failure_set(
			&group->failure, EPROTO,
			"the handler for core %u of kernel '%s' returned without clearing its interrupt",
			core->index, group->kernel->name);
		group_stop(group);
	}
	interrupt->taken = false;
}

static void raise_interrupt(struct accel_core *core, enum accel_interrupt_type kind, uint32_t code)
{
	core->state = ACCEL_CORE_INTERRUPTED;
	core->interrupt.kind = kind;
	core->interrupt.code = code;
	if (core_handler(core)->function) {
		run_handler(core);
	} else if (kind == ACCEL_INTERRUPT_SOFTWARE) {
		TAILQ_INSERT_TAIL(&core->group->untaken, &core->interrupt, link);
		group_notify(core->group);
	} else {
		core->state = ACCEL_CORE_IDLE;
	}
}

static void handle_untaken(struct accel_group *group)
{
	struct accel_interrupt *interrupt = TAILQ_FIRST(&group->untaken);

	while (interrupt) {
		if (!core_handler(interrupt->core)->function) {
			interrupt = TAILQ_NEXT(interrupt, link);
			continue;
		}
		TAILQ_REMOVE(&group->untaken, interrupt, link);
		group_notify(group);
		run_handler(interrupt->core);
		interrupt = TAILQ_FIRST(&group->untaken);
	}
}

static void flush_lines(struct accel_group *group)
{
	device_unlock(group->device);
	output_finish(&group->output, UINT64_MAX);
	printer_catch_up(group->output.printer, group->output.ticket);
	device_lock(group->device);
}

static void begin_finishing(struct accel_group *group)
{
	group->state = GROUP_FINISHING;
	group_drop_interrupts(group);
}

static void release_stream(struct accel_group *group)
{
	struct timeline *timeline = group->idle.timeline;

	if (!timeline || !timeline->group)
		return;
	timeline->group = NULL;
	timeline->failure = group->failure;
	point_signal(group->idle, group->failure.result);
	if (group->failure.result)
		point_release(&group->idle);
}

static void go_idle(struct accel_group *group)
{
	struct group_waiter *waiter;

	LIST_FOREACH(waiter, &group->waiters, link) {
		if (!waiter->done)
			waiter->failure = group->failure;
		waiter->done = true;
		group->failure.collected = true;
	}
	if (group->free_deferred)
		group_orphan_failure(group);
	release_stream(group);
	program_put(group->kernel->program);
	group->kernel = NULL;
	group->state = GROUP_IDLE;
	group_drop_interrupts(group);
}

/* Keeps unread end events from filling the ring. The thread is paused, so they are the next ones. */
static void discard_stale_ends(struct accel_group *group)
{
	struct drm_rvaccel_event events[ENDS_PER_DISCARD];
	const int count = queue_read_events(&group->queue, events, ENDS_PER_DISCARD, 0);

	for (int i = 0; i < count; i++)
		group->stale_ends -= events[i].event.kind == RVACCEL_EVENT_END;
}

void group_try_to_finish(struct accel_group *group, int64_t deadline)
{
	struct point end;

	if (!group->quiet || group->state != GROUP_RUNNING)
		return;
	end = point_copy(group->queue.last);
	device_unlock(group->device);
	point_poll(end, deadline);
	device_lock(group->device);
	point_release(&end);

	if (group->quiet && group->state == GROUP_RUNNING &&
	    point_has_succeeded(group->queue.last)) {
		group->stale_ends += group->core_count - group->cores_ended;
		if (group->is_paused && group->stale_ends >= ENDS_PER_DISCARD)
			discard_stale_ends(group);
		go_idle(group);
	}
}

static void on_end(struct accel_group *group, struct accel_core *core)
{
	raise_interrupt(core, ACCEL_INTERRUPT_END_OF_KERNEL, 0);
	if (++group->cores_ended < group->core_count || group->state != GROUP_RUNNING)
		return;
	begin_finishing(group);
	/*
	 * The timeline signals just after the last event. Memory that is freed after that is unbound
	 * at once.
	 */
	device_unlock(group->device);
	point_wait(group->queue.last, DRM_RVACCEL_NO_DEADLINE);
	device_lock(group->device);
	flush_lines(group);
	go_idle(group);
}

static void on_fault(struct accel_group *group, struct accel_core *core,
		     const struct rvaccel_event *event)
{
	const bool aborted = group->state == GROUP_ABORTING;
	struct failure *failure = &group->failure;
	struct rvaccel_event collected;

	begin_finishing(group);
	/* A fault that came before the user's abort is the better explanation. */
	if (!aborted || (failure->result == -ECANCELED && core))
		failure_from_kernel(failure, group->kernel, NULL, event);
	flush_lines(group);
	if (core && !aborted)
		raise_interrupt(core, ACCEL_INTERRUPT_FAULT, failure->fault.kind);
	/* This fails only if the device is lost, which the next call on it reports. */
	queue_recover(&group->queue, &collected);
	go_idle(group);
}

static void on_event(struct accel_group *group, const struct rvaccel_event *event)
{
	struct accel_core *core = accel_group_core(group, event->core);

	if (event->kind != RVACCEL_EVENT_END || !group->stale_ends) {
		device_unlock(group->device);
		output_add(&group->output, event);
		device_lock(group->device);
	}
	/* A wait may have finished the kernel while the lock was dropped. */
	if (event->kind == RVACCEL_EVENT_END && group->stale_ends) {
		group->stale_ends--;
		return;
	}
	if (group->state == GROUP_IDLE)
		return;
	if (event->kind == RVACCEL_EVENT_FAULT) {
		on_fault(group, core, event);
	} else if (!core || group->state != GROUP_RUNNING) {
		return;
	} else if (event->kind == RVACCEL_EVENT_SOFTWARE) {
		CALL_HOOKS(group->device, raise_interrupt, &group->queue, event);
		raise_interrupt(core, ACCEL_INTERRUPT_SOFTWARE, event->code);
	} else if (event->kind == RVACCEL_EVENT_END) {
		on_end(group, core);
	}
}

static void pause_thread(struct accel_group *group)
{
	group->is_paused = true;
	while (group->may_pause) {
		group->may_pause = false;
		deadline_wait(&group->woken, &group->device->lock, deadline_after(PAUSE_TIME));
	}
	group->is_paused = false;
}

/* A full print queue holds back only a running kernel. A stopped one has few events left. */
static bool may_read_events(struct accel_group *group)
{
	bool has_room;

	if (group->state != GROUP_RUNNING || !group->output.ticket ||
	    point_is_reached(group->queue.last))
		return true;
	device_unlock(group->device);
	has_room = printer_await_room(group->output.printer, group->output.ticket);
	device_lock(group->device);
	return has_room;
}

static int handle_events(struct accel_group *group)
{
	struct drm_rvaccel_event events[EVENTS_PER_READ];
	int64_t deadline = DRM_RVACCEL_NO_DEADLINE;
	int ret;

	pause_thread(group);
	handle_untaken(group);
	if (!may_read_events(group))
		return 0;
	if (!TAILQ_EMPTY(&group->untaken))
		deadline = deadline_after(HANDLER_CHECK_INTERVAL);
	device_unlock(group->device);
	ret = queue_read_events(&group->queue, events, EVENTS_PER_READ, deadline);
	device_lock(group->device);
	if (ret < 0)
		return ret == -ETIME ? 0 : ret;
	for (int i = 0; i < ret; i++)
		on_event(group, &events[i].event);
	return 0;
}

static void *thread_main(void *argument)
{
	struct accel_group *group = argument;
	int ret;

	own_group = group;
	device_lock(group->device);
	do
		ret = handle_events(group);
	while (!ret);

	if (group->state != GROUP_IDLE) {
		begin_finishing(group);
		device_fail(group->device, ret, "finish the kernel");
		failure_set(&group->failure, -ret, "%s", accel_last_error());
		flush_lines(group);
		go_idle(group);
	}
	device_unlock(group->device);
	return NULL;
}

int group_start_thread(struct accel_group *group)
{
	return thread_start(&group->thread, "accel-group", thread_main, group);
}
