// SPDX-License-Identifier: MIT
/* The pool of worker threads: how they sleep, wake and stop. */
#include "scheduler.h"

/* Waking a second worker costs more than a few tiny turns do, so a backlog must last this long. */
#define BACKLOG_NS 20000
#define POLL_NS 100000
/* A poll that overruns by this much has lost its CPU. */
#define POLL_LATE_NS 200000
#define MAX_POLL_BACKOFF 256

struct worker_pool {
	struct runqueue spaces; /* that have a runnable task */
	uint32_t running; /* turns under way */
	pthread_cond_t wake;
	uint64_t backlog_since; /* zero unless the last task taken left others behind */
	bool polling;
	atomic_bool poll_woken;
	uint32_t poll_skips; /* times to sleep at once before polling again */
	uint32_t poll_backoff;
	uint32_t count;
	struct worker workers[];
};

struct worker_pool *workers_new(uint32_t threads)
{
	struct worker_pool *pool = g_malloc0(sizeof(*pool) + threads * sizeof(struct worker));

	runqueue_init(&pool->spaces);
	pthread_cond_init(&pool->wake, NULL);
	return pool;
}

void workers_free(struct worker_pool *pool)
{
	pthread_cond_destroy(&pool->wake);
	runqueue_fini(&pool->spaces);
	g_free(pool);
}

/* Returns pthread_create()'s error. */
int workers_start(struct model *model, void *(*run)(void *worker))
{
	for (struct worker_pool *pool = model->workers; pool->count < model->config.threads;
	     pool->count++) {
		struct worker *worker = &pool->workers[pool->count];
		int error;

		*worker = (struct worker){ .model = model, .index = pool->count };
		error = pthread_create(&worker->thread, NULL, run, worker);
		if (error)
			return error;
		pthread_setname_np(worker->thread, "rvaccel-worker");
	}
	return 0;
}

/* Drops the lock. model->exiting is set. */
void workers_join(struct model *model)
{
	struct worker_pool *pool = model->workers;

	workers_preempt(model, NULL, NULL);
	pthread_cond_broadcast(&pool->wake);
	pthread_mutex_unlock(&model->lock);
	for (uint32_t i = 0; i < pool->count; i++)
		pthread_join(pool->workers[i].thread, NULL);
	pthread_mutex_lock(&model->lock);
	pool->count = 0;
}

struct runqueue *workers_runqueue(struct model *model)
{
	return &model->workers->spaces;
}

bool workers_are_idle(const struct model *model)
{
	return !model->workers->running;
}

static bool has_work(const struct model *model)
{
	return model->status == RVACCEL_STATUS_ENABLED && !model->paused && !model->exiting &&
	       !model->windows_stale && !model->code_full && !model->translations_full &&
	       !model->quiescers && !device_has_halted(model) &&
	       !runqueue_is_empty(&model->workers->spaces);
}

static void relax_cpu(void)
{
#ifdef __x86_64__
	__builtin_ia32_pause();
#endif
}

void workers_wake(struct model *model)
{
	struct worker_pool *pool = model->workers;

	if (!has_work(model))
		return;
	if (pool->polling)
		atomic_store(&pool->poll_woken, true);
	else
		pthread_cond_signal(&pool->wake);
}

/* Asks turns to end: those of a queue, or else of a space, or else all. */
void workers_preempt(struct model *model, const struct sched_space *space,
		     const struct sched_queue *queue)
{
	for (uint32_t i = 0; i < model->workers->count; i++) {
		struct worker *worker = &model->workers->workers[i];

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
	for (uint32_t i = 0; i < model->workers->count; i++)
		while (model->workers->workers[i].uses_memory)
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
	return !atomic_load(&worker->stop) && rv_time_ns() - worker->turn_start < TIME_SLICE_NS;
}

static void share_backlog(struct worker *worker, uint64_t now)
{
	struct model *model = worker->model;
	struct worker_pool *pool = model->workers;

	worker->left_work = false;
	if (!has_work(model)) {
		pool->backlog_since = 0;
	} else if (pool->backlog_since && now - pool->backlog_since >= BACKLOG_NS) {
		workers_wake(model);
	} else {
		worker->left_work = true;
		if (!pool->backlog_since)
			pool->backlog_since = now;
	}
}

/* Drops the lock, until worker_end_turn(). */
void worker_begin_turn(struct worker *worker, struct task *task)
{
	worker->task = task;
	worker->uses_memory = true;
	task->queue->running++;
	task->queue->space->running++;
	worker->model->workers->running++;
	pthread_mutex_unlock(&worker->model->lock);
}

void worker_end_turn(struct worker *worker)
{
	struct sched_queue *queue = worker->task->queue;
	struct model *model = worker->model;

	pthread_mutex_lock(&model->lock);
	model->workers->running--;
	queue->space->running--;
	queue->running--;
	worker->uses_memory = false;
	worker->task = NULL;
	if (atomic_exchange(&worker->stop, false))
		pthread_cond_broadcast(&model->changed);
}

/* Polling pays only if work comes soon and the host has a CPU to spare, so failures back it off. */
static void poll_for_work(struct model *model)
{
	struct worker_pool *pool = model->workers;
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

/* Drops the lock while it waits for a task. Returns NULL when the thread must exit. */
struct task *worker_next_task(struct worker *worker)
{
	struct model *model = worker->model;
	struct task *task;

	for (bool was_busy = worker->turn_start; !has_work(model); was_busy = false) {
		if (model->exiting)
			return NULL;
		if (was_busy && should_poll(model->workers))
			poll_for_work(model);
		else
			pthread_cond_wait(&model->workers->wake, &model->lock);
	}
	task = scheduler_take(&model->workers->spaces);
	worker->turn_start = rv_time_ns();
	worker->lookup_cost = 0;
	worker->interrupted = false;
	share_backlog(worker, worker->turn_start);
	return task;
}
