// SPDX-License-Identifier: MIT
/* The linker's --wrap sends the client's system calls here, so that its device node is emu. */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "backend.h"
#include "client.h"

static const struct backend *emu;
static void *file;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names. */
int __real_open64(const char *path, int flags);
void *__real_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset);

int __wrap_open64(const char *path, int flags)
{
	struct accel_device_info info = {};
	const struct backend_module *module;

	if (!strstr(path, "/dev/accel/"))
		return __real_open64(path, flags);
	module = dlsym(dlopen(BUILD_ROOT "/lib/libaccel-emu.so", RTLD_NOW), "accel_backend_module");
	if (!module)
		errx(EXIT_FAILURE, "cannot load emu");
	emu = module->init(warnx);
	MUST(emu->scan(0, &info));
	MUST(emu->open(&info, &file));
	return __real_open64("/dev/null", flags);
}

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	errno = -emu->ioctl(file, request, argument);
	return errno ? -1 : 0;
}

void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (flags & MAP_ANONYMOUS)
		return __real_mmap64(address, size, protection, flags, fd, offset);
	MUST(emu->map(file, offset, size, protection & PROT_WRITE, &address));
	return address;
}

/* A mapping from emu is the buffer's own memory, which the device may still need. */
int __wrap_munmap(void *address, size_t size)
{
	return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
