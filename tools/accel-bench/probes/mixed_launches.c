// SPDX-License-Identifier: MIT
/* Whether a launch slows down among many streams, or when launch shapes alternate. */
#include <inttypes.h>

#include "client.h"

#define WIDE_THREADS 64
/* Consecutive launches of one width: enough to make the cost of switching negligible. */
#define RUN_LENGTH 64

static void launch(struct buffer_rig *rig, const char *kernel, struct accel_launch_config config)
{
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig->buffer),
					  ACCEL_ARG_U64(++rig->count) };

	MUST(accel_launch(client_kernel(&rig->client, kernel), &config, args, ACCEL_COUNT(args)));
}

static void read_and_check(struct buffer_rig *rig)
{
	uint64_t stored;

	MUST(accel_buffer_read(rig->buffer, 0, &stored, sizeof(stored)));
	if (stored != rig->count)
		fail("launch %" PRIu64 " stored %" PRIu64, rig->count, stored);
}

static void launch_and_read(void *rig)
{
	launch(rig, "store", accel_launch_global(ACCEL_1D(1)));
	read_and_check(rig);
}

static double run_among_streams(void *state)
{
	struct buffer_rig *rig = state;

	return time_repeats(&rig->trial->settings, launch_and_read, rig);
}

/* Gives each stream one launch, and does not wait for it. */
static void *open_streams(const struct trial *trial)
{
	struct buffer_rig *rig = buffer_rig_new(trial, sizeof(uint64_t), ACCEL_MEM_DEVICE);

	for (unsigned int i = 0; i < trial->parameter; i++) {
		struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));

		MUST(accel_stream_create(rig->client.device, NULL, &config.stream));
		launch(rig, "store", config);
	}
	run_among_streams(rig);
	return rig;
}

static void launch_next_shape(void *state)
{
	struct buffer_rig *rig = state;
	const enum shape_mix mix = rig->trial->parameter;
	const bool wide = (mix & MIX_ALTERNATES ? rig->count : rig->count / RUN_LENGTH) % 2;
	const struct accel_dim3 threads = ACCEL_1D(wide ? WIDE_THREADS : 1);

	if (mix & MIX_ONE_BLOCK)
		launch(rig, "store_after_barrier", accel_launch_grid(ACCEL_1D(1), threads));
	else
		launch(rig, "store", accel_launch_global(threads));
	MUST(accel_stream_wait(rig->client.stream, ACCEL_FOREVER));
}

static double run_shapes(void *state)
{
	struct buffer_rig *rig = state;
	const double microseconds = time_repeats(&rig->trial->settings, launch_next_shape, rig);

	read_and_check(rig);
	return microseconds;
}

static void *open_shapes(const struct trial *trial)
{
	struct buffer_rig *rig = buffer_rig_new(trial, sizeof(uint64_t), ACCEL_MEM_DEVICE);

	run_shapes(rig);
	return rig;
}

const struct probe launch_among_streams = { .name = "streams",
					    ON_CLIENT(open_streams, run_among_streams) };
const struct probe launch_of_two_shapes = { .name = "alternating",
					    .own_baseline_name = "in runs",
					    ON_CLIENT(open_shapes, run_shapes) };
