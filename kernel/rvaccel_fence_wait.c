// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a queue wait for dma_fences. The queue gets a wait descriptor for one of the driver's own
 * timelines, which the driver signals when the fences have signalled. So the device orders, aborts
 * and fails this wait as it does any other.
 */

#include "rvaccel_fence.h"
#include "rvaccel_fence_wait.h"
#include "rvaccel_file.h"
#include "rvaccel_syncobj.h"

/* The value that the descriptor waits for. */
#define RVACCEL_FENCE_WAIT_RELEASED 1

struct rvaccel_fence_wait {
	struct rvaccel_file *file;
	u32 timeline;
	/* Signalled once the wait no longer blocks the queue. */
	struct dma_fence *done;
	/*
	 * Both waiters watch for the queue to pass the descriptor, which an abort makes it do
	 * early. @ended signals @done from the interrupt. @passed frees the wait from the clean-up
	 * work, which may be waiting for reclaim and so must not signal fences.
	 */
	struct rvaccel_waiter ended;
	struct rvaccel_watch ended_watch;
	struct rvaccel_waiter passed;

	/* The work steps through the fences, with a callback on the next. */
	struct work_struct work;
	struct dma_fence_cb callback;
	struct rvaccel_in_fences fences;
	u32 next;
	bool failed;
};

static void rvaccel_fence_wait_wake(struct dma_fence *fence, struct dma_fence_cb *callback)
{
	struct rvaccel_fence_wait *wait =
		container_of(callback, struct rvaccel_fence_wait, callback);

	queue_work(wait->file->rdev->fence_wq, &wait->work);
}

static void rvaccel_fence_wait_work(struct work_struct *work)
{
	struct rvaccel_fence_wait *wait = container_of(work, struct rvaccel_fence_wait, work);
	bool cookie = dma_fence_begin_signalling();

	for (; wait->next < wait->fences.count; wait->next++) {
		struct dma_fence *fence = wait->fences.items[wait->next];

		if (!dma_fence_add_callback(fence, &wait->callback, rvaccel_fence_wait_wake))
			break;
		if (dma_fence_get_status(fence) < 0)
			wait->failed = true;
	}
	if (wait->next == wait->fences.count) {
		rvaccel_timeline_signal(wait->file, wait->timeline, RVACCEL_FENCE_WAIT_RELEASED,
					wait->failed);
		dma_fence_signal(wait->done);
	}
	dma_fence_end_signalling(cookie);
}

/* For a wait that was never submitted, or that its queue has passed. Accepts NULL. */
void rvaccel_fence_wait_destroy(struct rvaccel_fence_wait *wait)
{
	if (!wait)
		return;

	rvaccel_waiter_cancel(&wait->ended);
	disable_work_sync(&wait->work);
	if (wait->next < wait->fences.count)
		dma_fence_remove_callback(wait->fences.items[wait->next], &wait->callback);
	rvaccel_in_fences_put(&wait->fences);

	if (wait->done) {
		dma_fence_signal(wait->done);
		dma_fence_put(wait->done);
	}
	rvaccel_timeline_release(wait->file, wait->timeline);
	rvaccel_waiter_free(&wait->passed);
	kfree(wait);
}

static int rvaccel_fence_wait_init(struct rvaccel_fence_wait *wait)
{
	int err;

	wait->done = rvaccel_fence_alloc();
	if (!wait->done)
		return -ENOMEM;
	rvaccel_fence_init(wait->done, dma_fence_context_alloc(1), 1);

	err = rvaccel_waiter_alloc(&wait->passed, &wait->file->watchlist, 1);
	if (err)
		return err;
	return rvaccel_timeline_reserve(wait->file, &wait->timeline);
}

/**
 * rvaccel_fence_wait_create() - Prepare to wait for the fences that some syncobjs have now.
 * @file: The file.
 * @syncobjs: The caller's &struct drm_rvaccel_syncobj.
 *
 * Return: The wait, NULL if all the fences have already succeeded, or an error pointer.
 */
struct rvaccel_fence_wait *rvaccel_fence_wait_create(struct rvaccel_file *file,
						     const struct drm_rvaccel_array *syncobjs)
{
	struct rvaccel_in_fences fences;
	struct rvaccel_fence_wait *wait;
	int err;

	err = rvaccel_in_fences_get(&fences, file->drm, syncobjs);
	if (err)
		return ERR_PTR(err);
	if (!fences.count)
		return NULL;

	wait = kzalloc(sizeof(*wait), RVACCEL_GFP);
	if (!wait) {
		rvaccel_in_fences_put(&fences);
		return ERR_PTR(-ENOMEM);
	}
	wait->file = file;
	wait->fences = fences;
	INIT_WORK(&wait->work, rvaccel_fence_wait_work);
	INIT_LIST_HEAD(&wait->callback.node);
	rvaccel_waiter_init(&wait->ended, &file->watchlist, &wait->ended_watch);

	err = rvaccel_fence_wait_init(wait);
	if (err) {
		rvaccel_fence_wait_destroy(wait);
		return ERR_PTR(err);
	}
	return wait;
}

/* Returns the fence that signals when @wait no longer blocks its queue. Accepts NULL. */
struct dma_fence *rvaccel_fence_wait_fence(struct rvaccel_fence_wait *wait)
{
	return wait ? wait->done : NULL;
}

static void rvaccel_fence_wait_ended(struct rvaccel_waiter *waiter)
{
	dma_fence_signal(container_of(waiter, struct rvaccel_fence_wait, ended)->done);
}

static void rvaccel_fence_wait_passed(struct rvaccel_waiter *waiter)
{
	rvaccel_fence_wait_destroy(container_of(waiter, struct rvaccel_fence_wait, passed));
}

/* Fills the next slot of @queue, whose submit_lock is held. The wait then frees itself. */
void rvaccel_fence_wait_submit(struct rvaccel_fence_wait *wait, struct rvaccel_queue *queue)
{
	struct rvaccel_descriptor *descriptor = rvaccel_queue_slot(queue, queue->filled++);

	memset(descriptor, 0, sizeof(*descriptor));
	descriptor->opcode = RVACCEL_DESCRIPTOR_WAIT;
	descriptor->wait.timeline = wait->timeline;
	descriptor->wait.value = RVACCEL_FENCE_WAIT_RELEASED;

	queue_work(wait->file->rdev->fence_wq, &wait->work);
	rvaccel_waiter_add(&wait->ended, &queue->seqno, queue->filled);
	rvaccel_waiter_notify(&wait->ended, rvaccel_fence_wait_ended);
	rvaccel_waiter_add(&wait->passed, &queue->seqno, queue->filled);
	rvaccel_waiter_defer(&wait->passed, rvaccel_fence_wait_passed);
}
