// SPDX-License-Identifier: MIT
/* Halts and resumes the cores of a kernel that has a debug block. */
#include "debug.h"

static void block_cores(struct queue *queue)
{
	for (uint32_t i = 0; i < queue->core_count; i++)
		queue->cores[i].task.blocked = true;
	queue->debugger->released = false;
	queue->debugger->must_read = true;
}

/* debug_advance() goes on once the cores' turns have ended. */
static void halt(struct queue *queue)
{
	block_cores(queue);
	scheduler_remove_tasks(&queue->sched);
	workers_preempt(queue->model, NULL, &queue->sched);
	scheduler_add(&queue->ring_task);
}

static bool core_may_run(const struct queue *queue, uint32_t index)
{
	return queue->debugger->request.controls[index].flags & RVACCEL_DEBUG_CORE_RUNS;
}

/* Acts on the turn that read the block. */
void debug_finish_turn(struct queue *queue)
{
	struct debugger *debugger = queue->debugger;

	if (debugger->fault.error == RV_ERROR_RETRY) {
		debugger->must_read = true;
	} else if (debugger->fault.error) {
		queue_fail(queue, RVACCEL_NO_CORE, &debugger->fault);
	} else if (debugger->runs && !debugger->must_read) {
		debugger->released = true;
		for (uint32_t i = 0; i < queue->progress.launch.cores; i++)
			queue->cores[i].task.blocked = !core_may_run(queue, i);
		queue_wake_cores(queue, RVACCEL_CORE_RUNNABLE);
	}
}

/* At the start of a kernel that has a block, before any core is made runnable. */
void debug_begin(struct queue *queue)
{
	if (!queue->debugger)
		queue->debugger = g_new(struct debugger, 1);
	*queue->debugger =
		(struct debugger){ .task = { .queue = &queue->sched, .kind = TASK_DEBUG } };
	for (uint32_t i = 0; i < queue->core_count; i++) {
		queue->cores[i].debug_request = &queue->debugger->request;
		queue->cores[i].debug_stop = (struct debug_stop){ 0 };
	}
	block_cores(queue);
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
	for (uint32_t i = 0; i < queue->progress.launch.cores; i++) {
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
		block_cores(queue);
	}
	if (debugger->must_read)
		scheduler_add(&debugger->task);
	debugger->must_read = false;
}

/* Returns whether the core stopped for the debugger, and if so halts the whole kernel. */
bool debug_catch_stop(struct vcore *core)
{
	struct queue *queue = task_queue(&core->task);
	struct debugger *debugger = queue->debugger;

	if (vcore_has_faulted(core) &&
	    debugger->request.controls[core->index].flags & RVACCEL_DEBUG_CORE_CATCHES)
		core->debug_stop = (struct debug_stop){ RVACCEL_STOP_FAULT, vcore_fault(core) };
	if (!core->debug_stop.reason)
		return false;
	debugger->has_stopped = true;
	halt(queue);
	return true;
}
