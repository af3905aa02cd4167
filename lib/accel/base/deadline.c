// SPDX-License-Identifier: MIT
#include "base/deadline.h"

#include <inttypes.h>
#include <time.h>

#include "base/error.h"
#include "rvaccel_drm.h"

int64_t deadline_after(int64_t timeout)
{
	struct timespec now;
	int64_t deadline;

	if (timeout == DRM_RVACCEL_NO_DEADLINE)
		return timeout;
	clock_gettime(CLOCK_MONOTONIC, &now);
	if (__builtin_add_overflow(now.tv_sec * NS_PER_SECOND + now.tv_nsec, timeout, &deadline))
		return DRM_RVACCEL_NO_DEADLINE;
	return deadline;
}

int deadline_from_timeout(int64_t timeout, int64_t *deadline)
{
	if (timeout < 0)
		return fail(EINVAL, "the timeout %" PRId64 " is negative; ACCEL_FOREVER never ends",
			    timeout);
	*deadline = deadline_after(timeout);
	return 0;
}

bool deadline_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
	const struct timespec until = { deadline / NS_PER_SECOND, deadline % NS_PER_SECOND };

	if (deadline == DRM_RVACCEL_NO_DEADLINE)
		return !pthread_cond_wait(condition, lock);
	return !pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}
