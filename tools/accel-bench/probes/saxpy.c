// SPDX-License-Identifier: MIT
/* y = a * x + y, with a thread for each element, and as the host's scalar loop. */
#include <string.h>

#include "../guest.h"
#include "client.h"
#include "saxpy_native.h"

#define FACTOR 3
#define BLOCK_THREADS 256
/* A prime, below which FACTOR + 1 times an integer is exact as a float. */
#define PERIOD 1000003

/* Each run starts with y equal to x. */
struct rig {
	size_t count, size;
	float *x, *y, *expected;
	struct client client;
	struct accel_buffer *device_x, *device_y;
	unsigned int host_threads;
};

static struct rig *new_rig(const struct trial *trial)
{
	struct rig *rig = g_new0(struct rig, 1);

	rig->size = (size_t)trial->settings.mebibytes * MIB;
	rig->count = rig->size / sizeof(float);
	rig->x = g_malloc(rig->size);
	rig->y = g_malloc(rig->size);
	rig->expected = g_malloc(rig->size);
	for (size_t i = 0; i < rig->count; i++) {
		const uint32_t value = i % PERIOD;

		rig->x[i] = (float)value;
		rig->expected[i] = (float)(value * (FACTOR + 1));
	}
	return rig;
}

static void close_rig(void *state)
{
	struct rig *rig = state;

	accel_device_close(rig->client.device);
	g_free(rig->x);
	g_free(rig->y);
	g_free(rig->expected);
	g_free(rig);
}

static void check(const struct rig *rig, const char *where)
{
	if (memcmp((void *)rig->y, (void *)rig->expected, rig->size) != 0)
		fail("saxpy gave a wrong result on %s", where);
}

static double run_native(void *state)
{
	const struct rig *rig = state;
	double microseconds;
	int64_t start;

	memcpy(rig->y, rig->x, rig->size);
	start = g_get_monotonic_time();
	saxpy_loop(FACTOR, rig->x, rig->y, rig->count);
	microseconds = microseconds_since(start);
	check(rig, "the host");
	return (double)rig->count / microseconds;
}

static void *open_native(const struct trial *trial)
{
	struct rig *rig = new_rig(trial);

	run_native(rig);
	return rig;
}

static double run_on_grid(void *state)
{
	const struct rig *rig = state;
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(accel_block_count(rig->count, BLOCK_THREADS)),
				  ACCEL_1D(BLOCK_THREADS));
	const struct accel_arg args[] = { ACCEL_ARG_F32(FACTOR), ACCEL_ARG_BUFFER(rig->device_x),
					  ACCEL_ARG_BUFFER(rig->device_y),
					  ACCEL_ARG_U64(rig->count) };
	double microseconds;

	MUST(accel_buffer_copy(rig->device_y, 0, rig->device_x, 0, rig->size));
	microseconds =
		time_grid(client_kernel(&rig->client, "saxpy"), config, args, ACCEL_COUNT(args));
	MUST(accel_buffer_read(rig->device_y, 0, rig->y, rig->size));
	check(rig, "the device");
	return (double)rig->count / microseconds / rig->host_threads;
}

static void *open_grid(const struct trial *trial)
{
	struct rig *rig = new_rig(trial);

	client_open(&rig->client);
	rig->host_threads = device_host_threads();
	rig->device_x = client_alloc(&rig->client, rig->size, ACCEL_MEM_DEVICE);
	rig->device_y = client_alloc(&rig->client, rig->size, ACCEL_MEM_DEVICE);
	MUST(accel_buffer_write(rig->device_x, 0, rig->x, rig->size));
	warm_up(rig->client.device, run_on_grid, rig);
	return rig;
}

const struct probe saxpy_on_grid = {
	.name = "grid",
	.open = open_grid,
	.run = run_on_grid,
	.close = close_rig,
};
const struct probe saxpy_native = {
	.name = "host loop",
	.place = ON_HOST,
	.open = open_native,
	.run = run_native,
	.close = close_rig,
};
