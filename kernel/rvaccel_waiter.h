/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_WAITER_H
#define RVACCEL_WAITER_H

#include <linux/list.h>
#include <linux/llist.h>
#include <linux/rbtree_types.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "shared/rvaccel_args.h"

struct rvaccel_device;
struct rvaccel_file;
struct rvaccel_queue;

/*
 * The most watches that a file can hold, besides the few on each sleeping task's stack. It bounds
 * their memory, and how many can end while interrupts are off.
 */
#define RVACCEL_FILE_WATCHES 32768

/**
 * struct rvaccel_deferred - A device's deferred waiters that are ready to run.
 * @ready: The waiters.
 * @work: Runs them.
 */
struct rvaccel_deferred {
	struct llist_head ready;
	struct work_struct work;
};

/**
 * struct rvaccel_watchlist - All that a file is waiting for.
 * @timelines: The seqno of each timeline that is being watched.
 * @queues: The seqno of each queue that is being watched.
 * @closed: The file is closing or lost, so new watches end at once.
 * @allocated: Watches that count towards %RVACCEL_FILE_WATCHES.
 */
struct rvaccel_watchlist {
	/** @lock: Guards this, the file's seqnos, and their watches and waiters. */
	spinlock_t lock;
	struct list_head timelines;
	struct list_head queues;
	bool closed;
	atomic_t allocated;
};

/**
 * struct rvaccel_seqno - A counter that the device raises: a timeline, or a queue's completions.
 * @file: Its file.
 * @value: The counter. Only rvaccel_seqno_read() reads it.
 * @limit: The highest value that submitted work can reach, or NULL if any value is valid.
 * @last_valid: The highest valid value that has been read.
 * @wake_at: Where to tell the device the lowest value that is being watched.
 * @timeline: The timeline, if it is one.
 * @watches: The pending watches, by value.
 * @node: In one of the watchlist's lists while there are any.
 */
struct rvaccel_seqno {
	struct rvaccel_file *file;
	const u64 *value;
	const u64 *limit;
	u64 last_valid;
	u64 *wake_at;
	const struct rvaccel_timeline *timeline;
	struct rb_root_cached watches;
	struct list_head node;
};

/**
 * struct rvaccel_watch - One value that a waiter waits for.
 * @node: In @seqno while pending.
 * @waiter: Its waiter.
 * @seqno: What it watches while it is pending, and otherwise NULL.
 * @value: The value.
 * @reached: The value was reached. Otherwise the watch is pending or was abandoned.
 * @error: If so, that point's &enum rvaccel_error.
 */
struct rvaccel_watch {
	struct rb_node node;
	struct rvaccel_waiter *waiter;
	struct rvaccel_seqno *seqno;
	u64 value;
	bool reached;
	u32 error;
};

/**
 * struct rvaccel_waiter - A task or a clean-up that waits for some values.
 * @watchlist: Its file's watchlist.
 * @watches: Room for all its watches.
 * @allocated: How many of them rvaccel_waiter_alloc() provided.
 * @count: How many have been added.
 * @ended: How many of those are no longer pending.
 * @needed: How many must end before the waiter goes on.
 * @abandoned: One of the values will never be reached.
 * @task: The task to wake, if one sleeps.
 * @run: Otherwise, the function to call.
 * @in_irq: @run is called where the last watch ends, and not from a worker.
 * @node: In &rvaccel_deferred.ready.
 *
 * Add its watches, then finish with rvaccel_waiter_sleep(), _defer(), _notify() or _cancel().
 */
struct rvaccel_waiter {
	struct rvaccel_watchlist *watchlist;
	struct rvaccel_watch *watches;
	u32 allocated;
	u32 count;
	u32 ended;
	u32 needed;
	bool abandoned;
	struct task_struct *task;
	void (*run)(struct rvaccel_waiter *waiter);
	bool in_irq;
	struct llist_node node;
};

void rvaccel_deferred_init(struct rvaccel_deferred *deferred);
void rvaccel_deferred_flush(struct rvaccel_deferred *deferred);
void rvaccel_seqno_flush(struct rvaccel_device *rdev);
void rvaccel_retire_completed(struct rvaccel_device *rdev);

void rvaccel_watchlist_init(struct rvaccel_watchlist *watchlist);
void rvaccel_watchlist_check(struct rvaccel_watchlist *watchlist, struct rvaccel_seqno *queue);
void rvaccel_watchlist_close(struct rvaccel_watchlist *watchlist);

void rvaccel_seqno_init_timeline(struct rvaccel_seqno *seqno, struct rvaccel_file *file,
				 struct rvaccel_timeline *timeline);
void rvaccel_seqno_init_queue(struct rvaccel_queue *queue);
u64 rvaccel_seqno_read(struct rvaccel_seqno *seqno);
void rvaccel_seqno_fini(struct rvaccel_seqno *seqno);

void rvaccel_waiter_init(struct rvaccel_waiter *waiter, struct rvaccel_watchlist *watchlist,
			 struct rvaccel_watch *watches);
int rvaccel_waiter_alloc(struct rvaccel_waiter *waiter, struct rvaccel_watchlist *watchlist,
			 u32 count);
void rvaccel_waiter_free(struct rvaccel_waiter *waiter);
void rvaccel_waiter_add(struct rvaccel_waiter *waiter, struct rvaccel_seqno *seqno, u64 value);
int rvaccel_waiter_sleep(struct rvaccel_waiter *waiter, u32 needed, s64 deadline);
void rvaccel_waiter_defer(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *));
void rvaccel_waiter_notify(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *));
void rvaccel_waiter_cancel(struct rvaccel_waiter *waiter);

int rvaccel_schedule_until(s64 deadline);

#endif
