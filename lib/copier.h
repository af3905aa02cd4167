/* SPDX-License-Identifier: MIT */
/* Queues for the copies and fills that a caller waits for. */
#ifndef ACCEL_COPIER_H
#define ACCEL_COPIER_H

#include <sys/queue.h>

#include "memory.h"
#include "queue.h"

/* Each copy has a queue to itself, so it neither waits behind another nor takes its error. */
struct copier {
	SLIST_ENTRY(copier) link;
	struct queue queue;
	struct memory staging;
};

int copiers_init(struct accel_device *device);
void copiers_fini(struct accel_device *device);

struct copier *copier_borrow(struct accel_device *device);
void copier_return(struct copier *copier);
/* Waits for all that was submitted, and leaves the queue ready for more. */
int copier_finish(struct copier *copier);
/* Submits a copy or fill, and finishes. */
int copier_run(struct copier *copier, struct drm_rvaccel_op op);

#endif
