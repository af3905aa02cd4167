// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "transpose.h"

/* Each tile is transposed in shared memory, so that both matrices are accessed along their rows. */
ACCEL_KERNEL void transpose(const uint32_t *in, uint32_t *out, size_t rows, size_t columns)
{
	ACCEL_SHARED uint32_t tile[TILE][TILE];
	const size_t left = accel_block_index().x * TILE, top = accel_block_index().y * TILE;
	const size_t x = accel_thread_index().x;

	for (size_t y = accel_thread_index().y; y < TILE; y += BLOCK_ROWS)
		if (top + y < rows && left + x < columns)
			tile[y][x] = in[(top + y) * columns + left + x];
	accel_block_barrier();

	for (size_t y = accel_thread_index().y; y < TILE; y += BLOCK_ROWS)
		if (left + y < columns && top + x < rows)
			out[(left + y) * rows + top + x] = tile[x][y];
}
