// SPDX-License-Identifier: GPL-2.0
/* Runtime PM. Each queue, each buffer in DRAM or SRAM, and most ioctls hold a reference. */

#include <linux/pm_runtime.h>

#include "rvaccel_device.h"
#include "rvaccel_pm.h"

#define RVACCEL_AUTOSUSPEND_MS 5000

/* The last step of probing. */
void rvaccel_pm_init(struct rvaccel_device *rdev)
{
	struct device *dev = rdev->drm.dev;

	/* Workers that wait for a command during system sleep rely on the resume callback. */
	dev_pm_set_driver_flags(dev, DPM_FLAG_NO_DIRECT_COMPLETE);
	pm_runtime_set_autosuspend_delay(dev, RVACCEL_AUTOSUSPEND_MS);
	pm_runtime_use_autosuspend(dev);
	pm_runtime_allow(dev);
	/* Drop the reference that the PCI core took for probing. */
	rvaccel_pm_put(rdev);
}

void rvaccel_pm_fini(struct rvaccel_device *rdev)
{
	struct device *dev = rdev->drm.dev;

	rvaccel_pm_get_noresume(rdev);
	pm_runtime_forbid(dev);
	pm_runtime_dont_use_autosuspend(dev);
}

/*
 * Resumes the device and takes a reference. The caller holds no lock. Failure can be ignored:
 * during system sleep commands wait, and after removal they fail.
 */
void rvaccel_pm_get(struct rvaccel_device *rdev)
{
	pm_runtime_get_sync(rdev->drm.dev);
}

/* The caller must already hold a reference. */
void rvaccel_pm_get_noresume(struct rvaccel_device *rdev)
{
	pm_runtime_get_noresume(rdev->drm.dev);
}

void rvaccel_pm_put(struct rvaccel_device *rdev)
{
	pm_runtime_mark_last_busy(rdev->drm.dev);
	pm_runtime_put_autosuspend(rdev->drm.dev);
}

/* Whether the device was suspended at any time in the last @period jiffies. */
bool rvaccel_pm_suspended_within(struct rvaccel_device *rdev, unsigned long period)
{
	u64 resumed_at;

	/* Pairs with rvaccel_suspend_unquiesce(). */
	if (smp_load_acquire(&rdev->pm.suspended))
		return true;
	resumed_at = READ_ONCE(rdev->pm.resumed_at);
	return resumed_at && get_jiffies_64() - resumed_at < period;
}
