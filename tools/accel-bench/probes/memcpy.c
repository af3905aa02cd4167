// SPDX-License-Identifier: MIT
/* The baseline for moving bytes: all of them in one call of memcpy(). */
#include <string.h>

#include "client.h"

void fill_with_noise(void *data, size_t size)
{
	const uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
	uint64_t *words = data;

	/* No two words are equal, so that any misplaced row shows. */
	for (size_t i = 0; i < size / sizeof(*words); i++)
		words[i] = (i + 1) * odd_multiplier;
}

double bandwidth_since(int64_t start, const struct settings *settings)
{
	const double seconds = microseconds_since(start) / G_USEC_PER_SEC;

	return (double)settings->mebibytes * MIB / seconds / 1e9;
}

struct rig {
	const struct settings *settings;
	size_t size;
	void *from, *to;
};

static double time_memcpy(void *state)
{
	const struct rig *rig = state;
	int64_t start;
	double rate;

	/* The compiler could drop a memset() here as a dead store. */
	explicit_bzero(rig->to, rig->size);
	start = g_get_monotonic_time();
	memcpy(rig->to, rig->from, rig->size);
	rate = bandwidth_since(start, rig->settings);
	if (memcmp(rig->to, rig->from, rig->size) != 0)
		fail("memcpy() of %zu bytes gave a wrong result", rig->size);
	return rate;
}

static void *open_rig(const struct trial *trial)
{
	const size_t size = (size_t)trial->settings.mebibytes * MIB;
	struct rig *rig = g_new(struct rig, 1);

	*rig = (struct rig){ &trial->settings, size, g_malloc(size), g_malloc(size) };
	fill_with_noise(rig->from, size);
	time_memcpy(rig);
	return rig;
}

static void close_rig(void *state)
{
	struct rig *rig = state;

	g_free(rig->to);
	g_free(rig->from);
	g_free(rig);
}

#define COPIES .open = open_rig, .run = time_memcpy, .close = close_rig

const struct probe host_memcpy = { .name = "host memcpy", .place = ON_HOST, COPIES };
const struct probe guest_memcpy = { .name = "guest memcpy", .place = IN_GUEST, COPIES };
