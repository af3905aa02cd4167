// SPDX-License-Identifier: GPL-2.0
/* Lets root ask the device for faults. */

#include <linux/debugfs.h>

#include "rvaccel_debugfs.h"
#include "rvaccel_device.h"
#include "rvaccel_inject.h"

/* Takes rvaccel_inject_encode(). Removal waits for it, since it removes the file. */
static int rvaccel_debugfs_inject(void *data, u64 value)
{
	struct rvaccel_device *rdev = data;
	u32 kind = value & RVACCEL_INJECT_KIND;

	if (value > U32_MAX || !kind || kind >= RVACCEL_INJECT_END)
		return -EINVAL;
	if (!rvaccel_device_has_minor(rdev, 1))
		return -EOPNOTSUPP;
	if (READ_ONCE(rdev->removed))
		return -ENODEV;

	rvaccel_power_get(rdev);
	rvaccel_write(rdev, RVACCEL_REG_INJECT, value);
	rvaccel_power_put(rdev);
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(rvaccel_debugfs_inject_fops, NULL, rvaccel_debugfs_inject, "%llu\n");

/* DRM removes the directory. */
void rvaccel_debugfs_init(struct rvaccel_device *rdev)
{
	debugfs_create_file_unsafe("inject", 0200, rdev->drm.debugfs_root, rdev,
				   &rvaccel_debugfs_inject_fops);
}
