/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_FILE_H
#define RVACCEL_FILE_H

#include <linux/rwsem.h>
#include <linux/wait.h>

#include <drm/drm_file.h>

#include "rvaccel_device.h"
#include "rvaccel_queue.h"
#include "rvaccel_timeline.h"
#include "rvaccel_usage.h"
#include "rvaccel_vm.h"
#include "rvaccel_waiter.h"

/**
 * struct rvaccel_file - An open file.
 * @rdev: Its device.
 * @drm: DRM's structure for it.
 * @reset_count: &rvaccel_device.reset_count when the file was opened.
 * @node: In &rvaccel_device.files until it is detached.
 * @ioctl_lock: Held for reading by each ioctl but the query, and for writing to detach the file.
 *              Ioctls can sleep for ever, which inside drm_dev_enter() would block the removal of
 *              every DRM device.
 * @vm: Its address space, until it is detached.
 * @timelines: Its timelines.
 * @queues: Its queues.
 * @usage: Its statistics for fdinfo.
 * @watchlist: What it waits for.
 * @event_wait: Woken when any queue has events, and when the file is lost.
 * @last_event_queue: The handle of the queue whose events were read last.
 */
struct rvaccel_file {
	struct rvaccel_device *rdev;
	struct drm_file *drm;
	u32 reset_count;
	struct list_head node;
	struct rw_semaphore ioctl_lock;

	struct rvaccel_vm *vm;
	struct rvaccel_timelines timelines;
	struct rvaccel_queues queues;
	struct rvaccel_usage *usage;
	struct rvaccel_watchlist watchlist;
	wait_queue_head_t event_wait;
	u32 last_event_queue;
};

/* Returns 0 until a reset or removal makes the file "lost", and then the error for its ioctls. */
static inline int rvaccel_file_error(const struct rvaccel_file *file)
{
	/* Pairs with rvaccel_commands_stop_locked(). */
	if (smp_load_acquire(&file->rdev->reset_count) == file->reset_count)
		return 0;
	return READ_ONCE(file->rdev->removed) ? -ENODEV : -EIO;
}

int rvaccel_file_open(struct drm_device *drm, struct drm_file *drm_file);
void rvaccel_file_close(struct drm_device *drm, struct drm_file *drm_file);
void rvaccel_file_mark_lost(struct rvaccel_file *file);
void rvaccel_file_detach(struct rvaccel_file *file);

#endif
