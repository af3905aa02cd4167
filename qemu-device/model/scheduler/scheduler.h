/* SPDX-License-Identifier: MIT */
/*
 * Tasks, the order in which they get turns, the threads that run them, and timers.
 *
 * The host may revoke pointers into its memory while it holds the lock that its map() needs. So
 * map() is never called under the model's lock, and a worker inside map() counts as stopped. If it
 * was asked to stop meanwhile, its turn is interrupted: it ends with RV_ERROR_RETRY and touches
 * no more memory. Any turn can be repeated from its task's saved progress.
 */
#ifndef RVACCEL_SCHEDULER_H
#define RVACCEL_SCHEDULER_H

#include "base/base.h"

#define TIME_SLICE_NS 1000000

/* An entity in a runqueue, which is ordered by the weighted time that each has used. */
struct share {
	int64_t used; /* weighted nanoseconds */
	bool queued;
	bool between_turns; /* off the runqueue only because its task is running, not idle */
	uint32_t position;
};

struct runqueue {
	GPtrArray *heap;
	int64_t clock; /* the most that any share had used when it was chosen */
};

struct sched_space {
	struct runqueue *parent; /* of all runnable spaces */
	struct share share;
	struct runqueue queues;
	uint32_t running; /* turns under way */
	bool blocked; /* no turn may begin */
};

struct sched_queue {
	struct sched_space *space;
	uint32_t priority;
	struct share share;
	TAILQ_HEAD(, task) tasks;
	uint32_t running; /* turns under way */
	bool stopped; /* no turn may begin */
};

enum task_kind {
	TASK_RING, /* only advances the queue's ring, under the lock */
	TASK_DMA,
	TASK_CORE,
	TASK_DEBUG,
};

struct task {
	struct sched_queue *queue;
	enum task_kind kind;
	bool runnable;
	bool blocked; /* by a debugger: scheduler_add() ignores the task */
	TAILQ_ENTRY(task) link;
};

struct worker {
	struct model *model;
	uint32_t index;
	pthread_t thread;
	struct task *task; /* during a turn */
	atomic_bool stop; /* end the turn soon, and broadcast model->changed */
	bool uses_memory; /* in a turn, and not in the host's map() */
	bool interrupted; /* the turn may hold revoked pointers */
	bool left_work; /* other tasks were runnable, and no worker was woken for them */
	uint64_t turn_start;
	uint32_t lookup_cost; /* since address lookups last checked the time */
};

struct timer {
	struct model *model;
	bool running;
	bool frozen;
	uint64_t deadline; /* while frozen, the time left; the timer is then in no list */
	TAILQ_ENTRY(timer) link;
};

/* runqueue.c */
void runqueue_init(struct runqueue *runqueue);
void runqueue_fini(struct runqueue *runqueue);
/* A share that has been idle comes back at most lead ahead of the others. */
void runqueue_add(struct runqueue *runqueue, struct share *share, int64_t lead);
void runqueue_remove(struct runqueue *runqueue, struct share *share);
void runqueue_charge(struct runqueue *runqueue, struct share *share, int64_t amount);
/* The share that has used least. It stays queued. */
struct share *runqueue_choose(struct runqueue *runqueue);

static inline bool runqueue_is_empty(const struct runqueue *runqueue)
{
	return !runqueue->heap->len;
}

/* scheduler.c */
void scheduler_add(struct task *task);
void scheduler_remove_tasks(struct sched_queue *queue);
void scheduler_update(struct sched_queue *queue);
void scheduler_block(struct sched_space *space, bool blocked);
struct task *scheduler_take(struct runqueue *spaces);
void scheduler_charge(struct sched_queue *queue, uint64_t ns);

/* pool.c */
struct worker_pool *workers_new(uint32_t threads);
void workers_free(struct worker_pool *pool);
int workers_start(struct model *model, void *(*run)(void *worker));
void workers_join(struct model *model);
struct runqueue *workers_runqueue(struct model *model);
bool workers_are_idle(const struct model *model);
void workers_wake(struct model *model);
void workers_preempt(struct model *model, const struct sched_space *space,
		     const struct sched_queue *queue);
void workers_quiesce(struct model *model);
struct task *worker_next_task(struct worker *worker);
void worker_begin_turn(struct worker *worker, struct task *task);
bool worker_may_continue(struct worker *worker);
void worker_end_turn(struct worker *worker);

/* timer.c */
struct timers *timers_new(void);
void timers_set_paused(struct model *model, bool paused);
int64_t timers_run(struct model *model, void (*expire)(struct timer *timer));
void timer_start(struct timer *timer, uint64_t ns);
void timer_stop(struct timer *timer);
void timer_set_frozen(struct timer *timer, bool frozen);
uint64_t timer_left(const struct timer *timer);
void timer_shorten(struct timer *timer, uint64_t ns);

#endif
