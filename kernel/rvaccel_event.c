// SPDX-License-Identifier: GPL-2.0
/*
 * Delivers events. They stay in each queue's ring until userspace reads them, so the driver needs
 * no store of its own and loses none. Readers look at the rings rather than rely on interrupts,
 * because a timeline can show that work is done before its interrupt has arrived.
 */

#include <linux/sched/signal.h>

#include "rvaccel_array.h"
#include "rvaccel_event.h"
#include "rvaccel_file.h"
#include "rvaccel_gate.h"
#include "rvaccel_reset.h"
#include "rvaccel_trace.h"

#define RVACCEL_EVENT_MIN_SIZE offsetofend(struct drm_rvaccel_event, event)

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

/* Returns a reference to the queue with events whose turn it is, or NULL. */
static struct rvaccel_queue *rvaccel_events_next_queue(struct rvaccel_file *file)
{
	struct xarray *handles = &file->queues.handles;
	struct rvaccel_queue *queue;

	xa_lock(handles);
	queue = rvaccel_events_search(handles, file->event_turn + 1, ULONG_MAX) ?:
			rvaccel_events_search(handles, 0, file->event_turn);
	if (queue) {
		file->event_turn = queue->handle;
		kref_get(&queue->ref);
	}
	xa_unlock(handles);
	return queue;
}

static bool rvaccel_events_pending(struct rvaccel_file *file)
{
	struct xarray *handles = &file->queues.handles;
	bool pending;

	xa_lock(handles);
	pending = rvaccel_events_search(handles, 0, ULONG_MAX);
	xa_unlock(handles);
	return pending;
}

/* Appends a queue's events to the caller's array. One that cannot be written stays unread. */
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
		return rvaccel_reset_now(rdev, "a queue's count of events is impossible");
	/* The device writes events before it counts them. */
	dma_rmb();

	for (; tail != head && args->count < args->events.count; tail++, args->count++) {
		item.event = queue->events[tail & (queue->event_count - 1)];
		/* What is checked is the copy. */
		barrier();
		if (!rvaccel_queue_event_is_possible(queue, &item.event))
			return rvaccel_reset_now(rdev, "an event is impossible");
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

		if (!queue)
			break;
		err = rvaccel_events_take(queue, args);
		rvaccel_queue_put(queue);
		/* A count of events that keeps going back would keep this going. */
		if (!err && fatal_signal_pending(current))
			err = -EINTR;
	}
	return err;
}

/* Whether the queue, or any if it is NULL, has something to read. */
static bool rvaccel_events_ready(struct rvaccel_file *file, struct rvaccel_queue *queue)
{
	return queue ? rvaccel_queue_has_events(queue) : rvaccel_events_pending(file);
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

static int rvaccel_events_check(const struct drm_rvaccel_read_events *args)
{
	const struct drm_rvaccel_array *events = &args->events;

	if ((args->flags & ~DRM_RVACCEL_READ_NOTHING) || args->reserved)
		return -EINVAL;
	if (args->flags & DRM_RVACCEL_READ_NOTHING)
		return events->pointer || events->count || events->stride ? -EINVAL : 0;
	return events->count ? rvaccel_array_check(events, RVACCEL_EVENT_MIN_SIZE) : -EINVAL;
}

static int rvaccel_read_events_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct rvaccel_file *file = drm_file->driver_priv;
	struct drm_rvaccel_read_events *args = data;
	struct rvaccel_queue *queue;
	int err;

	err = rvaccel_events_check(args);
	if (err)
		return err;

	if (!args->queue)
		return rvaccel_events_read(file, NULL, args);

	queue = rvaccel_queue_get(file, args->queue);
	if (!queue)
		return -ENOENT;
	err = rvaccel_events_read(file, queue, args);
	rvaccel_queue_put(queue);
	return err;
}

static int rvaccel_read_events_fault_in(struct drm_device *drm, void *data,
					struct drm_file *drm_file)
{
	const struct drm_rvaccel_read_events *args = data;

	return rvaccel_array_fault_in_writeable(&args->events, args->count);
}

int rvaccel_read_events_gated(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_rvaccel_read_events *args = data;
	int err;

	args->count = 0;
	err = rvaccel_gate_call(drm, data, drm_file, rvaccel_read_events_ioctl,
				rvaccel_read_events_fault_in);
	/* Events that have left the ring must be reported. An error will recur. */
	return args->count ? 0 : err;
}

__poll_t rvaccel_poll(struct file *filp, struct poll_table_struct *table)
{
	struct drm_file *drm_file = filp->private_data;
	struct rvaccel_file *file = drm_file->driver_priv;

	poll_wait(filp, &file->event_wait, table);
	if (rvaccel_file_error(file))
		return EPOLLHUP;
	return rvaccel_events_pending(file) ? EPOLLIN | EPOLLRDNORM : 0;
}
