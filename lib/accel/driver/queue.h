/* SPDX-License-Identifier: MIT */
/* One of the driver's queues, with a timeline that counts its operations. */
#ifndef ACCEL_DRIVER_QUEUE_H
#define ACCEL_DRIVER_QUEUE_H

#include "rvaccel_drm.h"
#include "driver/timeline.h"
#include "driver/unbind.h"

/* What a queue is for. */
enum queue_role {
	QUEUE_STREAM,
	QUEUE_DEFAULT_STREAM,
	QUEUE_GROUP,
	QUEUE_COPY,
	QUEUE_ROLES,
};

/* Its owner keeps two threads from submitting or recovering at once. */
struct queue {
	struct accel_device *device;
	uint32_t handle;
	/* What the last operation signals. No timeline until the first, nor after a recovery. */
	struct point last;
	enum queue_role role;
	struct latest_work latest_work;
	uint64_t mailboxes_offset;
	struct queue_trace *trace; /* the tracer's, if there is one */
};

/* Unlike an initialiser, this zeroes all of the union. */
static inline struct drm_rvaccel_op queue_op(enum drm_rvaccel_op_type type)
{
	return (struct drm_rvaccel_op){ .type = type, .words = { 0 } };
}

/* Whether the operation runs a kernel or moves data, rather than only keeping order or time. */
static inline bool op_is_work(const struct drm_rvaccel_op *op)
{
	return op->type == DRM_RVACCEL_OP_START || op->type == DRM_RVACCEL_OP_COPY ||
	       op->type == DRM_RVACCEL_OP_FILL || op->type == DRM_RVACCEL_OP_SEQUENCE;
}

int queue_init(struct queue *queue, struct accel_device *device, enum queue_role role,
	       struct drm_rvaccel_queue_create kind);
void queue_fini(struct queue *queue);

/* The rest return the driver's negative errno, and set no message. */
int queue_ensure_timeline(struct queue *queue);
int queue_submit(struct queue *queue, struct drm_rvaccel_op *op);
/* As queue_submit(), with the syncobjs that the caller has put in the ioctl's argument. */
int queue_submit_with(struct queue *queue, struct drm_rvaccel_op *op,
		      struct drm_rvaccel_queue_submit args);
/* The ioctl alone, for operations whose signals are filled in. */
int queue_send(struct queue *queue, const struct drm_rvaccel_op *ops, uint32_t count,
	       struct drm_rvaccel_queue_submit *args) MODULE_API(queue_send);
int queue_abort(struct queue *queue) MODULE_API(queue_abort);
int queue_recover(struct queue *queue, struct rvaccel_event *fault);
/* Returns how many it read. */
int queue_read_events(struct queue *queue, struct drm_rvaccel_event *events, uint32_t room,
		      int64_t deadline);

#define EVENTS_PER_READ 64

#define DRM_ARRAY(first, length) \
	((struct drm_rvaccel_array){ (uintptr_t)(first), length, sizeof(*(first)) })

#endif
