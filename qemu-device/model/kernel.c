// SPDX-License-Identifier: MIT
/*
 * A kernel on a queue's cores: its start, and the instructions that involve other cores or the
 * host. A core that finds the event ring full stays at its instruction and runs it again later.
 */
#include "device.h"

static void make_runnable(struct core *core)
{
	profile_note_wake(core);
	core->progress.state = RVACCEL_CORE_RUNNABLE;
	scheduler_add(&core->task);
}

void kernel_wake(struct queue *queue, enum rvaccel_core_state state)
{
	for (uint32_t i = 0; i < queue->core_count; i++)
		if (queue->cores[i].progress.state == state)
			make_runnable(&queue->cores[i]);
}

void kernel_resume(struct queue *queue, uint32_t index)
{
	if (index == RVACCEL_RESUME_DEBUGGER)
		debug_kick(queue);
	else if (index < queue->core_count &&
		 queue->cores[index].progress.state == RVACCEL_CORE_INTERRUPTING)
		make_runnable(&queue->cores[index]);
}

static void release_barrier_if_complete(struct queue *queue)
{
	struct kernel_progress *kernel = &queue->progress.kernel;

	if (kernel->at_barrier && kernel->at_barrier + kernel->ended == kernel->cores) {
		kernel->at_barrier = 0;
		kernel_wake(queue, RVACCEL_CORE_AT_BARRIER);
	}
}

static bool post_or_park(struct core *core, const struct rvaccel_event *event)
{
	if (event_post(core->task.queue, event))
		return true;
	core->progress.state = RVACCEL_CORE_RING_FULL;
	return false;
}

static bool has_ended(const struct queue *queue)
{
	return queue->progress.kernel.ended == queue->progress.kernel.cores;
}

static bool start_is_done(struct queue *queue)
{
	if (queue->progress.descriptor.start.debug && !has_ended(queue))
		debug_advance(queue);
	return has_ended(queue);
}

static void end(struct core *core)
{
	struct queue *queue = core->task.queue;

	if (queue->progress.descriptor.start.flags & RVACCEL_START_REPORT_END) {
		struct rvaccel_event event;

		event_init(queue, &event, RVACCEL_EVENT_END, core->index);
		if (!post_or_park(core, &event))
			return;
	}
	core->progress.state = RVACCEL_CORE_ENDED;
	queue->progress.kernel.ended++;
	queue->progress.vector = core->vector;
	if (has_ended(queue))
		timer_stop(&queue->kernel_timer);
	release_barrier_if_complete(queue);
}

static void arrive_at_barrier(struct core *core)
{
	core_retire(core, 0);
	core->progress.state = RVACCEL_CORE_AT_BARRIER;
	core->task.queue->progress.kernel.at_barrier++;
	release_barrier_if_complete(core->task.queue);
}

static void interrupt_host(struct core *core)
{
	struct rvaccel_event event;

	event_init(core->task.queue, &event, RVACCEL_EVENT_SOFTWARE, core->index);
	event.software.code = (uint32_t)custom_rs1(core);
	event.software.time_ns = core->profiler.turn_end;
	if (post_or_park(core, &event)) {
		core_retire(core, 0);
		core->progress.state = RVACCEL_CORE_INTERRUPTING;
	}
}

static void print(struct core *core)
{
	struct queue *queue = core->task.queue;
	struct rvaccel_event event;

	event_init(queue, &event, RVACCEL_EVENT_TEXT, core->index);
	event.text_size = core->text_size;
	memcpy(event.text, core->text, core->text_size);

	if (!post_or_park(core, &event))
		return;
	core_retire(core, core->text_size);
	make_runnable(core);
}

static void fail(struct core *core)
{
	const struct rvaccel_fault fault = core_fault(core);

	queue_fail(core->task.queue, core->index, &fault);
}

/* Blames a core that has hung or can run, or else one that waits. */
void kernel_time_out(struct queue *queue)
{
	uint32_t culprit = RVACCEL_NO_CORE;

	for (uint32_t i = 0; i < queue->core_count; i++) {
		const enum rvaccel_core_state state = queue->cores[i].progress.state;

		if (state == RVACCEL_CORE_RUNNABLE || state == RVACCEL_CORE_HUNG) {
			culprit = i;
			break;
		}
		if (state != RVACCEL_CORE_ENDED && culprit == RVACCEL_NO_CORE)
			culprit = i;
	}
	queue_fail(queue, culprit, &(struct rvaccel_fault){ .error = RVACCEL_ERROR_TIMEOUT });
}

/* Adds where the fault's core was, which is known only once the queue's turns have ended. */
void kernel_locate_fault(struct queue *queue)
{
	struct rvaccel_event *event = &queue->progress.fault;
	const struct core_progress *core;

	if (event->core == RVACCEL_NO_CORE)
		return;
	core = &queue->cores[event->core].progress;
	if (event->fault.error == RVACCEL_ERROR_TIMEOUT && !core->begun) {
		event->core = RVACCEL_NO_CORE;
		return;
	}
	event->fault.pc = core->hart.pc;
	event->fault.return_address = core->hart.x[REGISTER_RA];
	event->fault.thread = core->hart.x[REGISTER_GP];
}

void kernel_settle(struct task *task)
{
	struct core *core = container_of(task, struct core, task);

	if (core_start(core)->debug && debug_settle_core(core))
		return;
	if (core->stop.reason == RV_STOP_FAULT && core->stop.error != RV_ERROR_RETRY) {
		fail(core);
		return;
	}
	if (core->progress.hangs && core->progress.begun) {
		core->progress.state = RVACCEL_CORE_HUNG;
		return;
	}
	if (core->stop.reason != RV_STOP_CUSTOM) {
		make_runnable(core);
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
		core_retire(core, 0);
		make_runnable(core);
		break;
	}
}

/* Cores that sit this kernel out must forget the old stacks too. */
static void set_stacks(struct queue *queue, const struct rvaccel_start *start)
{
	struct kernel_progress *kernel = &queue->progress.kernel;

	if (start->stacks != kernel->stacks || start->stack_size != kernel->stack_size)
		for (uint32_t i = 0; i < queue->core_count; i++)
			queue->cores[i].generation = 0;
	kernel->stacks = start->stacks;
	kernel->stack_size = start->stack_size;
	kernel->stack_count = kernel->cores * MAX(start->core_stacks, 1);
}

static bool start_begin(struct queue *queue)
{
	const struct rvaccel_start *start = &queue->progress.descriptor.start;
	struct kernel_progress *kernel = &queue->progress.kernel;

	if (!rvaccel_start_is_valid(start, RVACCEL_VMEM_SIZE, queue->core_count))
		return false;

	memset(kernel->args, 0, kernel->args_size);
	queue_read_slots(queue, 1, kernel->args, start->args_size);
	kernel->args_size = start->args_size;
	kernel->cores = start->cores ? start->cores : queue->core_count;
	kernel->ended = 0;
	kernel->at_barrier = 0;
	kernel->claimed = 0;
	set_stacks(queue, start);

	for (uint32_t i = 0; i < queue->core_count; i++) {
		struct core *core = &queue->cores[i];

		core->progress.begun = false;
		core->progress.hangs = false;
		core->task.held = false;
		if (core->profiler.turn_start)
			core->profiler = (struct profiler){ 0 };
	}
	if (start->debug)
		debug_begin(queue);
	for (uint32_t i = 0; i < kernel->cores; i++)
		make_runnable(&queue->cores[i]);
	if (start->time_limit)
		timer_start(&queue->kernel_timer, queue, start->time_limit, kernel_time_out);
	return true;
}

static void start_inject(struct queue *queue)
{
	queue->cores[0].progress.hangs = inject_is_due(queue->model, RVACCEL_INJECT_HANG_CORE);
}

static void start_cancel(struct queue *queue)
{
	timer_stop(&queue->kernel_timer);
	for (uint32_t i = 0; i < queue->core_count; i++)
		queue->cores[i].progress.state = RVACCEL_CORE_ENDED;
}

const struct descriptor_kind start_descriptor = {
	.size = sizeof(struct rvaccel_start),
	.begin = start_begin,
	.inject = start_inject,
	.is_done = start_is_done,
	.cancel = start_cancel,
};
