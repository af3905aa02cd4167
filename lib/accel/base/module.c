// SPDX-License-Identifier: MIT
#include "base/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static char directory[PATH_MAX];

/* The loader's name for the library may be relative, so this precedes chdir() and any loading. */
__attribute__((constructor(101))) static void find_origin(void)
{
	Dl_info library;

	if (dladdr(directory, &library) && realpath(library.dli_fname, directory))
		*strrchr(directory, '/') = '\0';
}

int installed_path(const char *relative, char **path)
{
	if (asprintf(path, "%s/%s", directory, relative) >= 0)
		return 0;
	*path = NULL;
	return fail_memory();
}

int module_load(const struct module *module, const void **table)
{
	const char *const *version;
	void *handle;
	char *path;
	int ret = installed_path(module->file, &path);

	if (ret)
		return ret;
	handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	version = handle ? (const char *const *)dlsym(handle, module->symbol) : NULL;
	if (!version)
		ret = fail(ELIBACC, "cannot load %s: %s", module->name, dlerror());
	else if (strcmp(*version, RVACCEL_VERSION) != 0)
		ret = fail(ELIBACC, "%s is of version %s, but libaccel is of " RVACCEL_VERSION,
			   path, *version);
	else
		*table = (const void *)version;
	free(path);
	return ret;
}
