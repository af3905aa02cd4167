// SPDX-License-Identifier: MIT
/* Replaces an array of any length with its running sums: an inclusive scan. */
#include "../example.h"

#define COUNT 100003
#define BLOCK_SIZE 128

ACCEL_DECLARE_PROGRAM(scan_program);

static struct accel_device *device;
static struct accel_kernel *scan_blocks, *add_totals;

/* Scans each block, and then the blocks' totals in the same way. The stream keeps the order. */
static void scan(struct accel_buffer *values, size_t count)
{
	const size_t blocks = accel_block_count(count, BLOCK_SIZE);
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(BLOCK_SIZE));
	struct accel_buffer *totals;

	MUST(accel_buffer_alloc(device, blocks * sizeof(uint32_t), ACCEL_MEM_DEVICE, NULL,
				&totals));

	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(values), ACCEL_ARG_BUFFER(totals),
					  ACCEL_ARG_U64(count) };

	MUST(accel_launch(scan_blocks, &config, args, ACCEL_COUNT(args)));
	if (blocks > 1) {
		scan(totals, blocks);
		MUST(accel_launch(add_totals, &config, args, ACCEL_COUNT(args)));
	}
	/* The buffer's memory stays until the launches have finished. */
	accel_buffer_free(totals);
}

int main(void)
{
	static uint32_t values[COUNT], sums[COUNT];
	struct accel_program *program;
	struct accel_buffer *buffer;
	uint32_t expected = 0;
	size_t wrong = 0;

	for (size_t i = 0; i < COUNT; i++)
		values[i] = random() % 1000;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &scan_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "scan_blocks", &scan_blocks));
	MUST(accel_program_find_kernel(program, "add_totals", &add_totals));
	MUST(accel_buffer_alloc_copy(device, values, sizeof(values), ACCEL_MEM_DEVICE, NULL,
				     &buffer));

	scan(buffer, COUNT);
	MUST(accel_device_wait_idle(device, ACCEL_FOREVER));
	MUST(accel_buffer_read(buffer, 0, sums, sizeof(sums)));
	for (size_t i = 0; i < COUNT; i++) {
		expected += values[i];
		wrong += sums[i] != expected;
	}
	printf("%d running sums, %zu wrong\n", COUNT, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
