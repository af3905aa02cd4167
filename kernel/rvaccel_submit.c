// SPDX-License-Identifier: GPL-2.0
/* The submit ioctl: writes operations to a queue's ring. */

#include <linux/dma-fence.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "rvaccel_fence_wait.h"
#include "rvaccel_ioctl.h"
#include "rvaccel_sched.h"
#include "rvaccel_syncobj.h"
#include "rvaccel_trace.h"
#include "rvaccel_uaccess.h"
#include "rvaccel_userptr.h"
#include "rvaccel_watchdog.h"

struct rvaccel_submit {
	struct drm_rvaccel_queue_submit *args;
	struct rvaccel_queue *queue;
	/* The wait for in-fences, until it is written ahead of the first operation. */
	struct rvaccel_fence_wait *fence_wait;
	/* On a fenced queue, the job for the operations written since submit_lock was taken. */
	struct rvaccel_job *job;
	struct rvaccel_out_syncs out_syncs;
};

/* Notes that the queue uses the timeline, which keeps its slot from being reused. */
static bool rvaccel_submit_use_timeline(void *context, u32 timeline)
{
	struct rvaccel_queue *queue = context;

	if (!rvaccel_timeline_exists(&queue->file->timelines, timeline))
		return false;
	__set_bit(timeline, queue->timelines_used);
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
	return queue->ring_size - (queue->filled - rvaccel_seqno_read(&queue->seqno));
}

/* Rings the doorbell for what has been written. Call this before dropping submit_lock. */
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

	/* The job's fence is visible before the doorbell, so this is on its signalling path. */
	cookie = dma_fence_begin_signalling();
	if (job)
		rvaccel_job_submit(job, complete ? &submit->out_syncs : NULL);
	WRITE_ONCE(queue->submitted, queue->filled);
	trace_rvaccel_doorbell(queue, queue->filled);
	rvaccel_write(queue->file->rdev, RVACCEL_REG_DOORBELL(queue->id),
		      lower_32_bits(queue->filled));
	dma_fence_end_signalling(cookie);
	rvaccel_watchdog_kick(queue->file->rdev);
}

/* Drops submit_lock to sleep, so another task may take the room or destroy the queue. */
static int rvaccel_submit_wait_for_room(struct rvaccel_submit *submit, u32 slots)
{
	struct rvaccel_queue *queue = submit->queue;
	struct rvaccel_file *file = queue->file;
	struct rvaccel_waiter waiter;
	struct rvaccel_watch watch;
	int err;

	rvaccel_submit_flush(submit);
	rvaccel_waiter_init(&waiter, &file->watchlist, &watch);
	rvaccel_waiter_add(&waiter, &queue->seqno, queue->filled + slots - queue->ring_size);

	mutex_unlock(&queue->submit_lock);
	err = rvaccel_waiter_sleep(&waiter, 1, submit->args->deadline);
	mutex_lock(&queue->submit_lock);
	return rvaccel_file_error(file) ?: err;
}

static int rvaccel_submit_open_job(struct rvaccel_submit *submit)
{
	struct rvaccel_job *job;

	if (submit->job || !submit->queue->sched)
		return 0;

	job = rvaccel_job_create(submit->queue, rvaccel_fence_wait_fence(submit->fence_wait));
	if (IS_ERR(job))
		return PTR_ERR(job);
	submit->job = job;
	return 0;
}

/* Writes one operation, for which the ring has room. On failure nothing is queued. */
static int rvaccel_submit_write_op(struct rvaccel_submit *submit, const struct drm_rvaccel_op *op,
				   const struct rvaccel_descriptor *descriptor,
				   const struct rvaccel_op_pages *pages)
{
	struct rvaccel_queue *queue = submit->queue;
	u64 position = queue->filled + !!submit->fence_wait;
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

	if (submit->fence_wait)
		rvaccel_fence_wait_submit(submit->fence_wait, queue);
	submit->fence_wait = NULL;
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

	/* A fence wait takes a slot before the operation, and the end of a job a slot after. */
	slots = !!submit->fence_wait + rvaccel_descriptor_slots(&descriptor) + !!queue->sched;
	if (rvaccel_ring_room(queue) < slots)
		return rvaccel_submit_wait_for_room(submit, slots);
	return rvaccel_submit_write_op(submit, &op, &descriptor, &pages);
}

static int rvaccel_submit_get_syncobjs(struct rvaccel_submit *submit)
{
	const struct drm_rvaccel_queue_submit *args = submit->args;
	struct rvaccel_file *file = submit->queue->file;
	struct rvaccel_fence_wait *fence_wait;
	int err;

	if (!args->wait_syncobjs.count && !args->signal_syncobjs.count)
		return 0;
	if (args->taken == args->ops.count)
		return -EINVAL;
	if (args->signal_syncobjs.count && !submit->queue->timeout)
		return -EINVAL;

	err = rvaccel_out_syncs_get(&submit->out_syncs, file->drm, &args->signal_syncobjs);
	/* A restarted call has already queued its fence wait, with its first operation. */
	if (err || args->taken)
		return err;

	fence_wait = rvaccel_fence_wait_create(file, &args->wait_syncobjs);
	if (IS_ERR(fence_wait))
		return PTR_ERR(fence_wait);
	submit->fence_wait = fence_wait;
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

int rvaccel_queue_submit_ioctl(struct rvaccel_file *file, struct drm_rvaccel_queue_submit *args)
{
	struct rvaccel_submit submit = { .args = args };
	int err;

	submit.queue = rvaccel_queue_get(file, args->queue);
	if (!submit.queue)
		return -ENOENT;

	err = rvaccel_submit_get_syncobjs(&submit);
	if (!err)
		err = rvaccel_submit_all(&submit);

	rvaccel_fence_wait_destroy(submit.fence_wait);
	rvaccel_out_syncs_put(&submit.out_syncs);
	rvaccel_queue_put(submit.queue);
	return err;
}

static bool rvaccel_any_timeline(void *context, u32 timeline)
{
	return true;
}

/* Faults in an operation and what it points to. An invalid one is left for the ioctl to refuse. */
static int rvaccel_submit_fault_in_op(struct rvaccel_device *rdev,
				      const struct drm_rvaccel_queue_submit *args, u32 index)
{
	const struct rvaccel_op_limits limits = { .timeline_use = rvaccel_any_timeline };
	struct rvaccel_descriptor descriptor;
	struct rvaccel_op_pages pages;
	struct drm_rvaccel_op op;
	int err = rvaccel_array_read(&args->ops, index, &op, sizeof(op));

	if (err)
		return err;
	if (op.type == DRM_RVACCEL_OP_START && op.start.kernel.args_size <= rdev->info.vmem_size)
		return fault_in_readable(u64_to_user_ptr(op.start.args),
					 op.start.kernel.args_size) ?
			       -EFAULT :
			       0;
	if (op.type != DRM_RVACCEL_OP_COPY || rvaccel_op_encode(&op, &limits, &descriptor, &pages))
		return 0;
	return pages.side ? rvaccel_userptr_fault_in(rdev, &pages) : 0;
}

int rvaccel_submit_fault_in(struct rvaccel_file *file, const struct drm_rvaccel_queue_submit *args)
{
	int err;

	err = rvaccel_array_fault_in(&args->signal_syncobjs);
	if (!err && !args->taken)
		err = rvaccel_array_fault_in(&args->wait_syncobjs);
	return err ?: rvaccel_submit_fault_in_op(file->rdev, args, args->taken);
}

/*
 * A retry after a page fault would split a fenced job in two, so all its memory is faulted in
 * before the ioctl runs. Errors are left for the ioctl to report.
 */
void rvaccel_submit_fault_in_job(struct rvaccel_file *file,
				 const struct drm_rvaccel_queue_submit *args)
{
	if (args->ops.count < 2 || !rvaccel_queue_is_fenced(file, args->queue) ||
	    rvaccel_check_args(DRM_IOCTL_RVACCEL_QUEUE_SUBMIT, args, 0))
		return;
	for (u32 index = args->taken; index < args->ops.count; index++) {
		if (fatal_signal_pending(current) ||
		    rvaccel_submit_fault_in_op(file->rdev, args, index))
			return;
		cond_resched();
	}
}
