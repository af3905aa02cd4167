// SPDX-License-Identifier: MIT
/* Queues' timers, which the control thread runs. Their clock stands still during a pause. */
#include "device.h"

#define NS_PER_US 1000

static uint64_t timers_now(const struct model *model)
{
	return (model->paused ? model->timers.paused_at : rv_time_ns()) - model->timers.paused_ns;
}

/* Just before the model's paused changes. */
void timers_set_paused(struct model *model, bool paused)
{
	if (paused)
		model->timers.paused_at = rv_time_ns();
	else
		model->timers.paused_ns += rv_time_ns() - model->timers.paused_at;
}

static void arm(struct timer *timer, uint64_t ns)
{
	struct model *model = timer->queue->model;
	struct timers *timers = &model->timers;
	const uint64_t now = timers_now(model);
	struct timer *before = TAILQ_LAST(&timers->running, timer_list);

	timer->deadline = now + MIN(ns, UINT64_MAX - now);
	while (before && before->deadline > timer->deadline)
		before = TAILQ_PREV(before, timer_list, link);
	if (before)
		TAILQ_INSERT_AFTER(&timers->running, before, timer, link);
	else
		TAILQ_INSERT_HEAD(&timers->running, timer, link);

	/* A series of short kernels with time limits wakes the control thread only once. */
	if (timer->deadline < timers->next_run) {
		timers->next_run = timer->deadline;
		pthread_cond_broadcast(&model->changed);
	}
}

/* A timer that is running keeps its deadline. */
void timer_start(struct timer *timer, struct queue *queue, uint64_t ns,
		 void (*expire)(struct queue *queue))
{
	if (timer->queue)
		return;
	timer->queue = queue;
	timer->expire = expire;
	if (queue->stopped)
		timer->deadline = ns;
	else
		arm(timer, ns);
}

void timer_stop(struct timer *timer)
{
	if (timer->queue && !timer->queue->stopped)
		TAILQ_REMOVE(&timer->queue->model->timers.running, timer, link);
	timer->queue = NULL;
}

/* When the queue's stopped changes. */
void timer_set_stopped(struct timer *timer, bool stopped)
{
	uint64_t now;

	if (!timer->queue)
		return;
	if (!stopped) {
		arm(timer, timer->deadline);
		return;
	}
	now = timers_now(timer->queue->model);
	TAILQ_REMOVE(&timer->queue->model->timers.running, timer, link);
	timer->deadline = timer->deadline > now ? timer->deadline - now : 1;
}

/* For a stopped queue. It is zero only if the timer is not running. */
uint64_t timer_left(const struct timer *timer)
{
	return timer->queue ? timer->deadline : 0;
}

/* For a stopped queue. */
void timer_shorten(struct timer *timer, uint64_t ns)
{
	if (timer->queue)
		timer->deadline = CLAMP(ns, 1, timer->deadline);
}

/* Returns the g_get_monotonic_time() at which to call it again, or zero. */
int64_t timers_run(struct model *model)
{
	struct timers *timers = &model->timers;
	const uint64_t now = timers_now(model);
	struct timer *first;

	if (device_has_halted(model))
		return 0;
	while ((first = TAILQ_FIRST(&timers->running)) && first->deadline <= now) {
		struct queue *queue = first->queue;

		timer_stop(first);
		first->expire(queue);
	}
	if (timers->next_run <= now)
		timers->next_run = first ? first->deadline : UINT64_MAX;
	if (model->paused || timers->next_run == UINT64_MAX)
		return 0;
	return g_get_monotonic_time() + (int64_t)((timers->next_run - now) / NS_PER_US) + 1;
}
