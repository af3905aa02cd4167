/* SPDX-License-Identifier: MIT */
/* What a backend provides. node.h says what each operation does. */
#ifndef ACCEL_BACKEND_BACKEND_H
#define ACCEL_BACKEND_BACKEND_H

#include <accel.h>

struct backend {
	/* Returns how many devices there are, and identifies the one at index if there is one. */
	int (*scan)(unsigned int index, struct accel_device_info *info);
	/* Opens what scan() has identified. */
	int (*open)(const struct accel_device_info *info, void **file);
	void (*close)(void *file);
	int (*ioctl)(void *file, unsigned long request, void *argument);
	int (*map)(void *file, uint64_t offset, size_t size, bool writable, void **pointer);
	void (*unmap)(void *file, const void *pointer, size_t size);
};

extern const struct backend drm_backend;

/* The one symbol of the module that holds emu. It works only with the libaccel of its version. */
struct backend_module {
	const char *version;
	/* Called once. The module gives its messages to set_error(). */
	const struct backend *(*init)(void (*set_error)(const char *format, ...));
};

/* The process's backend, which is chosen now if it has none. */
int backend_get(const struct backend **backend);

#define NO_DEVICE_MESSAGE \
	"there is no rvaccel device; run the program under accel-vm, load the rvaccel module, or set ACCEL_BACKEND=emu"

#endif
