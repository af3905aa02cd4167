// SPDX-License-Identifier: MIT
/* Multiplies two matrices, tile by tile through shared memory. */
#include "../example.h"
#include "matmul.h"

#define ROWS 131
#define COLUMNS 97
#define DEPTH 203

ACCEL_DECLARE_PROGRAM(matmul_program);

static float a[ROWS][DEPTH], b[DEPTH][COLUMNS], c[ROWS][COLUMNS];

/* Small whole numbers, whose sums are exact in any order. */
static void make_input(void)
{
	for (size_t k = 0; k < DEPTH; k++) {
		for (size_t row = 0; row < ROWS; row++)
			a[row][k] = (float)(random() % 19 - 9);
		for (size_t column = 0; column < COLUMNS; column++)
			b[k][column] = (float)(random() % 19 - 9);
	}
}

static size_t count_wrong(void)
{
	size_t wrong = 0;

	for (size_t row = 0; row < ROWS; row++) {
		for (size_t column = 0; column < COLUMNS; column++) {
			float sum = 0;

			for (size_t k = 0; k < DEPTH; k++)
				sum += a[row][k] * b[k][column];
			wrong += c[row][column] != sum;
		}
	}
	return wrong;
}

int main(void)
{
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_2D(accel_block_count(COLUMNS, TILE),
					   accel_block_count(ROWS, TILE)),
				  ACCEL_2D(TILE, TILE));
	struct accel_buffer *a_buffer, *b_buffer, *c_buffer;
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	size_t wrong;

	make_input();
	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &matmul_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "matmul", &kernel));
	MUST(accel_buffer_alloc_copy(device, a, sizeof(a), ACCEL_MEM_DEVICE, NULL, &a_buffer));
	MUST(accel_buffer_alloc_copy(device, b, sizeof(b), ACCEL_MEM_DEVICE, NULL, &b_buffer));
	MUST(accel_buffer_alloc(device, sizeof(c), ACCEL_MEM_DEVICE, NULL, &c_buffer));

	const struct accel_arg args[] = {
		ACCEL_ARG_BUFFER(a_buffer), ACCEL_ARG_BUFFER(b_buffer), ACCEL_ARG_BUFFER(c_buffer),
		ACCEL_ARG_U64(ROWS),	    ACCEL_ARG_U64(COLUMNS),	ACCEL_ARG_U64(DEPTH),
	};

	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	MUST(accel_device_wait_idle(device, ACCEL_FOREVER));
	MUST(accel_buffer_read(c_buffer, 0, c, sizeof(c)));
	wrong = count_wrong();
	printf("%d x %d times %d x %d, %zu wrong\n", ROWS, DEPTH, DEPTH, COLUMNS, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
