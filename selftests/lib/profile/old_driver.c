// SPDX-License-Identifier: MIT
/* An older driver, made by changing the real one's answer. */
#include <dlfcn.h>
#include <xf86drm.h>

#include "rig.h"

static int minor_change;

__attribute__((visibility("default"))) int drmIoctl(int fd, unsigned long request, void *argument)
{
	const int ret =
		((__typeof__(drmIoctl) *)dlsym(RTLD_NEXT, "drmIoctl"))(fd, request, argument);

	if (!ret && request == DRM_IOCTL_VERSION)
		((struct drm_version *)argument)->version_minor += minor_change;
	return ret;
}

TEST(an_older_driver_is_refused_at_open_and_a_newer_one_is_not)
{
	struct accel_device *device;

	minor_change = -1;
	EXPECT_ERROR(EOPNOTSUPP, "install the module of rvaccel", accel_device_open(NULL, &device));
	minor_change = 1;
	ASSERT_OK(accel_device_open(NULL, &device));
}

TEST_HARNESS_MAIN
