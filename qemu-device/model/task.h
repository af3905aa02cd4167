/* SPDX-License-Identifier: MIT */
/* What the scheduler gives turns to. */
#ifndef RVACCEL_TASK_H
#define RVACCEL_TASK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

struct worker;
struct task;

struct task_ops {
	/* Works without the lock until it is done or worker_may_continue() says no. */
	void (*run)(struct worker *worker, struct task *task);
	/* Acts on how the turn ended, and adds the task again if it has more to do. */
	void (*settle)(struct task *task);
	/* Counts the turn's time as the queue's. Optional. */
	void (*account)(struct task *task, uint64_t ns);
};

/* Something of a queue's that a worker can do. */
struct task {
	struct queue *queue;
	const struct task_ops *ops; /* NULL for the task that only reads the ring */
	bool runnable;
	bool held; /* by a debugger: adding it does nothing */
	TAILQ_ENTRY(task) link;
};

#endif
