// SPDX-License-Identifier: MIT
/* Timing of launches and of short operations, and warming up. */
#include "client.h"

#define WINDOW_MICROSECONDS 250000
/* Reading a guest's clock is not free. */
#define REPEATS_A_READING 16
#define MAX_WARM_UP_SECONDS 10

double time_grid(const struct accel_kernel *kernel, struct accel_launch_config config,
		 const struct accel_arg *args, size_t count)
{
	const int64_t start = g_get_monotonic_time();

	config.flags |= ACCEL_LAUNCH_WAIT;
	MUST(accel_launch(kernel, &config, args, count));
	return microseconds_since(start);
}

double time_repeats(const struct settings *settings, void (*operation)(void *state), void *state)
{
	const double window = (double)scaled(settings, WINDOW_MICROSECONDS);
	const int64_t start = g_get_monotonic_time();
	double microseconds, count = 0;

	do {
		for (int i = 0; i < REPEATS_A_READING; i++)
			operation(state);
		count += REPEATS_A_READING;
		microseconds = microseconds_since(start);
	} while (microseconds < window);
	return microseconds / count;
}

static bool ran_translated(const struct accel_counters *before, const struct accel_counters *after)
{
	return after->translated_instructions - before->translated_instructions >
	       1000 * (after->interpreted_instructions - before->interpreted_instructions);
}

/* Translation goes on in the background, so one run may not be enough. */
void warm_up(struct accel_device *device, double (*run)(void *state), void *state)
{
	struct accel_counters before = { .size = sizeof(before) }, after = before;
	int64_t deadline;

	run(state);
	deadline = g_get_monotonic_time() + MAX_WARM_UP_SECONDS * G_USEC_PER_SEC;
	do {
		MUST(accel_device_read_counters(device, &before));
		run(state);
		MUST(accel_device_read_counters(device, &after));
	} while (!ran_translated(&before, &after) && g_get_monotonic_time() < deadline);
}
