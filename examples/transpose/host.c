// SPDX-License-Identifier: MIT
/* Transposes a matrix whose sides are not whole tiles. */
#include "../example.h"
#include "transpose.h"

#define ROWS 1001
#define COLUMNS 643

ACCEL_DECLARE_PROGRAM(transpose_program);

int main(void)
{
	static uint32_t matrix[ROWS][COLUMNS], transposed[COLUMNS][ROWS];
	struct accel_launch_config config =
		accel_launch_grid(ACCEL_2D(accel_block_count(COLUMNS, TILE),
					   accel_block_count(ROWS, TILE)),
				  ACCEL_2D(TILE, BLOCK_ROWS));
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_buffer *in, *out;
	size_t wrong = 0;

	for (uint32_t row = 0; row < ROWS; row++)
		for (uint32_t column = 0; column < COLUMNS; column++)
			matrix[row][column] = 1 + row * COLUMNS + column;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &transpose_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "transpose", &kernel));
	MUST(accel_buffer_alloc_copy(device, matrix, sizeof(matrix), ACCEL_MEM_DEVICE, NULL, &in));
	MUST(accel_buffer_alloc(device, sizeof(transposed), ACCEL_MEM_DEVICE, NULL, &out));

	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(in), ACCEL_ARG_BUFFER(out),
					  ACCEL_ARG_U64(ROWS), ACCEL_ARG_U64(COLUMNS) };

	config.flags = ACCEL_LAUNCH_WAIT;
	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	MUST(accel_buffer_read(out, 0, transposed, sizeof(transposed)));
	for (size_t row = 0; row < ROWS; row++)
		for (size_t column = 0; column < COLUMNS; column++)
			wrong += transposed[column][row] != matrix[row][column];
	printf("%d x %d transposed, %zu wrong\n", ROWS, COLUMNS, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
