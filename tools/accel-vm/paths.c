// SPDX-License-Identifier: MIT
/* Finds the cache, and the parts that are built or installed beside accel-vm. */
#include "common/cache_path.h"
#include "common/sysinfo.h"
#include "files.h"

/* Returns a directory in the cache, which it creates. */
char *cache_directory(const char *name)
{
	char *path = cache_entry_path(name);

	if (g_mkdir_with_parents(path, 0777))
		fail_errno("cannot create %s (ACCEL_CACHE_DIR sets the cache's place)", path);
	return path;
}

char *real_part_path(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	char *real = realpath(path, NULL);

	if (!real)
		fail_errno("the build or installation is incomplete: %s", path);
	return real;
}

/* Returns the real path of a file that is built or installed beside accel-vm. */
char *part_path(const char *name)
{
	g_autofree char *parts = path_beside_executable(PARTS_DIRECTORY);

	return real_part_path(parts, name);
}

char *real_directory(const char *path)
{
	g_autofree char *inside = g_strconcat(path, *path ? "/" : "", NULL);

	return realpath(inside, NULL);
}
