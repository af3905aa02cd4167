// SPDX-License-Identifier: MIT
/* Event rings, and the timer that stops unread text from holding a kernel up. */
#include "device.h"

#define TEXT_PATIENCE_US G_USEC_PER_SEC

void event_init(const struct queue *queue, struct rvaccel_event *event, uint8_t kind, uint32_t core)
{
	const struct queue_progress *progress = &queue->progress;

	memset(event, 0, sizeof(*event));
	event->kind = kind;
	event->core = core;
	if (progress->active && progress->descriptor.signal_timeline != RVACCEL_NO_TIMELINE)
		event->point = progress->descriptor.signal_value;
	if (core != RVACCEL_NO_CORE)
		event->text_lost = queue->cores[core].progress.text_lost;
}

void event_notify(struct queue *queue, const struct rvaccel_event *event)
{
	const uint32_t vector = event->core == RVACCEL_NO_CORE ? 0 :
								 queue->cores[event->core].vector;

	notify_raise(queue->model, vector, queue->index);
}

/* Returns false if there is no room. */
bool event_post(struct queue *queue, const struct rvaccel_event *event)
{
	struct queue_progress *progress = &queue->progress;
	const uint32_t capacity = queue->event_count - (event->kind != RVACCEL_EVENT_FAULT);
	const uint32_t entry = progress->event_head % queue->event_count;

	if (progress->event_head - progress->event_tail >= capacity)
		return false;

	memcpy(window_at(&queue->events, entry * sizeof(*event)), event, sizeof(*event));
	__atomic_store_n(STATUS_FIELD(queue, event_head), ++progress->event_head, __ATOMIC_RELEASE);
	if (event->core != RVACCEL_NO_CORE)
		queue->cores[event->core].progress.text_lost = 0;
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
	progress->dropping_text = false;
	text_timer_stop(queue);
	kernel_wake(queue, CORE_RING_FULL);
}

void text_timer_start(struct queue *queue)
{
	struct model *model = queue->model;

	if (queue->text_deadline)
		return;
	if (TAILQ_EMPTY(&model->text_waiters))
		pthread_cond_broadcast(&model->changed);
	queue->text_deadline = g_get_monotonic_time() + TEXT_PATIENCE_US;
	TAILQ_INSERT_TAIL(&model->text_waiters, queue, text_link);
}

void text_timer_stop(struct queue *queue)
{
	if (!queue->text_deadline)
		return;
	queue->text_deadline = 0;
	TAILQ_REMOVE(&queue->model->text_waiters, queue, text_link);
}

/* The driver could not read while the machine was paused. */
void text_timers_restart(struct model *model)
{
	const int64_t deadline = g_get_monotonic_time() + TEXT_PATIENCE_US;
	struct queue *queue;

	TAILQ_FOREACH(queue, &model->text_waiters, text_link)
		queue->text_deadline = deadline;
}

/* Returns when to call it again, or zero. */
int64_t text_timers_run(struct model *model)
{
	while (!TAILQ_EMPTY(&model->text_waiters)) {
		struct queue *queue = TAILQ_FIRST(&model->text_waiters);

		if (queue->text_deadline > g_get_monotonic_time())
			return queue->text_deadline;
		text_timer_stop(queue);
		queue->progress.dropping_text = true;
		kernel_wake(queue, CORE_RING_FULL);
	}
	return 0;
}
