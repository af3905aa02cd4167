// SPDX-License-Identifier: MIT
/* A driver or device with no clock, made by taking it out of the real one's answers. */
#include <dlfcn.h>
#include <xf86drm.h>

#include "../lib/rig.h"
#include "rvaccel_drm.h"

__attribute__((visibility("default"))) int drmIoctl(int fd, unsigned long request, void *argument)
{
	const int ret =
		((__typeof__(drmIoctl) *)dlsym(RTLD_NEXT, "drmIoctl"))(fd, request, argument);
	const struct drm_rvaccel_query *query = argument;

	if (!ret && request == DRM_IOCTL_RVACCEL_QUERY && query->type == DRM_RVACCEL_QUERY_COUNTERS)
		((struct drm_rvaccel_counters *)(uintptr_t)query->pointer)->clock_ns = 0;
	return ret;
}

TEST(profiles_and_traces_are_refused)
{
	struct accel_profile *profile;
	struct accel_device *device;

	unsetenv("ACCEL_TRACE");
	ASSERT_OK(accel_device_open(NULL, &device));
	EXPECT_ERROR(EOPNOTSUPP, "hardware 1.2", accel_profile_create(device, NULL, &profile));
	accel_device_close(device);

	setenv("ACCEL_TRACE", "trace.json", true);
	EXPECT_ERROR(EOPNOTSUPP, "ACCEL_TRACE", accel_device_open(NULL, &device));
	EXPECT_EQ(-1, access("trace.json", F_OK));
}

TEST_HARNESS_MAIN
