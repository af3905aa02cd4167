/* SPDX-License-Identifier: MIT */
/* The shapes of grids and their limits: a part of both <accel.h> and <accel/device.h>. */
#ifndef LIBACCEL_SHAPES_H
#define LIBACCEL_SHAPES_H

#include <stddef.h>
#include <stdint.h>

#define ACCEL_WARP_SIZE 32
#define ACCEL_FULL_MASK 0xffffffffU
/* For code that pads shared arrays. VMEM has no bank conflicts. */
#define ACCEL_SHARED_BANKS 32

#define ACCEL_MAX_BLOCK_X 1024
#define ACCEL_MAX_BLOCK_Y 1024
#define ACCEL_MAX_BLOCK_Z 64
#define ACCEL_MAX_BLOCK_THREADS 1024
#define ACCEL_MAX_GRID_X 2147483647
#define ACCEL_MAX_GRID_Y 65535
#define ACCEL_MAX_GRID_Z 65535
#define ACCEL_MAX_GRID_THREADS INT64_MAX

/**
 * struct accel_dim3 - A size or a place in three dimensions.
 * @x: Along the axis that varies fastest.
 * @y: Along the middle axis.
 * @z: Along the slowest.
 */
struct accel_dim3 {
	size_t x;
	size_t y;
	size_t z;
};

#endif
