/* SPDX-License-Identifier: MIT */
/* Runs a random kernel in several shapes and in a group, and compares it with the reference. */
#ifndef RANDOM_COMPARE_H
#define RANDOM_COMPARE_H

#include <sys/param.h>

#include "grid_rig.h"

#include "program.h"

#define SHARED_SIZE (SHARED_ARRAYS * ACCEL_MAX_BLOCK_THREADS * sizeof(uint32_t))
#define GROUP_CORES 2

enum shape {
	WHOLE_WARPS,
	ANY_ROW,
	CUT_BOXES,
	GROUP,
	SHAPES
};

static size_t between(uint64_t *state, size_t least, size_t most)
{
	return least + next_random(state) % (most - least + 1);
}

static struct accel_launch_config choose_launch(enum shape shape, uint64_t *state)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(GROUP_CORES));
	struct accel_dim3 *block = &config.block, *size = &config.global_size;

	*block = ACCEL_1D(1);
	config.shared_size = SHARED_SIZE;
	if (shape == WHOLE_WARPS) {
		block->x = ACCEL_WARP_SIZE << (between(state, 0, 15) ? between(state, 0, 2) : 5);
		size->x = 2 * block->x;
	} else if (shape == ANY_ROW) {
		/* With more blocks than cores, some run where another has left its state. */
		block->x = between(state, 1, 70);
		size->x = between(state, 1, block->x < 40 ? 20 : 3) * block->x;
		size->x -= between(state, 0, block->x - 1);
	} else if (shape == CUT_BOXES) {
		block->x = between(state, 0, 2) ? between(state, 1, 12) : 8 << between(state, 0, 2);
		block->y = between(state, 1, 5);
		block->z = between(state, 1, 3);
		size->x = between(state, block->x, 2 * block->x);
		size->y = between(state, block->y, 2 * block->y);
		size->z = between(state, 1, block->z + 1);
	}
	return config;
}

static struct accel_dim3 grid_of(const struct accel_launch_config *config)
{
	return ACCEL_3D(howmany(config->global_size.x, config->block.x),
			howmany(config->global_size.y, config->block.y),
			howmany(config->global_size.z, config->block.z));
}

static uint32_t *reference_output(const struct kernel *kernel, const struct arguments *arguments,
				  const struct accel_launch_config *config)
{
	const struct accel_dim3 grid = grid_of(config), block = config->block;
	const struct accel_dim3 size = config->global_size;
	const size_t blocks = grid.x * grid.y * grid.z, threads = block.x * block.y * block.z;
	uint32_t *output = g_new0(uint32_t, blocks *threads);

	for (size_t i = 0; i < blocks; i++)
		interpret_block(kernel, arguments, i, block,
				ACCEL_3D(size.x - i % grid.x * block.x,
					 size.y - i / grid.x % grid.y * block.y,
					 size.z - i / grid.x / grid.y * block.z),
				output + i * threads);
	return output;
}

/* Returns what went wrong, or NULL. */
static const char *find_difference(const struct kernel *kernel, const struct arguments *arguments,
				   const struct accel_launch_config *config, bool in_group)
{
	const struct accel_dim3 grid = grid_of(config), block = config->block;
	const size_t blocks = grid.x * grid.y * grid.z, threads = block.x * block.y * block.z;
	g_autofree uint32_t *expected = reference_output(kernel, arguments, config);
	struct accel_buffer *buffers[] = {
		rig_buffer(rig, blocks * threads * sizeof(uint32_t), ACCEL_MEM_DEVICE),
		rig_buffer(rig, blocks * SHARED_SIZE, ACCEL_MEM_DEVICE),
		rig_buffer(rig, sizeof(arguments->input), ACCEL_MEM_DEVICE),
	};
	const struct accel_arg args[] = {
		ACCEL_ARG_BUFFER(buffers[0]),
		ACCEL_ARG_BUFFER(buffers[1]),
		ACCEL_ARG_BUFFER(buffers[2]),
		ACCEL_ARG_U32(arguments->scalar),
		ACCEL_ARG_BYTES(arguments->by_value, sizeof(arguments->by_value)),
	};
	struct accel_group *group = in_group ? rig_group(rig, GROUP_CORES) : NULL;
	const uint32_t *output = rig_map(buffers[0]);
	const char *name = kernel->function->name, *difference = NULL;

	memcpy(rig_map(buffers[2]), arguments->input, sizeof(arguments->input));
	if (group ? rig_run(rig, group, name, args, ACCEL_COUNT(args)) :
		    run_grid(rig, name, *config, args, ACCEL_COUNT(args)))
		difference = g_strdup(accel_last_error());
	for (size_t i = 0; i < blocks * threads && !difference; i++)
		if (output[i] != expected[i])
			difference = FORMAT("block %zu, rank %zu has %#x instead of %#x",
					    i / threads, i % threads, output[i], expected[i]);
	accel_group_free(group);
	for (size_t i = 0; i < ACCEL_COUNT(buffers); i++)
		accel_buffer_free(buffers[i]);
	return difference;
}

/* The rig has loaded the seed's kernel. */
static void compare_kernel(uint32_t seed)
{
	const struct kernel kernel = generate_kernel(seed);
	uint64_t state = seed;

	for (enum shape shape = 0; shape < SHAPES; shape++) {
		g_autofree struct arguments *arguments =
			random_bytes(sizeof(*arguments), next_random(&state));
		const struct accel_launch_config config = choose_launch(shape, &state);
		const struct accel_dim3 block = config.block, size = config.global_size;
		const char *difference =
			find_difference(&kernel, arguments, &config, shape == GROUP);

		EXPECT_EQ(NULL, difference);
		if (!difference)
			continue;
		TH_LOG("seed %u, %s of %zux%zux%zu threads in blocks of %zux%zux%zu, scalar %u: %s",
		       seed, shape == GROUP ? "group" : "grid", size.x, size.y, size.z, block.x,
		       block.y, block.z, arguments->scalar, difference);
		for (char **line = g_strsplit(kernel.source, "\n", 0); *line; line++)
			fprintf(TH_LOG_STREAM, "# %s\n", *line);
		return;
	}
}

#endif
