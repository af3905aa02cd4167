// SPDX-License-Identifier: GPL-2.0
/* Turns operations into descriptors. Only copies of user pages cost more than writing the ring. */

#include <linux/uaccess.h>

#include "rvaccel_array.h"
#include "rvaccel_file.h"
#include "rvaccel_reset.h"
#include "rvaccel_submit.h"
#include "rvaccel_userptr.h"

#define RVACCEL_OP_MIN_SIZE offsetofend(struct drm_rvaccel_op, words)

/* Notes that the queue uses the timeline, which keeps its slot from being reused. */
static bool rvaccel_submit_use_timeline(void *context, u32 timeline)
{
	struct rvaccel_queue *queue = context;

	if (!rvaccel_timeline_exists(&queue->file->timelines, timeline))
		return false;
	__set_bit(timeline, queue->named);
	return true;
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
	const struct rvaccel_op_limits limits = {
		.cores = queue->cores,
		.vmem_size = queue->file->rdev->info.vmem_size,
		.timeline_use = rvaccel_submit_use_timeline,
		.context = queue,
	};
	struct rvaccel_descriptor descriptor;
	struct rvaccel_op_pages pages;
	struct drm_rvaccel_op op;
	int room, err;
	u32 slots;

	if (queue->destroyed)
		return -ENOENT;

	err = rvaccel_array_read(&args->ops, args->taken, &op, sizeof(op));
	if (err)
		return err;
	err = rvaccel_op_encode(&op, &limits, &descriptor, &pages);
	if (err)
		return err;

	slots = rvaccel_descriptor_slots(&descriptor);
	room = rvaccel_ring_room(queue);
	if (room < 0)
		return room;
	if (room < slots)
		return rvaccel_ring_wait(queue, slots, args->deadline);

	if (pages.side)
		err = rvaccel_userptr_attach(queue, queue->filled + 1, &pages);
	else if (descriptor.opcode == RVACCEL_DESCRIPTOR_START)
		err = rvaccel_ring_write_args(queue, u64_to_user_ptr(op.start.args),
					      descriptor.start.args_size);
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
