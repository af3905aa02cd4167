// SPDX-License-Identifier: MIT
/* A worker thread's loop: runs a task's turn without the lock, and then acts on how it ended. */
#include "control.h"

static void run(struct worker *worker, struct task *task)
{
	space_forget_revoked(task_queue(task)->space);
	worker_begin_turn(worker, task);
	if (task->kind == TASK_CORE)
		vcore_run(worker, container_of(task, struct vcore, task));
	else if (task->kind == TASK_DMA)
		transfer_run(worker, task_queue(task));
	else
		debug_block_serve(worker, task_queue(task));
	worker_end_turn(worker);
}

static void account(struct queue *queue, struct task *task, uint64_t start)
{
	if (task->kind == TASK_CORE) {
		const struct vcore *core = container_of(task, struct vcore, task);
		const uint64_t ns = rv_time_ns() - start;

		status_add(STATUS_FIELD(queue, core_ns), ns);
		queue->model->physical_cores->busy_ns[core->physical] += ns;
	} else if (task->kind == TASK_DMA) {
		status_add(STATUS_FIELD(queue, dma_ns), rv_time_ns() - start);
	}
}

/* Each kind adds its task again if it has more to do. */
static void finish(struct queue *queue, struct task *task)
{
	if (task->kind == TASK_CORE)
		launch_finish_turn(container_of(task, struct vcore, task));
	else if (task->kind == TASK_DMA)
		transfer_finish_turn(queue);
	else if (task->kind == TASK_DEBUG)
		debug_finish_turn(queue);
}

static void take_turn(struct worker *worker, struct task *task)
{
	struct queue *queue = task_queue(task);
	struct model *model = worker->model;

	if (task->kind != TASK_RING)
		run(worker, task);

	queue->space->sched.share.between_turns = true;
	if (worker->interrupted) {
		scheduler_add(queue_has_failed(queue) || task->blocked ? &queue->ring_task : task);
	} else {
		if (!device_has_halted(model))
			account(queue, task, worker->turn_start);
		if (!queue_has_failed(queue))
			finish(queue, task);
		ring_advance(queue);
	}
	queue->space->sched.share.between_turns = false;
	scheduler_charge(&queue->sched, rv_time_ns() - worker->turn_start);

	if (rv_engine_take_shortage(model->engine)) {
		model->translations_full = true;
		workers_preempt(model, NULL, NULL);
		pthread_cond_broadcast(&model->changed);
	}
}

void *worker_main(void *opaque)
{
	struct worker *worker = opaque;
	struct model *model = worker->model;
	struct task *task;

	if (model->host.thread_begin)
		model->host.thread_begin();
	pthread_mutex_lock(&model->lock);
	while ((task = worker_next_task(worker)))
		take_turn(worker, task);
	pthread_mutex_unlock(&model->lock);
	if (model->host.thread_end)
		model->host.thread_end();
	return NULL;
}
