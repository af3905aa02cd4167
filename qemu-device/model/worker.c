// SPDX-License-Identifier: MIT
/* The threads that give tasks their turns, and how they sleep, wake and stop. */
#include "device.h"

/* Waking a second worker costs more than a few tiny turns do, so a backlog must last this long. */
#define BACKLOG_NS 20000
#define POLL_NS 100000
/* A poll that overruns by this much has lost its CPU. */
#define POLL_LATE_NS 200000
#define MAX_POLL_BACKOFF 256

static void relax_cpu(void)
{
#ifdef __x86_64__
	__builtin_ia32_pause();
#endif
}

void workers_wake(struct model *model)
{
	struct worker_pool *pool = &model->pool;

	if (!scheduler_has_work(model))
		return;
	if (pool->polling)
		atomic_store(&pool->poll_woken, true);
	else
		pthread_cond_signal(&pool->wake);
}

/* Asks turns to end: those of a queue, or else of a space, or else all. */
void workers_preempt(struct model *model, const struct space *space, const struct queue *queue)
{
	for (uint32_t i = 0; i < model->pool.count; i++) {
		struct worker *worker = &model->pool.workers[i];

		if (worker->task && (!queue || worker->task->queue == queue) &&
		    (!space || worker->task->queue->space == space))
			atomic_store(&worker->stop, true);
	}
}

/* Waits until no worker uses memory. None does again until the caller drops the lock. */
void workers_quiesce(struct model *model)
{
	model->quiescers++;
	workers_preempt(model, NULL, NULL);
	for (uint32_t i = 0; i < model->pool.count; i++)
		while (model->pool.workers[i].uses_memory)
			pthread_cond_wait(&model->changed, &model->lock);
	model->quiescers--;
}

/* Tasks ask this every few tens of microseconds. */
bool worker_may_continue(struct worker *worker)
{
	if (worker->left_work) {
		worker->left_work = false;
		pthread_mutex_lock(&worker->model->lock);
		workers_wake(worker->model);
		pthread_mutex_unlock(&worker->model->lock);
	}
	return !atomic_load(&worker->stop) && rv_time_ns() < worker->deadline;
}

static void share_backlog(struct worker *worker, uint64_t now)
{
	struct model *model = worker->model;
	struct worker_pool *pool = &model->pool;

	worker->left_work = false;
	if (!scheduler_has_work(model)) {
		pool->backlog_since = 0;
	} else if (pool->backlog_since && now - pool->backlog_since >= BACKLOG_NS) {
		workers_wake(model);
	} else {
		worker->left_work = true;
		if (!pool->backlog_since)
			pool->backlog_since = now;
	}
}

static void run_unlocked(struct worker *worker, struct task *task)
{
	struct model *model = worker->model;
	struct queue *queue = task->queue;

	space_forget_revoked(queue->space);
	if (worker->bus_epoch != model->bus_epoch) {
		worker->bus_epoch = model->bus_epoch;
		memset(worker->bus_cache, 0, sizeof(worker->bus_cache));
	}

	worker->task = task;
	worker->uses_memory = true;
	queue->running++;
	queue->space->running++;
	model->running++;
	pthread_mutex_unlock(&model->lock);

	task->ops->run(worker, task);

	pthread_mutex_lock(&model->lock);
	model->running--;
	queue->space->running--;
	queue->running--;
	worker->uses_memory = false;
	worker->task = NULL;
	if (atomic_exchange(&worker->stop, false))
		pthread_cond_broadcast(&model->changed);
}

static void ask_for_eviction(struct model *model)
{
	model->translations_full = true;
	workers_preempt(model, NULL, NULL);
	pthread_cond_broadcast(&model->changed);
}

static void take_turn(struct worker *worker)
{
	struct task *task = scheduler_take(worker->model);
	struct queue *queue = task->queue;
	const uint64_t start = rv_time_ns();

	share_backlog(worker, start);
	worker->deadline = start + TIME_SLICE_NS;
	worker->lookup_effort = 0;
	worker->interrupted = false;
	if (task->ops)
		run_unlocked(worker, task);

	queue->space->share.between_turns = true;
	if (worker->interrupted) {
		scheduler_add(queue_has_failed(queue) || task->held ? &queue->ring_task : task);
	} else {
		if (task->ops && task->ops->account && !device_has_halted(worker->model))
			task->ops->account(task, rv_time_ns() - start);
		if (task->ops && !queue_has_failed(queue))
			task->ops->settle(task);
		queue_advance(queue);
	}
	queue->space->share.between_turns = false;
	scheduler_charge(queue, rv_time_ns() - start);
	if (rv_engine_take_shortage(worker->model->engine))
		ask_for_eviction(worker->model);
}

/* Polling pays only if work comes soon and the host has a CPU to spare, so failures back it off. */
static void poll_for_work(struct model *model)
{
	struct worker_pool *pool = &model->pool;
	const uint64_t start = rv_time_ns();
	uint64_t elapsed;

	pool->polling = true;
	atomic_store(&pool->poll_woken, false);
	pthread_mutex_unlock(&model->lock);
	do {
		relax_cpu();
		elapsed = rv_time_ns() - start;
	} while (elapsed < POLL_NS && !atomic_load(&pool->poll_woken));
	pthread_mutex_lock(&model->lock);
	pool->polling = false;

	if (elapsed > POLL_NS + POLL_LATE_NS) {
		pool->poll_backoff = MIN(8 * pool->poll_backoff + 8, MAX_POLL_BACKOFF);
		pool->poll_skips = pool->poll_backoff;
	} else if (!atomic_load(&pool->poll_woken)) {
		pool->poll_skips = pool->poll_backoff;
		pool->poll_backoff = MIN(2 * pool->poll_backoff + 1, MAX_POLL_BACKOFF);
	} else {
		pool->poll_backoff /= 2;
	}
}

static bool should_poll(struct worker_pool *pool)
{
	if (pool->polling)
		return false;
	if (!pool->poll_skips)
		return true;
	pool->poll_skips--;
	return false;
}

void *worker_main(void *opaque)
{
	struct worker *worker = opaque;
	struct model *model = worker->model;
	bool was_busy = false;

	if (model->host.thread_begin)
		model->host.thread_begin();
	pthread_mutex_lock(&model->lock);
	while (!model->exiting) {
		if (scheduler_has_work(model)) {
			take_turn(worker);
			was_busy = true;
			continue;
		}
		if (was_busy && should_poll(&model->pool))
			poll_for_work(model);
		else
			pthread_cond_wait(&model->pool.wake, &model->lock);
		was_busy = false;
	}
	pthread_mutex_unlock(&model->lock);
	if (model->host.thread_end)
		model->host.thread_end();
	return NULL;
}
