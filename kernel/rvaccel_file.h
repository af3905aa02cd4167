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
 * @drm: DRM's side of it.
 * @epoch: The device's when it was opened.
 * @node: In &rvaccel_device.files until it is detached.
 * @gate: Read by each ioctl but the query, and written to detach the file. Ioctls can sleep for
 *        ever, which inside drm_dev_enter() would hold up the removal of every DRM device.
 * @vm: Its address space, until it is detached.
 * @timelines: Its timelines.
 * @queues: Its queues.
 * @usage: What it has used.
 * @monitor: What it waits for.
 * @event_wait: Woken when any queue has events, and when the file is lost.
 * @event_turn: The queue whose events were read last. The lock of @queues' array guards it.
 */
struct rvaccel_file {
	struct rvaccel_device *rdev;
	struct drm_file *drm;
	u32 epoch;
	struct list_head node;
	struct rw_semaphore gate;

	struct rvaccel_vm *vm;
	struct rvaccel_timelines timelines;
	struct rvaccel_queues queues;
	struct rvaccel_usage *usage;
	struct rvaccel_monitor monitor;
	wait_queue_head_t event_wait;
	u32 event_turn;
};

/* Returns 0 while the file can use the device, and afterwards what its ioctls fail with. */
static inline int rvaccel_file_error(const struct rvaccel_file *file)
{
	/* Pairs with the store that follows the device's stop. */
	if (smp_load_acquire(&file->rdev->epoch) == file->epoch)
		return 0;
	return READ_ONCE(file->rdev->removed) ? -ENODEV : -EIO;
}

int rvaccel_file_open(struct drm_device *drm, struct drm_file *drm_file);
void rvaccel_file_close(struct drm_device *drm, struct drm_file *drm_file);
void rvaccel_file_announce_loss(struct rvaccel_file *file);
void rvaccel_file_detach(struct rvaccel_file *file);

#endif
