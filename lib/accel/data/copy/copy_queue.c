// SPDX-License-Identifier: MIT
#include "data/copy/copy_queue.h"

#include <stdlib.h>

#include "driver/handle.h"

#define MAX_COPY_QUEUES 4

/* A handle's copy queues. The device's lock guards this. */
struct copy_queues {
	SLIST_HEAD(, copy_queue) idle;
	unsigned int count;
	pthread_cond_t returned;
};

/* Needs the device's lock, once other threads can see the device. */
static int add_copy_queue(struct accel_device *device)
{
	struct copy_queue *copy_queue;
	int ret = allocate_zeroed(copy_queue);

	if (!ret)
		ret = queue_init(&copy_queue->queue, device, QUEUE_COPY,
				 (struct drm_rvaccel_queue_create){ 0 });
	if (ret) {
		free(copy_queue);
		return ret;
	}
	SLIST_INSERT_HEAD(&device->copy_queues->idle, copy_queue, link);
	device->copy_queues->count++;
	return 0;
}

/* There is always one, so that groups cannot use up the queues and stop all copies. */
int copy_queues_init(struct accel_device *device)
{
	int ret = allocate_zeroed(device->copy_queues);

	if (!ret)
		ret = pthread_cond_init(&device->copy_queues->returned, NULL) ?:
			      add_copy_queue(device);
	if (ret)
		free(device->copy_queues);
	return ret;
}

void copy_queues_fini(struct accel_device *device)
{
	while (!SLIST_EMPTY(&device->copy_queues->idle)) {
		struct copy_queue *copy_queue = SLIST_FIRST(&device->copy_queues->idle);

		SLIST_REMOVE_HEAD(&device->copy_queues->idle, link);
		queue_fini(&copy_queue->queue);
		memory_free_unused(&copy_queue->staging);
		free(copy_queue);
	}
	free(device->copy_queues);
}

struct copy_queue *copy_queue_borrow(struct accel_device *device)
{
	struct copy_queue *copy_queue;

	device_lock(device);
	while (SLIST_EMPTY(&device->copy_queues->idle)) {
		if (device->copy_queues->count == MAX_COPY_QUEUES || add_copy_queue(device))
			pthread_cond_wait(&device->copy_queues->returned, &device->lock);
	}
	copy_queue = SLIST_FIRST(&device->copy_queues->idle);
	SLIST_REMOVE_HEAD(&device->copy_queues->idle, link);
	device_unlock(device);
	return copy_queue;
}

void copy_queue_return(struct copy_queue *copy_queue)
{
	struct accel_device *device = copy_queue->queue.device;

	device_lock(device);
	SLIST_INSERT_HEAD(&device->copy_queues->idle, copy_queue, link);
	pthread_cond_signal(&device->copy_queues->returned);
	device_unlock(device);
}

int copy_queue_finish(struct copy_queue *copy_queue)
{
	struct queue *queue = &copy_queue->queue;
	struct rvaccel_event event;
	struct failure failure;
	int ret = point_wait(queue->last, DRM_RVACCEL_NO_DEADLINE);

	if (ret > 0) {
		ret = queue_recover(queue, &event);
		if (!ret) {
			failure_from_fault(&failure, "the copy", &event.fault);
			return failure_return(&failure);
		}
	}
	return ret ? device_fail(queue->device, ret, "copy") : 0;
}

int copy_queue_run(struct copy_queue *copy_queue, struct drm_rvaccel_op op)
{
	int ret = queue_submit(&copy_queue->queue, &op);

	return ret ? device_fail(copy_queue->queue.device, ret, "copy") :
		     copy_queue_finish(copy_queue);
}
