// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "matmul.h"

/* c = a * b, where a is rows x depth and b is depth x columns. A thread makes one element. */
ACCEL_KERNEL void matmul(const float *a, const float *b, float *c, size_t rows, size_t columns,
			 size_t depth)
{
	ACCEL_SHARED float a_tile[TILE][TILE], b_tile[TILE][TILE];
	const size_t x = accel_thread_index().x, y = accel_thread_index().y;
	const size_t column = accel_global_index().x, row = accel_global_index().y;
	float sum = 0;

	for (size_t k = 0; k < depth; k += TILE) {
		/* Threads beyond the edges still load their part of each tile, as zeroes. */
		a_tile[y][x] = row < rows && k + x < depth ? a[row * depth + k + x] : 0;
		b_tile[y][x] = k + y < depth && column < columns ? b[(k + y) * columns + column] :
								   0;
		accel_block_barrier();

		for (size_t i = 0; i < TILE; i++)
			sum += a_tile[y][i] * b_tile[i][x];
		accel_block_barrier();
	}
	if (row < rows && column < columns)
		c[row * columns + column] = sum;
}
