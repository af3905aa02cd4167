// SPDX-License-Identifier: GPL-2.0
/* Keeps the device awake for each queue, each buffer in its memory, and each call that needs it. */

#include <linux/pm_runtime.h>

#include "rvaccel_device.h"
#include "rvaccel_power.h"

#define RVACCEL_AUTOSUSPEND_MS 5000

/* The last step of probing. */
void rvaccel_power_init(struct rvaccel_device *rdev)
{
	struct device *dev = rdev->drm.dev;

	/* So that a resume always releases whatever has waited at a command in system sleep. */
	dev_pm_set_driver_flags(dev, DPM_FLAG_NO_DIRECT_COMPLETE);
	pm_runtime_set_autosuspend_delay(dev, RVACCEL_AUTOSUSPEND_MS);
	pm_runtime_use_autosuspend(dev);
	pm_runtime_allow(dev);
	/* The PCI core has held a reference for us. */
	rvaccel_power_put(rdev);
}

void rvaccel_power_fini(struct rvaccel_device *rdev)
{
	struct device *dev = rdev->drm.dev;

	rvaccel_power_keep(rdev);
	pm_runtime_forbid(dev);
	pm_runtime_dont_use_autosuspend(dev);
}

/*
 * Wakes the device and keeps it awake. The caller holds no lock. Waking fails only during system
 * sleep, when commands wait, and after removal, when they fail.
 */
void rvaccel_power_get(struct rvaccel_device *rdev)
{
	pm_runtime_get_sync(rdev->drm.dev);
}

/* Takes another reference to a device that is being kept awake. */
void rvaccel_power_keep(struct rvaccel_device *rdev)
{
	pm_runtime_get_noresume(rdev->drm.dev);
}

void rvaccel_power_put(struct rvaccel_device *rdev)
{
	pm_runtime_mark_last_busy(rdev->drm.dev);
	pm_runtime_put_autosuspend(rdev->drm.dev);
}

/* Whether queues have been stopped for any of the last @period jiffies. */
bool rvaccel_power_woke_within(struct rvaccel_device *rdev, unsigned long period)
{
	u64 woke;

	/* Pairs with rvaccel_sleep_release(). */
	if (smp_load_acquire(&rdev->power.asleep))
		return true;
	woke = READ_ONCE(rdev->power.woke);
	return woke && get_jiffies_64() - woke < period;
}
