/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SYSFS_H
#define RVACCEL_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *rvaccel_sysfs_groups[];

#endif
