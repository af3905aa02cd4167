/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_DEBUGFS_H
#define RVACCEL_DEBUGFS_H

struct rvaccel_device;

void rvaccel_debugfs_init(struct rvaccel_device *rdev);

#endif
