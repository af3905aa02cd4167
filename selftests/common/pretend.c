// SPDX-License-Identifier: MIT
/* Preloaded into accelctl, for what a test cannot arrange from outside. PRETEND says which. */
#include <accel.h>
#include <dlfcn.h>
#include <grp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "rvaccel_drm.h"

#define NOBODY 65534
#define REAL(function) ((typeof(&function))dlsym(RTLD_NEXT, #function))

static bool pretends(const char *what)
{
	return !strcmp(getenv("PRETEND"), what);
}

/* Changes user after loading, since nobody may be unable to read the build. */
static __attribute__((constructor)) void become_nobody(void)
{
	if (pretends("nobody") && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		abort();
}

drmVersionPtr drmGetVersion(int fd)
{
	drmVersionPtr version = REAL(drmGetVersion)(fd);

	if (pretends("driver 1.2"))
		version->version_minor = 2;
	if (pretends("driver 2.x"))
		version->version_major = 2;
	return version;
}

int drmIoctl(int fd, unsigned long request, void *argument)
{
	struct drm_rvaccel_query *query = request == DRM_IOCTL_RVACCEL_QUERY ? argument : NULL;
	int ret;

	if (query && query->type == DRM_RVACCEL_QUERY_CORE_TIMES && pretends("driver 1.2"))
		query->type = UINT32_MAX;
	ret = REAL(drmIoctl)(fd, request, argument);
	if (query && query->type == DRM_RVACCEL_QUERY_INFO && pretends("hardware 1.0"))
		((struct drm_rvaccel_info *)(uintptr_t)query->pointer)->hardware_version = 0x10000;
	return ret;
}

int accel_buffer_read(struct accel_buffer *buffer, size_t offset, void *data, size_t size)
{
	const int ret = REAL(accel_buffer_read)(buffer, offset, data, size);

	if (pretends("crash"))
		abort();
	if (pretends("wrong answer"))
		((uint32_t *)data)[12]++;
	return ret;
}
