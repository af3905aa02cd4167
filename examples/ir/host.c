// SPDX-License-Identifier: MIT
/* Adds up an array with a kernel that is written in LLVM IR. */
#include <inttypes.h>

#include "../example.h"

#define COUNT 100003
#define BLOCK_SIZE 1024

ACCEL_DECLARE_PROGRAM(ir_program);

int main(void)
{
	static int64_t values[COUNT];
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_buffer *in, *total;
	int64_t sum = 0, expected = 0;

	for (size_t i = 0; i < COUNT; i++) {
		values[i] = random();
		expected += values[i];
	}

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &ir_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "sum", &kernel));
	MUST(accel_buffer_alloc_copy(device, values, sizeof(values), ACCEL_MEM_DEVICE, NULL, &in));
	MUST(accel_buffer_alloc_copy(device, &sum, sizeof(sum), ACCEL_MEM_DEVICE, NULL, &total));

	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D((COUNT + BLOCK_SIZE - 1) / BLOCK_SIZE),
				  ACCEL_1D(BLOCK_SIZE));
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(in), ACCEL_ARG_U64(COUNT),
					  ACCEL_ARG_BUFFER(total) };

	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	MUST(accel_buffer_read(total, 0, &sum, sizeof(sum)));
	printf("sum %" PRId64 " of %d values, %d wrong\n", sum, COUNT, sum != expected);

	accel_device_close(device);
	return sum != expected ? EXIT_FAILURE : EXIT_SUCCESS;
}
