// SPDX-License-Identifier: MIT
/* A space's timelines, and the tasks that wait for them. The values live in the host's memory. */
#include "memory.h"

#define WAITER_BUCKETS 256

struct timelines {
	struct window window;
	uint32_t count;
	LIST_HEAD(, waiter) waiters[WAITER_BUCKETS];
};

/* Drops the lock. Returns NULL if the array cannot be mapped. */
struct timelines *timelines_new(struct model *model, uint64_t address, uint32_t count)
{
	struct timelines *timelines = g_new0(struct timelines, 1);

	timelines->count = count;
	if (!window_open(model, &timelines->window, address,
			 count * sizeof(struct rvaccel_timeline), ACCESS_READ_WRITE))
		g_clear_pointer(&timelines, g_free);
	return timelines;
}

void timelines_free(struct timelines *timelines)
{
	window_close(&timelines->window);
	g_free(timelines);
}

static struct rvaccel_timeline *timeline_at(const struct timelines *timelines, uint32_t index)
{
	return window_at(&timelines->window, index * sizeof(struct rvaccel_timeline));
}

bool timeline_exists(const struct timelines *timelines, uint32_t index)
{
	return index != RVACCEL_NO_TIMELINE && index < timelines->count;
}

void timeline_stop_waiting(struct waiter *waiter)
{
	if (waiter->waiting)
		LIST_REMOVE(waiter, link);
	waiter->waiting = false;
}

static void wake_waiters(struct timelines *timelines, uint32_t index, uint64_t value)
{
	struct waiter *waiter = LIST_FIRST(&timelines->waiters[index % WAITER_BUCKETS]), *next;

	for (; waiter; waiter = next) {
		next = LIST_NEXT(waiter, link);
		if (waiter->timeline == index && waiter->point <= value) {
			timeline_stop_waiting(waiter);
			scheduler_add(waiter->task);
		}
	}
}

/* Returns whether the driver has asked for an interrupt. */
bool timeline_signal(struct timelines *timelines, uint32_t index, uint64_t value, uint32_t error)
{
	struct rvaccel_timeline *timeline = timeline_at(timelines, index);
	const uint64_t old = __atomic_load_n(&timeline->value, __ATOMIC_RELAXED);

	if (error && old != UINT64_MAX && !__atomic_load_n(&timeline->error, __ATOMIC_RELAXED)) {
		__atomic_store_n(&timeline->failed_from, old + 1, __ATOMIC_RELAXED);
		__atomic_store_n(&timeline->error, error, __ATOMIC_RELEASE);
	}

	/* The driver stores wake_at, then loads the value, so one side sees the other's store. */
	value = MAX(value, old);
	__atomic_store_n(&timeline->value, value, __ATOMIC_SEQ_CST);
	wake_waiters(timelines, index, value);
	return value >= __atomic_load_n(&timeline->wake_at, __ATOMIC_SEQ_CST);
}

/* Gives the error of the waiter's point if that has been reached, or else starts the wait. */
bool timeline_poll(struct timelines *timelines, struct waiter *waiter, uint32_t *error)
{
	const struct rvaccel_timeline *timeline = timeline_at(timelines, waiter->timeline);

	timeline_stop_waiting(waiter);
	waiter->waiting = __atomic_load_n(&timeline->value, __ATOMIC_ACQUIRE) < waiter->point;
	if (waiter->waiting)
		LIST_INSERT_HEAD(&timelines->waiters[waiter->timeline % WAITER_BUCKETS], waiter,
				 link);
	else
		*error = rvaccel_point_error(timeline, waiter->point);
	return !waiter->waiting;
}
