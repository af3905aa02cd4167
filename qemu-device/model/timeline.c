// SPDX-License-Identifier: MIT
/* Timelines, and the descriptor that waits for one. Their values live only in the host's memory. */
#include "device.h"

static struct rvaccel_timeline *timeline_at(const struct space *space, uint32_t index)
{
	return window_at(&space->timelines, index * sizeof(struct rvaccel_timeline));
}

bool timeline_exists(const struct space *space, uint32_t index)
{
	return index != RVACCEL_NO_TIMELINE && index < space->timeline_count;
}

static void stop_waiting(struct queue *queue)
{
	if (!queue->waiting)
		return;
	queue->waiting = false;
	LIST_REMOVE(queue, waiter_link);
}

static void wake_waiters(struct space *space, uint32_t index, uint64_t value)
{
	struct queue *next;

	for (struct queue *queue = LIST_FIRST(&space->waiters[index % WAITER_BUCKETS]); queue;
	     queue = next) {
		const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;

		next = LIST_NEXT(queue, waiter_link);
		if (descriptor->wait.timeline == index && descriptor->wait.value <= value) {
			stop_waiting(queue);
			scheduler_add(&queue->ring_task);
		}
	}
}

/* Returns whether the driver has asked for an interrupt. */
bool timeline_signal(struct space *space, uint32_t index, uint64_t value, uint32_t error)
{
	struct rvaccel_timeline *timeline = timeline_at(space, index);
	const uint64_t old = __atomic_load_n(&timeline->value, __ATOMIC_RELAXED);

	if (error && old != UINT64_MAX && !__atomic_load_n(&timeline->error, __ATOMIC_RELAXED)) {
		__atomic_store_n(&timeline->failed_from, old + 1, __ATOMIC_RELAXED);
		__atomic_store_n(&timeline->error, error, __ATOMIC_RELEASE);
	}

	/* The driver stores wake_at and then loads the value, so one of us sees the other. */
	value = MAX(value, old);
	__atomic_store_n(&timeline->value, value, __ATOMIC_SEQ_CST);
	wake_waiters(space, index, value);
	return value >= __atomic_load_n(&timeline->wake_at, __ATOMIC_SEQ_CST);
}

static bool wait_begin(struct queue *queue)
{
	const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;

	return timeline_exists(queue->space, descriptor->wait.timeline) &&
	       !(descriptor->wait.flags & ~RVACCEL_WAIT_IGNORE_ERROR);
}

static bool wait_is_done(struct queue *queue)
{
	const uint32_t index = queue->progress.descriptor.wait.timeline;
	const uint64_t point = queue->progress.descriptor.wait.value;
	const struct rvaccel_timeline *timeline = timeline_at(queue->space, index);

	stop_waiting(queue);
	if (__atomic_load_n(&timeline->value, __ATOMIC_ACQUIRE) < point) {
		queue->waiting = true;
		LIST_INSERT_HEAD(&queue->space->waiters[index % WAITER_BUCKETS], queue,
				 waiter_link);
		return false;
	}
	if (!(queue->progress.descriptor.wait.flags & RVACCEL_WAIT_IGNORE_ERROR) &&
	    rvaccel_point_error(timeline, point))
		queue_fail(queue, RVACCEL_NO_CORE,
			   &(struct rvaccel_fault){ .error = RVACCEL_ERROR_DEPENDENCY,
						    .address = index });
	return true;
}

const struct descriptor_kind wait_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, wait),
	.begin = wait_begin,
	.is_done = wait_is_done,
	.cancel = stop_waiting,
};
