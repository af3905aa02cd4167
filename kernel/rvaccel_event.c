// SPDX-License-Identifier: GPL-2.0
/*
 * Delivers events. They stay in each queue's ring until userspace reads them, so the driver needs
 * no store of its own and loses none. Readers look at the rings rather than rely on interrupts,
 * because a timeline can show that work is done before its interrupt has arrived.
 */

#include <linux/sched/signal.h>

#include "rvaccel_ioctl.h"
#include "rvaccel_trace.h"
#include "rvaccel_uaccess.h"

static struct rvaccel_queue *rvaccel_events_search(struct xarray *handles, unsigned long first,
						   unsigned long last)
{
	struct rvaccel_queue *queue;
	unsigned long handle;

	xa_for_each_range(handles, handle, queue, first, last)
		if (rvaccel_queue_has_events(queue))
			return queue;
	return NULL;
}

/* Returns a reference to the next queue that has events, in round-robin order, or NULL. */
static struct rvaccel_queue *rvaccel_events_next_queue(struct rvaccel_file *file)
{
	struct xarray *handles = &file->queues.handles;
	const u32 last = READ_ONCE(file->last_event_queue);
	struct rvaccel_queue *queue;

	xa_lock(handles);
	queue = rvaccel_events_search(handles, last + 1UL, ULONG_MAX) ?:
			rvaccel_events_search(handles, 0, last);
	if (queue)
		kref_get(&queue->ref);
	xa_unlock(handles);
	return queue;
}

/* Appends a queue's events to the caller's array. An event that cannot be copied stays unread. */
static int rvaccel_events_take(struct rvaccel_queue *queue, struct drm_rvaccel_read_events *args)
{
	struct rvaccel_device *rdev = queue->file->rdev;
	struct drm_rvaccel_event item = { .queue = queue->handle };
	u32 head, tail;
	int err = 0;

	guard(mutex)(&queue->event_lock);

	tail = queue->event_tail;
	head = READ_ONCE(queue->status->event_head);
	if (head - tail > queue->event_count)
		return rvaccel_commands_fail(rdev, "a queue's count of events is impossible");
	/* The device writes events before it counts them. */
	dma_rmb();

	for (; tail != head && args->count < args->events.count; tail++, args->count++) {
		item.event = queue->events[tail & (queue->event_count - 1)];
		/* Check the copy, since the device can still change the ring. */
		barrier();
		if (!rvaccel_queue_event_is_valid(queue, &item.event))
			return rvaccel_commands_fail(rdev, "an event is impossible");
		err = rvaccel_array_write(&args->events, args->count, &item, sizeof(item));
		if (err)
			break;
		trace_rvaccel_event(queue, &item.event);
	}

	if (tail != queue->event_tail) {
		WRITE_ONCE(queue->event_tail, tail);
		rvaccel_write(rdev, RVACCEL_REG_EVENT_TAIL(queue->id), tail);
	}
	return err;
}

static int rvaccel_events_take_any(struct rvaccel_file *file, struct drm_rvaccel_read_events *args)
{
	int err = 0;

	while (!err && args->count < args->events.count) {
		struct rvaccel_queue *queue = rvaccel_events_next_queue(file);
		const u32 count = args->count;

		if (!queue)
			break;
		err = rvaccel_events_take(queue, args);
		/* A page fault on the caller's array must not cost the queue its turn. */
		if (args->count != count)
			WRITE_ONCE(file->last_event_queue, queue->handle);
		rvaccel_queue_put(queue);
		/* A faulty device could keep this loop going for ever. */
		if (!err && fatal_signal_pending(current))
			err = -EINTR;
	}
	return err;
}

/* Whether @queue has events. With NULL, whether any queue of the file has. */
static bool rvaccel_events_ready(struct rvaccel_file *file, struct rvaccel_queue *queue)
{
	struct xarray *handles = &file->queues.handles;
	bool ready;

	if (queue)
		return rvaccel_queue_has_events(queue);
	xa_lock(handles);
	ready = rvaccel_events_search(handles, 0, ULONG_MAX);
	xa_unlock(handles);
	return ready;
}

static int rvaccel_events_sleep(struct rvaccel_file *file, struct rvaccel_queue *queue,
				s64 deadline)
{
	wait_queue_head_t *head = queue ? &queue->event_wait : &file->event_wait;
	DEFINE_WAIT(wait);
	bool ready;
	int err = 0;

	prepare_to_wait(head, &wait, TASK_INTERRUPTIBLE);
	ready = rvaccel_events_ready(file, queue) || (queue && READ_ONCE(queue->destroyed));
	if (!ready && !rvaccel_file_error(file))
		err = rvaccel_schedule_until(deadline);
	finish_wait(head, &wait);
	return rvaccel_file_error(file) ?: err;
}

static int rvaccel_events_read(struct rvaccel_file *file, struct rvaccel_queue *queue,
			       struct drm_rvaccel_read_events *args)
{
	int err = 0;

	do {
		if (queue && READ_ONCE(queue->destroyed))
			return -ENOENT;

		if (!(args->flags & DRM_RVACCEL_READ_NOTHING))
			err = queue ? rvaccel_events_take(queue, args) :
				      rvaccel_events_take_any(file, args);
		else if (rvaccel_events_ready(file, queue))
			return 0;

		if (args->count)
			return err;
		if (!err)
			err = rvaccel_events_sleep(file, queue, args->deadline);
	} while (!err);
	return err;
}

int rvaccel_read_events_ioctl(struct rvaccel_file *file, struct drm_rvaccel_read_events *args)
{
	struct rvaccel_queue *queue;
	int err;

	if (!args->queue)
		return rvaccel_events_read(file, NULL, args);

	queue = rvaccel_queue_get(file, args->queue);
	if (!queue)
		return -ENOENT;
	err = rvaccel_events_read(file, queue, args);
	rvaccel_queue_put(queue);
	return err;
}

__poll_t rvaccel_poll(struct file *filp, struct poll_table_struct *table)
{
	struct drm_file *drm_file = filp->private_data;
	struct rvaccel_file *file = drm_file->driver_priv;

	poll_wait(filp, &file->event_wait, table);
	if (rvaccel_file_error(file))
		return EPOLLHUP;
	return rvaccel_events_ready(file, NULL) ? EPOLLIN | EPOLLRDNORM : 0;
}
