// SPDX-License-Identifier: GPL-2.0
/*
 * System sleep and runtime PM. Both save all the device's state, and restore it after a reset. An
 * idle device has only address spaces, whose state is in system memory already.
 *
 * Tasks are frozen during system sleep, and otherwise resume the device before they use it. Workers
 * keep running, and block at their next command.
 */

#include <linux/sched/mm.h>

#include <drm/drm_print.h>

#include "rvaccel_backup.h"
#include "rvaccel_file.h"
#include "rvaccel_health.h"
#include "rvaccel_irq.h"
#include "rvaccel_suspend.h"
#include "rvaccel_trace.h"
#include "rvaccel_watchdog.h"

typedef int rvaccel_visit_t(struct rvaccel_device *rdev, struct rvaccel_queue *queue);

/* Visits every queue, up to the first error. None can come or go while commands are paused. */
static int rvaccel_suspend_visit_queues(struct rvaccel_device *rdev, rvaccel_visit_t *visit)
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

static int rvaccel_suspend_stop_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	return rvaccel_state_port_save(rdev, queue->id, NULL);
}

static int rvaccel_suspend_save_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	size_t size = rvaccel_state_port_size(rdev, queue->cores);

	if (!rvaccel_backup_has_room(size))
		return -ENOMEM;
	return rvaccel_save_area_alloc(rdev, &queue->saved, size, RVACCEL_BACKUP_GFP) ?:
		       rvaccel_state_port_save(rdev, queue->id, &queue->saved);
}

static int rvaccel_suspend_restore_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	const struct rvaccel_command command = rvaccel_queue_create_command(queue);

	return rvaccel_commands_run_paused(rdev, &command) ?:
		       rvaccel_state_port_restore(rdev, queue->id, &queue->saved);
}

static int rvaccel_suspend_run_queue(struct rvaccel_device *rdev, struct rvaccel_queue *queue)
{
	/* The queue's last interrupt may have been lost in the suspend. */
	rvaccel_irq_handle_queue(queue);
	return rvaccel_state_port_run(rdev, queue->id);
}

static int rvaccel_suspend_save(struct rvaccel_device *rdev)
{
	int err;

	/* A running queue can unblock another, so all are stopped before any is saved. */
	err = rvaccel_suspend_visit_queues(rdev, rvaccel_suspend_stop_queue);
	if (err)
		return err;
	err = rvaccel_suspend_visit_queues(rdev, rvaccel_suspend_save_queue);
	if (err)
		return err;
	return rvaccel_backup_save(&rdev->dram) ?: rvaccel_backup_save(&rdev->sram);
}

static int rvaccel_suspend_restore_memory(struct rvaccel_device *rdev)
{
	/* Reclaim may wait for a fence. The backup has left free the little that this needs. */
	unsigned int flags = memalloc_noreclaim_save();
	int err = rvaccel_backup_restore(&rdev->dram) ?: rvaccel_backup_restore(&rdev->sram);

	memalloc_noreclaim_restore(flags);
	return err;
}

static int rvaccel_suspend_restore_spaces(struct rvaccel_device *rdev)
{
	struct rvaccel_file *file;

	guard(mutex)(&rdev->files_lock);

	list_for_each_entry(file, &rdev->files, node) {
		const struct rvaccel_command command = rvaccel_vm_create_command(file->vm, file);
		int err = rvaccel_commands_run_paused(rdev, &command);

		if (err)
			return err;
	}
	return 0;
}

static int rvaccel_suspend_restore(struct rvaccel_device *rdev)
{
	int err;

	err = rvaccel_commands_start(rdev);
	if (err)
		return err;
	err = rvaccel_suspend_restore_memory(rdev);
	if (err)
		return err;
	err = rvaccel_suspend_restore_spaces(rdev);
	if (err)
		return err;
	err = rvaccel_suspend_visit_queues(rdev, rvaccel_suspend_restore_queue);
	if (err)
		return err;
	return rvaccel_suspend_visit_queues(rdev, rvaccel_suspend_run_queue);
}

/* Keeps other tasks and workers away from the device, until rvaccel_suspend_unquiesce(). */
static void rvaccel_suspend_quiesce(struct rvaccel_device *rdev)
{
	rvaccel_watchdog_stop(rdev);
	flush_work(&rdev->reset_work);
	disable_work_sync(&rdev->reset_work);

	/* A close that has begun finishes first. A later close blocks at its first command. */
	guard(rwsem_write)(&rdev->reset_lock);

	WRITE_ONCE(rdev->pm.suspended, true);
	rvaccel_commands_pause(rdev);
}

static void rvaccel_suspend_unquiesce(struct rvaccel_device *rdev)
{
	struct rvaccel_queue *queue;
	unsigned long id;

	xa_for_each(&rdev->queues, id, queue)
		rvaccel_save_area_free(rdev, &queue->saved);
	rvaccel_backup_drop(&rdev->dram);
	rvaccel_backup_drop(&rdev->sram);

	WRITE_ONCE(rdev->pm.resumed_at, get_jiffies_64());
	/* Pairs with rvaccel_pm_suspended_within(). */
	smp_store_release(&rdev->pm.suspended, false);
	rvaccel_commands_unpause(rdev);
	enable_work(&rdev->reset_work);
}

/* Lets work continue if the state is @intact, and otherwise resets the device. */
static void rvaccel_suspend_finish(struct rvaccel_device *rdev, bool intact)
{
	if (!intact)
		rvaccel_commands_stop(rdev);
	rvaccel_suspend_unquiesce(rdev);

	/* A reset that was requested meanwhile was not queued, as its work was disabled. */
	if (!intact || READ_ONCE(rdev->reset_wanted))
		rvaccel_health_request_reset(rdev, "it has lost its state in a suspend");
	rvaccel_watchdog_start(rdev);
}

static bool rvaccel_suspend_is_healthy(struct rvaccel_device *rdev)
{
	return !rvaccel_commands_poll(rdev) && !READ_ONCE(rdev->reset_wanted);
}

static int rvaccel_suspend_try(struct rvaccel_device *rdev)
{
	unsigned int flags;
	int err = 0;

	rvaccel_suspend_quiesce(rdev);
	/* Reclaim may wait for a fence, and a stopped queue signals none. */
	flags = memalloc_noreclaim_save();
	if (rvaccel_suspend_is_healthy(rdev))
		err = rvaccel_suspend_save(rdev);
	memalloc_noreclaim_restore(flags);

	/* A device that has failed has nothing to lose, and must not keep the system awake. */
	rdev->pm.saved = rvaccel_suspend_is_healthy(rdev);
	if (err && rdev->pm.saved) {
		rvaccel_suspend_finish(rdev,
				       !rvaccel_suspend_visit_queues(rdev,
								     rvaccel_suspend_run_queue));
		return err;
	}

	pci_clear_master(rvaccel_pci(rdev));
	flush_work(&rdev->irq_backlog);
	trace_rvaccel_suspend(rdev, rdev->pm.saved);
	return 0;
}

/* Estimates the memory that saving needs if no page is all zeroes. */
static u64 rvaccel_suspend_estimate(struct rvaccel_device *rdev)
{
	return ttm_resource_manager_usage(&rdev->dram.manager) +
	       ttm_resource_manager_usage(&rdev->sram.manager) +
	       rvaccel_state_port_size(rdev, atomic_read(&rdev->virtual_cores)) +
	       rvaccel_state_port_size(rdev, 0) * atomic_read(&rdev->queue_count);
}

static int rvaccel_suspend(struct device *dev)
{
	struct rvaccel_device *rdev = dev_get_drvdata(dev);
	int err = rvaccel_suspend_try(rdev);

	/* The queues are running again, so it is safe to reclaim. */
	if (err == -ENOMEM) {
		rvaccel_backup_make_room(rvaccel_suspend_estimate(rdev));
		err = rvaccel_suspend_try(rdev);
	}
	if (err)
		drm_err(&rdev->drm, "cannot save the device's state: %pe\n", ERR_PTR(err));
	return err;
}

/* Always succeeds, because a failure to restore is handled by a reset. */
static int rvaccel_resume(struct device *dev)
{
	struct rvaccel_device *rdev = dev_get_drvdata(dev);
	bool intact = rdev->pm.saved && !rvaccel_suspend_restore(rdev);

	trace_rvaccel_resume(rdev, intact);
	rvaccel_suspend_finish(rdev, intact);
	return 0;
}

static int rvaccel_runtime_suspend(struct device *dev)
{
	struct rvaccel_device *rdev = dev_get_drvdata(dev);

	/* Finish the clean-ups now, or their commands would block until the next resume. */
	rvaccel_deferred_flush(&rdev->deferred);
	return rvaccel_suspend(dev);
}

_DEFINE_DEV_PM_OPS(rvaccel_pm_ops, rvaccel_suspend, rvaccel_resume, rvaccel_runtime_suspend,
		   rvaccel_resume, NULL);

/* Removal can come between the system's suspend and its resume. */
void rvaccel_suspend_fini(struct rvaccel_device *rdev)
{
	if (rdev->pm.suspended) {
		rvaccel_commands_stop(rdev);
		rvaccel_suspend_unquiesce(rdev);
	}
}
