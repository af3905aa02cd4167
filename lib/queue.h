/* SPDX-License-Identifier: MIT */
/* One of the driver's queues, with a timeline that counts its operations. */
#ifndef ACCEL_QUEUE_H
#define ACCEL_QUEUE_H

#include <accel.h>

#include "rvaccel_drm.h"

/* Its owner keeps two threads from submitting or recovering at once. */
struct queue {
	struct accel_device *device;
	uint32_t handle;
	uint32_t timeline; /* none until the first operation, and again after a failure */
	uint64_t submitted; /* the point that the last operation signals */
	uint64_t mailboxes_offset;
};

int queue_init(struct queue *queue, struct accel_device *device, uint32_t cores);
void queue_fini(struct queue *queue);

/* The rest return the driver's negative errno and leave the sentence to the caller. */
int queue_submit(struct queue *queue, struct drm_rvaccel_op *op);
/* Returns the point's enum rvaccel_error if it was reached. */
int queue_wait(struct queue *queue, uint64_t point);
int queue_abort(struct queue *queue);
int queue_recover(struct queue *queue, struct rvaccel_event *fault);

#define DRM_ARRAY(first, length) \
	((struct drm_rvaccel_array){ (uintptr_t)(first), length, sizeof(*(first)) })

#endif
