// SPDX-License-Identifier: MIT
#include "bench.h"

#define MAX_WARM_UP_SECONDS 10

static bool ran_translated(const struct accel_counters *before, const struct accel_counters *after)
{
	return after->translated_instructions - before->translated_instructions >
	       1000 * (after->interpreted_instructions - before->interpreted_instructions);
}

/* Translation goes on in the background, so one step may not be enough. */
void warm_up(struct accel_device *device, void (*step)(void *data), void *data)
{
	struct accel_counters before = { .size = sizeof(before) }, after = before;
	int64_t deadline;

	step(data);
	deadline = g_get_monotonic_time() + MAX_WARM_UP_SECONDS * G_USEC_PER_SEC;
	do {
		MUST(accel_device_read_counters(device, &before));
		step(data);
		MUST(accel_device_read_counters(device, &after));
	} while (!ran_translated(&before, &after) && g_get_monotonic_time() < deadline);
}

struct runner {
	double (*run)(void *state);
	void *state;
};

static void discard_run(void *data)
{
	const struct runner *runner = data;

	runner->run(runner->state);
}

void warm_up_runs(struct accel_device *device, double (*run)(void *state), void *state)
{
	warm_up(device, discard_run, &(struct runner){ run, state });
}
