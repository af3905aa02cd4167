// SPDX-License-Identifier: MIT
/* A program for embedding.c to run, with and without AddressSanitizer. Usage: emu_user MODE [MS] */
#include <accel.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_SIZE 4096

ACCEL_DECLARE_PROGRAM(emu_kernels);

static const char *mode;
static int delay_ms;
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

static struct accel_group *start(const char *name, const struct accel_arg *args, size_t count)
{
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_group *group;

	check(accel_program_load_embedded(device, &emu_kernels, NULL, &program));
	check(accel_program_find_kernel(program, name, &kernel));
	check(accel_group_alloc(device, 2, NULL, &group));
	check(accel_group_start(group, kernel, args, count, NULL));
	return group;
}

static void compute(void)
{
	const struct accel_arg args[] = { ACCEL_ARG_F64(0.1), ACCEL_ARG_F64(2.5) };
	struct accel_counters before = { .size = sizeof(before) }, after = before;
	struct accel_group *group;

	check(accel_device_open(NULL, &device));
	check(accel_device_read_counters(device, &before));
	group = start("fuse_and_round", args, ACCEL_COUNT(args));
	check(accel_group_wait(group, ACCEL_FOREVER));
	for (unsigned int i = 0; i < 4; i++) {
		double value;

		check(accel_core_read_param_f64(accel_group_core(group, 0), i, &value));
		printf(i < 2 ? "%a " : "%.0f ", value);
	}
	check(accel_device_read_counters(device, &after));
	puts(after.translation_ns > before.translation_ns ? "translated" : "interpreted");
	accel_device_close(device);
}

/* The kernel is hot at once, so the translator starts on it. */
static void *spin(void *unused)
{
	void *data = malloc(strcmp(mode, "overrun") ? BUFFER_SIZE : BUFFER_SIZE - 1);

	check(accel_device_open(NULL, &device));
	check(accel_buffer_alloc(device, BUFFER_SIZE, ACCEL_MEM_DEVICE, NULL, &buffer));
	check(accel_buffer_read(buffer, 0, data, BUFFER_SIZE));
	free(data);

	start("spin_on_memory", (struct accel_arg[]){ ACCEL_ARG_BUFFER(buffer) }, 1);
	usleep(1000 * delay_ms);
	if (!strcmp(mode, "close") || !strcmp(mode, "main-ends-first") ||
	    !strcmp(mode, "compute-late"))
		accel_device_close(device);
	if (!strcmp(mode, "thread-exits"))
		exit(0);
	return NULL;
}

#ifdef PLUGIN
static __attribute__((constructor)) void compute_when_loaded(void)
{
	compute();
}
#endif

int main(int argc, char **argv)
{
	pthread_t thread;

	mode = argv[1];
	delay_ms = argc > 2 ? atoi(argv[2]) : 0;
	if (!strcmp(mode, "close-late"))
		atexit(close_late);

	if (!strcmp(mode, "compute")) {
		compute();
	} else if (!strcmp(mode, "compute-late")) {
		atexit(compute);
		spin(NULL);
	} else if (!strcmp(mode, "main-ends-first")) {
		pthread_create(&thread, NULL, spin, NULL);
		pthread_exit(NULL);
	} else if (!strcmp(mode, "thread-opens") || !strcmp(mode, "thread-exits")) {
		pthread_create(&thread, NULL, spin, NULL);
		pthread_join(thread, NULL);
	} else {
		spin(NULL);
	}
	return 0;
}
