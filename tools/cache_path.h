/* SPDX-License-Identifier: MIT */
/* Where the tools' cache is. */
#ifndef RVACCEL_TOOLS_CACHE_PATH_H
#define RVACCEL_TOOLS_CACHE_PATH_H

#include <glib.h>

/* The entry for device code that is compiled at run time, which guests can write to. */
#define CACHE_KERNELS "kernels"

static inline char *cache_entry_path(const char *name)
{
	const char *cache = g_getenv("ACCEL_CACHE_DIR");

	if (cache && *cache)
		return g_build_filename(cache, name, NULL);
	return g_build_filename(g_get_home_dir(), ".cache", "rvaccel", name, NULL);
}

#endif
