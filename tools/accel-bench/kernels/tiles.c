// SPDX-License-Identifier: MIT
#include <accel/sequence.h>

#include "tiles.h"

ACCEL_VMEM uint64_t vmem_tiles[VMEM_TILES][TILE_WORDS];

/* Leaves the hash of every stride-th word of each tile in the first parameter register. */
ACCEL_KERNEL void load_tiles(struct accel_sequence_ref sequence, uint32_t count, uint32_t stride)
{
	const struct accel_dma dma = accel_dma_open(sequence);
	uint64_t hash = 0;

	accel_dma_trigger(dma);
	for (uint32_t tile = 0; tile < count; tile++) {
		accel_dma_sync(dma);
		if (tile + 1 < count)
			accel_dma_trigger(dma);
		for (size_t i = 0; i < TILE_WORDS; i += stride)
			hash = hash_word(hash, vmem_tiles[tile % VMEM_TILES][i]);
	}
	accel_dma_close(dma);
	accel_param_write_u64(0, hash);
}

ACCEL_KERNEL void store_tiles(struct accel_sequence_ref sequence, uint32_t count)
{
	const struct accel_dma dma = accel_dma_open(sequence);

	for (uint32_t tile = 0; tile < count; tile++) {
		accel_dma_trigger(dma);
		accel_dma_sync(dma);
	}
	accel_dma_close(dma);
}
