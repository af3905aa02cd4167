// SPDX-License-Identifier: GPL-2.0
/* Turns operations into descriptors. Only copies of user pages cost more than writing the ring. */

#include <linux/uaccess.h>

#include "rvaccel_array.h"
#include "rvaccel_file.h"
#include "rvaccel_reset.h"
#include "rvaccel_submit.h"
#include "rvaccel_userptr.h"

#define RVACCEL_OP_MIN_SIZE offsetofend(struct drm_rvaccel_op, words)
#define RVACCEL_COPY_USER (DRM_RVACCEL_COPY_FROM_USER | DRM_RVACCEL_COPY_TO_USER)

/* Notes that the queue uses the point's timeline, which keeps its slot from being reused. */
static int rvaccel_submit_name_point(struct rvaccel_queue *queue,
				     const struct drm_rvaccel_point *point)
{
	if (point->reserved)
		return -EINVAL;
	if (!rvaccel_timeline_exists(&queue->file->timelines, point->timeline))
		return -ENOENT;
	__set_bit(point->timeline, queue->named);
	return 0;
}

static bool rvaccel_op_uses_only(const struct drm_rvaccel_op *op, size_t size)
{
	return !memchr_inv((const u8 *)op->words + size, 0, sizeof(op->words) - size);
}

static int rvaccel_encode_wait(struct rvaccel_queue *queue, const struct drm_rvaccel_op *op,
			       struct rvaccel_descriptor *descriptor)
{
	if (!rvaccel_op_uses_only(op, sizeof(op->wait)))
		return -EINVAL;

	descriptor->opcode = RVACCEL_DESCRIPTOR_WAIT;
	descriptor->wait.value = op->wait.value;
	descriptor->wait.timeline = op->wait.timeline;
	return rvaccel_submit_name_point(queue, &op->wait);
}

static int rvaccel_encode_copy(const struct drm_rvaccel_op *op,
			       struct rvaccel_descriptor *descriptor)
{
	const struct drm_rvaccel_op_copy *copy = &op->copy;

	if (!rvaccel_op_uses_only(op, sizeof(*copy)) || copy->reserved ||
	    (copy->flags & ~RVACCEL_COPY_USER) || copy->flags == RVACCEL_COPY_USER)
		return -EINVAL;
	if (copy->flags && copy->size > RVACCEL_MAX_USER_COPY)
		return -E2BIG;

	if (!copy->size) {
		descriptor->opcode = RVACCEL_DESCRIPTOR_NOP;
		return 0;
	}
	descriptor->opcode = RVACCEL_DESCRIPTOR_COPY;
	descriptor->copy.destination.address = copy->destination;
	descriptor->copy.source.address = copy->source;
	descriptor->copy.size = copy->size;
	return 0;
}

static int rvaccel_encode_start(struct rvaccel_queue *queue, const struct drm_rvaccel_op *op,
				struct rvaccel_descriptor *descriptor)
{
	if (!rvaccel_op_uses_only(op, sizeof(op->start)) ||
	    !rvaccel_start_is_valid(&op->start.kernel, queue->file->rdev->info.vmem_size,
				    queue->cores))
		return -EINVAL;

	descriptor->opcode = RVACCEL_DESCRIPTOR_START;
	descriptor->start = op->start.kernel;
	return 0;
}

/* Checks an operation and fills in all of its descriptor that does not refer to user memory. */
static int rvaccel_encode(struct rvaccel_queue *queue, const struct drm_rvaccel_op *op,
			  struct rvaccel_descriptor *descriptor)
{
	const struct drm_rvaccel_point *signal = &op->signal;

	if (op->flags)
		return -EINVAL;

	if (signal->timeline || signal->value || signal->reserved) {
		int err = rvaccel_submit_name_point(queue, signal);

		if (err)
			return err;
		descriptor->signal_timeline = signal->timeline;
		descriptor->signal_value = signal->value;
	}

	switch (op->type) {
	case DRM_RVACCEL_OP_NOP:
		descriptor->opcode = RVACCEL_DESCRIPTOR_NOP;
		return rvaccel_op_uses_only(op, 0) ? 0 : -EINVAL;
	case DRM_RVACCEL_OP_WAIT:
		return rvaccel_encode_wait(queue, op, descriptor);
	case DRM_RVACCEL_OP_COPY:
		return rvaccel_encode_copy(op, descriptor);
	case DRM_RVACCEL_OP_START:
		return rvaccel_encode_start(queue, op, descriptor);
	default:
		return -EINVAL;
	}
}

static u32 rvaccel_ring_index(const struct rvaccel_queue *queue, u64 position)
{
	return position & (queue->file->rdev->info.ring_size - 1);
}

/* Copies an argument block into the slots after the next descriptor's. */
static int rvaccel_ring_write_args(struct rvaccel_queue *queue, const void __user *args, u32 size)
{
	u32 first = rvaccel_ring_index(queue, queue->filled + 1);
	u32 room = (queue->file->rdev->info.ring_size - first) * sizeof(*queue->ring);
	u32 before_wrap = min(size, room);

	if (copy_from_user(&queue->ring[first], args, before_wrap))
		return -EFAULT;
	if (size > room && copy_from_user(queue->ring, args + room, size - room))
		return -EFAULT;
	return 0;
}

/* Brings in what the operation points to. If this succeeds, the descriptor must be submitted. */
static int rvaccel_submit_user_memory(struct rvaccel_queue *queue, const struct drm_rvaccel_op *op,
				      struct rvaccel_descriptor *descriptor)
{
	bool to_user = op->copy.flags & DRM_RVACCEL_COPY_TO_USER;

	if (descriptor->opcode == RVACCEL_DESCRIPTOR_START)
		return rvaccel_ring_write_args(queue, u64_to_user_ptr(op->start.args),
					       descriptor->start.args_size);
	if (descriptor->opcode != RVACCEL_DESCRIPTOR_COPY || !op->copy.flags)
		return 0;
	return rvaccel_userptr_attach(queue, queue->filled + 1,
				      to_user ? &descriptor->copy.destination :
						&descriptor->copy.source,
				      op->copy.size, to_user);
}

static void rvaccel_ring_doorbell(struct rvaccel_queue *queue)
{
	if (queue->submitted == queue->filled)
		return;
	WRITE_ONCE(queue->submitted, queue->filled);
	rvaccel_write(queue->file->rdev, RVACCEL_REG_DOORBELL(queue->id),
		      lower_32_bits(queue->filled));
}

/* Returns the number of free slots, or -EIO. */
static int rvaccel_ring_room(struct rvaccel_queue *queue)
{
	struct rvaccel_device *rdev = queue->file->rdev;
	u64 used = queue->filled - READ_ONCE(queue->status->completed);

	if (used > rdev->info.ring_size) {
		rvaccel_reset_request(rdev, "a queue's count of completions is impossible");
		return -EIO;
	}
	return rdev->info.ring_size - used;
}

/* Unlocks the queue meanwhile, so somebody else may take the room or destroy the queue. */
static int rvaccel_ring_wait(struct rvaccel_queue *queue, u32 slots, s64 deadline)
{
	struct rvaccel_file *file = queue->file;
	struct rvaccel_waiter waiter;
	struct rvaccel_watch watch;
	int err;

	rvaccel_ring_doorbell(queue);
	rvaccel_waiter_init(&waiter, &file->monitor, &watch);
	rvaccel_waiter_add(&waiter, &queue->progress,
			   queue->filled + slots - file->rdev->info.ring_size);

	mutex_unlock(&queue->submit_lock);
	err = rvaccel_waiter_sleep(&waiter, 1, deadline);
	mutex_lock(&queue->submit_lock);
	return rvaccel_file_error(file) ?: err;
}

/* Queues the next operation and counts it, or else waits for room so that the caller can retry. */
static int rvaccel_submit_next(struct rvaccel_queue *queue, struct drm_rvaccel_queue_submit *args)
{
	struct rvaccel_descriptor descriptor;
	struct drm_rvaccel_op op;
	int room, err;
	u32 slots;

	if (queue->destroyed)
		return -ENOENT;

	err = rvaccel_array_read(&args->ops, args->taken, &op, sizeof(op));
	if (err)
		return err;
	memset(&descriptor, 0, sizeof(descriptor));
	err = rvaccel_encode(queue, &op, &descriptor);
	if (err)
		return err;

	slots = rvaccel_descriptor_slots(&descriptor);
	room = rvaccel_ring_room(queue);
	if (room < 0)
		return room;
	if (room < slots)
		return rvaccel_ring_wait(queue, slots, args->deadline);

	err = rvaccel_submit_user_memory(queue, &op, &descriptor);
	if (err)
		return err;
	queue->ring[rvaccel_ring_index(queue, queue->filled)] = descriptor;
	queue->filled += slots;
	args->taken++;
	return 0;
}

int rvaccel_queue_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_rvaccel_queue_submit *args = data;
	struct rvaccel_queue *queue;
	int err;

	if (args->flags || args->reserved || args->taken > args->ops.count)
		return -EINVAL;
	err = rvaccel_array_check(&args->ops, RVACCEL_OP_MIN_SIZE);
	if (err)
		return err;

	queue = rvaccel_queue_get(drm_file->driver_priv, args->queue);
	if (!queue)
		return -ENOENT;

	if (mutex_lock_interruptible(&queue->submit_lock)) {
		err = -ERESTARTSYS;
	} else {
		while (!err && args->taken < args->ops.count)
			err = rvaccel_submit_next(queue, args);
		rvaccel_ring_doorbell(queue);
		mutex_unlock(&queue->submit_lock);
	}
	rvaccel_queue_put(queue);
	return err;
}
