// SPDX-License-Identifier: GPL-2.0
/*
 * Holds a queue until some dma_fences have signalled. A hold is a wait descriptor for a timeline of
 * the driver's, so the device orders, aborts and fails it as it does any other wait.
 */

#include "rvaccel_fence.h"
#include "rvaccel_file.h"
#include "rvaccel_hold.h"
#include "rvaccel_syncobj.h"

/* The value that the descriptor waits for. */
#define RVACCEL_HOLD_RELEASED 1

struct rvaccel_hold {
	struct rvaccel_file *file;
	u32 timeline;
	/* Signalled once the hold keeps nothing back. */
	struct dma_fence *over;
	/*
	 * For the queue to pass the descriptor, which an abort makes it do early. The first signals
	 * @over. The second frees the hold, among clean-ups that may be waiting for reclaim.
	 */
	struct rvaccel_waiter ended;
	struct rvaccel_watch ended_watch;
	struct rvaccel_waiter passed;

	/* The work steps through the fences, with a callback on the next. */
	struct work_struct work;
	struct dma_fence_cb callback;
	struct rvaccel_fences fences;
	u32 next;
	bool failed;
};

static void rvaccel_hold_wake(struct dma_fence *fence, struct dma_fence_cb *callback)
{
	struct rvaccel_hold *hold = container_of(callback, struct rvaccel_hold, callback);

	queue_work(hold->file->rdev->fence_wq, &hold->work);
}

static void rvaccel_hold_release(struct rvaccel_hold *hold)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_SIGNAL };

	command.space = hold->file->vm->space;
	command.signal.timeline = hold->timeline;
	command.signal.value = RVACCEL_HOLD_RELEASED;
	command.signal.error = hold->failed ? RVACCEL_ERROR_CANCELLED : RVACCEL_ERROR_NONE;
	rvaccel_command_run(hold->file->rdev, &command);
	dma_fence_signal(hold->over);
}

static void rvaccel_hold_work(struct work_struct *work)
{
	struct rvaccel_hold *hold = container_of(work, struct rvaccel_hold, work);
	bool cookie = dma_fence_begin_signalling();

	for (; hold->next < hold->fences.count; hold->next++) {
		struct dma_fence *fence = hold->fences.items[hold->next];

		if (!dma_fence_add_callback(fence, &hold->callback, rvaccel_hold_wake))
			break;
		if (dma_fence_get_status(fence) < 0)
			hold->failed = true;
	}
	if (hold->next == hold->fences.count)
		rvaccel_hold_release(hold);
	dma_fence_end_signalling(cookie);
}

/* For a hold that was never submitted, or that its queue has passed. Accepts NULL. */
void rvaccel_hold_destroy(struct rvaccel_hold *hold)
{
	if (!hold)
		return;

	rvaccel_waiter_cancel(&hold->ended);
	disable_work_sync(&hold->work);
	if (hold->next < hold->fences.count)
		dma_fence_remove_callback(hold->fences.items[hold->next], &hold->callback);
	rvaccel_fences_put(&hold->fences);

	if (hold->over) {
		dma_fence_signal(hold->over);
		dma_fence_put(hold->over);
	}
	rvaccel_timeline_release(hold->file, hold->timeline);
	rvaccel_waiter_free(&hold->passed);
	kfree(hold);
}

static int rvaccel_hold_init(struct rvaccel_hold *hold)
{
	int err;

	hold->over = rvaccel_fence_alloc();
	if (!hold->over)
		return -ENOMEM;
	rvaccel_fence_init(hold->over, dma_fence_context_alloc(1), 1);

	err = rvaccel_waiter_alloc(&hold->passed, &hold->file->monitor, 1);
	if (err)
		return err;
	return rvaccel_timeline_reserve(hold->file, &hold->timeline);
}

/**
 * rvaccel_hold_create() - Make a hold for the fences that some syncobjs have now.
 * @file: The file.
 * @syncobjs: The caller's &struct drm_rvaccel_syncobj.
 *
 * Return: The hold, NULL if all the fences have already succeeded, or an error pointer.
 */
struct rvaccel_hold *rvaccel_hold_create(struct rvaccel_file *file,
					 const struct drm_rvaccel_array *syncobjs)
{
	struct rvaccel_fences fences;
	struct rvaccel_hold *hold;
	int err;

	err = rvaccel_fences_get(&fences, file->drm, syncobjs);
	if (err)
		return ERR_PTR(err);
	if (!fences.count)
		return NULL;

	hold = kzalloc(sizeof(*hold), RVACCEL_GFP);
	if (!hold) {
		rvaccel_fences_put(&fences);
		return ERR_PTR(-ENOMEM);
	}
	hold->file = file;
	hold->fences = fences;
	INIT_WORK(&hold->work, rvaccel_hold_work);
	INIT_LIST_HEAD(&hold->callback.node);
	rvaccel_waiter_init(&hold->ended, &file->monitor, &hold->ended_watch);

	err = rvaccel_hold_init(hold);
	if (err) {
		rvaccel_hold_destroy(hold);
		return ERR_PTR(err);
	}
	return hold;
}

/* Returns a reference to a fence that signals when the hold no longer keeps its queue waiting. */
struct dma_fence *rvaccel_hold_fence(struct rvaccel_hold *hold)
{
	return dma_fence_get(hold->over);
}

static void rvaccel_hold_ended(struct rvaccel_waiter *waiter)
{
	dma_fence_signal(container_of(waiter, struct rvaccel_hold, ended)->over);
}

static void rvaccel_hold_passed(struct rvaccel_waiter *waiter)
{
	rvaccel_hold_destroy(container_of(waiter, struct rvaccel_hold, passed));
}

/* Fills the next slot of a queue that is locked for submitting. The hold then frees itself. */
void rvaccel_hold_submit(struct rvaccel_hold *hold, struct rvaccel_queue *queue)
{
	struct rvaccel_descriptor *descriptor = rvaccel_queue_slot(queue, queue->filled++);

	memset(descriptor, 0, sizeof(*descriptor));
	descriptor->opcode = RVACCEL_DESCRIPTOR_WAIT;
	descriptor->wait.timeline = hold->timeline;
	descriptor->wait.value = RVACCEL_HOLD_RELEASED;

	queue_work(hold->file->rdev->fence_wq, &hold->work);
	rvaccel_waiter_add(&hold->ended, &queue->progress, queue->filled);
	rvaccel_waiter_notify(&hold->ended, rvaccel_hold_ended);
	rvaccel_waiter_add(&hold->passed, &queue->progress, queue->filled);
	rvaccel_waiter_defer(&hold->passed, rvaccel_hold_passed);
}
