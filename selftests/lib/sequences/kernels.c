// SPDX-License-Identifier: MIT
#include <accel/sequence.h>

#include "script.h"

ACCEL_VMEM uint64_t vmem_arena[ARENA_SIZE / sizeof(uint64_t)];
ACCEL_VMEM uint8_t vmem_row[64];
uint8_t global_row[64];
const uint8_t constant_row[64] = { 1, 2, 3 };

static void *arena_of(const struct script *script, enum place place)
{
	return (void *)(script->arenas[place] + accel_core_index() * ARENA_SIZE);
}

static uint64_t hash_arenas(const struct script *script)
{
	uint64_t hash = 0;

	for (enum place place = 0; place < IN_VMEM; place++)
		hash = hash_arena(hash, arena_of(script, place));
	return hash_arena(hash, vmem_arena);
}

ACCEL_KERNEL void obey(struct script *script, struct accel_sequence_ref sequence,
		       struct accel_sequence_ref other)
{
	uint64_t *report = script->reports[accel_core_index()];
	struct accel_dma slots[SCRIPT_SLOTS] = { 0 };

	memcpy(vmem_arena, arena_of(script, IN_VMEM), ARENA_SIZE);
	for (const struct order *order = script->orders; order->verb != DO_END; order++) {
		uint8_t *address =
			(void *)(order->address + accel_core_index() * order->core_stride);
		struct accel_dma *dma = &slots[order->slot];

		switch (order->verb) {
		case DO_OPEN:
			*dma = accel_dma_open(sequence);
			break;
		case DO_OPEN_OTHER:
			*dma = accel_dma_open(other);
			break;
		case DO_TRIGGER:
			accel_dma_trigger(*dma);
			break;
		case DO_SYNC:
			accel_dma_sync(*dma);
			break;
		case DO_CLOSE:
			accel_dma_close(*dma);
			break;
		case DO_FLUSH:
			accel_dma_flush_and_trigger(*dma);
			break;
		case DO_SOURCE:
			accel_dma_update_source(*dma, order->transfer, address, order->pitch);
			break;
		case DO_DESTINATION:
			accel_dma_update_destination(*dma, order->transfer, address, order->pitch);
			break;
		case DO_TILE:
			accel_dma_update_tile(*dma, order->transfer, order->width, order->height);
			break;
		case DO_HASH:
			*report++ = hash_arenas(script);
			break;
		case DO_PEEK:
			*report++ = *address;
			break;
		case DO_BARRIER:
			accel_group_barrier();
			break;
		default:
			abort();
		}
	}
	memcpy(arena_of(script, IN_VMEM), vmem_arena, ARENA_SIZE);
}

ACCEL_KERNEL void await_release(struct script *script)
{
	while (!accel_atomic_load(&script->released))
		;
}

/* Each block fetches its own row into shared memory, and its threads reverse that. */
ACCEL_KERNEL void reverse_rows(struct accel_sequence_ref fetch, const uint8_t *in, uint8_t *out)
{
	const size_t start = accel_block_index().x * sizeof(vmem_row), x = accel_thread_index().x;

	if (!x) {
		const struct accel_dma dma = accel_dma_open(fetch);

		accel_dma_update_source(dma, 0, in + start, 0);
		accel_dma_flush_and_trigger(dma);
		accel_dma_sync(dma);
		accel_dma_close(dma);
	}
	accel_block_barrier();
	out[start + x] = vmem_row[sizeof(vmem_row) - 1 - x];
}

/* Fetches the next row into one half of a double buffer while it adds up the other. */
ACCEL_KERNEL void sum_rows(struct accel_sequence_ref fetch, uint32_t rows, uint32_t sync_first,
			   uint32_t *sums)
{
	const struct accel_dma dma = accel_dma_open(fetch);
	const size_t width = sizeof(vmem_row) / 2;

	accel_dma_trigger(dma);
	for (uint32_t row = 0; row < rows; row++) {
		const bool more = row + 1 < rows;

		if (sync_first) {
			accel_dma_sync(dma);
			if (more)
				accel_dma_trigger(dma);
		}
		sums[row] = 0;
		for (size_t x = 0; x < width; x++)
			sums[row] += vmem_row[row % 2 * width + x];
		if (!sync_first) {
			accel_dma_sync(dma);
			if (more)
				accel_dma_trigger(dma);
		}
	}
	accel_dma_close(dma);
}
