// SPDX-License-Identifier: MIT
/* The overhead of tracing and of profiling. */
#include <inttypes.h>
#include <unistd.h>

#include "client.h"

#define FILL_BYTES 4096
#define STEPS 20000000
/* Counting instructions is slow, so that row does this many times fewer steps. */
#define COUNTED_SHARE 20

struct rig {
	const struct trial *trial;
	struct client client;
	struct accel_profile *profile;
	struct accel_buffer *buffer;
	uint64_t *words; /* the buffer's mapping */
	uint64_t value;
	char *trace;
};

/* A handle is traced if ACCEL_TRACE is set at its opening, as are all calls while it is open. */
static void open_rig(struct rig *rig)
{
	const enum observer observer = rig->trial->parameter;
	const struct accel_profile_options options = {
		.size = sizeof(options),
		.flags = observer == OBSERVER_COUNTS ? ACCEL_PROFILE_COUNT : 0,
	};

	g_unsetenv("ACCEL_TRACE");
	if (observer == OBSERVER_TRACE) {
		GError *error = NULL;
		const int fd = g_file_open_tmp("accel-bench-XXXXXX.json", &rig->trace, &error);

		if (fd < 0)
			fail("cannot make a file for the trace: %s", error->message);
		close(fd);
		g_setenv("ACCEL_TRACE", rig->trace, true);
	}
	client_open(&rig->client);
	g_unsetenv("ACCEL_TRACE");
	if (observer == OBSERVER_SAMPLES || observer == OBSERVER_COUNTS)
		MUST(accel_profile_create(rig->client.device, &options, &rig->profile));
	rig->buffer = client_alloc(&rig->client, FILL_BYTES, ACCEL_MEM_HOST);
	MUST(accel_buffer_map(rig->buffer, (void **)&rig->words));
}

static void check_trace(const char *path)
{
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL) || !strstr(text, "default stream"))
		fail("the trace %s shows no work", path);
}

static void close_rig(struct rig *rig)
{
	struct accel_profile_figures total = { .size = sizeof(total) };

	if (rig->profile) {
		MUST(accel_profile_get_total(rig->profile, &total));
		if (!total.run_ns)
			fail("the profile shows no work");
	}
	accel_device_close(rig->client.device);
	if (rig->trace) {
		check_trace(rig->trace);
		unlink(rig->trace);
		g_free(rig->trace);
	}
}

static double run_kernel(struct rig *rig, const char *name, uint64_t value)
{
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig->buffer), ACCEL_ARG_U64(value) };
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));

	config.profile = rig->profile;
	return time_grid(client_kernel(&rig->client, name), config, args, ACCEL_COUNT(args));
}

static void check_word(const struct rig *rig, size_t index, uint64_t expected)
{
	if (rig->words[index] != expected)
		fail("the device stored %" PRIu64 ", not %" PRIu64, rig->words[index], expected);
}

static void store(void *state)
{
	struct rig *rig = state;

	run_kernel(rig, "store", ++rig->value);
	check_word(rig, 0, rig->value);
}

static void fill(void *state)
{
	struct rig *rig = state;

	rig->value++;
	MUST(accel_fill(accel_buffer_address(rig->buffer), FILL_BYTES, &rig->value,
			sizeof(rig->value)));
	check_word(rig, FILL_BYTES / sizeof(rig->value) - 1, rig->value);
}

static double time_operation(const struct trial *trial, void (*operation)(void *state))
{
	struct rig rig = { .trial = trial };
	double microseconds;

	open_rig(&rig);
	store(&rig);
	operation(&rig);
	microseconds = time_repeats(&trial->settings, operation, &rig);
	close_rig(&rig);
	return microseconds;
}

static double run_launches(void *trial)
{
	return time_operation(trial, store);
}

static double run_fills(void *trial)
{
	return time_operation(trial, fill);
}

/* Returns nanoseconds a step. */
static double add_up(void *state)
{
	struct rig *rig = state;
	const uint64_t steps =
		scaled(&rig->trial->settings,
		       rig->trial->parameter == OBSERVER_COUNTS ? STEPS / COUNTED_SHARE : STEPS);
	const double microseconds = run_kernel(rig, "add_up", steps);

	check_word(rig, 0, steps * (steps - 1) / 2);
	return 1000 * microseconds / (double)steps;
}

static double run_loop(void *trial)
{
	struct rig rig = { .trial = trial };
	double nanoseconds;

	open_rig(&rig);
	if (rig.trial->parameter != OBSERVER_COUNTS)
		warm_up(rig.client.device, add_up, &rig);
	nanoseconds = add_up(&rig);
	close_rig(&rig);
	return nanoseconds;
}

const struct probe observed_launch = { .name = "on",
				       .own_baseline_name = "off",
				       .run = run_launches };
const struct probe observed_fill = { .name = "on", .own_baseline_name = "off", .run = run_fills };
const struct probe observed_loop = { .name = "on", .own_baseline_name = "off", .run = run_loop };
