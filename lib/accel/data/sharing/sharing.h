/* SPDX-License-Identifier: MIT */
/* What sharing buffers and sharing fences have in common. */
#ifndef ACCEL_DATA_SHARING_SHARING_H
#define ACCEL_DATA_SHARING_SHARING_H

#include "driver/handle.h"

static inline int check_sharing(struct accel_device *device, uint32_t flags)
{
	struct drm_get_cap capability = { .capability = DRM_CAP_PRIME };
	int ret = device_ioctl(device, DRM_IOCTL_GET_CAP, &capability);

	if (ret == -EOPNOTSUPP)
		return fail(
			EOPNOTSUPP,
			"this backend cannot share buffers or fences: that needs the kernel driver");
	if (ret)
		return device_fail(device, ret, "share buffers or fences");
	return flags ? fail(EINVAL, "the flags %#x are unknown", flags) : 0;
}

/* For an import ioctl, in which only the descriptor can be invalid. */
static inline int fail_import(struct accel_device *device, int result, int fd, const char *kind)
{
	if (result == -EINVAL || result == -EBADF)
		return fail(EBADF, "file descriptor %d is not a %s", fd, kind);
	return device_fail(device, result, "import the file descriptor");
}

/* sync_file.c */

/*
 * Linux drops a timeline's earlier fences once they have signalled, and their errors with them.
 * This gives a new sync file that keeps those which have yet to signal.
 */
int sync_file_keep_pending(int fd, int *kept);
/* Of a sync file that has signalled: zero, or -ECANCELED if any of its fences failed. */
int sync_file_result(int fd);

#endif
