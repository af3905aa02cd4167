// SPDX-License-Identifier: GPL-2.0
/* Puts operations in a ring. Only user pages and fences cost more than writing it. */

#include <linux/dma-fence.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "rvaccel_array.h"
#include "rvaccel_file.h"
#include "rvaccel_gate.h"
#include "rvaccel_hold.h"
#include "rvaccel_sched.h"
#include "rvaccel_submit.h"
#include "rvaccel_syncobj.h"
#include "rvaccel_trace.h"
#include "rvaccel_userptr.h"
#include "rvaccel_watchdog.h"

#define RVACCEL_OP_MIN_SIZE offsetofend(struct drm_rvaccel_op, words)

struct rvaccel_submit {
	struct drm_rvaccel_queue_submit *args;
	struct rvaccel_queue *queue;
	/* Goes in before the first operation. */
	struct rvaccel_hold *hold;
	/* On a fenced queue, what has gone in since the queue was locked. */
	struct rvaccel_job *job;
	struct rvaccel_outputs outputs;
};

/* Notes that the queue uses the timeline, which keeps its slot from being reused. */
static bool rvaccel_submit_use_timeline(void *context, u32 timeline)
{
	struct rvaccel_queue *queue = context;

	if (!rvaccel_timeline_exists(&queue->file->timelines, timeline))
		return false;
	__set_bit(timeline, queue->named);
	return true;
}

static int rvaccel_ring_write_args(struct rvaccel_queue *queue, u64 position,
				   const void __user *args, u32 size)
{
	struct rvaccel_descriptor *first = rvaccel_queue_slot(queue, position);
	u32 room = (queue->ring + queue->ring_size - first) * sizeof(*first);

	if (copy_from_user(first, args, min(size, room)))
		return -EFAULT;
	if (size > room && copy_from_user(queue->ring, args + room, size - room))
		return -EFAULT;
	return 0;
}

static u32 rvaccel_ring_room(struct rvaccel_queue *queue)
{
	return queue->ring_size - (queue->filled - rvaccel_progress_read(&queue->progress));
}

/* Hands the device what has gone in. It comes before each unlocking of the queue. */
static void rvaccel_submit_flush(struct rvaccel_submit *submit)
{
	bool complete = submit->args->taken == submit->args->ops.count;
	struct rvaccel_queue *queue = submit->queue;
	struct rvaccel_job *job = submit->job;
	bool cookie;

	submit->job = NULL;
	if (queue->submitted == queue->filled) {
		if (job)
			rvaccel_job_discard(job);
		return;
	}

	/* Others can wait for the job's fence before the device has heard of the job. */
	cookie = dma_fence_begin_signalling();
	if (job)
		rvaccel_job_submit(job, complete ? &submit->outputs : NULL);
	WRITE_ONCE(queue->submitted, queue->filled);
	trace_rvaccel_doorbell(queue, queue->filled);
	rvaccel_write(queue->file->rdev, RVACCEL_REG_DOORBELL(queue->id),
		      lower_32_bits(queue->filled));
	dma_fence_end_signalling(cookie);
	rvaccel_watchdog_kick(queue->file->rdev);
}

/* Unlocks the queue meanwhile, so somebody else may take the room or destroy the queue. */
static int rvaccel_submit_wait_for_room(struct rvaccel_submit *submit, u32 slots)
{
	struct rvaccel_queue *queue = submit->queue;
	struct rvaccel_file *file = queue->file;
	struct rvaccel_waiter waiter;
	struct rvaccel_watch watch;
	int err;

	rvaccel_submit_flush(submit);
	rvaccel_waiter_init(&waiter, &file->monitor, &watch);
	rvaccel_waiter_add(&waiter, &queue->progress, queue->filled + slots - queue->ring_size);

	mutex_unlock(&queue->submit_lock);
	err = rvaccel_waiter_sleep(&waiter, 1, submit->args->deadline);
	mutex_lock(&queue->submit_lock);
	return rvaccel_file_error(file) ?: err;
}

static int rvaccel_submit_open_job(struct rvaccel_submit *submit)
{
	struct dma_fence *dependency;
	struct rvaccel_job *job;

	if (submit->job || !submit->queue->sched)
		return 0;

	dependency = submit->hold ? rvaccel_hold_fence(submit->hold) : NULL;
	job = rvaccel_job_create(submit->queue, dependency);
	dma_fence_put(dependency);
	if (IS_ERR(job))
		return PTR_ERR(job);
	submit->job = job;
	return 0;
}

/* There is room. If this fails, nothing has gone in. */
static int rvaccel_submit_put(struct rvaccel_submit *submit, const struct drm_rvaccel_op *op,
			      const struct rvaccel_descriptor *descriptor,
			      const struct rvaccel_op_pages *pages)
{
	struct rvaccel_queue *queue = submit->queue;
	u64 position = queue->filled + !!submit->hold;
	int err;

	err = rvaccel_submit_open_job(submit);
	if (err)
		return err;

	if (pages->side)
		err = rvaccel_userptr_attach(queue, position + 1, pages);
	else if (descriptor->opcode == RVACCEL_DESCRIPTOR_START)
		err = rvaccel_ring_write_args(queue, position + 1, u64_to_user_ptr(op->start.args),
					      descriptor->start.args_size);
	if (err)
		return err;

	if (submit->hold)
		rvaccel_hold_submit(submit->hold, queue);
	submit->hold = NULL;
	*rvaccel_queue_slot(queue, position) = *descriptor;
	queue->filled += rvaccel_descriptor_slots(descriptor);
	trace_rvaccel_submit(queue, descriptor);
	submit->args->taken++;
	return 0;
}

/* Queues the next operation and counts it, or else waits for room so that the caller can retry. */
static int rvaccel_submit_next(struct rvaccel_submit *submit)
{
	struct rvaccel_queue *queue = submit->queue;
	const struct rvaccel_op_limits limits = {
		.cores = queue->cores,
		.vmem_size = queue->file->rdev->info.vmem_size,
		.timeout = queue->timeout,
		.timeline_use = rvaccel_submit_use_timeline,
		.context = queue,
	};
	struct rvaccel_descriptor descriptor;
	struct rvaccel_op_pages pages;
	struct drm_rvaccel_op op;
	u32 slots;
	int err;

	if (queue->destroyed)
		return -ENOENT;

	err = rvaccel_array_read(&submit->args->ops, submit->args->taken, &op, sizeof(op));
	if (err)
		return err;
	err = rvaccel_op_encode(&op, &limits, &descriptor, &pages);
	if (err)
		return err;

	/* A hold takes a slot before it, and the end of a job one after. */
	slots = !!submit->hold + rvaccel_descriptor_slots(&descriptor) + !!queue->sched;
	if (rvaccel_ring_room(queue) < slots)
		return rvaccel_submit_wait_for_room(submit, slots);
	return rvaccel_submit_put(submit, &op, &descriptor, &pages);
}

static int rvaccel_submit_get_syncobjs(struct rvaccel_submit *submit)
{
	const struct drm_rvaccel_queue_submit *args = submit->args;
	struct rvaccel_file *file = submit->queue->file;
	struct rvaccel_hold *hold;
	int err;

	if (!args->wait_syncobjs.count && !args->signal_syncobjs.count)
		return 0;
	if (args->taken == args->ops.count)
		return -EINVAL;
	if (args->signal_syncobjs.count && !submit->queue->timeout)
		return -EINVAL;

	err = rvaccel_outputs_get(&submit->outputs, file->drm, &args->signal_syncobjs);
	/* A repeated call's waits went in with its first operation. */
	if (err || args->taken)
		return err;

	hold = rvaccel_hold_create(file, &args->wait_syncobjs);
	if (IS_ERR(hold))
		return PTR_ERR(hold);
	submit->hold = hold;
	return 0;
}

static int rvaccel_submit_all(struct rvaccel_submit *submit)
{
	int err = 0;

	if (mutex_lock_interruptible(&submit->queue->submit_lock))
		return -ERESTARTSYS;
	while (!err && submit->args->taken < submit->args->ops.count)
		err = rvaccel_submit_next(submit);
	rvaccel_submit_flush(submit);
	mutex_unlock(&submit->queue->submit_lock);
	return err;
}

static int rvaccel_queue_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_rvaccel_queue_submit *args = data;
	struct rvaccel_submit submit = { .args = args };
	int err;

	if (args->flags || args->reserved || args->taken > args->ops.count)
		return -EINVAL;
	err = rvaccel_array_check(&args->ops, RVACCEL_OP_MIN_SIZE);
	if (err)
		return err;

	submit.queue = rvaccel_queue_get(drm_file->driver_priv, args->queue);
	if (!submit.queue)
		return -ENOENT;

	err = rvaccel_submit_get_syncobjs(&submit);
	if (!err)
		err = rvaccel_submit_all(&submit);

	rvaccel_hold_destroy(submit.hold);
	rvaccel_outputs_put(&submit.outputs);
	rvaccel_queue_put(submit.queue);
	return err;
}

static bool rvaccel_any_timeline(void *context, u32 timeline)
{
	return true;
}

/* Brings in what an operation points to. A bad one is left for the ioctl to refuse. */
static int rvaccel_op_fault_in(struct rvaccel_device *rdev, const struct drm_rvaccel_op *op)
{
	const struct rvaccel_op_limits limits = { .timeline_use = rvaccel_any_timeline };
	const u32 args_size = op->start.kernel.args_size;
	struct rvaccel_descriptor descriptor;
	struct rvaccel_op_pages pages;

	if (op->type == DRM_RVACCEL_OP_START && args_size <= rdev->info.vmem_size)
		return fault_in_readable(u64_to_user_ptr(op->start.args), args_size) ? -EFAULT : 0;
	if (op->type != DRM_RVACCEL_OP_COPY || rvaccel_op_encode(op, &limits, &descriptor, &pages))
		return 0;
	return pages.side ? rvaccel_userptr_fault_in(rdev, &pages) : 0;
}

static int rvaccel_submit_fault_in_op(struct drm_device *drm,
				      const struct drm_rvaccel_queue_submit *args, u32 index)
{
	struct drm_rvaccel_op op;

	return rvaccel_array_read(&args->ops, index, &op, sizeof(op)) ?:
		       rvaccel_op_fault_in(to_rvaccel_device(drm), &op);
}

static int rvaccel_submit_fault_in(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	const struct drm_rvaccel_queue_submit *args = data;
	int err;

	err = rvaccel_array_fault_in(&args->signal_syncobjs);
	if (!err && !args->taken)
		err = rvaccel_array_fault_in(&args->wait_syncobjs);
	return err ?: rvaccel_submit_fault_in_op(drm, args, args->taken);
}

/* Leaving the gate ends a job, so its pages come in first. The ioctl finds any error again. */
static void rvaccel_submit_fault_in_job(struct drm_device *drm,
					const struct drm_rvaccel_queue_submit *args)
{
	if (rvaccel_array_check(&args->ops, RVACCEL_OP_MIN_SIZE))
		return;
	for (u32 index = args->taken; index < args->ops.count; index++) {
		if (fatal_signal_pending(current) || rvaccel_submit_fault_in_op(drm, args, index))
			return;
		cond_resched();
	}
}

int rvaccel_queue_submit_gated(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	const struct drm_rvaccel_queue_submit *args = data;

	if (args->ops.count > 1 && rvaccel_queue_is_fenced(drm_file->driver_priv, args->queue))
		rvaccel_submit_fault_in_job(drm, args);
	return rvaccel_gate_call(drm, data, drm_file, rvaccel_queue_submit_ioctl,
				 rvaccel_submit_fault_in);
}
