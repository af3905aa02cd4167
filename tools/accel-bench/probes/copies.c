// SPDX-License-Identifier: MIT
/* Large copies. Every run copies to the device and back, and times one direction. */
#include <string.h>

#include "client.h"

/* Large enough that the SCALE_SMALL copy also overflows most hosts' caches. */
#define SCALING_FACTOR 4

struct rig {
	const struct trial *trial;
	struct client client;
	size_t size;
	struct accel_buffer *device_buffer;
	struct accel_buffer *source_buffer, *back_buffer; /* or NULL, with malloc() */
	void *source, *back;
};

struct round_trip {
	double there, back; /* microseconds */
};

static struct round_trip time_round_trip(const struct rig *rig)
{
	struct round_trip trip;
	int64_t start;

	client_fill(&rig->client, rig->device_buffer, 0);
	memset(rig->back, 0, rig->size);

	start = g_get_monotonic_time();
	if (rig->source_buffer)
		MUST(accel_buffer_copy(rig->device_buffer, 0, rig->source_buffer, 0, rig->size));
	else
		MUST(accel_buffer_write(rig->device_buffer, 0, rig->source, rig->size));
	trip.there = microseconds_since(start);

	start = g_get_monotonic_time();
	if (rig->back_buffer)
		MUST(accel_buffer_copy(rig->back_buffer, 0, rig->device_buffer, 0, rig->size));
	else
		MUST(accel_buffer_read(rig->device_buffer, 0, rig->back, rig->size));
	trip.back = microseconds_since(start);

	if (memcmp(rig->back, rig->source, rig->size) != 0)
		fail("a copy of %zu bytes gave a wrong result", rig->size);
	return trip;
}

static void *open_rig(const struct trial *trial, size_t size, bool use_malloc)
{
	struct rig *rig = g_new(struct rig, 1);

	*rig = (struct rig){ .trial = trial, .size = size };
	client_open(&rig->client);
	rig->device_buffer = client_alloc(&rig->client, size, ACCEL_MEM_DEVICE);
	if (use_malloc) {
		rig->source = g_malloc(size);
		rig->back = g_malloc(size);
	} else {
		rig->source_buffer = client_alloc(&rig->client, size, ACCEL_MEM_HOST);
		rig->back_buffer = client_alloc(&rig->client, size, ACCEL_MEM_HOST);
		MUST(accel_buffer_map(rig->source_buffer, &rig->source));
		MUST(accel_buffer_map(rig->back_buffer, &rig->back));
	}
	fill_with_noise(rig->source, size);
	time_round_trip(rig);
	return rig;
}

static void close_rig(void *state)
{
	struct rig *rig = state;

	accel_device_close(rig->client.device);
	if (!rig->source_buffer) {
		g_free(rig->source);
		g_free(rig->back);
	}
	g_free(rig);
}

static void *open_buffers(const struct trial *trial)
{
	return open_rig(trial, (size_t)trial->settings.mebibytes * MIB, false);
}

static void *open_malloc(const struct trial *trial)
{
	return open_rig(trial, (size_t)trial->settings.mebibytes * MIB, true);
}

static void *open_scaled(const struct trial *trial)
{
	const size_t full =
		(size_t)MIN(trial->settings.mebibytes * SCALING_FACTOR, MAX_MEBIBYTES) * MIB;
	const size_t words = full / SCALE_FULL / sizeof(uint64_t);

	return open_rig(trial, words * sizeof(uint64_t) * trial->parameter, false);
}

static double run_bandwidth(void *state)
{
	const struct rig *rig = state;
	const struct round_trip trip = time_round_trip(rig);
	const bool to_device = rig->trial->parameter == ACCEL_COPY_HOST_TO_DEVICE;

	return (double)rig->size / (to_device ? trip.there : trip.back) / 1000;
}

static double run_scaled(void *state)
{
	const struct rig *rig = state;

	return 1000 * time_round_trip(rig).there / ((double)rig->size / 1024);
}

const struct probe buffer_copy = {
	.name = "host buffer",
	.open = open_buffers,
	.run = run_bandwidth,
	.close = close_rig,
};
const struct probe malloc_copy = {
	.name = "malloc memory",
	.open = open_malloc,
	.run = run_bandwidth,
	.close = close_rig,
};
const struct probe time_per_kibibyte = {
	.name = "bytes",
	.open = open_scaled,
	.run = run_scaled,
	.close = close_rig,
};
