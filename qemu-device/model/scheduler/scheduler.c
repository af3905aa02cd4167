// SPDX-License-Identifier: MIT
/*
 * Chooses the next task: from the space that has had least time, then from its queue that has had
 * least, then that queue's tasks in rotation.
 */
#include "scheduler.h"

struct weight {
	int64_t cost; /* of a nanosecond */
	int64_t lead; /* how far ahead of the running entities it may be when it wakes */
};

#define NORMAL_COST 16
#define NORMAL_SLICE ((int64_t)NORMAL_COST * TIME_SLICE_NS)
/*
 * A space with few cores falls behind whenever the host stalls their threads. While it stays busy,
 * it keeps up to this much of the time that it is owed.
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

static void update_space(struct sched_space *space, int64_t lead)
{
	if (space->blocked || runqueue_is_empty(&space->queues))
		runqueue_remove(space->parent, &space->share);
	else
		runqueue_add(space->parent, &space->share,
			     space->share.between_turns ? BUSY_LEAD : lead);
}

/* Call it when the queue is stopped or resumed, gains a task or loses its last. */
void scheduler_update(struct sched_queue *queue)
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
	struct sched_queue *queue = task->queue;

	if (task->runnable || task->blocked)
		return;
	task->runnable = true;
	TAILQ_INSERT_TAIL(&queue->tasks, task, link);
	scheduler_update(queue);
}

static struct task *take_first_task(struct sched_queue *queue)
{
	struct task *task = TAILQ_FIRST(&queue->tasks);

	task->runnable = false;
	TAILQ_REMOVE(&queue->tasks, task, link);
	if (TAILQ_EMPTY(&queue->tasks))
		scheduler_update(queue);
	return task;
}

void scheduler_remove_tasks(struct sched_queue *queue)
{
	while (!TAILQ_EMPTY(&queue->tasks))
		take_first_task(queue);
}

void scheduler_block(struct sched_space *space, bool blocked)
{
	space->blocked = blocked;
	update_space(space, NORMAL_SLICE);
}

struct task *scheduler_take(struct runqueue *spaces)
{
	struct sched_space *space =
		container_of(runqueue_choose(spaces), struct sched_space, share);

	return take_first_task(
		container_of(runqueue_choose(&space->queues), struct sched_queue, share));
}

void scheduler_charge(struct sched_queue *queue, uint64_t ns)
{
	/* A turn overruns when the host deschedules its worker, which is not the queue's doing. */
	const int64_t time = (int64_t)MIN(ns, 4ULL * TIME_SLICE_NS);

	runqueue_charge(&queue->space->queues, &queue->share,
			time * priorities[queue->priority].queue.cost);
	runqueue_charge(queue->space->parent, &queue->space->share,
			time * priorities[queue->priority].space.cost);
}
