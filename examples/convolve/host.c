// SPDX-License-Identifier: MIT
/* Convolves a picture whose tiles, with their halos, stream through two buffers in VMEM. */
#include "../example.h"
#include "convolve.h"

ACCEL_DECLARE_PROGRAM(convolve_program);

static uint8_t in[HEIGHT + HALO][WIDTH + HALO];
static int32_t out[HEIGHT][WIDTH];
static struct filter filter;

static void make_input(void)
{
	for (size_t y = 0; y < HEIGHT + HALO; y++) {
		for (size_t x = 0; x < WIDTH + HALO; x++)
			in[y][x] = (uint8_t)random();
	}
	for (size_t i = 0; i < TAPS; i++) {
		for (size_t j = 0; j < TAPS; j++)
			filter.weights[i][j] = (int8_t)random();
	}
}

static size_t count_wrong(void)
{
	size_t wrong = 0;

	for (size_t y = 0; y < HEIGHT; y++) {
		for (size_t x = 0; x < WIDTH; x++) {
			int32_t sum = 0;

			for (size_t i = 0; i < TAPS; i++) {
				for (size_t j = 0; j < TAPS; j++)
					sum += filter.weights[i][j] * in[y + i][x + j];
			}
			wrong += out[y][x] != sum;
		}
	}
	return wrong;
}

/* These describe the top strip, and the kernel moves them down the picture. */
static void describe_loads(struct accel_sequence *loads, uint64_t picture, uint64_t tiles)
{
	const int32_t width = TILE_WIDTH + HALO, height = TILE_HEIGHT + HALO;
	const struct accel_tile_transfer whole = {
		.size = sizeof(whole),
		.width = width,
		.height = height,
		.mode = ACCEL_MODE_TILE,
		/*
		 * The source advances by less than a tile's width, so neighbours share their halos.
		 */
		.source = { .address = picture,
			    .pitch = sizeof(in[0]),
			    .dims = { { WHOLE_TILES, TILE_WIDTH } } },
		/* One buffer, then the other, and back to the first. */
		.destination = { .address = tiles,
				 .pitch = width,
				 .dims = { { 2, width * height }, { WHOLE_TILES / 2, 0 } } },
	};
	const struct accel_tile_transfer edge = {
		.size = sizeof(edge),
		.width = EDGE_WIDTH + HALO,
		.height = height,
		.mode = ACCEL_MODE_TILE,
		.source = { .address = picture + WIDTH - EDGE_WIDTH, .pitch = sizeof(in[0]) },
		.destination = { .address = tiles, .pitch = width },
	};

	MUST(accel_sequence_add(loads, &whole));
	MUST(accel_sequence_add(loads, &edge));
}

static void describe_stores(struct accel_sequence *stores, uint64_t tiles, uint64_t picture)
{
	const int32_t pixel = sizeof(out[0][0]), width = TILE_WIDTH * pixel;
	const struct accel_tile_transfer whole = {
		.size = sizeof(whole),
		.width = width,
		.height = TILE_HEIGHT,
		.mode = ACCEL_MODE_TILE,
		.source = { .address = tiles,
			    .pitch = width,
			    .dims = { { 2, width * TILE_HEIGHT }, { WHOLE_TILES / 2, 0 } } },
		.destination = { .address = picture,
				 .pitch = sizeof(out[0]),
				 .dims = { { WHOLE_TILES, width } } },
	};
	const struct accel_tile_transfer edge = {
		.size = sizeof(edge),
		.width = EDGE_WIDTH * pixel,
		.height = TILE_HEIGHT,
		.mode = ACCEL_MODE_TILE,
		.source = { .address = tiles, .pitch = width },
		.destination = { .address = picture + WHOLE_TILES * width,
				 .pitch = sizeof(out[0]) },
	};

	MUST(accel_sequence_add(stores, &whole));
	MUST(accel_sequence_add(stores, &edge));
}

int main(void)
{
	struct accel_buffer *in_buffer, *out_buffer;
	struct accel_sequence *loads, *stores;
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_group *group;
	uint64_t in_tiles, out_tiles;
	size_t wrong;

	make_input();
	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &convolve_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "convolve", &kernel));
	MUST(accel_program_find_vmem(program, "in_tiles", &in_tiles, NULL));
	MUST(accel_program_find_vmem(program, "out_tiles", &out_tiles, NULL));
	MUST(accel_buffer_alloc_copy(device, in, sizeof(in), ACCEL_MEM_DEVICE, NULL, &in_buffer));
	MUST(accel_buffer_alloc(device, sizeof(out), ACCEL_MEM_DEVICE, NULL, &out_buffer));
	MUST(accel_group_alloc(device, accel_device_core_count(device), NULL, &group));

	MUST(accel_sequence_create(device, NULL, &loads));
	MUST(accel_sequence_create(device, NULL, &stores));
	describe_loads(loads, accel_buffer_address(in_buffer), in_tiles);
	describe_stores(stores, out_tiles, accel_buffer_address(out_buffer));

	const struct accel_arg args[] = {
		ACCEL_ARG_SEQUENCE(loads),   ACCEL_ARG_SEQUENCE(stores),
		ACCEL_ARG_BUFFER(in_buffer), ACCEL_ARG_BUFFER(out_buffer),
		ACCEL_ARG_VALUE(filter),
	};

	MUST(accel_group_start(group, kernel, args, ACCEL_COUNT(args), NULL));
	MUST(accel_group_wait(group, ACCEL_FOREVER));
	MUST(accel_buffer_read(out_buffer, 0, out, sizeof(out)));
	wrong = count_wrong();
	printf("%d x %d pixels in tiles of %d x %d, %zu wrong\n", WIDTH, HEIGHT, TILE_WIDTH,
	       TILE_HEIGHT, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
