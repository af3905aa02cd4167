// SPDX-License-Identifier: MIT
#include "program/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/error.h"

/* For blocks that the library chooses: several for each core, so that the load evens out. */
#define CHOSEN_BLOCK_THREADS 256
#define CHOSEN_BLOCKS_PER_CORE 4

_Static_assert(ACCEL_WARP_SIZE == RVACCEL_WARP_SIZE, "the public header cannot include uapi");

static const size_t max_block[AXES] = { ACCEL_MAX_BLOCK_X, ACCEL_MAX_BLOCK_Y, ACCEL_MAX_BLOCK_Z };
static const size_t max_grid[AXES] = { ACCEL_MAX_GRID_X, ACCEL_MAX_GRID_Y, ACCEL_MAX_GRID_Z };

static size_t along(struct accel_dim3 dim, int axis)
{
	return (size_t[AXES]){ dim.x, dim.y, dim.z }[axis];
}

static struct accel_dim3 from_axes(const size_t values[AXES])
{
	return ACCEL_3D(values[0], values[1], values[2]);
}

static bool is_given(struct accel_dim3 dim)
{
	return dim.x || dim.y || dim.z;
}

static int check_axes(const char *what, struct accel_dim3 dim, const size_t limits[AXES])
{
	for (int axis = 0; axis < AXES; axis++) {
		if (!along(dim, axis) || along(dim, axis) > limits[axis])
			return fail(EINVAL, "the %s is %zu along %c, but must be from 1 to %zu",
				    what, along(dim, axis), 'x' + axis, limits[axis]);
	}
	return 0;
}

static int check_block(struct accel_dim3 block)
{
	int ret = check_axes("block", block, max_block);

	if (!ret && block.x * block.y * block.z > ACCEL_MAX_BLOCK_THREADS)
		return fail(EINVAL,
			    "a block of (%zu, %zu, %zu) has %zu threads, and the limit is %d",
			    block.x, block.y, block.z, block.x * block.y * block.z,
			    ACCEL_MAX_BLOCK_THREADS);
	return ret;
}

static struct accel_dim3 choose_block(struct accel_dim3 threads, unsigned int cores)
{
	size_t room = CHOSEN_BLOCK_THREADS, block[AXES];
	double total = (double)threads.x * (double)threads.y * (double)threads.z;

	while (room > 1 && total < (double)room * cores * CHOSEN_BLOCKS_PER_CORE)
		room /= 2;
	for (int axis = 0; axis < AXES; axis++) {
		block[axis] = MAX(1, MIN(MIN(room, max_block[axis]), along(threads, axis)));
		room /= block[axis];
	}
	return from_axes(block);
}

/* A global size is bound only by what the device counts blocks in. */
static int cover_global_size(const struct accel_launch_config *config, unsigned int cores,
			     struct accel_dim3 *block, struct accel_dim3 *blocks)
{
	size_t limits[AXES], counts[AXES];
	int ret;

	if (is_given(config->grid))
		return fail(EINVAL, "the configuration has both a grid and a global size");
	if (!is_given(*block))
		*block = choose_block(config->global_size, cores);
	ret = check_block(*block);
	if (ret)
		return ret;
	for (int axis = 0; axis < AXES; axis++) {
		limits[axis] = along(*block, axis) * UINT32_MAX;
		counts[axis] =
			accel_block_count(along(config->global_size, axis), along(*block, axis));
	}
	*blocks = from_axes(counts);
	return check_axes("global size", config->global_size, limits);
}

int shape_from_config(const struct accel_launch_config *config, unsigned int cores,
		      struct rvaccel_grid *grid)
{
	struct accel_dim3 block = config->block, blocks = config->grid;
	int64_t threads = 1;
	int ret;

	if (is_given(config->global_size))
		ret = cover_global_size(config, cores, &block, &blocks);
	else
		ret = check_axes("grid", blocks, max_grid) ?: check_block(block);
	if (ret)
		return ret;

	*grid = (struct rvaccel_grid){ 0 };
	for (int axis = 0; axis < AXES; axis++) {
		const uint64_t whole = (uint64_t)along(blocks, axis) * along(block, axis);

		grid->blocks[axis] = along(blocks, axis);
		grid->block_size[axis] = along(block, axis);
		grid->global_size[axis] = along(config->global_size, axis) ?: whole;
		grid->global_offset[axis] = along(config->global_offset, axis);
		if (grid->global_offset[axis] > UINT64_MAX - whole)
			return fail(EINVAL,
				    "the global offset %" PRIu64 " makes indices along %c overflow",
				    grid->global_offset[axis], 'x' + axis);
		if (__builtin_mul_overflow(threads, whole, &threads))
			return fail(
				EINVAL,
				"(%zu, %zu, %zu) blocks of (%zu, %zu, %zu) are more than the limit of %" PRId64
				" threads",
				blocks.x, blocks.y, blocks.z, block.x, block.y, block.z,
				ACCEL_MAX_GRID_THREADS);
	}
	return 0;
}

uint32_t shape_block_threads(const struct rvaccel_grid *grid)
{
	return grid->block_size[0] * grid->block_size[1] * grid->block_size[2];
}

uint64_t shape_block_count(const struct rvaccel_grid *grid)
{
	return (uint64_t)grid->blocks[0] * grid->blocks[1] * grid->blocks[2];
}

static struct accel_dim3 unflatten(uint64_t number, const uint32_t size[AXES])
{
	return ACCEL_3D(number % size[0], number / size[0] % size[1], number / size[0] / size[1]);
}

void shape_locate(const struct rvaccel_grid *grid, uint64_t number, struct accel_dim3 *block,
		  struct accel_dim3 *thread)
{
	*block = unflatten(number / shape_block_threads(grid), grid->blocks);
	*thread = unflatten(number % shape_block_threads(grid), grid->block_size);
}

size_t accel_block_count(size_t threads, size_t block_size)
{
	return block_size ? threads / block_size + (threads % block_size != 0) : 0;
}

size_t accel_grid_size(size_t blocks, size_t index, size_t max_grid_size)
{
	if (index >= accel_block_count(blocks, max_grid_size))
		return 0;
	return MIN(max_grid_size, blocks - index * max_grid_size);
}

int accel_split_threads(struct accel_dim3 threads, struct accel_dim3 block,
			struct accel_grid_split *split)
{
	size_t blocks[AXES], grids[AXES];
	int ret = split ? check_block(block) : fail_null(split);

	if (ret)
		return ret;
	for (int axis = 0; axis < AXES; axis++) {
		blocks[axis] = accel_block_count(along(threads, axis), along(block, axis)) ?: 1;
		grids[axis] = accel_block_count(blocks[axis], max_grid[axis]);
	}
	*split = (struct accel_grid_split){ block, from_axes(blocks), from_axes(grids) };
	return 0;
}

int accel_split_select(const struct accel_grid_split *split, struct accel_dim3 index,
		       struct accel_launch_config *config)
{
	size_t grid[AXES], offset[AXES];

	if (!split)
		return fail_null(split);
	if (!config)
		return fail_null(config);
	for (int axis = 0; axis < AXES; axis++) {
		grid[axis] = accel_grid_size(along(split->blocks, axis), along(index, axis),
					     max_grid[axis]);
		if (!grid[axis])
			return fail(ERANGE, "there is no grid %zu along %c, where there are %zu",
				    along(index, axis), 'x' + axis, along(split->grids, axis));
		offset[axis] = along(index, axis) * max_grid[axis] * along(split->block, axis);
	}
	config->grid = from_axes(grid);
	config->block = split->block;
	config->global_offset = from_axes(offset);
	return 0;
}

size_t accel_dim3_format(struct accel_dim3 dim, char *text, size_t size)
{
	return snprintf(text, size, "(%zu, %zu, %zu)", dim.x, dim.y, dim.z);
}

size_t accel_split_format(const struct accel_grid_split *split, char *text, size_t size)
{
	char block[DIM3_TEXT_SIZE], blocks[DIM3_TEXT_SIZE], grids[DIM3_TEXT_SIZE];

	accel_dim3_format(split->block, block, sizeof(block));
	accel_dim3_format(split->blocks, blocks, sizeof(blocks));
	accel_dim3_format(split->grids, grids, sizeof(grids));
	return snprintf(text, size, "%s blocks of %s threads, in %s grids", blocks, block, grids);
}
