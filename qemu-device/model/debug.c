// SPDX-License-Identifier: MIT
/* Holding and releasing the cores of a kernel that has a debug block, and what stops them. */
#include "device.h"

static void hold_cores(struct queue *queue)
{
	for (uint32_t i = 0; i < queue->core_count; i++)
		queue->cores[i].task.held = true;
	queue->debugger->released = false;
	queue->debugger->must_look = true;
}

/* debug_advance() goes on once the cores' turns have ended. */
static void halt(struct queue *queue)
{
	hold_cores(queue);
	scheduler_remove_tasks(queue);
	workers_preempt(queue->model, NULL, queue);
	scheduler_add(&queue->ring_task);
}

static bool core_may_run(const struct queue *queue, uint32_t index)
{
	return queue->debugger->request.controls[index].flags & RVACCEL_DEBUG_CORE_RUNS;
}

static void settle(struct task *task)
{
	struct queue *queue = task->queue;
	struct debugger *debugger = queue->debugger;

	if (debugger->fault.error == RV_ERROR_RETRY) {
		debugger->must_look = true;
	} else if (debugger->fault.error) {
		queue_fail(queue, RVACCEL_NO_CORE, &debugger->fault);
	} else if (debugger->runs && !debugger->must_look) {
		debugger->released = true;
		for (uint32_t i = 0; i < queue->progress.kernel.cores; i++)
			queue->cores[i].task.held = !core_may_run(queue, i);
		kernel_wake(queue, RVACCEL_CORE_RUNNABLE);
	}
}

static const struct task_ops debugger_ops = { .run = debug_block_serve, .settle = settle };

/* At the start of a kernel that has a block, before any core is made runnable. */
void debug_begin(struct queue *queue)
{
	if (!queue->debugger)
		queue->debugger = g_new(struct debugger, 1);
	*queue->debugger = (struct debugger){ .task = { .queue = queue, .ops = &debugger_ops } };
	hold_cores(queue);
}

void debug_kick(struct queue *queue)
{
	const struct queue_progress *progress = &queue->progress;

	if (progress->active && !queue_has_failed(queue) &&
	    progress->descriptor.opcode == RVACCEL_DESCRIPTOR_START &&
	    progress->descriptor.start.debug)
		halt(queue);
}

static bool is_stuck(const struct queue *queue)
{
	for (uint32_t i = 0; i < queue->progress.kernel.cores; i++) {
		const enum rvaccel_core_state state = queue->cores[i].progress.state;

		if (core_may_run(queue, i) && state != RVACCEL_CORE_ENDED &&
		    state != RVACCEL_CORE_AT_BARRIER)
			return false;
	}
	return true;
}

/* Between the turns of a kernel that has not ended. */
void debug_advance(struct queue *queue)
{
	struct debugger *debugger = queue->debugger;

	if (debugger->released && is_stuck(queue)) {
		debugger->has_stopped = true;
		hold_cores(queue);
	}
	if (debugger->must_look)
		scheduler_add(&debugger->task);
	debugger->must_look = false;
}

/* Returns whether the core's turn ended for the debugger's sake, and if so halts the kernel. */
bool debug_settle_core(struct core *core)
{
	struct queue *queue = core->task.queue;
	struct debugger *debugger = queue->debugger;
	struct core_stop *stop = &debugger->stops[core->index];

	if (core->stop.reason == RV_STOP_FAULT && core->stop.error != RV_ERROR_RETRY &&
	    debugger->request.controls[core->index].flags & RVACCEL_DEBUG_CORE_CATCHES)
		*stop = (struct core_stop){ RVACCEL_STOP_FAULT, core_fault(core) };
	if (!stop->reason)
		return false;
	debugger->has_stopped = true;
	halt(queue);
	return true;
}

/* The rest run in the core's turn. */

bool debug_watches(const struct core *core)
{
	const struct rvaccel_debug_request *request = &core->task.queue->debugger->request;

	return request->trigger_count || request->controls[core->index].step_size;
}

static bool sets_off(const struct rvaccel_trigger *trigger, const struct rv_watched *step,
		     struct rvaccel_fault *cause)
{
	if (trigger->access & RVACCEL_ACCESS_EXECUTE && step->pc - trigger->address < trigger->size)
		*cause = (struct rvaccel_fault){ .access = RVACCEL_ACCESS_EXECUTE,
						 .address = step->pc };
	else if (trigger->access & step->access && trigger->size &&
		 (step->address - trigger->address < trigger->size ||
		  trigger->address - step->address < step->size))
		*cause = (struct rvaccel_fault){ .access = trigger->access & step->access,
						 .address = MAX(step->address, trigger->address) };
	else
		return false;
	return true;
}

bool debug_before_step(struct core *core, const struct rv_watched *step)
{
	struct debugger *debugger = core->task.queue->debugger;
	const struct rvaccel_debug_request *request = &debugger->request;
	const struct rvaccel_debug_control *control = &request->controls[core->index];
	struct core_stop *stop = &debugger->stops[core->index];

	if (control->step_size && step->pc - control->step_start >= control->step_size)
		stop->reason = RVACCEL_STOP_STEP;
	for (uint32_t i = 0; !stop->reason && i < request->trigger_count; i++)
		if (sets_off(&request->triggers[i], step, &stop->cause))
			stop->reason = RVACCEL_STOP_TRIGGER;
	if (stop->reason)
		core->stop = (struct rv_stop){ .reason = RV_STOP_FAULT, .error = RV_ERROR_RETRY };
	return !stop->reason;
}

/* A single instruction that jumps to itself never leaves its range. */
void debug_after_step(struct core *core)
{
	struct debugger *debugger = core->task.queue->debugger;

	if (debugger->request.controls[core->index].step_size == 1)
		debugger->stops[core->index].reason = RVACCEL_STOP_STEP;
}
