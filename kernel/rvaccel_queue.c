// SPDX-License-Identifier: GPL-2.0
/* Creates, aborts, recovers and destroys queues. */

#include <linux/capability.h>
#include <linux/dma-mapping.h>
#include <linux/dmapool.h>

#include "rvaccel_coredump.h"
#include "rvaccel_file.h"
#include "rvaccel_irq.h"
#include "rvaccel_queue.h"
#include "rvaccel_sched.h"
#include "rvaccel_trace.h"

/* A queue without cores reports only its faults. */
#define RVACCEL_GROUP_EVENTS 256
#define RVACCEL_COPY_EVENTS 64

static size_t rvaccel_ring_bytes(const struct rvaccel_device *rdev)
{
	return rdev->info.ring_size * sizeof(struct rvaccel_descriptor);
}

static size_t rvaccel_events_bytes(const struct rvaccel_queue *queue)
{
	return queue->event_count * sizeof(*queue->events);
}

static void rvaccel_queue_release(struct kref *ref)
{
	struct rvaccel_queue *queue = container_of(ref, struct rvaccel_queue, ref);
	struct rvaccel_device *rdev = queue->file->rdev;
	struct device *dev = rdev->drm.dev;

	rvaccel_sched_destroy(queue);
	rvaccel_kernel_bo_fini(&queue->mailboxes, queue->file->drm);
	if (queue->status)
		dma_pool_free(rdev->status_pool, queue->status, queue->status_bus);
	if (queue->events)
		dma_free_coherent(dev, rvaccel_events_bytes(queue), queue->events,
				  queue->events_bus);
	if (queue->ring)
		dma_free_coherent(dev, rvaccel_ring_bytes(rdev), queue->ring, queue->ring_bus);

	atomic_sub(queue->cores, &rdev->virtual_cores);
	xa_erase_irq(&rdev->queues, queue->id);
	mutex_destroy(&queue->command_lock);
	mutex_destroy(&queue->event_lock);
	mutex_destroy(&queue->submit_lock);
	kfree(queue);
	rvaccel_pm_put(rdev);
}

struct rvaccel_queue *rvaccel_queue_get(struct rvaccel_file *file, u32 handle)
{
	struct xarray *handles = &file->queues.handles;
	struct rvaccel_queue *queue;

	xa_lock(handles);
	queue = xa_load(handles, handle);
	if (queue)
		kref_get(&queue->ref);
	xa_unlock(handles);
	return queue;
}

/* Takes no reference to the queue, so it is safe without the file's ioctl_lock. */
bool rvaccel_queue_is_fenced(struct rvaccel_file *file, u32 handle)
{
	struct xarray *handles = &file->queues.handles;
	struct rvaccel_queue *queue;
	bool fenced;

	xa_lock(handles);
	queue = xa_load(handles, handle);
	fenced = queue && queue->timeout;
	xa_unlock(handles);
	return fenced;
}

void rvaccel_queue_put(struct rvaccel_queue *queue)
{
	kref_put(&queue->ref, rvaccel_queue_release);
}

static int rvaccel_queue_alloc_memory(struct rvaccel_queue *queue)
{
	struct rvaccel_device *rdev = queue->file->rdev;
	struct device *dev = rdev->drm.dev;

	queue->event_count = queue->cores ? RVACCEL_GROUP_EVENTS : RVACCEL_COPY_EVENTS;
	queue->events = dma_alloc_coherent(dev, rvaccel_events_bytes(queue), &queue->events_bus,
					   RVACCEL_GFP);
	queue->ring =
		dma_alloc_coherent(dev, rvaccel_ring_bytes(rdev), &queue->ring_bus, RVACCEL_GFP);
	queue->status = dma_pool_zalloc(rdev->status_pool, GFP_KERNEL, &queue->status_bus);
	if (!queue->events || !queue->ring || !queue->status)
		return -ENOMEM;
	rvaccel_seqno_init_queue(queue);

	if (!queue->cores)
		return 0;
	return rvaccel_kernel_bo_init(&queue->mailboxes, queue->file->drm,
				      queue->cores * sizeof(struct rvaccel_mailbox), NULL);
}

/* Returns a queue with an id and memory. The device does not know the queue yet. */
static struct rvaccel_queue *rvaccel_queue_alloc(struct rvaccel_file *file,
						 const struct drm_rvaccel_queue_create *args)
{
	struct rvaccel_queue *queue;
	int err;

	queue = kzalloc(sizeof(*queue), RVACCEL_GFP);
	if (!queue)
		return ERR_PTR(-ENOMEM);

	err = xa_alloc_irq(&file->rdev->queues, &queue->id, NULL,
			   XA_LIMIT(0, RVACCEL_MAX_QUEUES - 1), GFP_KERNEL);
	if (err) {
		kfree(queue);
		return ERR_PTR(err == -EBUSY ? -ENOSPC : err);
	}
	rvaccel_pm_get_noresume(file->rdev);
	kref_init(&queue->ref);
	mutex_init(&queue->submit_lock);
	mutex_init(&queue->event_lock);
	mutex_init(&queue->command_lock);
	init_waitqueue_head(&queue->event_wait);
	queue->file = file;
	queue->cores = args->cores;
	queue->priority = args->priority;
	queue->ring_size = file->rdev->info.ring_size;
	if (args->flags & DRM_RVACCEL_QUEUE_FENCED)
		queue->timeout = args->timeout ?: DRM_RVACCEL_MAX_TIMEOUT;

	if (atomic_add_return(queue->cores, &file->rdev->virtual_cores) > RVACCEL_MAX_VIRTUAL_CORES)
		err = -ENOSPC;
	else
		err = rvaccel_queue_alloc_memory(queue);
	if (!err && queue->timeout)
		err = rvaccel_sched_create(queue);
	if (err) {
		rvaccel_queue_put(queue);
		return ERR_PTR(err);
	}
	return queue;
}

/* Returns the command that tells the device about the queue. */
struct rvaccel_command rvaccel_queue_create_command(const struct rvaccel_queue *queue)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_QUEUE_CREATE };

	command.space = queue->file->vm->space;
	command.queue = queue->id;
	command.queue_create.ring = queue->ring_bus;
	command.queue_create.events = queue->events_bus;
	command.queue_create.status = queue->status_bus;
	command.queue_create.mailboxes = queue->mailboxes.bus;
	command.queue_create.event_count = queue->event_count;
	command.queue_create.cores = queue->cores;
	command.queue_create.priority = queue->priority;
	return command;
}

static int rvaccel_queue_install(struct rvaccel_queue *queue, struct drm_rvaccel_queue_create *args)
{
	const struct rvaccel_command command = rvaccel_queue_create_command(queue);
	struct rvaccel_file *file = queue->file;
	struct rvaccel_queues *queues = &file->queues;
	int err;

	guard(mutex)(&queues->lock);

	if (queues->count == RVACCEL_FILE_QUEUES ||
	    queues->cores + queue->cores > RVACCEL_FILE_CORES)
		return -ENOSPC;
	err = xa_alloc_cyclic(&queues->handles, &queue->handle, NULL, XA_LIMIT(1, INT_MAX),
			      &queues->next, GFP_KERNEL);
	if (err < 0)
		return err;

	err = rvaccel_command_run(file->rdev, &command);
	if (err) {
		xa_erase(&queues->handles, queue->handle);
		return err;
	}

	queue->on_device = true;

	/* Both entries are reserved, so these cannot fail. */
	xa_store_irq(&file->rdev->queues, queue->id, queue, GFP_KERNEL);
	xa_store(&queues->handles, queue->handle, queue, GFP_KERNEL);
	queues->count++;
	queues->cores += queue->cores;
	atomic_inc(&file->rdev->queue_count);
	trace_rvaccel_queue_create(queue);

	args->queue = queue->handle;
	args->mailboxes_offset = queue->mailboxes.mmap_offset;
	return 0;
}

int rvaccel_queue_create_ioctl(struct rvaccel_file *file, struct drm_rvaccel_queue_create *args)
{
	struct rvaccel_queue *queue;
	int err;

	if (args->priority == RVACCEL_PRIORITY_HIGH && !capable(CAP_SYS_NICE))
		return -EACCES;

	queue = rvaccel_queue_alloc(file, args);
	if (IS_ERR(queue))
		return PTR_ERR(queue);

	err = rvaccel_queue_install(queue, args);
	if (err)
		rvaccel_queue_put(queue);
	return err;
}

static int rvaccel_queue_command(struct rvaccel_queue *queue, enum rvaccel_command_opcode opcode,
				 enum rvaccel_error reason)
{
	struct rvaccel_command command = { .opcode = opcode, .queue = queue->id };
	int err;

	command.abort.error = reason;

	guard(mutex)(&queue->command_lock);

	if (!queue->on_device)
		return -ENOENT;
	queue->on_device = opcode != RVACCEL_COMMAND_QUEUE_DESTROY;
	err = rvaccel_command_run(queue->file->rdev, &command);
	rvaccel_irq_handle_queue(queue);
	return err;
}

/* Fails the queue's work. @reason is %RVACCEL_ERROR_TIMEOUT, or _NONE for a plain abort. */
int rvaccel_queue_abort(struct rvaccel_queue *queue, enum rvaccel_error reason)
{
	return rvaccel_queue_command(queue, RVACCEL_COMMAND_QUEUE_ABORT, reason);
}

static void rvaccel_queue_destroy(struct rvaccel_queue *queue)
{
	struct rvaccel_file *file = queue->file;

	xa_erase(&file->queues.handles, queue->handle);
	file->queues.count--;
	file->queues.cores -= queue->cores;
	atomic_dec(&file->rdev->queue_count);
	rvaccel_irq_trace_fault(queue);

	mutex_lock(&queue->submit_lock);
	WRITE_ONCE(queue->destroyed, true);
	mutex_unlock(&queue->submit_lock);

	rvaccel_coredump_fault(queue);
	rvaccel_queue_command(queue, RVACCEL_COMMAND_QUEUE_DESTROY, RVACCEL_ERROR_NONE);
	/* Hide the queue from interrupts, but leave its id reserved. */
	xa_store_irq(&file->rdev->queues, queue->id, NULL, GFP_KERNEL);
	trace_rvaccel_queue_destroy(queue);

	xa_lock(&file->queues.handles);
	rvaccel_usage_collect(queue);
	xa_unlock(&file->queues.handles);

	rvaccel_seqno_fini(&queue->seqno);
	rvaccel_sched_destroy(queue);
	wake_up_all(&queue->event_wait);
	rvaccel_queue_put(queue);
}

int rvaccel_queue_destroy_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_queue *args)
{
	struct rvaccel_queue *queue;

	guard(mutex)(&file->queues.lock);

	queue = xa_load(&file->queues.handles, args->queue);
	if (!queue)
		return -ENOENT;
	rvaccel_queue_destroy(queue);
	return 0;
}

int rvaccel_queue_abort_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_queue *args)
{
	struct rvaccel_queue *queue;

	guard(mutex)(&file->queues.lock);

	queue = xa_load(&file->queues.handles, args->queue);
	if (!queue)
		return -ENOENT;
	return rvaccel_queue_abort(queue, RVACCEL_ERROR_NONE);
}

static int rvaccel_queue_recover(struct rvaccel_queue *queue)
{
	int err;

	rvaccel_irq_trace_fault(queue);
	rvaccel_coredump_fault(queue);

	/* No job may straddle the recovery, so keep submitters out. */
	guard(mutex)(&queue->submit_lock);

	err = rvaccel_queue_command(queue, RVACCEL_COMMAND_QUEUE_RECOVER, RVACCEL_ERROR_NONE);
	WRITE_ONCE(queue->fault_dumped, false);
	scoped_guard(spinlock_irq, &queue->file->watchlist.lock)
		queue->fault_traced = false;
	rvaccel_sched_drain(queue);
	return err;
}

int rvaccel_queue_recover_ioctl(struct rvaccel_file *file, struct drm_rvaccel_queue_recover *args)
{
	struct rvaccel_queue *queue;

	guard(mutex)(&file->queues.lock);

	queue = xa_load(&file->queues.handles, args->queue);
	if (!queue)
		return -ENOENT;

	if (!READ_ONCE(queue->status->fault.kind)) {
		memset(&args->fault, 0, sizeof(args->fault));
		return 0;
	}
	/* The device writes the kind last. */
	dma_rmb();
	args->fault = queue->status->fault;
	/* Check the copy, since the device can still change the status. */
	barrier();
	if (!rvaccel_queue_event_is_valid(queue, &args->fault))
		return rvaccel_commands_fail(file->rdev, "a fault is impossible");
	return rvaccel_queue_recover(queue);
}

int rvaccel_core_resume_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_core_resume *args)
{
	u32 core = args->flags & DRM_RVACCEL_RESUME_DEBUGGER ? RVACCEL_RESUME_DEBUGGER : args->core;
	struct rvaccel_queue *queue;
	int err = 0;

	queue = rvaccel_queue_get(file, args->queue);
	if (!queue)
		return -ENOENT;

	if (args->core < queue->cores)
		rvaccel_write(file->rdev, RVACCEL_REG_RESUME,
			      rvaccel_resume_encode(queue->id, core));
	else
		err = -EINVAL;
	rvaccel_queue_put(queue);
	return err;
}

void rvaccel_queues_wake_readers(struct rvaccel_file *file)
{
	struct rvaccel_queue *queue;
	unsigned long handle;

	guard(mutex)(&file->queues.lock);

	xa_for_each(&file->queues.handles, handle, queue)
		wake_up_all(&queue->event_wait);
	wake_up_all(&file->event_wait);
}

static bool rvaccel_queue_is_idle(struct rvaccel_queue *queue)
{
	return rvaccel_seqno_read(&queue->seqno) == READ_ONCE(queue->submitted);
}

/* Whether all submitted work is done. Work that userspace has seen signal counts as done. */
bool rvaccel_queues_are_idle(struct rvaccel_file *file)
{
	struct rvaccel_queue *queue;
	unsigned long handle;

	lockdep_assert_held(&file->queues.lock);

	xa_for_each(&file->queues.handles, handle, queue) {
		if (rvaccel_queue_is_idle(queue))
			continue;
		rvaccel_seqno_flush(file->rdev);
		if (!rvaccel_queue_is_idle(queue))
			return false;
	}
	return true;
}

/* Allocates a waiter with a watch for each queue whose &rvaccel_queue.to_watch is not reached. */
static int rvaccel_queues_watch(struct rvaccel_file *file, struct rvaccel_waiter *waiter)
{
	struct rvaccel_queue *queue;
	unsigned long handle;
	u32 count = 0;
	int err;

	xa_for_each(&file->queues.handles, handle, queue) {
		if (queue->to_watch <= rvaccel_seqno_read(&queue->seqno))
			queue->to_watch = 0;
		else
			count++;
	}
	err = rvaccel_waiter_alloc(waiter, &file->watchlist, count);
	if (err)
		return err;

	xa_for_each(&file->queues.handles, handle, queue)
		if (queue->to_watch)
			rvaccel_waiter_add(waiter, &queue->seqno, queue->to_watch);
	return 0;
}

/* Allocates a waiter for the work that has been submitted since the previous call. */
int rvaccel_queues_watch_new_work(struct rvaccel_file *file, struct rvaccel_waiter *waiter)
{
	struct rvaccel_queue *queue;
	unsigned long handle;
	int err;

	lockdep_assert_held(&file->queues.lock);

	xa_for_each(&file->queues.handles, handle, queue) {
		u64 submitted = READ_ONCE(queue->submitted);

		queue->to_watch = submitted > queue->unbind_watched ? submitted : 0;
	}
	err = rvaccel_queues_watch(file, waiter);
	if (err)
		return err;

	xa_for_each(&file->queues.handles, handle, queue)
		queue->unbind_watched = max(queue->unbind_watched, queue->to_watch);
	return 0;
}

/* Allocates a waiter for the work that may use a timeline which userspace has just destroyed. */
int rvaccel_queues_watch_users(struct rvaccel_file *file, struct rvaccel_waiter *waiter,
			       u32 timeline)
{
	struct rvaccel_queue *queue;
	unsigned long handle;
	int err;

	guard(mutex)(&file->queues.lock);

	xa_for_each(&file->queues.handles, handle, queue) {
		/* A submit that found the timeline alive rings the doorbell before it unlocks. */
		mutex_lock(&queue->submit_lock);
		queue->to_watch = test_bit(timeline, queue->timelines_used) ? queue->submitted : 0;
		mutex_unlock(&queue->submit_lock);
	}
	err = rvaccel_queues_watch(file, waiter);
	if (err)
		return err;

	xa_for_each(&file->queues.handles, handle, queue) {
		mutex_lock(&queue->submit_lock);
		__clear_bit(timeline, queue->timelines_used);
		mutex_unlock(&queue->submit_lock);
	}
	if (waiter->count)
		rvaccel_seqno_flush(file->rdev);
	return 0;
}

void rvaccel_queues_init(struct rvaccel_file *file)
{
	mutex_init(&file->queues.lock);
	xa_init_flags(&file->queues.handles, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
}

void rvaccel_queues_destroy_all(struct rvaccel_file *file)
{
	struct rvaccel_queue *queue;
	unsigned long handle;

	guard(mutex)(&file->queues.lock);

	xa_for_each(&file->queues.handles, handle, queue)
		rvaccel_queue_destroy(queue);
	xa_destroy(&file->queues.handles);
}
