/* SPDX-License-Identifier: MIT */
/* Where the tools' cache is. */
#ifndef TOOLS_CACHE_PATH_H
#define TOOLS_CACHE_PATH_H

#include <glib.h>

/* The directory for device code that is compiled at run time. Guests can write to it. */
#define CACHE_KERNELS "kernels"

static inline char *cache_entry_path(const char *name)
{
	const char *cache = g_getenv("ACCEL_CACHE_DIR");

	if (cache && *cache)
		return g_build_filename(cache, name, NULL);
	return g_build_filename(g_get_home_dir(), ".cache", "rvaccel", name, NULL);
}

#endif
