// SPDX-License-Identifier: MIT
/* Profiles two kernels that compute the same sums, to show why one is faster. */
#include <inttypes.h>
#include <string.h>

#include "../example.h"
#include "profile.h"

#define RUNS 16

ACCEL_DECLARE_PROGRAM(profile_program);

static struct accel_device *device;
static struct accel_program *program;
static struct accel_buffer *values;
static uint32_t expected[RUNS];
static int wrong;

/* Prints the kernel's report, checks its sums, and returns its figures. */
static struct accel_profile_figures measure(const char *name, struct accel_launch_config config)
{
	const struct accel_profile_options exact = { sizeof(exact), ACCEL_PROFILE_COUNT };
	struct accel_profile_figures total = { .size = sizeof(total) };
	struct accel_kernel *kernel;
	struct accel_buffer *out;
	uint32_t sums[RUNS];

	MUST(accel_program_find_kernel(program, name, &kernel));
	MUST(accel_buffer_alloc(device, sizeof(sums), ACCEL_MEM_DEVICE, NULL, &out));

	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(values), ACCEL_ARG_BUFFER(out) };

	MUST(accel_profile_create(device, &exact, &config.profile));
	config.flags = ACCEL_LAUNCH_WAIT;
	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	MUST(accel_profile_print(config.profile, stdout));
	MUST(accel_profile_get_total(config.profile, &total));
	accel_profile_free(config.profile);
	putchar('\n');

	MUST(accel_buffer_read(out, 0, sums, sizeof(sums)));
	accel_buffer_free(out);
	wrong += memcmp(sums, expected, sizeof(sums)) != 0;
	/* Each kernel should read every value once, besides a few constants, and write every sum. */
	wrong += total.device.loaded / accel_buffer_size(values) != 1;
	wrong += total.device.stored != sizeof(sums);
	return total;
}

int main(void)
{
	static uint32_t data[RUNS][RUN_LENGTH];
	struct accel_profile_figures tree, loop;

	for (size_t run = 0; run < RUNS; run++) {
		for (size_t i = 0; i < RUN_LENGTH; i++) {
			data[run][i] = random();
			expected[run] += data[run][i];
		}
	}
	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &profile_program, NULL, &program));
	MUST(accel_buffer_alloc_copy(device, data, sizeof(data), ACCEL_MEM_DEVICE, NULL, &values));

	tree = measure("sum_by_tree", accel_launch_grid(ACCEL_1D(RUNS), ACCEL_1D(RUN_LENGTH)));
	loop = measure("sum_by_loop", accel_launch_grid(ACCEL_1D(RUNS), ACCEL_1D(1)));
	wrong += loop.instructions >= tree.instructions;
	wrong += !tree.vmem.stored || loop.vmem.stored;
	printf("The tree retires %.1f times as many instructions, and stores %" PRIu64
	       " bytes in VMEM. %d wrong\n",
	       (double)tree.instructions / loop.instructions, tree.vmem.stored, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
