// SPDX-License-Identifier: GPL-2.0
/*
 * Fenced queues. A job is a run of descriptors whose last signals one of the driver's own
 * timelines. That point's error becomes the result of the job's fence. The ring itself keeps jobs
 * in order and behind their fence waits, so drm_sched only times the jobs, one at a time.
 */

#include <linux/wait_bit.h>

#include <drm/drm_managed.h>

#include "rvaccel_compat.h"
#include "rvaccel_fence.h"
#include "rvaccel_file.h"
#include "rvaccel_sched.h"
#include "rvaccel_syncobj.h"

/* Lets the device's own time limit fire first, since the device can say where the kernel was. */
#define RVACCEL_TIMEOUT_GRACE (HZ / 4)

struct rvaccel_sched {
	struct drm_gpu_scheduler base;
	struct drm_sched_entity entity;
	struct rvaccel_queue *queue;
	atomic_t jobs;
	u64 context;
	/* The queue's submit_lock guards these. Recovery replaces the failed timeline. */
	u64 seqno;
	u32 timeline;
};

struct rvaccel_job {
	struct drm_sched_job base;
	struct rvaccel_sched *sched;
	struct dma_fence *fence;
	struct rvaccel_waiter end;
};

static struct rvaccel_job *to_rvaccel_job(struct drm_sched_job *base)
{
	return container_of(base, struct rvaccel_job, base);
}

static int rvaccel_job_result(const struct rvaccel_watch *end)
{
	if (!end->reached)
		return -ENODEV;

	switch (end->error) {
	case RVACCEL_ERROR_NONE:
		return 0;
	case RVACCEL_ERROR_TIMEOUT:
		return -ETIMEDOUT;
	case RVACCEL_ERROR_CANCELLED:
	case RVACCEL_ERROR_DEPENDENCY:
		return -ECANCELED;
	case RVACCEL_ERROR_DEVICE_LOST:
		return -ENODEV;
	default:
		return -EIO;
	}
}

static void rvaccel_job_ended(struct rvaccel_waiter *end)
{
	struct rvaccel_job *job = container_of(end, struct rvaccel_job, end);

	rvaccel_fence_signal(job->fence, rvaccel_job_result(&end->watches[0]));
}

static struct dma_fence *rvaccel_job_run(struct drm_sched_job *base)
{
	return dma_fence_get(to_rvaccel_job(base)->fence);
}

static enum drm_gpu_sched_stat rvaccel_job_timed_out(struct drm_sched_job *base)
{
	struct rvaccel_job *job = to_rvaccel_job(base);
	struct rvaccel_sched *sched = job->sched;
	struct rvaccel_watchlist *watchlist = &sched->queue->file->watchlist;
	bool suspended = rvaccel_pm_suspended_within(sched->queue->file->rdev, sched->base.timeout);
	bool cookie = dma_fence_begin_signalling();

	/* The job may have finished, with only its interrupt late. */
	rvaccel_watchlist_check(watchlist, NULL);
	/* If the device has stopped, signal the fences now: the reset takes too many locks. */
	if (!dma_fence_is_signaled(job->fence) && !suspended &&
	    rvaccel_queue_abort(sched->queue, RVACCEL_ERROR_TIMEOUT) &&
	    rvaccel_file_error(sched->queue->file))
		rvaccel_watchlist_close(watchlist);

	drm_sched_stop(&sched->base, base);
	/*
	 * drm_sched_stop() dropped the parent fence, and drm_sched_start() cancels a job with none.
	 */
	if (suspended && !base->s_fence->parent)
		base->s_fence->parent = dma_fence_get(job->fence);
	drm_sched_start(&sched->base, 0);
	dma_fence_end_signalling(cookie);
	return DRM_GPU_SCHED_STAT_RESET;
}

static void rvaccel_job_free(struct drm_sched_job *base)
{
	struct rvaccel_job *job = to_rvaccel_job(base);
	struct rvaccel_sched *sched = job->sched;
	bool cookie = dma_fence_begin_signalling();

	/* After a timeout the fence must signal, even if the device has not ended the job. */
	rvaccel_waiter_cancel(&job->end);
	if (!dma_fence_is_signaled(job->fence))
		rvaccel_fence_signal(job->fence, -ECANCELED);

	drm_sched_job_cleanup(base);
	dma_fence_put(job->fence);
	rvaccel_waiter_free(&job->end);
	kfree(job);
	if (atomic_dec_and_test(&sched->jobs))
		wake_up_var(&sched->jobs);
	dma_fence_end_signalling(cookie);
}

static const struct drm_sched_backend_ops rvaccel_sched_ops = {
	.run_job = rvaccel_job_run,
	.timedout_job = rvaccel_job_timed_out,
	.free_job = rvaccel_job_free,
};

/* For a job that was never submitted. */
void rvaccel_job_discard(struct rvaccel_job *job)
{
	if (job->base.s_fence)
		drm_sched_job_cleanup(&job->base);
	kfree(job->fence);
	rvaccel_waiter_free(&job->end);
	kfree(job);
}

static int rvaccel_job_init(struct rvaccel_job *job, struct dma_fence *dependency)
{
	struct rvaccel_sched *sched = job->sched;
	struct rvaccel_file *file = sched->queue->file;
	int err;

	if (!sched->timeline) {
		err = rvaccel_timeline_reserve(file, &sched->timeline);
		if (err)
			return err;
	}
	job->fence = rvaccel_fence_alloc();
	if (!job->fence)
		return -ENOMEM;
	err = rvaccel_waiter_alloc(&job->end, &file->watchlist, 1);
	if (err)
		return err;
	err = drm_sched_job_init(&job->base, &sched->entity, 1, file->drm, file->drm->client_id);
	if (err)
		return err;
	return drm_sched_job_add_dependency(&job->base, dma_fence_get(dependency));
}

/**
 * rvaccel_job_create() - Prepare a job, so that submitting it cannot fail.
 * @queue: A fenced queue. Its submit_lock is held until the job is submitted or discarded.
 * @dependency: What must signal before the job's time starts, or NULL.
 *
 * Return: The job, or an error pointer.
 */
struct rvaccel_job *rvaccel_job_create(struct rvaccel_queue *queue, struct dma_fence *dependency)
{
	struct rvaccel_job *job = kzalloc(sizeof(*job), RVACCEL_GFP);
	int err;

	if (!job)
		return ERR_PTR(-ENOMEM);
	job->sched = queue->sched;
	err = rvaccel_job_init(job, dependency);
	if (err) {
		rvaccel_job_discard(job);
		return ERR_PTR(err);
	}
	return job;
}

/**
 * rvaccel_job_submit() - End a job in its queue's next slot, which must be free.
 * @job: The job, which then frees itself.
 * @out_syncs: The syncobjs that get its fence, or NULL.
 */
void rvaccel_job_submit(struct rvaccel_job *job, struct rvaccel_out_syncs *out_syncs)
{
	struct rvaccel_sched *sched = job->sched;
	struct rvaccel_queue *queue = sched->queue;
	struct rvaccel_descriptor *descriptor = rvaccel_queue_slot(queue, queue->filled++);

	memset(descriptor, 0, sizeof(*descriptor));
	descriptor->opcode = RVACCEL_DESCRIPTOR_NOP;
	descriptor->signal_timeline = sched->timeline;
	descriptor->signal_value = ++sched->seqno;

	rvaccel_fence_init(job->fence, sched->context, sched->seqno);
	rvaccel_timeline_watch(queue->file, &job->end, sched->timeline, sched->seqno);
	rvaccel_waiter_notify(&job->end, rvaccel_job_ended);
	if (out_syncs)
		rvaccel_out_syncs_set(out_syncs, job->fence);

	atomic_inc(&sched->jobs);
	drm_sched_job_arm(&job->base);
	drm_sched_entity_push_job(&job->base);
}

int rvaccel_sched_create(struct rvaccel_queue *queue)
{
	struct rvaccel_device *rdev = queue->file->rdev;
	const struct drm_sched_init_args args = {
		.ops = &rvaccel_sched_ops,
		.submit_wq = rdev->fence_wq,
		.timeout_wq = rdev->fence_wq,
		.num_rqs = 1,
		.credit_limit = 1,
		.timeout = nsecs_to_jiffies(queue->timeout) + RVACCEL_TIMEOUT_GRACE,
		.name = DRM_RVACCEL_NAME,
		.dev = rdev->drm.dev,
	};
	struct drm_gpu_scheduler *base;
	struct rvaccel_sched *sched;
	int err;

	sched = kzalloc(sizeof(*sched), RVACCEL_GFP);
	if (!sched)
		return -ENOMEM;
	base = &sched->base;
	sched->queue = queue;
	sched->context = dma_fence_context_alloc(1);

	err = drm_sched_init(base, &args);
	if (err)
		goto free;
	err = drm_sched_entity_init(&sched->entity, DRM_SCHED_PRIORITY_KERNEL, &base, 1, NULL);
	if (err)
		goto fini;
	queue->sched = sched;
	return 0;

fini:
	drm_sched_fini(base);
free:
	kfree(sched);
	return err;
}

/* Signals every job's fence. The device has ended the queue's work, and nobody is submitting. */
void rvaccel_sched_drain(struct rvaccel_queue *queue)
{
	if (!queue->sched)
		return;
	rvaccel_timeline_release(queue->file, queue->sched->timeline);
	queue->sched->timeline = RVACCEL_NO_TIMELINE;
}

/*
 * As for rvaccel_sched_drain(), the queue's work has ended. So have its fence waits, so no job
 * still depends on another driver.
 */
void rvaccel_sched_destroy(struct rvaccel_queue *queue)
{
	struct rvaccel_sched *sched = queue->sched;

	if (!sched)
		return;
	rvaccel_sched_drain(queue);
	wait_var_event(&sched->jobs, !atomic_read(&sched->jobs));
	/* A fence wait's clean-up may still be in the callback that woke the scheduler. */
	rvaccel_deferred_flush(&queue->file->rdev->deferred);
	drm_sched_entity_fini(&sched->entity);
	drm_sched_fini(&sched->base);
	kfree(sched);
	queue->sched = NULL;
}

static void rvaccel_sched_device_fini(struct drm_device *drm, void *workqueue)
{
	destroy_workqueue(workqueue);
}

int rvaccel_sched_device_init(struct rvaccel_device *rdev)
{
	rdev->fence_wq = alloc_ordered_workqueue("rvaccel-fences", WQ_MEM_RECLAIM);
	if (!rdev->fence_wq)
		return -ENOMEM;
	return drmm_add_action_or_reset(&rdev->drm, rvaccel_sched_device_fini, rdev->fence_wq);
}
