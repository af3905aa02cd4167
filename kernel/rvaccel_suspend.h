/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SUSPEND_H
#define RVACCEL_SUSPEND_H

#include <linux/pm.h>

struct rvaccel_device;

extern const struct dev_pm_ops rvaccel_pm_ops;

void rvaccel_suspend_fini(struct rvaccel_device *rdev);

#endif
