// SPDX-License-Identifier: MIT
#include "copier.h"

#include <stdlib.h>

#include "device.h"
#include "fault.h"

#define MAX_COPIERS 4

/* Needs the device's lock, once other threads can see the device. */
static int add_copier(struct accel_device *device)
{
	struct copier *copier = calloc(1, sizeof(*copier));
	int ret;

	if (!copier)
		return fail_memory();
	ret = queue_init(&copier->queue, device, QUEUE_COPIER,
			 (struct drm_rvaccel_queue_create){ 0 });
	if (ret) {
		free(copier);
		return ret;
	}
	SLIST_INSERT_HEAD(&device->idle_copiers, copier, link);
	device->copier_count++;
	return 0;
}

/* There is always one, so that groups cannot use up the queues and stop all copies. */
int copiers_init(struct accel_device *device)
{
	return add_copier(device);
}

void copiers_fini(struct accel_device *device)
{
	while (!SLIST_EMPTY(&device->idle_copiers)) {
		struct copier *copier = SLIST_FIRST(&device->idle_copiers);

		SLIST_REMOVE_HEAD(&device->idle_copiers, link);
		queue_fini(&copier->queue);
		memory_free_unused(&copier->staging);
		free(copier);
	}
}

struct copier *copier_borrow(struct accel_device *device)
{
	struct copier *copier;

	device_lock(device);
	while (SLIST_EMPTY(&device->idle_copiers)) {
		if (device->copier_count == MAX_COPIERS || add_copier(device))
			pthread_cond_wait(&device->copier_returned, &device->lock);
	}
	copier = SLIST_FIRST(&device->idle_copiers);
	SLIST_REMOVE_HEAD(&device->idle_copiers, link);
	device_unlock(device);
	return copier;
}

void copier_return(struct copier *copier)
{
	struct accel_device *device = copier->queue.device;

	device_lock(device);
	SLIST_INSERT_HEAD(&device->idle_copiers, copier, link);
	pthread_cond_signal(&device->copier_returned);
	device_unlock(device);
}

int copier_finish(struct copier *copier)
{
	struct queue *queue = &copier->queue;
	struct rvaccel_event event;
	struct failure failure;
	int ret = queue_wait(queue, 0);

	if (ret > 0) {
		ret = queue_recover(queue, &event);
		if (!ret) {
			failure_from_fault(&failure, "the copy", &event.fault);
			return failure_return(&failure);
		}
	}
	return ret ? device_fail(queue->device, ret, "copy") : 0;
}

int copier_run(struct copier *copier, struct drm_rvaccel_op op)
{
	int ret = queue_submit(&copier->queue, &op);

	return ret ? device_fail(copier->queue.device, ret, "copy") : copier_finish(copier);
}
