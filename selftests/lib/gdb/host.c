// SPDX-License-Identifier: MIT
/*
 * The program that GDB debugs. Its arguments are steps: load=FILE, group=KERNEL, grid=KERNEL,
 * queue=KERNEL (a grid on a new stream, not waited for), sync, which waits for that, abort=KERNEL (a
 * group's, which is given a moment), add=FILE (a further program, and then a file "added.N"), and
 * line, which waits for one on stdin.
 * Each kernel gets a buffer, which is printed after it, and 10. The status is how many failed.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "../../../examples/example.h"

#define CORES 3
#define WORDS 4
/* A time limit that must not apply while a kernel is being debugged. */
#define TIME_LIMIT_NS 1000
#define MOMENT_NS 200000000

static struct accel_device *device;
static struct accel_program *program;
static struct accel_group *group;

static int run(const char *how, const char *name)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(2), ACCEL_1D(2));
	struct accel_start_options options = { .size = sizeof(options),
					       .time_limit = TIME_LIMIT_NS };
	struct accel_kernel *kernel;
	struct accel_buffer *out;
	int words[WORDS], ret;

	MUST(accel_program_find_kernel(program, name, &kernel));
	MUST(accel_buffer_alloc(device, sizeof(words), ACCEL_MEM_DEVICE, NULL, &out));

	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(out), ACCEL_ARG_I32(10) };

	if (!strcmp(how, "queue")) {
		const struct accel_stream_options apart = { .size = sizeof(apart),
							    .flags = ACCEL_STREAM_NON_BLOCKING };

		MUST(accel_stream_create(device, &apart, &config.stream));
		return accel_launch(kernel, &config, args, ACCEL_COUNT(args));
	}
	if (!strcmp(how, "abort")) {
		MUST(accel_group_start(group, kernel, args, ACCEL_COUNT(args), NULL));
		accel_group_wait(group, MOMENT_NS);
		MUST(accel_group_abort(group));
		return accel_group_wait(group, ACCEL_FOREVER) == -ECANCELED ? 0 : -1;
	}
	config.flags = ACCEL_LAUNCH_WAIT;
	if (!strcmp(how, "grid"))
		ret = accel_launch(kernel, &config, args, ACCEL_COUNT(args));
	else
		ret = accel_group_start(group, kernel, args, ACCEL_COUNT(args), &options) ?:
			      accel_group_wait(group, ACCEL_FOREVER);
	if (ret) {
		printf("%s\n", accel_last_error());
		return ret;
	}
	MUST(accel_buffer_read(out, 0, words, sizeof(words)));
	printf("%s: %d %d %d %d\n", name, words[0], words[1], words[2], words[3]);
	return 0;
}

static void add_program(const char *path)
{
	static char marker[] = "added.0";
	struct accel_program *added;

	MUST(accel_program_load_file(device, path, NULL, &added));
	marker[sizeof(marker) - 2]++;
	close(creat(marker, 0600));
}

int main(int argc, char **argv)
{
	int failures = 0;

	setlinebuf(stdout);
	MUST(accel_device_open(NULL, &device));
	MUST(accel_group_alloc(device, CORES, NULL, &group));
	printf("open\n");
	for (int i = 1; i < argc; i++) {
		char *value = argv[i];
		const char *step = strsep(&value, "=");

		if (!strcmp(step, "load")) {
			accel_program_free(program);
			MUST(accel_program_load_file(device, value, NULL, &program));
		} else if (!strcmp(step, "add")) {
			add_program(value);
		} else if (!strcmp(step, "sync")) {
			if (accel_device_wait_idle(device, ACCEL_FOREVER) < 0)
				failures += puts(accel_last_error()) >= 0;
		} else if (!strcmp(step, "line")) {
			getchar();
		} else {
			failures += run(step, value) < 0;
		}
	}
	accel_device_close(device);
	return failures;
}
