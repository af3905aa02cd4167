// SPDX-License-Identifier: MIT
/*
 * Runs an int8 network with random weights: convolution and ReLU, max pooling, and a dense layer.
 * All cores share each layer, and what passes between layers stays in SRAM.
 */
#include "../example.h"
#include "network.h"

ACCEL_DECLARE_PROGRAM(network_program);

static int8_t picture[PICTURE_SIDE][PICTURE_SIDE][CHANNELS];
static int8_t filters[FILTERS][TAPS][TAPS][CHANNELS];
static int8_t weights[CLASSES][FEATURES];

/* The CPU's results. */
static int8_t map[MAP_SIDE][MAP_SIDE][FILTERS];
static int8_t pooled[POOLED_SIDE][POOLED_SIDE][FILTERS];
static int32_t scores[CLASSES];

static struct accel_device *device;
static struct accel_program *program;
static struct accel_group *group;

/* Step n reads the in_size bytes at n * in_advance, and writes the out_size at n * out_size. */
struct layer {
	const char *kernel;
	int32_t steps;
	struct accel_buffer *resident, *in, *out;
	int32_t resident_size, in_size, in_advance, out_size;
	const void *expected;
};

static void randomize(void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)data)[i] = (uint8_t)random();
}

static int8_t convolve_on_cpu(size_t y, size_t x, size_t filter)
{
	int32_t sum = 0;

	for (size_t i = 0; i < TAPS; i++) {
		for (size_t j = 0; j < TAPS; j++) {
			for (size_t c = 0; c < CHANNELS; c++)
				sum += filters[filter][i][j][c] * picture[y + i][x + j][c];
		}
	}
	sum = sum < 0 ? 0 : sum / (1 << SCALE_SHIFT);
	return (int8_t)(sum < INT8_MAX ? sum : INT8_MAX);
}

static void run_on_cpu(void)
{
	const int8_t *features = (const int8_t *)pooled;

	for (size_t y = 0; y < MAP_SIDE; y++) {
		for (size_t x = 0; x < MAP_SIDE; x++) {
			for (size_t filter = 0; filter < FILTERS; filter++) {
				map[y][x][filter] = convolve_on_cpu(y, x, filter);
				if (map[y][x][filter] > pooled[y / POOL][x / POOL][filter])
					pooled[y / POOL][x / POOL][filter] = map[y][x][filter];
			}
		}
	}
	for (size_t label = 0; label < CLASSES; label++) {
		for (size_t i = 0; i < FEATURES; i++)
			scores[label] += weights[label][i] * features[i];
	}
}

/* All cores take equally many steps, which may run past the data: pad by a step for each core. */
static struct accel_buffer *allocate(enum accel_memory memory, const void *data, size_t size,
				     size_t step_size)
{
	const size_t padding = accel_group_core_count(group) * step_size;
	struct accel_buffer *buffer;

	MUST(accel_buffer_alloc(device, size + padding, memory, NULL, &buffer));
	if (data)
		MUST(accel_buffer_write(buffer, 0, data, size));
	return buffer;
}

static uint64_t find_vmem(const char *name)
{
	uint64_t address;

	MUST(accel_program_find_vmem(program, name, &address, NULL));
	return address;
}

/* A pointer to each core's own share of a buffer. */
static struct accel_pointer *share_out(const struct accel_buffer *buffer, size_t share_size)
{
	struct accel_pointer *pointer;

	MUST(accel_pointer_create(device, &pointer));
	for (unsigned int core = 0; core < accel_group_core_count(group); core++)
		MUST(accel_pointer_bind_core(pointer, core,
					     accel_buffer_address(buffer) + core * share_size));
	return pointer;
}

static void add_resident_load(struct accel_sequence *loads, const struct layer *layer)
{
	const struct accel_tile_transfer load = {
		.size = sizeof(load),
		.width = layer->resident_size,
		.mode = ACCEL_MODE_CONTINUOUS,
		.source = { .address = accel_buffer_address(layer->resident) },
		.destination = { .address = find_vmem("resident") },
	};

	MUST(accel_sequence_add(loads, &load));
}

static void run_layer(const struct layer *layer)
{
	const int32_t share =
		(int32_t)accel_block_count(layer->steps, accel_group_core_count(group));
	struct accel_pointer *in = share_out(layer->in, share * layer->in_advance);
	struct accel_pointer *out = share_out(layer->out, share * layer->out_size);
	const struct accel_tile_transfer load = {
		.size = sizeof(load),
		.width = layer->in_size,
		.mode = ACCEL_MODE_TILE,
		.source = { .base = in, .dims = { { share, layer->in_advance } } },
		.destination = { .address = find_vmem("tile_in"), .dims = { { share, 0 } } },
	};
	const struct accel_tile_transfer store = {
		.size = sizeof(store),
		.width = layer->out_size,
		.mode = ACCEL_MODE_TILE,
		.source = { .address = find_vmem("tile_out"), .dims = { { share, 0 } } },
		.destination = { .base = out, .dims = { { share, layer->out_size } } },
	};
	struct accel_sequence *loads, *stores;
	struct accel_kernel *kernel;

	MUST(accel_sequence_create(device, NULL, &loads));
	MUST(accel_sequence_create(device, NULL, &stores));
	if (layer->resident)
		add_resident_load(loads, layer);
	MUST(accel_sequence_add(loads, &load));
	MUST(accel_sequence_add(stores, &store));

	const struct accel_arg args[] = { ACCEL_ARG_SEQUENCE(loads), ACCEL_ARG_SEQUENCE(stores),
					  ACCEL_ARG_U32(share) };

	MUST(accel_program_find_kernel(program, layer->kernel, &kernel));
	MUST(accel_group_start(group, kernel, args, ACCEL_COUNT(args), NULL));
	MUST(accel_group_wait(group, ACCEL_FOREVER));

	accel_sequence_free(stores);
	accel_sequence_free(loads);
	accel_pointer_free(out);
	accel_pointer_free(in);
}

static size_t count_wrong(const struct layer *layer)
{
	const uint8_t *expected = layer->expected;
	size_t wrong = 0;
	void *out;

	MUST(accel_buffer_map(layer->out, &out));
	for (int32_t i = 0; i < layer->steps * layer->out_size; i++)
		wrong += ((const uint8_t *)out)[i] != expected[i];
	return wrong;
}

static size_t run_network(void)
{
	struct accel_buffer *map_buffer =
		allocate(ACCEL_MEM_SRAM, NULL, sizeof(map), POOL * sizeof(map[0]));
	struct accel_buffer *pooled_buffer =
		allocate(ACCEL_MEM_SRAM, NULL, sizeof(pooled), sizeof(pooled[0]));
	const struct layer layers[] = {
		{
			.kernel = "convolution",
			.steps = MAP_SIDE,
			.resident = allocate(ACCEL_MEM_DEVICE, filters, sizeof(filters), 0),
			.resident_size = sizeof(filters),
			.in = allocate(ACCEL_MEM_HOST, picture, sizeof(picture),
				       sizeof(picture[0])),
			.in_size = TAPS * sizeof(picture[0]),
			.in_advance = sizeof(picture[0]),
			.out = map_buffer,
			.out_size = sizeof(map[0]),
			.expected = map,
		},
		{
			.kernel = "pooling",
			.steps = POOLED_SIDE,
			.in = map_buffer,
			.in_size = POOL * sizeof(map[0]),
			.in_advance = POOL * sizeof(map[0]),
			.out = pooled_buffer,
			.out_size = sizeof(pooled[0]),
			.expected = pooled,
		},
		{
			.kernel = "dense",
			.steps = CLASSES,
			.resident = pooled_buffer,
			.resident_size = sizeof(pooled),
			.in = allocate(ACCEL_MEM_DEVICE, weights, sizeof(weights),
				       sizeof(weights[0])),
			.in_size = sizeof(weights[0]),
			.in_advance = sizeof(weights[0]),
			.out = allocate(ACCEL_MEM_HOST, NULL, sizeof(scores), sizeof(scores[0])),
			.out_size = sizeof(scores[0]),
			.expected = scores,
		},
	};
	size_t wrong = 0;

	for (size_t i = 0; i < ACCEL_COUNT(layers); i++) {
		run_layer(&layers[i]);
		wrong += count_wrong(&layers[i]);
	}
	return wrong;
}

int main(void)
{
	size_t wrong;

	randomize(picture, sizeof(picture));
	randomize(filters, sizeof(filters));
	randomize(weights, sizeof(weights));
	run_on_cpu();

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &network_program, NULL, &program));
	MUST(accel_group_alloc(device, accel_device_core_count(device), NULL, &group));
	wrong = run_network();
	printf("convolution, pooling and dense on %u cores, %zu bytes wrong\n",
	       accel_group_core_count(group), wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
