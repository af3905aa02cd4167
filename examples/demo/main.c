// SPDX-License-Identifier: MIT
/* Filters a picture on the device, then with the same source on the CPU, and compares the two. */
#include <accel.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "picture.h"

#define DEFAULT_OUTPUT "demo.png"
#define DRAWN_SIZE ((struct size){ 2560, 1600 })

ACCEL_DECLARE_PROGRAM(demo_kernels);

struct demo {
	struct accel_device *device;
	struct accel_program *program;
	struct accel_group *group;
	struct accel_buffer *in, *out;
	_Atomic uint32_t percent_shown;
};

struct measurement {
	double seconds;
	double translated_share;
};

static void check(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", accel_last_error());
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec * 1e-9;
}

/* If clearing the interrupt fails, the group fails too, and its wait says why. */
static void show_progress(struct accel_interrupt *interrupt, void *data)
{
	struct demo *demo = data;
	uint32_t percent;

	if (accel_interrupt_kind(interrupt) != ACCEL_INTERRUPT_SOFTWARE) {
		accel_interrupt_clear(interrupt);
		return;
	}
	percent = accel_interrupt_code(interrupt);
	accel_interrupt_clear_and_resume(interrupt);

	/* One core's report can overtake another's. */
	if (percent > demo->percent_shown) {
		demo->percent_shown = percent;
		printf(" %u%%", percent);
	}
}

static void open_demo(struct demo *demo, struct size size)
{
	size_t bytes = picture_bytes(size);

	check(accel_device_open(NULL, &demo->device));
	check(accel_program_load_embedded(demo->device, &demo_kernels, NULL, &demo->program));
	check(accel_group_alloc(demo->device, accel_device_core_count(demo->device), NULL,
				&demo->group));
	check(accel_group_set_handler(demo->group, show_progress, demo));
	check(accel_buffer_alloc(demo->device, bytes, ACCEL_MEM_DEVICE, NULL, &demo->in));
	check(accel_buffer_alloc(demo->device, bytes, ACCEL_MEM_DEVICE, NULL, &demo->out));
}

static void close_demo(struct demo *demo)
{
	accel_buffer_free(demo->out);
	accel_buffer_free(demo->in);
	accel_group_free(demo->group);
	accel_program_free(demo->program);
	accel_device_close(demo->device);
}

static void run_kernel(struct demo *demo, const char *name, const struct accel_arg *args,
		       size_t count)
{
	struct accel_kernel *kernel;
	int result;

	check(accel_program_find_kernel(demo->program, name, &kernel));
	printf("%s on %u cores:", name, accel_group_core_count(demo->group));
	demo->percent_shown = 0;
	result = accel_group_start(demo->group, kernel, args, count, NULL) ?:
			 accel_group_wait(demo->group, ACCEL_FOREVER);
	printf("\n");
	check(result);
}

static void draw(struct demo *demo, struct picture picture)
{
	struct accel_arg args[] = { ACCEL_ARG_BUFFER(demo->in), ACCEL_ARG_VALUE(picture.size) };

	run_kernel(demo, "draw", args, ACCEL_COUNT(args));
	check(accel_buffer_read(demo->in, 0, picture.pixels, picture_bytes(picture.size)));
}

/* The time covers the copies both ways and translating the kernel, which has not run before. */
static struct measurement filter_on_device(struct demo *demo, struct picture in, struct picture out)
{
	struct accel_counters before = { .size = sizeof(before) }, after = before;
	struct accel_arg args[] = {
		ACCEL_ARG_BUFFER(demo->in),
		ACCEL_ARG_BUFFER(demo->out),
		ACCEL_ARG_VALUE(in.size),
	};
	double start, seconds, translated, interpreted;

	check(accel_device_read_counters(demo->device, &before));
	start = now();
	check(accel_buffer_write(demo->in, 0, in.pixels, picture_bytes(in.size)));
	run_kernel(demo, "filter", args, ACCEL_COUNT(args));
	check(accel_buffer_read(demo->out, 0, out.pixels, picture_bytes(out.size)));
	seconds = now() - start;
	check(accel_device_read_counters(demo->device, &after));

	translated = after.translated_instructions - before.translated_instructions;
	interpreted = after.interpreted_instructions - before.interpreted_instructions;
	return (struct measurement){ seconds, translated / (translated + interpreted) };
}

static double filter_on_cpu(struct picture in, struct picture out)
{
	static struct workspace workspace;
	double start;

	printf("filter on the CPU...\n");
	start = now();
	for (uint32_t i = 0; i < tile_count(in.size); i++)
		filter_tile(in.pixels, out.pixels, in.size, tile_at(in.size, i), &workspace);
	return now() - start;
}

static void compare(struct picture device, struct picture cpu)
{
	size_t count = (size_t)cpu.size.width * cpu.size.height, different = 0;

	for (size_t i = 0; i < count; i++)
		different += !!memcmp(&device.pixels[i], &cpu.pixels[i], sizeof(struct pixel));
	if (different)
		errx(EXIT_FAILURE, "the device and the CPU differ in %zu of %zu pixels", different,
		     count);
	printf("the device and the CPU agree on all %u x %u pixels\n", cpu.size.width,
	       cpu.size.height);
}

static void usage(FILE *stream)
{
	fprintf(stream,
		"Usage: accel-demo [IN.png [OUT.png]]\n"
		"Blur a picture of up to %d megapixels and light up its edges, on the device and on\n"
		"the CPU. With no IN.png, a kernel draws one. OUT.png defaults to " DEFAULT_OUTPUT
		".\n",
		MAX_MEGAPIXELS);
}

static void check_arguments(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--help")) {
		usage(stdout);
		exit(EXIT_SUCCESS);
	}
	if (argc == 2 && !strcmp(argv[1], "--version")) {
		puts("accel-demo " RVACCEL_VERSION);
		exit(EXIT_SUCCESS);
	}
	if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
		usage(stderr);
		exit(2);
	}
}

static bool same_file(const char *first, const char *second)
{
	struct stat a, b;

	return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

int main(int argc, char **argv)
{
	const char *input = argc > 1 ? argv[1] : NULL;
	const char *output = argc > 2 ? argv[2] : DEFAULT_OUTPUT;
	struct picture in, from_device, from_cpu;
	struct measurement device;
	struct demo demo = { 0 };
	double cpu_seconds;

	check_arguments(argc, argv);
	if (input && same_file(input, output))
		errx(EXIT_FAILURE, "the output would overwrite the input %s; name another", input);
	picture_check_writable(output);
	in = input ? picture_read(input) : picture_alloc(DRAWN_SIZE);
	from_device = picture_alloc(in.size);
	from_cpu = picture_alloc(in.size);
	setvbuf(stdout, NULL, _IONBF, 0);

	open_demo(&demo, in.size);
	if (!input)
		draw(&demo, in);
	device = filter_on_device(&demo, in, from_device);
	close_demo(&demo);
	cpu_seconds = filter_on_cpu(in, from_cpu);
	compare(from_device, from_cpu);

	printf("device: %.3f s with copies and translation; %.1f%% of instructions ran translated\n",
	       device.seconds, 100 * device.translated_share);
	printf("CPU:    %.3f s on one thread\n", cpu_seconds);
	printf("speed-up: %.1fx\n", cpu_seconds / device.seconds);

	picture_write(from_device, output);
	printf("wrote %s\n", output);
	free(from_cpu.pixels);
	free(from_device.pixels);
	free(in.pixels);
	return EXIT_SUCCESS;
}
