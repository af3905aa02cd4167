// SPDX-License-Identifier: MIT
/*
 * The descriptor that launches a kernel, and the instructions that involve other cores or the host.
 * A core that finds the event ring full stays at its instruction and runs it again later.
 */
#include "descriptors.h"

void launch_resume(struct queue *queue, uint32_t index)
{
	if (index == RVACCEL_RESUME_DEBUGGER)
		debug_kick(queue);
	else if (index < queue->core_count &&
		 queue->cores[index].progress.state == RVACCEL_CORE_INTERRUPTING)
		vcore_wake(&queue->cores[index]);
}

static void release_barrier_if_complete(struct queue *queue)
{
	struct launch_progress *launch = &queue->progress.launch;

	if (launch->at_barrier && launch->at_barrier + launch->ended == launch->cores) {
		launch->at_barrier = 0;
		queue_wake_cores(queue, RVACCEL_CORE_AT_BARRIER);
	}
}

static bool post_or_park(struct vcore *core, const struct rvaccel_event *event)
{
	if (event_post(task_queue(&core->task), event))
		return true;
	core->progress.state = RVACCEL_CORE_RING_FULL;
	return false;
}

static bool has_ended(const struct queue *queue)
{
	return queue->progress.launch.ended == queue->progress.launch.cores;
}

bool launch_is_done(struct queue *queue)
{
	if (queue->progress.descriptor.start.debug && !has_ended(queue))
		debug_advance(queue);
	return has_ended(queue);
}

static void end(struct vcore *core)
{
	struct queue *queue = task_queue(&core->task);

	if (queue->progress.descriptor.start.flags & RVACCEL_START_REPORT_END) {
		struct rvaccel_event event;

		event_init(queue, &event, RVACCEL_EVENT_END, core->index);
		if (!post_or_park(core, &event))
			return;
	}
	core->progress.state = RVACCEL_CORE_ENDED;
	queue->progress.launch.ended++;
	queue->progress.vector = core->vector;
	if (has_ended(queue))
		timer_stop(&queue->timer);
	release_barrier_if_complete(queue);
}

static void arrive_at_barrier(struct vcore *core)
{
	vcore_retire(core, 0);
	core->progress.state = RVACCEL_CORE_AT_BARRIER;
	task_queue(&core->task)->progress.launch.at_barrier++;
	release_barrier_if_complete(task_queue(&core->task));
}

static void interrupt_host(struct vcore *core)
{
	struct rvaccel_event event;

	event_init(task_queue(&core->task), &event, RVACCEL_EVENT_SOFTWARE, core->index);
	event.software.code = (uint32_t)custom_rs1(core);
	event.software.time_ns = core->profiler.turn_end;
	if (post_or_park(core, &event)) {
		vcore_retire(core, 0);
		core->progress.state = RVACCEL_CORE_INTERRUPTING;
	}
}

static void print(struct vcore *core)
{
	struct queue *queue = task_queue(&core->task);
	struct rvaccel_event event;

	event_init(queue, &event, RVACCEL_EVENT_TEXT, core->index);
	event.text_size = core->text_size;
	memcpy(event.text, core->text, core->text_size);

	if (!post_or_park(core, &event))
		return;
	vcore_retire(core, core->text_size);
	vcore_wake(core);
}

/* Acts on the reason for which a core's turn ended. */
void launch_finish_turn(struct vcore *core)
{
	if (core->start->debug && debug_catch_stop(core))
		return;
	if (vcore_has_faulted(core)) {
		const struct rvaccel_fault fault = vcore_fault(core);

		queue_fail(task_queue(&core->task), core->index, &fault);
		return;
	}
	if (core->progress.hangs && core->progress.begun) {
		core->progress.state = RVACCEL_CORE_HUNG;
		return;
	}
	if (core->stop.reason != RV_STOP_CUSTOM) {
		vcore_wake(core);
		return;
	}

	switch (custom_operation(core)) {
	case RVACCEL_INSN_EXIT:
		end(core);
		break;
	case RVACCEL_INSN_BARRIER:
		arrive_at_barrier(core);
		break;
	case RVACCEL_INSN_INTERRUPT:
		interrupt_host(core);
		break;
	case RVACCEL_INSN_PRINT:
		print(core);
		break;
	default: /* RVACCEL_INSN_YIELD */
		vcore_retire(core, 0);
		vcore_wake(core);
		break;
	}
}

/* Cores that sit this kernel out must forget the old stacks too. */
static void set_stacks(struct queue *queue, const struct rvaccel_start *start)
{
	struct launch_progress *launch = &queue->progress.launch;

	if (start->stacks != launch->stacks || start->stack_size != launch->stack_size)
		for (uint32_t i = 0; i < queue->core_count; i++)
			queue->cores[i].generation = 0;
	launch->stacks = start->stacks;
	launch->stack_size = start->stack_size;
	launch->stack_count = launch->cores * MAX(start->core_stacks, 1);
}

bool launch_begin(struct queue *queue)
{
	const struct rvaccel_start *start = &queue->progress.descriptor.start;
	struct launch_progress *launch = &queue->progress.launch;

	if (!rvaccel_start_is_valid(start, RVACCEL_VMEM_SIZE, queue->core_count))
		return false;

	memset(launch->args, 0, launch->args_size);
	queue_read_slots(queue, 1, launch->args, start->args_size);
	launch->args_size = start->args_size;
	launch->cores = start->cores ? start->cores : queue->core_count;
	launch->ended = 0;
	launch->at_barrier = 0;
	launch->claimed = 0;
	set_stacks(queue, start);

	for (uint32_t i = 0; i < queue->core_count; i++) {
		struct vcore *core = &queue->cores[i];

		core->progress.begun = false;
		core->progress.hangs = false;
		core->task.blocked = false;
		if (core->profiler.turn_start)
			core->profiler = (struct profiler){ 0 };
	}
	if (start->debug)
		debug_begin(queue);
	for (uint32_t i = 0; i < launch->cores; i++)
		vcore_wake(&queue->cores[i]);
	if (start->time_limit)
		timer_start(&queue->timer, start->time_limit);
	return true;
}
