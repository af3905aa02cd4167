// SPDX-License-Identifier: MIT
/*
 * From the device's clock to this process's, which in a guest is another. Each reading of the one
 * between two of the other bounds their offset. The least offset that the readings allow is used, so
 * that work never seems to end after the wait for it.
 */
#include "../deadline.h"
#include "tracer.h"

#define FIRST_READINGS 8
#define LATER_READINGS 2
#define CALIBRATION_INTERVAL (50 * NS_PER_MS)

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

int clock_init(struct tracer *tracer)
{
	int ret = device_check_clock(tracer->device, "write the trace that ACCEL_TRACE asks for");

	tracer->clock_offset = INT64_MIN;
	if (!ret)
		calibrate(tracer, FIRST_READINGS);
	return ret;
}

void clock_update(struct tracer *tracer, int64_t now)
{
	if (now - tracer->calibrated >= CALIBRATION_INTERVAL)
		calibrate(tracer, LATER_READINGS);
}
