// SPDX-License-Identifier: MIT
/* Timers for time limits, which the control thread runs. Their clock stops during a pause. */
#include "scheduler.h"

#define NS_PER_US 1000

struct timers {
	TAILQ_HEAD(timer_list, timer) running; /* by deadline */
	uint64_t next_run; /* when the control thread will look; no deadline is earlier */
	uint64_t paused_at;
	uint64_t paused_ns; /* in all pauses that have ended */
};

struct timers *timers_new(void)
{
	struct timers *timers = g_new0(struct timers, 1);

	TAILQ_INIT(&timers->running);
	return timers;
}

static uint64_t timers_now(const struct model *model)
{
	return (model->paused ? model->timers->paused_at : rv_time_ns()) - model->timers->paused_ns;
}

/* Comes just before model->paused changes. */
void timers_set_paused(struct model *model, bool paused)
{
	if (paused)
		model->timers->paused_at = rv_time_ns();
	else
		model->timers->paused_ns += rv_time_ns() - model->timers->paused_at;
}

static void arm(struct timer *timer, uint64_t ns)
{
	struct model *model = timer->model;
	struct timers *timers = model->timers;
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
void timer_start(struct timer *timer, uint64_t ns)
{
	if (timer->running)
		return;
	timer->running = true;
	if (timer->frozen)
		timer->deadline = ns;
	else
		arm(timer, ns);
}

void timer_stop(struct timer *timer)
{
	if (timer->running && !timer->frozen)
		TAILQ_REMOVE(&timer->model->timers->running, timer, link);
	timer->running = false;
}

/* A frozen timer keeps the time that it has left, and does not expire. */
void timer_set_frozen(struct timer *timer, bool frozen)
{
	uint64_t now;

	timer->frozen = frozen;
	if (!timer->running)
		return;
	if (!frozen) {
		arm(timer, timer->deadline);
		return;
	}
	now = timers_now(timer->model);
	TAILQ_REMOVE(&timer->model->timers->running, timer, link);
	timer->deadline = timer->deadline > now ? timer->deadline - now : 1;
}

/* The timer is frozen. The result is zero only if it is not running. */
uint64_t timer_left(const struct timer *timer)
{
	return timer->running ? timer->deadline : 0;
}

/* The timer is frozen. */
void timer_shorten(struct timer *timer, uint64_t ns)
{
	if (timer->running)
		timer->deadline = CLAMP(ns, 1, timer->deadline);
}

/* Returns the g_get_monotonic_time() at which to call it again, or zero. */
int64_t timers_run(struct model *model, void (*expire)(struct timer *timer))
{
	struct timers *timers = model->timers;
	const uint64_t now = timers_now(model);
	struct timer *first;

	if (device_has_halted(model))
		return 0;
	while ((first = TAILQ_FIRST(&timers->running)) && first->deadline <= now) {
		timer_stop(first);
		expire(first);
	}
	if (timers->next_run <= now)
		timers->next_run = first ? first->deadline : UINT64_MAX;
	if (model->paused || timers->next_run == UINT64_MAX)
		return 0;
	return g_get_monotonic_time() + (int64_t)((timers->next_run - now) / NS_PER_US) + 1;
}
