// SPDX-License-Identifier: GPL-2.0
/*
 * System sleep and runtime PM. Both save all that the device has, and give it back to a device that
 * has been reset. An idle device has only address spaces, whose state is the host's already.
 *
 * Tasks are frozen for the first, and wake the device before they use it for the second. Workers
 * carry on, and wait at their next command.
 */

#include <linux/sched/mm.h>

#include <drm/drm_print.h>

#include "rvaccel_backup.h"
#include "rvaccel_device.h"
#include "rvaccel_file.h"
#include "rvaccel_reset.h"
#include "rvaccel_sleep.h"
#include "rvaccel_trace.h"
#include "rvaccel_watchdog.h"

typedef int rvaccel_visit_t(struct rvaccel_device *rdev, struct rvaccel_queue *queue);

/* Visits every queue, up to the first error. None can come or go while commands are paused. */
static int rvaccel_sleep_walk(struct rvaccel_device *rdev, rvaccel_visit_t *visit)
{
	struct rvaccel_queue *queue;
	unsigned long id;

	xa_for_each(&rdev->queues, id, queue) {
		int err = visit(rdev, queue);

		if (err)
			return err;
	}
	return 0;
}

static int rvaccel_sleep_stop_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	return rvaccel_state_save(rdev, queue->id, NULL);
}

static int rvaccel_sleep_save_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	size_t size = rvaccel_state_size(rdev, queue->cores);

	if (!rvaccel_backup_has_room(size))
		return -ENOMEM;
	return rvaccel_save_area_alloc(rdev, &queue->saved, size, RVACCEL_BACKUP_GFP) ?:
		       rvaccel_state_save(rdev, queue->id, &queue->saved);
}

static int rvaccel_sleep_restore_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	const struct rvaccel_command command = rvaccel_queue_creation(queue);

	return rvaccel_commands_run_paused(rdev, &command) ?:
		       rvaccel_state_restore(rdev, queue->id, &queue->saved);
}

static int rvaccel_sleep_run_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	/* Its last interrupt may have gone with the device's state. */
	rvaccel_queue_notify(queue);
	return rvaccel_state_run(rdev, queue->id);
}

static int rvaccel_sleep_drop_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	rvaccel_save_area_free(rdev, &queue->saved);
	return 0;
}

static int rvaccel_sleep_save(struct rvaccel_device *rdev)
{
	int err;

	/* One queue can release another, so all stop before any is saved. */
	err = rvaccel_sleep_walk(rdev, rvaccel_sleep_stop_queue);
	if (err)
		return err;
	err = rvaccel_sleep_walk(rdev, rvaccel_sleep_save_queue);
	if (err)
		return err;
	return rvaccel_backup_save(&rdev->dram) ?: rvaccel_backup_save(&rdev->sram);
}

static int rvaccel_sleep_run(struct rvaccel_device *rdev)
{
	return rvaccel_sleep_walk(rdev, rvaccel_sleep_run_queue);
}

static int rvaccel_sleep_restore_memory(struct rvaccel_device *rdev)
{
	/* As in saving. The backup has left room for the little that this takes. */
	unsigned int flags = memalloc_noreclaim_save();
	int err = rvaccel_backup_restore(&rdev->dram) ?: rvaccel_backup_restore(&rdev->sram);

	memalloc_noreclaim_restore(flags);
	return err;
}

static int rvaccel_sleep_restore_spaces(struct rvaccel_device *rdev)
{
	struct rvaccel_file *file;

	guard(mutex)(&rdev->files_lock);

	list_for_each_entry(file, &rdev->files, node) {
		const struct rvaccel_command command = rvaccel_vm_creation(file->vm, file);
		int err = rvaccel_commands_run_paused(rdev, &command);

		if (err)
			return err;
	}
	return 0;
}

static int rvaccel_sleep_restore(struct rvaccel_device *rdev)
{
	int err;

	err = rvaccel_commands_start(rdev);
	if (err)
		return err;
	err = rvaccel_sleep_restore_memory(rdev);
	if (err)
		return err;
	err = rvaccel_sleep_restore_spaces(rdev);
	if (err)
		return err;
	err = rvaccel_sleep_walk(rdev, rvaccel_sleep_restore_queue);
	if (err)
		return err;
	return rvaccel_sleep_run(rdev);
}

/* Keeps everybody else away from the device, until rvaccel_sleep_release(). */
static void rvaccel_sleep_seize(struct rvaccel_device *rdev)
{
	rvaccel_watchdog_stop(rdev);
	flush_work(&rdev->reset_work);
	disable_work_sync(&rdev->reset_work);

	/* A close that has begun finishes first. A later one waits at its first command. */
	guard(rwsem_write)(&rdev->reset_lock);

	WRITE_ONCE(rdev->power.asleep, true);
	rvaccel_commands_pause(rdev);
}

static void rvaccel_sleep_release(struct rvaccel_device *rdev)
{
	rvaccel_sleep_walk(rdev, rvaccel_sleep_drop_queue);
	rvaccel_backup_drop(&rdev->dram);
	rvaccel_backup_drop(&rdev->sram);

	WRITE_ONCE(rdev->power.woke, get_jiffies_64());
	/* Pairs with rvaccel_power_woke_within(). */
	smp_store_release(&rdev->power.asleep, false);
	rvaccel_commands_unpause(rdev);
	enable_work(&rdev->reset_work);
}

/* Lets work go on, or else loses every file to a reset. */
static void rvaccel_sleep_finish(struct rvaccel_device *rdev, bool intact)
{
	if (!intact)
		rvaccel_commands_stop(rdev);
	rvaccel_sleep_release(rdev);

	/* A request that came meanwhile found the work disabled. */
	if (!intact || READ_ONCE(rdev->reset_wanted))
		rvaccel_reset_request(rdev, "it has lost its state in a suspend");
	rvaccel_watchdog_start(rdev);
}

static bool rvaccel_sleep_is_sound(struct rvaccel_device *rdev)
{
	return !rvaccel_commands_poll(rdev) && !READ_ONCE(rdev->reset_wanted);
}

static int rvaccel_sleep_try(struct rvaccel_device *rdev)
{
	unsigned int flags;
	int err = 0;

	rvaccel_sleep_seize(rdev);
	/* Reclaim may wait for a fence, and a stopped queue signals none. */
	flags = memalloc_noreclaim_save();
	if (rvaccel_sleep_is_sound(rdev))
		err = rvaccel_sleep_save(rdev);
	memalloc_noreclaim_restore(flags);

	/* A device that has failed has nothing to lose, and must not keep the system awake. */
	rdev->power.saved = rvaccel_sleep_is_sound(rdev);
	if (err && rdev->power.saved) {
		rvaccel_sleep_finish(rdev, !rvaccel_sleep_run(rdev));
		return err;
	}

	pci_clear_master(rvaccel_pci(rdev));
	flush_work(&rdev->irq_backlog);
	trace_rvaccel_suspend(rdev, rdev->power.saved);
	return 0;
}

/* About what saving takes if no page is all zeroes. */
static u64 rvaccel_sleep_most_needed(struct rvaccel_device *rdev)
{
	return ttm_resource_manager_usage(&rdev->dram.manager) +
	       ttm_resource_manager_usage(&rdev->sram.manager) +
	       rvaccel_state_size(rdev, atomic_read(&rdev->virtual_cores)) +
	       rvaccel_state_size(rdev, 0) * atomic_read(&rdev->queue_count);
}

static int rvaccel_sleep_suspend(struct device *dev)
{
	struct rvaccel_device *rdev = dev_get_drvdata(dev);
	int err;

	/* A device without the state port can sleep only while it has no queues. */
	if (atomic_read(&rdev->queue_count) && !rvaccel_state_size(rdev, 0))
		err = -EOPNOTSUPP;
	else
		err = rvaccel_sleep_try(rdev);

	/* The queues are running again, so it is safe to reclaim. */
	if (err == -ENOMEM) {
		rvaccel_backup_make_room(rvaccel_sleep_most_needed(rdev));
		err = rvaccel_sleep_try(rdev);
	}
	if (err)
		drm_err(&rdev->drm, "cannot save the device's state: %pe\n", ERR_PTR(err));
	return err;
}

/* A failure is a reset, so there is none to report. */
static int rvaccel_sleep_resume(struct device *dev)
{
	struct rvaccel_device *rdev = dev_get_drvdata(dev);
	bool intact = rdev->power.saved && !rvaccel_sleep_restore(rdev);

	trace_rvaccel_resume(rdev, intact);
	rvaccel_sleep_finish(rdev, intact);
	return 0;
}

static int rvaccel_sleep_runtime_suspend(struct device *dev)
{
	struct rvaccel_device *rdev = dev_get_drvdata(dev);

	/* No more clean-ups can become due, so none is left waiting for the next user. */
	rvaccel_deferred_flush(&rdev->deferred);
	return rvaccel_sleep_suspend(dev);
}

_DEFINE_DEV_PM_OPS(rvaccel_pm_ops, rvaccel_sleep_suspend, rvaccel_sleep_resume,
		   rvaccel_sleep_runtime_suspend, rvaccel_sleep_resume, NULL);

/* Removal can come between the system's suspend and its resume. */
void rvaccel_sleep_fini(struct rvaccel_device *rdev)
{
	if (rdev->power.asleep) {
		rvaccel_commands_stop(rdev);
		rvaccel_sleep_release(rdev);
	}
}
