// SPDX-License-Identifier: MIT
/* Loads emu from beside this library, so that only programs that use it pay for LLVM. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "error.h"
#include "origin.h"

#define MODULE_FILE "libaccel-emu.so"
#define MODULE_SYMBOL "accel_backend_module"

static int load_module(const char *path, const struct backend **backend)
{
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	const struct backend_module *module = handle ? dlsym(handle, MODULE_SYMBOL) : NULL;

	if (!module)
		return fail(ELIBACC, "cannot load the emu backend: %s", dlerror());
	if (strcmp(module->version, RVACCEL_VERSION) != 0)
		return fail(ELIBACC, "%s is of version %s, but libaccel is of " RVACCEL_VERSION,
			    path, module->version);
	*backend = module->init(accel_set_last_error);
	return 0;
}

/* Calls must not overlap. */
int emu_load(const struct backend **backend)
{
	static const struct backend *loaded;
	char *path = NULL;
	int ret = 0;

	if (!loaded)
		ret = origin_path(MODULE_FILE, &path) ?: load_module(path, &loaded);
	free(path);
	*backend = loaded;
	return ret;
}
