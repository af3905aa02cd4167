// SPDX-License-Identifier: MIT
/* A queue's life: creation, doorbells, stopping and failure. */
#include "queue.h"

/* Stops the descriptor under way, of whatever kind, from waiting or running. */
static void cancel_work(struct queue *queue)
{
	timeline_stop_waiting(&queue->waiter);
	timer_stop(&queue->timer);
	for (uint32_t i = 0; i < queue->core_count; i++)
		queue->cores[i].progress.state = RVACCEL_CORE_ENDED;
	scheduler_remove_tasks(&queue->sched);
}

static bool open_windows(struct queue *queue, const struct rvaccel_command *command)
{
	struct model *model = queue->model;

	return window_open(model, &queue->ring, command->queue_create.ring,
			   model->config.ring_size * SLOT_SIZE, RVACCEL_ACCESS_READ) &&
	       window_open(model, &queue->events, command->queue_create.events,
			   queue->event_count * sizeof(struct rvaccel_event),
			   RVACCEL_ACCESS_WRITE) &&
	       window_open(model, &queue->status, command->queue_create.status,
			   sizeof(struct rvaccel_queue_status), ACCESS_READ_WRITE) &&
	       window_open(model, &queue->mailboxes, command->queue_create.mailboxes,
			   queue->core_count * sizeof(struct rvaccel_mailbox), ACCESS_READ_WRITE);
}

/* Drops the lock. */
enum rvaccel_command_result queue_create(struct space *space, const struct rvaccel_command *command)
{
	const uint32_t cores = command->queue_create.cores;
	struct queue *queue = g_malloc0(sizeof(*queue) + cores * sizeof(struct vcore));
	enum rvaccel_command_result result = RVACCEL_RESULT_OK;

	queue->model = space->model;
	queue->space = space;
	queue->index = command->queue;
	queue->event_count = command->queue_create.event_count;
	queue->core_count = cores;
	queue->sched.space = &space->sched;
	queue->sched.priority = command->queue_create.priority;
	TAILQ_INIT(&queue->sched.tasks);
	queue->ring_task = (struct task){ .queue = &queue->sched, .kind = TASK_RING };
	queue->dma_task = (struct task){ .queue = &queue->sched, .kind = TASK_DMA };
	queue->waiter.task = &queue->ring_task;
	queue->timer.model = space->model;
	for (struct vcore *core = queue->cores; core < queue->cores + cores; core++) {
		core->task = (struct task){ .queue = &queue->sched, .kind = TASK_CORE };
		core->space = space;
		core->start = &queue->progress.descriptor.start;
		core->launch = &queue->progress.launch;
		core->mailboxes = &queue->mailboxes;
	}
	space->queue_count++;

	if (!open_windows(queue, command))
		result = RVACCEL_RESULT_BAD_FIELD;
	else if (!vcores_init(queue->model, queue->cores, cores))
		result = RVACCEL_RESULT_NO_MEMORY;

	if (result == RVACCEL_RESULT_OK)
		queue->model->queues[queue->index] = queue;
	else
		queue_free(queue);
	return result;
}

/* None of the queue's turns may be under way. */
void queue_free(struct queue *queue)
{
	cancel_work(queue);
	vcores_fini(queue->model, queue->cores, queue->core_count);
	window_close(&queue->mailboxes);
	window_close(&queue->status);
	window_close(&queue->events);
	window_close(&queue->ring);
	queue->space->queue_count--;
	queue->model->queues[queue->index] = NULL;
	g_free(queue->debugger);
	g_free(queue);
}

/* Returns a stopped queue to its state at creation, apart from its VMEM. */
void queue_forget_progress(struct queue *queue)
{
	cancel_work(queue);
	memset(&queue->progress, 0, sizeof(queue->progress));
	for (uint32_t i = 0; i < queue->core_count; i++)
		vcore_forget_progress(&queue->cores[i]);
}

/* Stops new turns and the timer, or resumes them. Turns that are under way continue. */
void queue_set_stopped(struct queue *queue, bool stopped)
{
	if (queue->sched.stopped == stopped)
		return;
	queue->sched.stopped = stopped;
	timer_set_frozen(&queue->timer, stopped);
	scheduler_update(&queue->sched);
}

void queue_doorbell(struct queue *queue, uint32_t value)
{
	struct queue_progress *progress = &queue->progress;

	if (value - progress->doorbell >
	    queue->model->config.ring_size - queue_filled_slots(queue)) {
		device_guest_error(queue->model, "queue %u's doorbell jumped from %u to %u",
				   queue->index, progress->doorbell, value);
		queue_fail(queue, RVACCEL_NO_CORE,
			   &(struct rvaccel_fault){ .error = RVACCEL_ERROR_BAD_DESCRIPTOR });
		return;
	}
	progress->doorbell = value;
	if (!progress->active)
		scheduler_add(&queue->ring_task);
}

/* Slot 0 is the oldest that has not completed. */
void queue_read_slots(const struct queue *queue, uint32_t slot, void *bytes, size_t size)
{
	window_read(&queue->ring, (queue->progress.completed + slot) * SLOT_SIZE, bytes, size);
}

/* Only the first fault counts. ring_advance() reports it once the queue's turns have ended. */
void queue_fail(struct queue *queue, uint32_t core, const struct rvaccel_fault *fault)
{
	if (queue_has_failed(queue))
		return;
	event_init(queue, &queue->progress.fault, RVACCEL_EVENT_FAULT, core);
	queue->progress.fault.fault = *fault;
	cancel_work(queue);
	workers_preempt(queue->model, NULL, &queue->sched);
	scheduler_add(&queue->ring_task);
}

/* Blames a core that has hung or can run, or else one that waits. */
void queue_time_out(struct queue *queue)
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
