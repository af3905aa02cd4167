/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_WAITER_H
#define RVACCEL_WAITER_H

#include <linux/list.h>
#include <linux/rbtree_types.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "rvaccel_hw.h"

struct rvaccel_file;
struct rvaccel_queue;

/* A wake_at that asks for no interrupt. */
#define RVACCEL_WAKE_NEVER U64_MAX

/*
 * The most watches that a file can hold, besides the few on each sleeping task's stack. It bounds
 * their memory, and how many can end while interrupts are off.
 */
#define RVACCEL_FILE_WATCHES 32768

/**
 * struct rvaccel_deferred - A device's waiters that are ready to run.
 * @ready: The waiters.
 * @work: Runs them.
 */
struct rvaccel_deferred {
	/** @lock: Guards @ready. */
	spinlock_t lock;
	struct list_head ready;
	struct work_struct work;
};

/**
 * struct rvaccel_monitor - All that a file is waiting for.
 * @timelines: The progress of each timeline that is being watched.
 * @queues: The progress of each queue that is being watched.
 * @closed: Nothing will progress any more.
 * @deferred: Where ready waiters go.
 * @allocated: Watches that count towards %RVACCEL_FILE_WATCHES.
 */
struct rvaccel_monitor {
	/**
	 * @lock: Guards this, the file's &struct rvaccel_progress, and the watches and waiters on
	 * them.
	 */
	spinlock_t lock;
	struct list_head timelines;
	struct list_head queues;
	bool closed;
	struct rvaccel_deferred *deferred;
	atomic_t allocated;
};

/**
 * struct rvaccel_progress - A number that the device raises: a timeline, or a queue's completions.
 * @file: Its file.
 * @value: The number. Only rvaccel_progress_read() looks at it.
 * @limit: The highest that the device has been given work for, or NULL if any value can be right.
 * @believed: The highest possible value that it has had.
 * @wake_at: Where to tell the device the lowest value that is being watched.
 * @timeline: The timeline, if it is one.
 * @watches: The pending watches, by value.
 * @node: In one of the monitor's lists while there are any.
 */
struct rvaccel_progress {
	struct rvaccel_file *file;
	const u64 *value;
	const u64 *limit;
	u64 believed;
	u64 *wake_at;
	const struct rvaccel_timeline *timeline;
	struct rb_root_cached watches;
	struct list_head node;
};

/**
 * struct rvaccel_watch - One value that a waiter waits for.
 * @node: In @progress while pending.
 * @waiter: Its waiter.
 * @progress: What it watches while it is pending, and otherwise NULL.
 * @value: The value.
 * @reached: The value was reached, rather than given up on.
 * @error: If so, that point's &enum rvaccel_error.
 */
struct rvaccel_watch {
	struct rb_node node;
	struct rvaccel_waiter *waiter;
	struct rvaccel_progress *progress;
	u64 value;
	bool reached;
	u32 error;
};

/**
 * struct rvaccel_waiter - A task or a clean-up that waits for some values.
 * @monitor: Its file's monitor.
 * @watches: Room for all its watches.
 * @allocated: How many of them rvaccel_waiter_alloc() provided.
 * @count: How many have been added.
 * @ended: How many of those are no longer pending.
 * @needed: How many must end before the waiter goes on.
 * @abandoned: One of the values will never be reached.
 * @task: The task to wake, if one sleeps.
 * @run: Otherwise, the function to call.
 * @urgent: @run is called at once, not from a worker.
 * @node: In &rvaccel_deferred.ready.
 *
 * Add its watches, then finish with rvaccel_waiter_sleep(), _defer(), _notify() or _cancel().
 */
struct rvaccel_waiter {
	struct rvaccel_monitor *monitor;
	struct rvaccel_watch *watches;
	u32 allocated;
	u32 count;
	u32 ended;
	u32 needed;
	bool abandoned;
	struct task_struct *task;
	void (*run)(struct rvaccel_waiter *waiter);
	bool urgent;
	struct list_head node;
};

void rvaccel_deferred_init(struct rvaccel_deferred *deferred);
void rvaccel_deferred_flush(struct rvaccel_deferred *deferred);

void rvaccel_monitor_init(struct rvaccel_monitor *monitor, struct rvaccel_deferred *deferred);
void rvaccel_monitor_check(struct rvaccel_monitor *monitor, struct rvaccel_progress *queue);
void rvaccel_monitor_check_all(struct rvaccel_monitor *monitor);
void rvaccel_monitor_close(struct rvaccel_monitor *monitor);

void rvaccel_progress_init_timeline(struct rvaccel_progress *progress, struct rvaccel_file *file,
				    struct rvaccel_timeline *timeline);
void rvaccel_progress_init_queue(struct rvaccel_queue *queue);
u64 rvaccel_progress_read(struct rvaccel_progress *progress);
void rvaccel_progress_fini(struct rvaccel_monitor *monitor, struct rvaccel_progress *progress);

void rvaccel_waiter_init(struct rvaccel_waiter *waiter, struct rvaccel_monitor *monitor,
			 struct rvaccel_watch *watches);
int rvaccel_waiter_alloc(struct rvaccel_waiter *waiter, struct rvaccel_monitor *monitor, u32 count);
void rvaccel_waiter_free(struct rvaccel_waiter *waiter);
void rvaccel_waiter_add(struct rvaccel_waiter *waiter, struct rvaccel_progress *progress,
			u64 value);
int rvaccel_waiter_sleep(struct rvaccel_waiter *waiter, u32 needed, s64 deadline);
void rvaccel_waiter_defer(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *));
void rvaccel_waiter_notify(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *));
void rvaccel_waiter_cancel(struct rvaccel_waiter *waiter);

int rvaccel_schedule_until(s64 deadline);

#endif
