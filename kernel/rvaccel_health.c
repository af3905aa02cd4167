// SPDX-License-Identifier: GPL-2.0
/* Recognises a device that has failed or gone, and schedules the work in rvaccel_reset.c. */

#include <drm/drm_print.h>

#include "rvaccel_health.h"

/* Works in any context. @reason must be a string constant. */
void rvaccel_health_request_reset(struct rvaccel_device *rdev, const char *reason)
{
	if (!cmpxchg(&rdev->reset_reason, NULL, reason))
		drm_err_ratelimited(&rdev->drm, "%s the device: %s\n",
				    READ_ONCE(rdev->removed) ? "giving up on" : "resetting",
				    reason);
	WRITE_ONCE(rdev->reset_wanted, true);
	queue_work(system_long_wq, &rdev->reset_work);
}

/* Loses every file, as removal does. Only binding the driver again brings the device back. */
void rvaccel_health_set_vanished(struct rvaccel_device *rdev)
{
	WRITE_ONCE(rdev->removed, true);
	rvaccel_health_request_reset(rdev, "its registers do not answer");
}

/* Whether @value was read from a missing device. Most buses return all ones, and QEMU's zero. */
bool rvaccel_health_is_gone(struct rvaccel_device *rdev, u32 value)
{
	return value ? PCI_POSSIBLE_ERROR(value) : !pci_device_is_present(rvaccel_pci(rdev));
}

/* Checks a started device's status. Returns 0, or schedules a reset and returns -EIO or -ENODEV. */
int rvaccel_health_check(struct rvaccel_device *rdev)
{
	u32 status = rvaccel_read(rdev, RVACCEL_REG_STATUS);

	if (status == RVACCEL_STATUS_ENABLED)
		return 0;
	if (rvaccel_health_is_gone(rdev, status)) {
		rvaccel_health_set_vanished(rdev);
		return -ENODEV;
	}
	rvaccel_health_request_reset(rdev, status & RVACCEL_STATUS_FATAL ?
						   "it reports a fatal error" :
						   "it has stopped by itself");
	return -EIO;
}
