// SPDX-License-Identifier: MIT
/* A kernel's time just after its program is loaded again. printf's constants need relocation. */
#include <inttypes.h>

#include "client.h"

#define NUMBERS 200000

ACCEL_DECLARE_PROGRAM(reload_program);

struct rig {
	struct client client;
	struct accel_program *program;
	struct accel_buffer *total;
	uint32_t count;
	uint64_t expected;
};

static double run_loaded(void *state)
{
	const struct rig *rig = state;
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig->total), ACCEL_ARG_U32(rig->count) };
	double microseconds;
	uint64_t total;

	client_fill(&rig->client, rig->total, 0);
	microseconds = time_grid(accel_program_kernel(rig->program, 0),
				 accel_launch_global(ACCEL_1D(1)), args, ACCEL_COUNT(args));
	MUST(accel_buffer_read(rig->total, 0, &total, sizeof(total)));
	if (total != rig->expected)
		fail("a kernel formatted %" PRIu64 " digits, not %" PRIu64, total, rig->expected);
	return microseconds / 1000;
}

static double run_reloaded(void *state)
{
	struct rig *rig = state;

	accel_program_free(rig->program);
	MUST(accel_program_load_embedded(rig->client.device, &reload_program, NULL, &rig->program));
	return run_loaded(rig);
}

static void *open_rig(const struct trial *trial)
{
	struct rig *rig = g_new0(struct rig, 1);

	client_open(&rig->client);
	rig->total = client_alloc(&rig->client, sizeof(uint64_t), ACCEL_MEM_DEVICE);
	rig->count = scaled(&trial->settings, NUMBERS);
	rig->expected = rig->count;
	for (uint64_t power = 10; power < rig->count; power *= 10)
		rig->expected += rig->count - power;
	MUST(accel_program_load_embedded(rig->client.device, &reload_program, NULL, &rig->program));
	warm_up(rig->client.device, run_loaded, rig);
	return rig;
}

const struct probe reloaded_run = { .name = "loaded again", ON_CLIENT(open_rig, run_reloaded) };
const struct probe loaded_run = { .name = "kept loaded", ON_CLIENT(open_rig, run_loaded) };
