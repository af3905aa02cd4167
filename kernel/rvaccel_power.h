/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_POWER_H
#define RVACCEL_POWER_H

#include <linux/types.h>

struct rvaccel_device;

/**
 * struct rvaccel_power - Whether a device is asleep. Only its PM callbacks and removal write this.
 * @asleep: Its state is in the host's memory, or on the way there or back.
 * @saved: All of it was saved.
 * @woke: When it last stopped being asleep, in 64-bit jiffies, or zero.
 */
struct rvaccel_power {
	bool asleep;
	bool saved;
	u64 woke;
};

void rvaccel_power_init(struct rvaccel_device *rdev);
void rvaccel_power_fini(struct rvaccel_device *rdev);

void rvaccel_power_get(struct rvaccel_device *rdev);
void rvaccel_power_keep(struct rvaccel_device *rdev);
void rvaccel_power_put(struct rvaccel_device *rdev);
bool rvaccel_power_woke_within(struct rvaccel_device *rdev, unsigned long period);

#endif
