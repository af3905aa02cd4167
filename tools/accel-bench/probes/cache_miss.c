// SPDX-License-Identifier: MIT
/* Compiling a small kernel at run time, when it is not in the cache. */
#include <glib/gstdio.h>

#include "probes.h"

#define CACHE_VARIABLE "ACCEL_CACHE_DIR"

struct rig {
	char *cache; /* a new directory, so that the user's cache is left alone */
	unsigned int builds;
};

static double run_miss(void *state)
{
	struct rig *rig = state;
	g_autofree char *usual_cache = g_strdup(g_getenv(CACHE_VARIABLE));
	g_autofree char *mark = g_strdup_printf("<build %u>", ++rig->builds);
	g_autofree char *source =
		g_strdup_printf("char mark[] = \"%s\";\n"
				"ACCEL_KERNEL void saxpy(float *y, const float *x, float a)\n"
				"{ size_t i = accel_global_index().x; y[i] += a * x[i]; }\n",
				mark);
	double microseconds;
	void *program;
	int64_t start;
	size_t size;

	g_setenv(CACHE_VARIABLE, rig->cache, true);
	start = g_get_monotonic_time();
	MUST(accel_compile(source, NULL, &program, &size, NULL));
	microseconds = microseconds_since(start);
	g_setenv(CACHE_VARIABLE, usual_cache ?: "", true);

	if (!memmem(program, size, mark, strlen(mark)))
		fail("a build gave the program of another source");
	free(program);
	return microseconds / 1000;
}

static void *open_rig(const struct trial *trial)
{
	struct rig *rig = g_new0(struct rig, 1);
	GError *error = NULL;

	rig->cache = g_dir_make_tmp("accel-bench-XXXXXX", &error);
	if (!rig->cache)
		fail("cannot make a cache: %s", error->message);
	run_miss(rig);
	return rig;
}

static void remove_tree(const char *path)
{
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		g_autofree char *entry = g_build_filename(path, name, NULL);

		remove_tree(entry);
	}
	g_remove(path);
}

static void close_rig(void *state)
{
	struct rig *rig = state;

	remove_tree(rig->cache);
	g_free(rig->cache);
	g_free(rig);
}

#define MISSES .open = open_rig, .run = run_miss, .close = close_rig

const struct probe miss_in_guest = { .name = "in a guest", .place = IN_GUEST, MISSES };
const struct probe miss_on_host = { .name = "on the host", .place = ON_HOST, MISSES };
