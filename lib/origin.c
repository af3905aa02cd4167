// SPDX-License-Identifier: MIT
#include "origin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"

static char directory[PATH_MAX];

/* The loader's name for the library may be relative, so this comes before any chdir(). */
__attribute__((constructor)) static void find_origin(void)
{
	Dl_info library;

	if (dladdr(directory, &library) && realpath(library.dli_fname, directory))
		*strrchr(directory, '/') = '\0';
}

int origin_path(const char *relative, char **path)
{
	if (asprintf(path, "%s/%s", directory, relative) >= 0)
		return 0;
	*path = NULL;
	return fail_memory();
}
