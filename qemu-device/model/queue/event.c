// SPDX-License-Identifier: MIT
/* Event rings. */
#include "queue.h"

void event_init(const struct queue *queue, struct rvaccel_event *event, uint8_t kind, uint32_t core)
{
	memset(event, 0, sizeof(*event));
	event->kind = kind;
	event->core = core;
	event->point = queue_point(queue);
}

void event_notify(struct queue *queue, const struct rvaccel_event *event)
{
	const uint32_t vector = event->core == RVACCEL_NO_CORE ? 0 :
								 queue->cores[event->core].vector;

	notify_raise(queue->model, vector, queue->index);
}

bool event_has_room(const struct queue *queue, uint8_t kind)
{
	const uint32_t capacity = queue->event_count - (kind != RVACCEL_EVENT_FAULT);

	return queue->progress.event_head - queue->progress.event_tail < capacity;
}

/* A host that has left a whole kernel's end events unread has had an interrupt already. */
static bool may_skip_interrupt(const struct queue *queue, const struct rvaccel_event *event)
{
	return event->kind == RVACCEL_EVENT_END &&
	       queue->progress.event_head - queue->progress.event_tail > queue->core_count;
}

/* Returns false if there is no room. */
bool event_post(struct queue *queue, const struct rvaccel_event *event)
{
	struct queue_progress *progress = &queue->progress;
	const uint32_t entry = progress->event_head % queue->event_count;

	if (!event_has_room(queue, event->kind))
		return false;

	model_trace(queue->model, event, queue->index, event);
	memcpy(window_at(&queue->events, entry * sizeof(*event)), event, sizeof(*event));
	__atomic_store_n(STATUS_FIELD(queue, event_head), ++progress->event_head, __ATOMIC_RELEASE);
	if (may_skip_interrupt(queue, event))
		queue->owes_interrupt = true;
	else
		event_notify(queue, event);
	return true;
}

void event_set_tail(struct queue *queue, uint32_t value)
{
	struct queue_progress *progress = &queue->progress;

	if (value == progress->event_tail)
		return;
	if (value - progress->event_tail > progress->event_head - progress->event_tail) {
		device_guest_error(queue->model, "queue %u's event tail %u is not from %u to %u",
				   queue->index, value, progress->event_tail, progress->event_head);
		return;
	}
	progress->event_tail = value;
	if (queue->owes_interrupt && value != progress->event_head)
		notify_raise(queue->model, 0, queue->index);
	queue->owes_interrupt = false;
	queue_wake_cores(queue, RVACCEL_CORE_RING_FULL);
}
