// SPDX-License-Identifier: GPL-2.0
/* Stops the device and detaches every open file, for a reset or for removal. */

#include "rvaccel_coredump.h"
#include "rvaccel_file.h"
#include "rvaccel_health.h"
#include "rvaccel_reset.h"
#include "rvaccel_watchdog.h"

static void rvaccel_reset_stop(struct rvaccel_device *rdev)
{
	struct rvaccel_file *file, *next;

	lockdep_assert_held_write(&rdev->reset_lock);

	rvaccel_commands_stop(rdev);
	list_for_each_entry(file, &rdev->files, node)
		rvaccel_file_mark_lost(file);
	list_for_each_entry_safe(file, next, &rdev->files, node)
		rvaccel_file_detach(file);
	rvaccel_coredump_publish_reset(rdev);
}

static void rvaccel_reset_restart(struct rvaccel_device *rdev)
{
	if (!READ_ONCE(rdev->removed) && rvaccel_commands_start(rdev) == -ENODEV)
		rvaccel_health_set_vanished(rdev);
}

/* The PCI core is about to reset the device. Opens and closes wait for rvaccel_reset_done(). */
void rvaccel_reset_prepare(struct pci_dev *pdev)
{
	struct rvaccel_device *rdev = pci_get_drvdata(pdev);

	/* A reset of the whole bus does not wake the device first. */
	rvaccel_pm_get(rdev);
	down_write(&rdev->reset_lock);
	rvaccel_reset_stop(rdev);
}

/* If the device does not start, opening it is -EIO until another reset succeeds. */
void rvaccel_reset_done(struct pci_dev *pdev)
{
	struct rvaccel_device *rdev = pci_get_drvdata(pdev);

	rvaccel_reset_restart(rdev);
	up_write(&rdev->reset_lock);
	rvaccel_pm_put(rdev);
}

static void rvaccel_reset_work(struct work_struct *work)
{
	struct rvaccel_device *rdev = container_of(work, struct rvaccel_device, reset_work);

	guard(rwsem_write)(&rdev->reset_lock);

	/* Another reset may have restarted the device since this work was queued. */
	if (READ_ONCE(rdev->reset_wanted)) {
		rvaccel_reset_stop(rdev);
		rvaccel_reset_restart(rdev);
	}
}

void rvaccel_reset_init(struct rvaccel_device *rdev)
{
	init_rwsem(&rdev->reset_lock);
	INIT_WORK(&rdev->reset_work, rvaccel_reset_work);
}

/* Stops the device for good. */
void rvaccel_reset_fini(struct rvaccel_device *rdev)
{
	rvaccel_watchdog_stop(rdev);
	disable_work_sync(&rdev->reset_work);

	down_write(&rdev->reset_lock);
	WRITE_ONCE(rdev->removed, true);
	rvaccel_reset_stop(rdev);
	up_write(&rdev->reset_lock);
}
