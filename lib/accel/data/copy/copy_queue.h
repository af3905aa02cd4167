/* SPDX-License-Identifier: MIT */
/* Queues for the copies and fills that a caller waits for. */
#ifndef ACCEL_DATA_COPY_COPY_QUEUE_H
#define ACCEL_DATA_COPY_COPY_QUEUE_H

#include <sys/queue.h>

#include "driver/memory.h"
#include "driver/queue.h"

/* Each copy has a queue to itself, so it neither waits behind another nor takes its error. */
struct copy_queue {
	SLIST_ENTRY(copy_queue) link;
	struct queue queue;
	struct memory staging;
};

int copy_queues_init(struct accel_device *device);
void copy_queues_fini(struct accel_device *device);

struct copy_queue *copy_queue_borrow(struct accel_device *device);
void copy_queue_return(struct copy_queue *copy_queue);
/* Waits for all that was submitted, and leaves the queue ready for more. */
int copy_queue_finish(struct copy_queue *copy_queue);
/* Submits a copy or fill, and finishes. */
int copy_queue_run(struct copy_queue *copy_queue, struct drm_rvaccel_op op);

#endif
