// SPDX-License-Identifier: MIT
/* A program for embedding.c to run, with and without AddressSanitizer. Usage: emu_user MODE [MS] */
#include <accel.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_SIZE 4096

static struct accel_device *device;
static struct accel_buffer *buffer;

static void check(int result)
{
	if (result)
		errx(2, "%s", accel_last_error());
}

/* As a C++ global's destructor would, this runs after those of the backend and LLVM. */
static void close_late(void)
{
	if (accel_buffer_write(buffer, 0, "abc", 4))
		_exit(3);
	accel_device_close(device);
}

/* The kernel is hot at once, so the translator starts on it. */
static void start_spinning(void)
{
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_group *group;

	check(accel_program_load_file(device, KERNELS_PATH, NULL, &program));
	check(accel_program_find_kernel(program, "spin_on_memory", &kernel));
	check(accel_group_alloc(device, 2, NULL, &group));
	check(accel_group_start(group, kernel, (struct accel_arg[]){ ACCEL_ARG_BUFFER(buffer) }, 1,
				NULL));
}

int main(int argc, char **argv)
{
	const char *mode = argv[1];
	void *data = malloc(strcmp(mode, "overrun") ? BUFFER_SIZE : BUFFER_SIZE - 1);

	if (!strcmp(mode, "close-late"))
		atexit(close_late);
	check(accel_device_open(NULL, &device));
	check(accel_buffer_alloc(device, BUFFER_SIZE, ACCEL_MEM_DEVICE, NULL, &buffer));
	check(accel_buffer_read(buffer, 0, data, BUFFER_SIZE));
	free(data);

	start_spinning();
	usleep(argc > 2 ? 1000 * atoi(argv[2]) : 0);
	if (!strcmp(mode, "close"))
		accel_device_close(device);
	return 0;
}
