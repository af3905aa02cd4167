// SPDX-License-Identifier: MIT
/* The baseline for moving bytes: all of them in one call of memcpy(). */
#include <string.h>

#include "bench.h"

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
	const double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;

	return (double)settings->mebibytes * MIB / seconds / 1e9;
}

static double time_memcpy(const struct settings *settings, void *to, const void *from, size_t size)
{
	int64_t start;
	double rate;

	/* Unlike memset(), this cannot be left out for being overwritten. */
	explicit_bzero(to, size);
	start = g_get_monotonic_time();
	memcpy(to, from, size);
	rate = bandwidth_since(start, settings);
	if (memcmp(to, from, size) != 0)
		errx(EXIT_FAILURE, "memcpy() of %zu bytes gave a wrong result", size);
	return rate;
}

static void measure_memcpy(const struct settings *settings, unsigned int parameter, double *rates)
{
	const size_t size = (size_t)settings->mebibytes * MIB;
	void *from = g_malloc(size);
	void *to = g_malloc(size);

	fill_with_noise(from, size);
	time_memcpy(settings, to, from, size);
	for (unsigned int run = 0; run < settings->runs; run++)
		rates[run] = time_memcpy(settings, to, from, size);
	g_free(to);
	g_free(from);
}

const struct probe host_memcpy = { "host memcpy", measure_memcpy, .on_host = true };
