// SPDX-License-Identifier: MIT
/* The cost of a launch and of an interrupt, with no work to hide it. */
#include <inttypes.h>

#include "client.h"

#define QUEUED_LAUNCHES 10000
#define INTERRUPTS 1000

struct rig {
	struct client client;
	const struct trial *trial;
	struct accel_group *group;
	struct accel_kernel *empty;
	void (*launch)(void *state); /* it also waits */
	bool waits_for_device; /* not for the stream or group */
	uint64_t launches;
	uint64_t least_instructions; /* for each launch */
	uint32_t interrupts;
};

static void enqueue(struct rig *rig)
{
	const struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(1));

	MUST(accel_launch(rig->empty, &config, NULL, 0));
	rig->launches++;
}

static void launch_on_stream(void *state)
{
	struct rig *rig = state;

	enqueue(rig);
	MUST(rig->waits_for_device ? accel_device_wait_idle(rig->client.device, ACCEL_FOREVER) :
				     accel_stream_wait(rig->client.stream, ACCEL_FOREVER));
}

static void launch_on_group(void *state)
{
	struct rig *rig = state;

	MUST(accel_group_start(rig->group, rig->empty, NULL, 0, NULL));
	MUST(rig->waits_for_device ? accel_device_wait_idle(rig->client.device, ACCEL_FOREVER) :
				     accel_group_wait(rig->group, ACCEL_FOREVER));
	rig->launches++;
}

static double time_each(struct rig *rig)
{
	return time_repeats(&rig->trial->settings, rig->launch, rig);
}

static double time_queue(struct rig *rig)
{
	const size_t count =
		scaled(&rig->trial->settings, QUEUED_LAUNCHES / SCALE_FULL) * rig->trial->parameter;
	const int64_t start = g_get_monotonic_time();

	for (size_t i = 0; i < count; i++)
		enqueue(rig);
	MUST(accel_stream_wait(rig->client.stream, ACCEL_FOREVER));
	return microseconds_since(start) / (double)count;
}

static uint64_t count_instructions(const struct rig *rig)
{
	struct accel_counters counters = { .size = sizeof(counters) };

	MUST(accel_device_read_counters(rig->client.device, &counters));
	return counters.interpreted_instructions + counters.translated_instructions;
}

/* An empty kernel leaves no result, but the device counts its instructions. */
static double run_checked(struct rig *rig, double (*time_launches)(struct rig *rig))
{
	const uint64_t before = count_instructions(rig);
	uint64_t instructions;
	double microseconds;

	rig->launches = 0;
	microseconds = time_launches(rig);
	instructions = count_instructions(rig) - before;
	if (instructions < rig->launches * rig->least_instructions)
		fail("%" PRIu64 " launches ran only %" PRIu64 " instructions", rig->launches,
		     instructions);
	return microseconds;
}

static double run_each(void *rig)
{
	return run_checked(rig, time_each);
}

static double run_queue(void *rig)
{
	return run_checked(rig, time_queue);
}

static void resume(struct accel_interrupt *interrupt, void *state)
{
	struct rig *rig = state;

	if (accel_interrupt_kind(interrupt) != ACCEL_INTERRUPT_SOFTWARE) {
		MUST(accel_interrupt_clear(interrupt));
		return;
	}
	if (accel_interrupt_code(interrupt) != rig->interrupts)
		fail("interrupt %u has the wrong code, %u", rig->interrupts,
		     accel_interrupt_code(interrupt));
	rig->interrupts++;
	MUST(accel_interrupt_clear_and_resume(interrupt));
}

static double run_interrupts(void *state)
{
	struct rig *rig = state;
	const struct accel_kernel *kernel = client_kernel(&rig->client, "interrupt_host");
	const uint32_t count = scaled(&rig->trial->settings, INTERRUPTS);
	const struct accel_arg arg = ACCEL_ARG_U32(count);
	const int64_t start = g_get_monotonic_time();
	double microseconds;

	rig->interrupts = 0;
	MUST(accel_group_start(rig->group, kernel, &arg, 1, NULL));
	MUST(accel_group_wait(rig->group, ACCEL_FOREVER));
	microseconds = microseconds_since(start);
	if (rig->interrupts != count)
		fail("the handler got %u interrupts, not %u", rig->interrupts, count);
	return microseconds / count;
}

static struct rig *new_rig(const struct trial *trial)
{
	struct rig *rig = g_new0(struct rig, 1);

	rig->trial = trial;
	rig->waits_for_device = trial->parameter == WAIT_FOR_DEVICE;
	client_open(&rig->client);
	rig->empty = client_kernel(&rig->client, "empty");
	MUST(accel_group_alloc(rig->client.device, 1, NULL, &rig->group));
	return rig;
}

static void *open_launches(const struct trial *trial, void (*launch)(void *state))
{
	struct rig *rig = new_rig(trial);
	const uint64_t before = count_instructions(rig);

	rig->launch = launch;
	launch(rig);
	/* Allows a margin, since translated code undercounts a little where branches merge. */
	rig->least_instructions = MAX((count_instructions(rig) - before) * 3 / 4, 1);
	run_each(rig);
	return rig;
}

static void *open_stream(const struct trial *trial)
{
	return open_launches(trial, launch_on_stream);
}

static void *open_group(const struct trial *trial)
{
	return open_launches(trial, launch_on_group);
}

static void *open_handled_group(const struct trial *trial)
{
	struct rig *rig = open_group(trial);

	MUST(accel_group_set_handler(rig->group, resume, rig));
	return rig;
}

static void *open_interrupts(const struct trial *trial)
{
	struct rig *rig = new_rig(trial);

	MUST(accel_group_set_handler(rig->group, resume, rig));
	run_interrupts(rig);
	return rig;
}

#define ON_STREAM .name = "stream", ON_CLIENT(open_stream, run_each)
#define ON_GROUP .name = "group", ON_CLIENT(open_group, run_each)

const struct probe stream_launch = { ON_STREAM };
const struct probe group_launch = { ON_GROUP };
const struct probe busy_stream_launch = { ON_STREAM, .needs = NEEDS_BUSY_HOST };
const struct probe busy_group_launch = { ON_GROUP, .needs = NEEDS_BUSY_HOST };
const struct probe handled_group_launch = { .name = "group",
					    ON_CLIENT(open_handled_group, run_each) };
const struct probe queued_launches = { .name = "launches", ON_CLIENT(open_stream, run_queue) };
const struct probe interrupt_round_trip = { .name = "interrupt",
					    ON_CLIENT(open_interrupts, run_interrupts) };
