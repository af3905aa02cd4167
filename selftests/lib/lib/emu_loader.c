// SPDX-License-Identifier: MIT
/*
 * A program for embedding.c to run. It loads, uses and unloads each library in turn, and forks after
 * each. Usage: emu_loader close|leave LIBRARY...
 */
#include <accel.h>
#include <dlfcn.h>
#include <err.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)
#define CHECK(name, ...)                                       \
	do {                                                   \
		if (CALL(name, __VA_ARGS__))                   \
			errx(2, "%s", CALL(accel_last_error)); \
	} while (0)

static void use(const char *path, bool closes)
{
	void *library = dlopen(path, RTLD_NOW);
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_device *device;
	struct accel_group *group;

	if (!library)
		errx(2, "%s", dlerror());
	CHECK(accel_device_open, NULL, &device);
	CHECK(accel_program_load_file, device, KERNELS_PATH, NULL, &program);
	CHECK(accel_program_find_kernel, program, "print_pieces", &kernel);
	CHECK(accel_group_alloc, device, 2, NULL, &group);
	CHECK(accel_group_start, group, kernel, NULL, 0, NULL);
	if (closes)
		CALL(accel_device_close, device);
	dlclose(library);
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		int status;

		use(argv[i], !strcmp(argv[1], "close"));
		if (!fork()) {
			use(argv[i], true);
			_exit(0);
		}
		if (wait(&status) < 0 || status)
			errx(3, "the child failed");
	}
	return 0;
}
