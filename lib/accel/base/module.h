/* SPDX-License-Identifier: MIT */
/* The programs and modules that are installed beside the library, and move with it. */
#ifndef ACCEL_BASE_MODULE_H
#define ACCEL_BASE_MODULE_H

/* Makes a path from the library's directory absolute. The caller frees it. */
int installed_path(const char *relative, char **path);

struct module {
	const char *name; /* for error messages */
	const char *file;
	/* Names a structure whose first member is the version of libaccel that it was built with. */
	const char *symbol;
};

/* Gives the structure. The module stays loaded, so a second call is cheap. */
int module_load(const struct module *module, const void **table);

#endif
