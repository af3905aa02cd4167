/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_PM_H
#define RVACCEL_PM_H

#include <linux/types.h>

struct rvaccel_device;

/**
 * struct rvaccel_pm - A device's power state. Only its PM callbacks and removal write this.
 * @suspended: The device is suspending, suspended or resuming.
 * @saved: The last suspend saved all its state.
 * @resumed_at: When it last resumed, in 64-bit jiffies, or zero.
 */
struct rvaccel_pm {
	bool suspended;
	bool saved;
	u64 resumed_at;
};

void rvaccel_pm_init(struct rvaccel_device *rdev);
void rvaccel_pm_fini(struct rvaccel_device *rdev);

void rvaccel_pm_get(struct rvaccel_device *rdev);
void rvaccel_pm_get_noresume(struct rvaccel_device *rdev);
void rvaccel_pm_put(struct rvaccel_device *rdev);
bool rvaccel_pm_suspended_within(struct rvaccel_device *rdev, unsigned long period);

#endif
