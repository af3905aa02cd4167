// SPDX-License-Identifier: MIT
/*
 * Converts the device's clock to this process's, which differs in a guest. Reading the device's clock
 * between two readings of ours bounds their offset. The least offset that the readings allow is used,
 * so that work never seems to end after the wait for it.
 */
#include "base/deadline.h"
#include "tracer.h"

#define FIRST_READINGS 8
#define LATER_READINGS 2
#define CALIBRATION_INTERVAL (50 * NS_PER_MS)

/* Zero if the device is lost. */
static uint64_t device_read_clock(struct accel_device *device)
{
	struct drm_rvaccel_counters counters = { 0 };
	struct drm_rvaccel_query args = { .type = DRM_RVACCEL_QUERY_COUNTERS,
					  .size = sizeof(counters),
					  .pointer = (uintptr_t)&counters };

	return device_ioctl(device, DRM_IOCTL_RVACCEL_QUERY, &args) ? 0 : counters.clock_ns;
}

static void calibrate(struct tracer *tracer, int readings)
{
	for (int i = 0; i < readings; i++) {
		const int64_t before = deadline_after(0);
		const int64_t clock = (int64_t)device_read_clock(tracer->device);
		const int64_t after = deadline_after(0);

		tracer->calibrated = after;
		if (!clock)
			return;
		if (tracer->clock_offset < before - clock || tracer->clock_offset > after - clock)
			tracer->clock_offset = before - clock;
	}
}

void clock_init(struct tracer *tracer)
{
	tracer->clock_offset = INT64_MIN;
	calibrate(tracer, FIRST_READINGS);
}

void clock_update(struct tracer *tracer, int64_t now)
{
	if (now - tracer->calibrated >= CALIBRATION_INTERVAL)
		calibrate(tracer, LATER_READINGS);
}
