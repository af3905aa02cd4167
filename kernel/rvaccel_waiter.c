// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for the device. Work may never end, so it has no dma_fence. Sleeping tasks and deferred
 * clean-ups instead watch numbers that the device raises in memory, and the device interrupts only
 * for the lowest value of each that somebody waits for.
 */

#include <linux/hrtimer.h>
#include <linux/rbtree.h>
#include <linux/sched/signal.h>

#include "rvaccel_compat.h"
#include "rvaccel_file.h"
#include "rvaccel_reset.h"
#include "rvaccel_trace.h"
#include "rvaccel_waiter.h"

static void rvaccel_deferred_work(struct work_struct *work)
{
	struct rvaccel_deferred *deferred = container_of(work, struct rvaccel_deferred, work);
	struct rvaccel_waiter *waiter, *next;
	LIST_HEAD(ready);

	spin_lock_irq(&deferred->lock);
	list_splice_init(&deferred->ready, &ready);
	spin_unlock_irq(&deferred->lock);

	list_for_each_entry_safe(waiter, next, &ready, node) {
		waiter->run(waiter);
		cond_resched();
	}
}

void rvaccel_deferred_init(struct rvaccel_deferred *deferred)
{
	spin_lock_init(&deferred->lock);
	INIT_LIST_HEAD(&deferred->ready);
	INIT_WORK(&deferred->work, rvaccel_deferred_work);
}

void rvaccel_deferred_flush(struct rvaccel_deferred *deferred)
{
	flush_work(&deferred->work);
}

static void rvaccel_deferred_add(struct rvaccel_deferred *deferred, struct rvaccel_waiter *waiter)
{
	unsigned long flags;

	spin_lock_irqsave(&deferred->lock, flags);
	list_add_tail(&waiter->node, &deferred->ready);
	queue_work(system_dfl_wq, &deferred->work);
	spin_unlock_irqrestore(&deferred->lock, flags);
}

static bool rvaccel_watch_less(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct rvaccel_watch, node)->value <
	       rb_entry(b, struct rvaccel_watch, node)->value;
}

static struct rvaccel_watch *rvaccel_progress_first(struct rvaccel_progress *progress)
{
	return rb_entry_safe(rb_first_cached(&progress->watches), struct rvaccel_watch, node);
}

static struct rvaccel_queue *rvaccel_progress_queue(struct rvaccel_progress *progress)
{
	return container_of(progress, struct rvaccel_queue, progress);
}

static void rvaccel_progress_distrust(const struct rvaccel_progress *progress)
{
	const char *reason = progress->timeline ? "a timeline's value is impossible" :
						  "a queue's count of completions is impossible";

	/* The driver itself raises a lost file's timelines past any limit. */
	if (!rvaccel_file_error(progress->file))
		rvaccel_reset_request(progress->file->rdev, reason);
}

/*
 * Returns the number, which never falls or passes its limit. If the device says that it has, this
 * returns what it last believed, so nothing is freed until the reset has stopped the device.
 */
u64 rvaccel_progress_read(struct rvaccel_progress *progress)
{
	/* Pairs with the exchange below: the value is no older than the one that was believed. */
	u64 believed = smp_load_acquire(&progress->believed);
	u64 value = READ_ONCE(*progress->value);
	const u64 *limit;

	/* The limit, and the work's results and its error, were written before the value. */
	dma_rmb();
	limit = READ_ONCE(progress->limit);
	if (value < believed || (limit && value > READ_ONCE(*limit))) {
		rvaccel_progress_distrust(progress);
		return believed;
	}

	while (believed < value) {
		if (!try_cmpxchg(&progress->believed, &believed, value))
			continue;
		if (!progress->timeline)
			trace_rvaccel_complete(rvaccel_progress_queue(progress), value);
		break;
	}
	return value;
}

static bool rvaccel_progress_reached(struct rvaccel_progress *progress, u64 value)
{
	return rvaccel_progress_read(progress) >= value;
}

static void rvaccel_watch_link(struct rvaccel_watch *watch, struct rvaccel_progress *progress)
{
	struct rvaccel_monitor *monitor = watch->waiter->monitor;

	watch->progress = progress;
	rb_add_cached(&watch->node, &progress->watches, rvaccel_watch_less);
	if (list_empty(&progress->node))
		list_add(&progress->node,
			 progress->timeline ? &monitor->timelines : &monitor->queues);
}

static void rvaccel_watch_unlink(struct rvaccel_watch *watch)
{
	struct rvaccel_progress *progress = watch->progress;

	rb_erase_cached(&watch->node, &progress->watches);
	watch->progress = NULL;
	if (!rvaccel_progress_first(progress)) {
		list_del_init(&progress->node);
		WRITE_ONCE(*progress->wake_at, RVACCEL_WAKE_NEVER);
	}
}

/* A deferred waiter may be freed as soon as its last watch has ended. */
static void rvaccel_watch_end(struct rvaccel_watch *watch, const struct rvaccel_progress *progress,
			      bool reached)
{
	struct rvaccel_waiter *waiter = watch->waiter;

	watch->reached = reached;
	if (!reached)
		waiter->abandoned = true;
	else if (progress->timeline)
		watch->error = rvaccel_point_error(progress->timeline, watch->value);
	waiter->ended++;

	if (waiter->task && (waiter->ended >= waiter->needed || !reached))
		wake_up_process(waiter->task);
	if (!waiter->run || waiter->ended != waiter->needed)
		return;

	if (waiter->urgent)
		waiter->run(waiter);
	else
		rvaccel_deferred_add(waiter->monitor->deferred, waiter);
}

/* Ends the watches that have been reached, and asks for an interrupt at the next. */
static void rvaccel_progress_check(struct rvaccel_progress *progress)
{
	struct rvaccel_watch *watch;

	while ((watch = rvaccel_progress_first(progress))) {
		if (rvaccel_progress_reached(progress, watch->value)) {
			rvaccel_watch_unlink(watch);
			rvaccel_watch_end(watch, progress, true);
			continue;
		}
		if (READ_ONCE(*progress->wake_at) == watch->value)
			return;

		WRITE_ONCE(*progress->wake_at, watch->value);
		/* The device writes the value and then reads wake_at: one of us sees the other. */
		mb();
		if (!rvaccel_progress_reached(progress, watch->value))
			return;
	}
}

static void rvaccel_progress_abandon(struct rvaccel_progress *progress)
{
	struct rvaccel_watch *watch;

	while ((watch = rvaccel_progress_first(progress))) {
		rvaccel_watch_unlink(watch);
		rvaccel_watch_end(watch, progress,
				  rvaccel_progress_reached(progress, watch->value));
	}
}

static void rvaccel_progress_init(struct rvaccel_progress *progress, struct rvaccel_file *file,
				  const u64 *value, u64 *wake_at)
{
	*progress = (struct rvaccel_progress){ .file = file, .value = value, .wake_at = wake_at };
	INIT_LIST_HEAD(&progress->node);
	WRITE_ONCE(*wake_at, RVACCEL_WAKE_NEVER);
}

void rvaccel_progress_init_timeline(struct rvaccel_progress *progress, struct rvaccel_file *file,
				    struct rvaccel_timeline *timeline)
{
	rvaccel_progress_init(progress, file, &timeline->value, &timeline->wake_at);
	progress->timeline = timeline;
}

void rvaccel_progress_init_queue(struct rvaccel_queue *queue)
{
	rvaccel_progress_init(&queue->progress, queue->file, &queue->status->completed,
			      &queue->status->wake_at);
	queue->progress.limit = &queue->submitted;
}

/* Ends the watches on a number that will rise no further. The caller keeps new ones away. */
void rvaccel_progress_fini(struct rvaccel_monitor *monitor, struct rvaccel_progress *progress)
{
	unsigned long flags;

	spin_lock_irqsave(&monitor->lock, flags);
	rvaccel_progress_abandon(progress);
	spin_unlock_irqrestore(&monitor->lock, flags);
}

void rvaccel_monitor_init(struct rvaccel_monitor *monitor, struct rvaccel_deferred *deferred)
{
	spin_lock_init(&monitor->lock);
	INIT_LIST_HEAD(&monitor->timelines);
	INIT_LIST_HEAD(&monitor->queues);
	monitor->deferred = deferred;
}

static void rvaccel_progress_for_each(struct list_head *list,
				      void (*visit)(struct rvaccel_progress *))
{
	struct rvaccel_progress *progress, *next;

	list_for_each_entry_safe(progress, next, list, node)
		visit(progress);
}

/* Checks the timelines that are being watched, and the progress of one queue if it is given. */
void rvaccel_monitor_check(struct rvaccel_monitor *monitor, struct rvaccel_progress *queue)
{
	unsigned long flags;

	spin_lock_irqsave(&monitor->lock, flags);
	rvaccel_progress_for_each(&monitor->timelines, rvaccel_progress_check);
	if (queue) {
		/* An impossible count matters even if nobody is watching. */
		rvaccel_progress_read(queue);
		rvaccel_progress_check(queue);
	}
	spin_unlock_irqrestore(&monitor->lock, flags);
}

void rvaccel_monitor_check_all(struct rvaccel_monitor *monitor)
{
	unsigned long flags;

	spin_lock_irqsave(&monitor->lock, flags);
	rvaccel_progress_for_each(&monitor->timelines, rvaccel_progress_check);
	rvaccel_progress_for_each(&monitor->queues, rvaccel_progress_check);
	spin_unlock_irqrestore(&monitor->lock, flags);
}

/* Ends every watch, now and from now on. The device must have stopped running the file's work. */
void rvaccel_monitor_close(struct rvaccel_monitor *monitor)
{
	unsigned long flags;

	spin_lock_irqsave(&monitor->lock, flags);
	monitor->closed = true;
	rvaccel_progress_for_each(&monitor->timelines, rvaccel_progress_abandon);
	rvaccel_progress_for_each(&monitor->queues, rvaccel_progress_abandon);
	spin_unlock_irqrestore(&monitor->lock, flags);
}

void rvaccel_waiter_init(struct rvaccel_waiter *waiter, struct rvaccel_monitor *monitor,
			 struct rvaccel_watch *watches)
{
	*waiter = (struct rvaccel_waiter){ .monitor = monitor, .watches = watches };
}

static bool rvaccel_monitor_charge(struct rvaccel_monitor *monitor, u32 count)
{
	int old = atomic_read(&monitor->allocated);

	do {
		if (old + count > RVACCEL_FILE_WATCHES)
			return false;
	} while (!atomic_try_cmpxchg(&monitor->allocated, &old, old + count));
	return true;
}

/**
 * rvaccel_waiter_alloc() - Set up a waiter with watches from its file's budget.
 * @waiter: The waiter. On success it needs rvaccel_waiter_free() in the end.
 * @monitor: Its file's monitor.
 * @count: How many watches it has room for.
 *
 * Context: It may wait for clean-ups.
 * Return: 0, -ENOSPC or -ENOMEM.
 */
int rvaccel_waiter_alloc(struct rvaccel_waiter *waiter, struct rvaccel_monitor *monitor, u32 count)
{
	struct rvaccel_device *rdev = container_of(monitor->deferred, typeof(*rdev), deferred);
	struct rvaccel_watch *watches;

	if (!rvaccel_monitor_charge(monitor, count)) {
		rvaccel_device_catch_up(rdev);
		if (!rvaccel_monitor_charge(monitor, count))
			return -ENOSPC;
	}

	watches = kvmalloc_array(count, sizeof(*watches), RVACCEL_GFP);
	if (!watches) {
		atomic_sub(count, &monitor->allocated);
		return -ENOMEM;
	}
	rvaccel_waiter_init(waiter, monitor, watches);
	waiter->allocated = count;
	return 0;
}

/* None of its watches is pending. Does nothing unless it has some from rvaccel_waiter_alloc(). */
void rvaccel_waiter_free(struct rvaccel_waiter *waiter)
{
	if (!waiter->allocated)
		return;
	kvfree(waiter->watches);
	atomic_sub(waiter->allocated, &waiter->monitor->allocated);
	waiter->allocated = 0;
}

/* The device hears of the watch only once the waiter sleeps or is deferred, so polling is free. */
void rvaccel_waiter_add(struct rvaccel_waiter *waiter, struct rvaccel_progress *progress, u64 value)
{
	struct rvaccel_monitor *monitor = waiter->monitor;
	struct rvaccel_watch *watch = &waiter->watches[waiter->count++];
	bool reached = rvaccel_progress_reached(progress, value);
	unsigned long flags;

	*watch = (struct rvaccel_watch){ .waiter = waiter, .value = value };

	spin_lock_irqsave(&monitor->lock, flags);
	if (reached || monitor->closed)
		rvaccel_watch_end(watch, progress, reached);
	else
		rvaccel_watch_link(watch, progress);
	spin_unlock_irqrestore(&monitor->lock, flags);
}

static void rvaccel_waiter_arm(struct rvaccel_waiter *waiter)
{
	lockdep_assert_held(&waiter->monitor->lock);

	for (u32 i = 0; i < waiter->count; i++)
		if (waiter->watches[i].progress)
			rvaccel_progress_check(waiter->watches[i].progress);
}

void rvaccel_waiter_cancel(struct rvaccel_waiter *waiter)
{
	unsigned long flags;

	spin_lock_irqsave(&waiter->monitor->lock, flags);
	for (u32 i = 0; i < waiter->count; i++) {
		struct rvaccel_progress *progress = waiter->watches[i].progress;

		if (progress) {
			rvaccel_watch_unlink(&waiter->watches[i]);
			rvaccel_progress_check(progress);
		}
	}
	spin_unlock_irqrestore(&waiter->monitor->lock, flags);
}

/* schedule(), for a task that has made itself TASK_INTERRUPTIBLE, with an ioctl's deadline. */
int rvaccel_schedule_until(s64 deadline)
{
	ktime_t expiry = ns_to_ktime(deadline);
	int err = 0;

	if (!ktime_before(ktime_get(), expiry))
		err = -ETIME;
	else if (signal_pending(current))
		err = -ERESTARTSYS;
	else
		schedule_hrtimeout_range(deadline == DRM_RVACCEL_NO_DEADLINE ? NULL : &expiry,
					 current->timer_slack_ns, HRTIMER_MODE_ABS);
	__set_current_state(TASK_RUNNING);
	return err;
}

/**
 * rvaccel_waiter_sleep() - Sleep until enough of a waiter's values are reached.
 * @waiter: The waiter. None of its watches is pending afterwards.
 * @needed: How many are enough.
 * @deadline: When to give up.
 *
 * Return: 0, -ETIME, -ERESTARTSYS, or -ENOENT if something that it watches has gone.
 */
int rvaccel_waiter_sleep(struct rvaccel_waiter *waiter, u32 needed, s64 deadline)
{
	struct rvaccel_monitor *monitor = waiter->monitor;
	int err = 0;

	spin_lock_irq(&monitor->lock);
	if (waiter->ended < needed && deadline > (s64)ktime_get_ns())
		rvaccel_waiter_arm(waiter);
	waiter->needed = needed;
	waiter->task = current;

	while (!err && waiter->ended < needed && !waiter->abandoned) {
		__set_current_state(TASK_INTERRUPTIBLE);
		spin_unlock_irq(&monitor->lock);
		err = rvaccel_schedule_until(deadline);
		spin_lock_irq(&monitor->lock);
	}

	if (waiter->abandoned)
		err = -ENOENT;
	else if (waiter->ended >= needed)
		err = 0;
	waiter->task = NULL;
	spin_unlock_irq(&monitor->lock);

	rvaccel_waiter_cancel(waiter);
	return err;
}

/**
 * rvaccel_waiter_defer() - Call a function once all of a waiter's watches have ended.
 * @waiter: The waiter, which the function may free.
 * @run: The function. It is called before this returns if it can be, and otherwise from a worker.
 */
void rvaccel_waiter_defer(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *))
{
	struct rvaccel_monitor *monitor = waiter->monitor;
	bool ready;

	spin_lock_irq(&monitor->lock);
	rvaccel_waiter_arm(waiter);
	ready = waiter->ended == waiter->count;
	waiter->needed = waiter->count;
	waiter->run = run;
	spin_unlock_irq(&monitor->lock);

	if (ready)
		run(waiter);
}

/* As rvaccel_waiter_defer(), but the function may be called in an interrupt, under the lock. */
void rvaccel_waiter_notify(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *))
{
	waiter->urgent = true;
	rvaccel_waiter_defer(waiter, run);
}
