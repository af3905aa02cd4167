// SPDX-License-Identifier: GPL-2.0
/* Takes the device away from every open file, for a reset or for good. */

#include <drm/drm_print.h>

#include "rvaccel_device.h"
#include "rvaccel_file.h"
#include "rvaccel_reset.h"
#include "rvaccel_watchdog.h"

static void rvaccel_reset_stop(struct rvaccel_device *rdev)
{
	struct rvaccel_file *file, *next;

	lockdep_assert_held_write(&rdev->reset_lock);

	rvaccel_commands_stop(rdev);
	list_for_each_entry(file, &rdev->files, node)
		rvaccel_file_announce_loss(file);
	list_for_each_entry_safe(file, next, &rdev->files, node)
		rvaccel_file_detach(file);
	rvaccel_coredump_publish_reset(rdev);
}

static void rvaccel_reset_restart(struct rvaccel_device *rdev)
{
	if (!READ_ONCE(rdev->removed) && rvaccel_commands_start(rdev) == -ENODEV)
		rvaccel_reset_vanished(rdev);
}

/* Opening and closing wait until rvaccel_reset_end(). */
void rvaccel_reset_begin(struct rvaccel_device *rdev)
{
	down_write(&rdev->reset_lock);
	rvaccel_reset_stop(rdev);
}

/* If the device does not start, opening it is -EIO until another reset succeeds. */
void rvaccel_reset_end(struct rvaccel_device *rdev)
{
	rvaccel_reset_restart(rdev);
	up_write(&rdev->reset_lock);
}

static void rvaccel_reset_work(struct work_struct *work)
{
	struct rvaccel_device *rdev = container_of(work, struct rvaccel_device, reset_work);

	guard(rwsem_write)(&rdev->reset_lock);

	/* Another reset may have come first. */
	if (READ_ONCE(rdev->reset_wanted)) {
		rvaccel_reset_stop(rdev);
		rvaccel_reset_restart(rdev);
	}
}

/* Works in any context. The reason is a constant. */
void rvaccel_reset_request(struct rvaccel_device *rdev, const char *reason)
{
	if (!cmpxchg(&rdev->reset_reason, NULL, reason))
		drm_err_ratelimited(&rdev->drm, "%s the device: %s\n",
				    READ_ONCE(rdev->removed) ? "giving up on" : "resetting",
				    reason);
	WRITE_ONCE(rdev->reset_wanted, true);
	queue_work(system_long_wq, &rdev->reset_work);
}

/* For an ioctl, which returns the result: a program that sees it may reuse its copies' pages. */
int rvaccel_reset_now(struct rvaccel_device *rdev, const char *reason)
{
	rvaccel_reset_request(rdev, reason);
	rvaccel_commands_stop(rdev);
	return -EIO;
}

/* Ends every file as removal does. Only binding the driver again can bring the device back. */
void rvaccel_reset_vanished(struct rvaccel_device *rdev)
{
	WRITE_ONCE(rdev->removed, true);
	rvaccel_reset_request(rdev, "its registers do not answer");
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
