// SPDX-License-Identifier: MIT
/*
 * Whose turn is next: the space that has had least time, then its queue that has had least, then
 * that queue's tasks in rotation.
 */
#include "device.h"

struct weight {
	int64_t cost; /* of a nanosecond */
	int64_t lead; /* over those that have been running, on waking */
};

#define NORMAL_COST 16
#define NORMAL_SLICE ((int64_t)NORMAL_COST * TIME_SLICE_NS)
/*
 * A space with few cores falls behind whenever the host stalls the threads that they are on. It
 * keeps this much of what it is owed, for as long as it stays busy.
 */
#define BUSY_LEAD (16 * NORMAL_SLICE)

/* A high priority counts for more against its own space's queues than against other spaces. */
static const struct {
	struct weight queue;
	struct weight space;
} priorities[] = {
	[RVACCEL_PRIORITY_LOW] = { { 64, NORMAL_SLICE / 2 }, { 64, NORMAL_SLICE / 2 } },
	[RVACCEL_PRIORITY_NORMAL] = { { NORMAL_COST, NORMAL_SLICE },
				      { NORMAL_COST, NORMAL_SLICE } },
	[RVACCEL_PRIORITY_HIGH] = { { 1, 4 * NORMAL_SLICE }, { 4, 2 * NORMAL_SLICE } },
};

static void update_space(struct space *space, int64_t lead)
{
	struct runqueue *spaces = &space->model->runnable_spaces;

	if (space->held || runqueue_is_empty(&space->queues))
		runqueue_remove(spaces, &space->share);
	else
		runqueue_add(spaces, &space->share, space->share.between_turns ? BUSY_LEAD : lead);
}

/* After the queue has stopped or been let run, or has gained a task or lost its last. */
void scheduler_update(struct queue *queue)
{
	struct runqueue *queues = &queue->space->queues;

	if (queue->stopped || TAILQ_EMPTY(&queue->tasks))
		runqueue_remove(queues, &queue->share);
	else
		runqueue_add(queues, &queue->share, priorities[queue->priority].queue.lead);
	update_space(queue->space, priorities[queue->priority].space.lead);
}

void scheduler_add(struct task *task)
{
	struct queue *queue = task->queue;

	if (task->runnable || task->held)
		return;
	task->runnable = true;
	TAILQ_INSERT_TAIL(&queue->tasks, task, link);
	scheduler_update(queue);
}

static struct task *take_first_task(struct queue *queue)
{
	struct task *task = TAILQ_FIRST(&queue->tasks);

	task->runnable = false;
	TAILQ_REMOVE(&queue->tasks, task, link);
	if (TAILQ_EMPTY(&queue->tasks))
		scheduler_update(queue);
	return task;
}

void scheduler_remove_tasks(struct queue *queue)
{
	while (!TAILQ_EMPTY(&queue->tasks))
		take_first_task(queue);
}

void scheduler_hold(struct space *space, bool held)
{
	space->held = held;
	update_space(space, NORMAL_SLICE);
}

bool scheduler_has_work(const struct model *model)
{
	return device_is_running(model) && !runqueue_is_empty(&model->runnable_spaces);
}

struct task *scheduler_take(struct model *model)
{
	struct space *space =
		container_of(runqueue_choose(&model->runnable_spaces), struct space, share);

	return take_first_task(container_of(runqueue_choose(&space->queues), struct queue, share));
}

void scheduler_charge(struct queue *queue, uint64_t ns)
{
	/* A turn overruns when the host deschedules its worker, which is not the queue's doing. */
	const int64_t time = (int64_t)MIN(ns, 4ULL * TIME_SLICE_NS);

	runqueue_charge(&queue->space->queues, &queue->share,
			time * priorities[queue->priority].queue.cost);
	runqueue_charge(&queue->model->runnable_spaces, &queue->space->share,
			time * priorities[queue->priority].space.cost);
}
