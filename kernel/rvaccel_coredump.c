// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when to take a crash dump, and gives it to devcoredump. That keeps one for each device,
 * and needs nothing more of the driver, so a dump outlives the module and the device.
 */

#include <linux/devcoredump.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "rvaccel_dump.h"
#include "rvaccel_file.h"
#include "rvaccel_snapshot.h"

/* Twice what today's device needs, so that a later one's registers still fit. */
#define RVACCEL_COREDUMP_CORE_BYTES (2 * sizeof(struct rvaccel_saved_core))
#define RVACCEL_COREDUMP_GFP (GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)

/* Whether the queue has a new fault of its own, and not one that the host or other work caused. */
bool rvaccel_coredump_is_due(const struct rvaccel_queue *queue)
{
	const struct rvaccel_event *event = &queue->status->fault;
	u32 error;

	if (!READ_ONCE(event->kind) || READ_ONCE(queue->fault_dumped))
		return false;
	/* The device writes the kind last. */
	dma_rmb();
	error = READ_ONCE(event->fault.error);
	return error != RVACCEL_ERROR_CANCELLED && error != RVACCEL_ERROR_DEPENDENCY;
}

/* devcoredump links a device to its dump, and would discard another. */
static bool rvaccel_coredump_exists(struct rvaccel_device *rdev)
{
	struct kernfs_node *link = sysfs_get_dirent(rdev->drm.dev->kobj.sd, "devcoredump");

	sysfs_put(link);
	return link;
}

static void rvaccel_coredump_publish(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump,
				     bool is_reset)
{
	void *copy = __vmalloc(dump->size, RVACCEL_COREDUMP_GFP);

	lockdep_assert_held(&rdev->coredump.lock);

	if (!copy)
		return;
	dump->checksum = rvaccel_dump_checksum((u8 *)(dump + 1), dump->size - sizeof(*dump));
	memcpy(copy, dump, dump->size);

	/* Any program can fault, and that must not hide what happened to the device. */
	if (is_reset && !rdev->coredump.last_was_reset)
		dev_coredump_put(rdev->drm.dev);
	rdev->coredump.last_was_reset = is_reset;
	dev_coredumpv(rdev->drm.dev, copy, dump->size, RVACCEL_COREDUMP_GFP);
}

/* The queue may be destroyed meanwhile. */
static bool rvaccel_coredump_claim(struct rvaccel_device *rdev, u32 id)
{
	struct rvaccel_queue *queue;
	bool due;

	xa_lock_irq(&rdev->queues);
	queue = xa_load(&rdev->queues, id);
	due = queue && rvaccel_coredump_is_due(queue);
	if (due)
		WRITE_ONCE(queue->fault_dumped, true);
	xa_unlock_irq(&rdev->queues);
	return due;
}

static void rvaccel_coredump_queue(struct rvaccel_device *rdev, u32 id)
{
	struct rvaccel_dump_header *dump;

	guard(mutex)(&rdev->coredump.lock);

	if (!rvaccel_coredump_claim(rdev, id) || rvaccel_coredump_exists(rdev))
		return;
	dump = __vmalloc(RVACCEL_SNAPSHOT_SIZE, RVACCEL_COREDUMP_GFP);
	if (dump && rvaccel_snapshot_queue(rdev, dump, id))
		rvaccel_coredump_publish(rdev, dump, false);
	vfree(dump);
}

/* Call this before recovering or destroying a queue, which loses what a dump would hold. */
void rvaccel_coredump_fault(struct rvaccel_queue *queue)
{
	/* If the worker has claimed the fault, this waits for it. */
	if (READ_ONCE(queue->status->fault.kind))
		rvaccel_coredump_queue(queue->file->rdev, queue->id);
}

static void rvaccel_coredump_work(struct work_struct *work)
{
	struct rvaccel_device *rdev = container_of(work, struct rvaccel_device, coredump.work);
	struct rvaccel_queue *queue;
	unsigned long id;

	xa_for_each(&rdev->queues, id, queue)
		rvaccel_coredump_queue(rdev, id);
}

/* The device has misbehaved, and is about to be stopped. This allocates nothing. */
void rvaccel_coredump_take_reset(struct rvaccel_device *rdev)
{
	rvaccel_snapshot_device(rdev, rdev->coredump.reserve);
}

/* The device is stopped. Does nothing unless rvaccel_coredump_take_reset() was called. */
void rvaccel_coredump_publish_reset(struct rvaccel_device *rdev)
{
	struct rvaccel_dump_header *dump = rdev->coredump.reserve;

	guard(mutex)(&rdev->coredump.lock);

	if (dump && dump->size) {
		rvaccel_coredump_publish(rdev, dump, true);
		dump->size = 0;
	}
}

void rvaccel_coredump_init(struct rvaccel_device *rdev)
{
	mutex_init(&rdev->coredump.lock);
	INIT_WORK(&rdev->coredump.work, rvaccel_coredump_work);
}

static void rvaccel_coredump_free(void *data)
{
	struct rvaccel_device *rdev = data;

	rvaccel_save_area_free(rdev, &rdev->coredump.area);
	vfree(rdev->coredump.reserve);
}

int rvaccel_coredump_alloc(struct rvaccel_device *rdev)
{
	struct rvaccel_coredump *coredump = &rdev->coredump;
	size_t size = SZ_1K + rvaccel_core_count(rdev) * RVACCEL_COREDUMP_CORE_BYTES;
	int err;

	err = devm_add_action(rdev->drm.dev, rvaccel_coredump_free, rdev);
	if (err)
		return err;
	coredump->reserve = vzalloc(RVACCEL_SNAPSHOT_SIZE);
	if (!coredump->reserve)
		return -ENOMEM;
	return rvaccel_save_area_alloc(rdev, &coredump->area, size, GFP_KERNEL);
}
