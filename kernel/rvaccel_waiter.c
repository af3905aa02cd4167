// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for the device. Work may never end, so it has no dma_fence. Sleeping tasks and deferred
 * clean-ups instead watch seqnos that the device raises in memory. For each seqno, the device
 * interrupts only at the lowest value that is being watched.
 */

#include <linux/hrtimer.h>
#include <linux/rbtree.h>
#include <linux/sched/signal.h>

#include "rvaccel_compat.h"
#include "rvaccel_file.h"
#include "rvaccel_health.h"
#include "rvaccel_trace.h"
#include "rvaccel_waiter.h"

static void rvaccel_deferred_work(struct work_struct *work)
{
	struct rvaccel_deferred *deferred = container_of(work, struct rvaccel_deferred, work);
	struct llist_node *ready = llist_reverse_order(llist_del_all(&deferred->ready));
	struct rvaccel_waiter *waiter, *next;

	llist_for_each_entry_safe(waiter, next, ready, node) {
		waiter->run(waiter);
		cond_resched();
	}
}

void rvaccel_deferred_init(struct rvaccel_deferred *deferred)
{
	init_llist_head(&deferred->ready);
	INIT_WORK(&deferred->work, rvaccel_deferred_work);
}

void rvaccel_deferred_flush(struct rvaccel_deferred *deferred)
{
	flush_work(&deferred->work);
}

static bool rvaccel_watch_less(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct rvaccel_watch, node)->value <
	       rb_entry(b, struct rvaccel_watch, node)->value;
}

static struct rvaccel_watch *rvaccel_seqno_first(struct rvaccel_seqno *seqno)
{
	return rb_entry_safe(rb_first_cached(&seqno->watches), struct rvaccel_watch, node);
}

static void rvaccel_seqno_report_invalid(const struct rvaccel_seqno *seqno)
{
	const char *reason = seqno->timeline ? "a timeline's value is impossible" :
					       "a queue's count of completions is impossible";

	/* The driver itself raises a lost file's timelines past any limit. */
	if (!rvaccel_file_error(seqno->file))
		rvaccel_health_request_reset(seqno->file->rdev, reason);
}

/*
 * Returns the seqno, which never falls or passes its limit. If the device's value does either, this
 * schedules a reset and returns the last valid value, so that nothing is freed until the device has
 * stopped.
 */
u64 rvaccel_seqno_read(struct rvaccel_seqno *seqno)
{
	/* Pairs with the exchange below, so that the value is no older than last_valid. */
	u64 last_valid = smp_load_acquire(&seqno->last_valid);
	u64 value = READ_ONCE(*seqno->value);
	const u64 *limit;

	/* The limit, and the work's results and its error, were written before the value. */
	dma_rmb();
	limit = READ_ONCE(seqno->limit);
	if (value < last_valid || (limit && value > READ_ONCE(*limit))) {
		rvaccel_seqno_report_invalid(seqno);
		return last_valid;
	}

	while (last_valid < value) {
		if (!try_cmpxchg(&seqno->last_valid, &last_valid, value))
			continue;
		if (!seqno->timeline)
			trace_rvaccel_complete(container_of(seqno, struct rvaccel_queue, seqno),
					       value);
		break;
	}
	return value;
}

static bool rvaccel_seqno_reached(struct rvaccel_seqno *seqno, u64 value)
{
	return rvaccel_seqno_read(seqno) >= value;
}

static void rvaccel_watch_link(struct rvaccel_watch *watch, struct rvaccel_seqno *seqno)
{
	struct rvaccel_watchlist *watchlist = watch->waiter->watchlist;

	watch->seqno = seqno;
	rb_add_cached(&watch->node, &seqno->watches, rvaccel_watch_less);
	if (list_empty(&seqno->node))
		list_add(&seqno->node,
			 seqno->timeline ? &watchlist->timelines : &watchlist->queues);
}

static void rvaccel_watch_unlink(struct rvaccel_watch *watch)
{
	struct rvaccel_seqno *seqno = watch->seqno;

	rb_erase_cached(&watch->node, &seqno->watches);
	watch->seqno = NULL;
	if (!rvaccel_seqno_first(seqno)) {
		list_del_init(&seqno->node);
		WRITE_ONCE(*seqno->wake_at, RVACCEL_WAKE_NEVER);
	}
}

/* The watchlist's lock is held. A deferred waiter may be freed once its last watch has ended. */
static void rvaccel_watch_end(struct rvaccel_watch *watch, const struct rvaccel_seqno *seqno,
			      bool reached)
{
	struct rvaccel_deferred *deferred = &seqno->file->rdev->deferred;
	struct rvaccel_waiter *waiter = watch->waiter;

	watch->reached = reached;
	if (!reached)
		waiter->abandoned = true;
	else if (seqno->timeline)
		watch->error = rvaccel_point_error(seqno->timeline, watch->value);
	waiter->ended++;

	if (waiter->task && (waiter->ended >= waiter->needed || !reached))
		wake_up_process(waiter->task);
	if (!waiter->run || waiter->ended != waiter->needed)
		return;

	if (waiter->in_irq) {
		waiter->run(waiter);
		return;
	}
	llist_add(&waiter->node, &deferred->ready);
	queue_work(system_dfl_wq, &deferred->work);
}

/* Ends the watches that have been reached, and asks for an interrupt at the next. */
static void rvaccel_seqno_check(struct rvaccel_seqno *seqno)
{
	struct rvaccel_watch *watch;

	while ((watch = rvaccel_seqno_first(seqno))) {
		if (rvaccel_seqno_reached(seqno, watch->value)) {
			rvaccel_watch_unlink(watch);
			rvaccel_watch_end(watch, seqno, true);
			continue;
		}
		if (READ_ONCE(*seqno->wake_at) == watch->value)
			return;

		WRITE_ONCE(*seqno->wake_at, watch->value);
		/* The device writes the value, then reads wake_at: one side sees the other. */
		mb();
		if (!rvaccel_seqno_reached(seqno, watch->value))
			return;
	}
}

static void rvaccel_seqno_abandon(struct rvaccel_seqno *seqno)
{
	struct rvaccel_watch *watch;

	while ((watch = rvaccel_seqno_first(seqno))) {
		rvaccel_watch_unlink(watch);
		rvaccel_watch_end(watch, seqno, rvaccel_seqno_reached(seqno, watch->value));
	}
}

static void rvaccel_seqno_init(struct rvaccel_seqno *seqno, struct rvaccel_file *file,
			       const u64 *value, u64 *wake_at)
{
	*seqno = (struct rvaccel_seqno){ .file = file, .value = value, .wake_at = wake_at };
	INIT_LIST_HEAD(&seqno->node);
	WRITE_ONCE(*wake_at, RVACCEL_WAKE_NEVER);
}

void rvaccel_seqno_init_timeline(struct rvaccel_seqno *seqno, struct rvaccel_file *file,
				 struct rvaccel_timeline *timeline)
{
	rvaccel_seqno_init(seqno, file, &timeline->value, &timeline->wake_at);
	seqno->timeline = timeline;
}

void rvaccel_seqno_init_queue(struct rvaccel_queue *queue)
{
	rvaccel_seqno_init(&queue->seqno, queue->file, &queue->status->completed,
			   &queue->status->wake_at);
	queue->seqno.limit = &queue->submitted;
}

/* Ends the watches on a seqno that will rise no further. The caller prevents new watches. */
void rvaccel_seqno_fini(struct rvaccel_seqno *seqno)
{
	scoped_guard(spinlock_irqsave, &seqno->file->watchlist.lock)
		rvaccel_seqno_abandon(seqno);
}

void rvaccel_watchlist_init(struct rvaccel_watchlist *watchlist)
{
	spin_lock_init(&watchlist->lock);
	INIT_LIST_HEAD(&watchlist->timelines);
	INIT_LIST_HEAD(&watchlist->queues);
}

static void rvaccel_seqno_for_each(struct list_head *list, void (*visit)(struct rvaccel_seqno *))
{
	struct rvaccel_seqno *seqno, *next;

	list_for_each_entry_safe(seqno, next, list, node)
		visit(seqno);
}

/* Checks the timelines that are being watched, and the seqno of @queue unless that is NULL. */
void rvaccel_watchlist_check(struct rvaccel_watchlist *watchlist, struct rvaccel_seqno *queue)
{
	scoped_guard(spinlock_irqsave, &watchlist->lock) {
		rvaccel_seqno_for_each(&watchlist->timelines, rvaccel_seqno_check);
		if (queue) {
			/* An invalid seqno must cause a reset even if nobody is watching. */
			rvaccel_seqno_read(queue);
			rvaccel_seqno_check(queue);
		}
	}
}

/*
 * The device signals a descriptor's timeline before it raises the queue's seqno. After this
 * register read, the seqnos include every completion that userspace can have seen in a timeline.
 */
void rvaccel_seqno_flush(struct rvaccel_device *rdev)
{
	int cookie;

	if (drm_dev_enter(&rdev->drm, &cookie)) {
		rvaccel_read(rdev, RVACCEL_REG_STATUS);
		drm_dev_exit(cookie);
	}
}

/*
 * Frees all that completed work still holds, without waiting for interrupts. Call this and retry
 * before refusing a request for lack of a resource.
 */
void rvaccel_retire_completed(struct rvaccel_device *rdev)
{
	struct rvaccel_file *file;

	rvaccel_seqno_flush(rdev);

	mutex_lock(&rdev->files_lock);
	list_for_each_entry(file, &rdev->files, node) {
		scoped_guard(spinlock_irq, &file->watchlist.lock) {
			rvaccel_seqno_for_each(&file->watchlist.timelines, rvaccel_seqno_check);
			rvaccel_seqno_for_each(&file->watchlist.queues, rvaccel_seqno_check);
		}
	}
	mutex_unlock(&rdev->files_lock);

	rvaccel_deferred_flush(&rdev->deferred);
	flush_workqueue(rdev->ttm.wq);
}

/* Ends every watch, now and from now on. The device must have stopped running the file's work. */
void rvaccel_watchlist_close(struct rvaccel_watchlist *watchlist)
{
	scoped_guard(spinlock_irqsave, &watchlist->lock) {
		watchlist->closed = true;
		rvaccel_seqno_for_each(&watchlist->timelines, rvaccel_seqno_abandon);
		rvaccel_seqno_for_each(&watchlist->queues, rvaccel_seqno_abandon);
	}
}

void rvaccel_waiter_init(struct rvaccel_waiter *waiter, struct rvaccel_watchlist *watchlist,
			 struct rvaccel_watch *watches)
{
	*waiter = (struct rvaccel_waiter){ .watchlist = watchlist, .watches = watches };
}

static bool rvaccel_watchlist_charge(struct rvaccel_watchlist *watchlist, u32 count)
{
	int old = atomic_read(&watchlist->allocated);

	do {
		if (old + count > RVACCEL_FILE_WATCHES)
			return false;
	} while (!atomic_try_cmpxchg(&watchlist->allocated, &old, old + count));
	return true;
}

/**
 * rvaccel_waiter_alloc() - Set up a waiter with watches from its file's budget.
 * @waiter: The waiter. On success it needs rvaccel_waiter_free() in the end.
 * @watchlist: Its file's watchlist.
 * @count: How many watches it has room for.
 *
 * Context: It may wait for clean-ups.
 * Return: 0, -ENOSPC or -ENOMEM.
 */
int rvaccel_waiter_alloc(struct rvaccel_waiter *waiter, struct rvaccel_watchlist *watchlist,
			 u32 count)
{
	struct rvaccel_device *rdev = container_of(watchlist, struct rvaccel_file, watchlist)->rdev;
	struct rvaccel_watch *watches;

	if (!rvaccel_watchlist_charge(watchlist, count)) {
		rvaccel_retire_completed(rdev);
		if (!rvaccel_watchlist_charge(watchlist, count))
			return -ENOSPC;
	}

	watches = kvmalloc_array(count, sizeof(*watches), RVACCEL_GFP);
	if (!watches) {
		atomic_sub(count, &watchlist->allocated);
		return -ENOMEM;
	}
	rvaccel_waiter_init(waiter, watchlist, watches);
	waiter->allocated = count;
	return 0;
}

/* Frees the watches from rvaccel_waiter_alloc(), if there are any. None may be pending. */
void rvaccel_waiter_free(struct rvaccel_waiter *waiter)
{
	if (!waiter->allocated)
		return;
	kvfree(waiter->watches);
	atomic_sub(waiter->allocated, &waiter->watchlist->allocated);
	waiter->allocated = 0;
}

/* Adds a watch. wake_at is set only when the waiter sleeps or is deferred, so polling is cheap. */
void rvaccel_waiter_add(struct rvaccel_waiter *waiter, struct rvaccel_seqno *seqno, u64 value)
{
	struct rvaccel_watchlist *watchlist = waiter->watchlist;
	struct rvaccel_watch *watch = &waiter->watches[waiter->count++];
	bool reached = rvaccel_seqno_reached(seqno, value);

	*watch = (struct rvaccel_watch){ .waiter = waiter, .value = value };

	scoped_guard(spinlock_irqsave, &watchlist->lock) {
		if (reached || watchlist->closed)
			rvaccel_watch_end(watch, seqno, reached);
		else
			rvaccel_watch_link(watch, seqno);
	}
}

static void rvaccel_waiter_arm(struct rvaccel_waiter *waiter)
{
	lockdep_assert_held(&waiter->watchlist->lock);

	for (u32 i = 0; i < waiter->count; i++)
		if (waiter->watches[i].seqno)
			rvaccel_seqno_check(waiter->watches[i].seqno);
}

void rvaccel_waiter_cancel(struct rvaccel_waiter *waiter)
{
	scoped_guard(spinlock_irqsave, &waiter->watchlist->lock) {
		for (u32 i = 0; i < waiter->count; i++) {
			struct rvaccel_seqno *seqno = waiter->watches[i].seqno;

			if (seqno) {
				rvaccel_watch_unlink(&waiter->watches[i]);
				rvaccel_seqno_check(seqno);
			}
		}
	}
}

/* Sleeps until woken, or until an ioctl's deadline. The caller has set TASK_INTERRUPTIBLE. */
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
	struct rvaccel_watchlist *watchlist = waiter->watchlist;
	int err = 0;

	spin_lock_irq(&watchlist->lock);
	if (waiter->ended < needed && deadline > (s64)ktime_get_ns())
		rvaccel_waiter_arm(waiter);
	waiter->needed = needed;
	waiter->task = current;

	while (!err && waiter->ended < needed && !waiter->abandoned) {
		__set_current_state(TASK_INTERRUPTIBLE);
		spin_unlock_irq(&watchlist->lock);
		err = rvaccel_schedule_until(deadline);
		spin_lock_irq(&watchlist->lock);
	}

	if (waiter->abandoned)
		err = -ENOENT;
	else if (waiter->ended >= needed)
		err = 0;
	waiter->task = NULL;
	spin_unlock_irq(&watchlist->lock);

	rvaccel_waiter_cancel(waiter);
	return err;
}

/**
 * rvaccel_waiter_defer() - Call a function once all of a waiter's watches have ended.
 * @waiter: The waiter, which the function may free.
 * @run: The function. It is called at once if they have ended, and otherwise from a worker.
 */
void rvaccel_waiter_defer(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *))
{
	struct rvaccel_watchlist *watchlist = waiter->watchlist;
	bool ready;

	spin_lock_irq(&watchlist->lock);
	rvaccel_waiter_arm(waiter);
	ready = waiter->ended == waiter->count;
	waiter->needed = waiter->count;
	waiter->run = run;
	spin_unlock_irq(&watchlist->lock);

	if (ready)
		run(waiter);
}

/* As rvaccel_waiter_defer(), but @run may be called in an interrupt, under the watchlist's lock. */
void rvaccel_waiter_notify(struct rvaccel_waiter *waiter, void (*run)(struct rvaccel_waiter *))
{
	waiter->in_irq = true;
	rvaccel_waiter_defer(waiter, run);
}
