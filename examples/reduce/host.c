// SPDX-License-Identifier: MIT
/* Finds a sum and a maximum with warp shuffles, by two instances of one C++ template. */
#include <inttypes.h>
#include <math.h>

#include "../example.h"

#define COUNT 300007
#define BLOCKS 37
#define BLOCK_SIZE 256

ACCEL_DECLARE_PROGRAM(reduce_program);

static struct accel_device *device;
static struct accel_program *program;

static void launch(const struct accel_kernel *kernel, size_t blocks, struct accel_buffer *in,
		   struct accel_buffer *out, size_t count, struct accel_arg identity)
{
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(BLOCK_SIZE));
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(in), ACCEL_ARG_BUFFER(out),
					  ACCEL_ARG_U64(count), identity };

	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
}

/* The first launch leaves an element for each block, and the second reduces those. */
static void reduce(const char *name, const void *values, size_t element_size,
		   struct accel_arg identity, void *result)
{
	struct accel_buffer *in, *partial, *out;
	struct accel_kernel *kernel;

	MUST(accel_program_find_kernel(program, name, &kernel));
	MUST(accel_buffer_alloc_copy(device, values, COUNT * element_size, ACCEL_MEM_DEVICE, NULL,
				     &in));
	MUST(accel_buffer_alloc(device, BLOCKS * element_size, ACCEL_MEM_DEVICE, NULL, &partial));
	MUST(accel_buffer_alloc(device, element_size, ACCEL_MEM_DEVICE, NULL, &out));

	launch(kernel, BLOCKS, in, partial, COUNT, identity);
	launch(kernel, 1, partial, out, BLOCKS, identity);
	MUST(accel_device_wait_idle(device, ACCEL_FOREVER));
	MUST(accel_buffer_read(out, 0, result, element_size));

	accel_buffer_free(out);
	accel_buffer_free(partial);
	accel_buffer_free(in);
}

int main(void)
{
	static int64_t integers[COUNT];
	static float reals[COUNT];
	int64_t sum, expected_sum = 0;
	float max, expected_max = -INFINITY;
	int wrong;

	for (size_t i = 0; i < COUNT; i++) {
		integers[i] = random();
		reals[i] = (float)-random();
		expected_sum += integers[i];
		expected_max = fmaxf(expected_max, reals[i]);
	}

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &reduce_program, NULL, &program));
	reduce("reduce<Sum, long>", integers, sizeof(sum), ACCEL_ARG_I64(0), &sum);
	reduce("reduce<Max, float>", reals, sizeof(max), ACCEL_ARG_F32(-INFINITY), &max);
	wrong = (sum != expected_sum) + (max != expected_max);
	printf("sum %" PRId64 " and maximum %g of %d values, %d wrong\n", sum, max, COUNT, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
