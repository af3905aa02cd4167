// SPDX-License-Identifier: MIT
/* Counts how often each byte occurs, with atomic operations on shared and global memory. */
#include "../example.h"
#include "histogram.h"

#define COUNT 1000003
#define BLOCKS 61
#define BLOCK_SIZE 96

ACCEL_DECLARE_PROGRAM(histogram_program);

int main(void)
{
	static uint8_t bytes[COUNT];
	struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(BLOCKS), ACCEL_1D(BLOCK_SIZE));
	uint32_t bins[BINS], expected[BINS] = { 0 };
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_buffer *in, *out;
	size_t wrong = 0;

	for (size_t i = 0; i < COUNT; i++) {
		bytes[i] = (uint8_t)random();
		expected[bytes[i]]++;
	}

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &histogram_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "histogram", &kernel));
	MUST(accel_buffer_alloc_copy(device, bytes, sizeof(bytes), ACCEL_MEM_DEVICE, NULL, &in));
	/* A new buffer holds zeroes. */
	MUST(accel_buffer_alloc(device, sizeof(bins), ACCEL_MEM_DEVICE, NULL, &out));

	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(in), ACCEL_ARG_U64(COUNT),
					  ACCEL_ARG_BUFFER(out) };

	config.flags = ACCEL_LAUNCH_WAIT;
	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	MUST(accel_buffer_read(out, 0, bins, sizeof(bins)));
	for (size_t bin = 0; bin < BINS; bin++)
		wrong += bins[bin] != expected[bin];
	printf("%d bytes in %d bins, %zu wrong\n", COUNT, BINS, wrong);

	accel_buffer_free(out);
	accel_buffer_free(in);
	accel_program_free(program);
	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
