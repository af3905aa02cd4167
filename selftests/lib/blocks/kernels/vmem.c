// SPDX-License-Identifier: MIT
/* VMEM variables and scratch space, in a program whose kernels differ in their shared memory. */
#include "kernel.h"

ACCEL_VMEM uint32_t initialised[4] = { 10, 20, 30, 40 };
static ACCEL_VMEM uint32_t blocks_run;

NOINLINE void spoil(void *memory, size_t size)
{
	if (!RANK)
		memset(memory, 0xee, size);
	__asm__ volatile("" : : "r"(memory) : "memory");
}

/* Gives the core, and how many blocks it has run. */
KERNEL(count_blocks)
{
	ACCEL_SHARED char tile[TILE_BYTES];

	spoil(tile, sizeof(tile));
	spoil(accel_dynamic_shared(), accel_dynamic_shared_size());
	if (!RANK) {
		blocks_run++;
		initialised[3] += 2;
	}
	accel_block_barrier();
	assert(initialised[0] == 10 && initialised[3] == 40 + 2 * blocks_run);
	RESULT = accel_core_index() << 16 | blocks_run;
}

INLINE uint32_t *scratch_word(uint32_t i)
{
	const size_t last = accel_vmem_scratch_size() / sizeof(uint32_t) - 1;

	return (uint32_t *)accel_vmem_scratch() + i * last / (SCRATCH_WORDS - 1);
}

/* Adds to words all over the scratch space, and gives their sum. */
INLINE uint32_t add_to_scratch(void)
{
	uint32_t sum = 0;

	for (uint32_t i = 0; i < SCRATCH_WORDS; i++)
		sum += *scratch_word(i) += value_of(i);
	return sum + initialised[1]++;
}

KERNEL(scratch_alone)
{
	RESULT = add_to_scratch();
}

KERNEL(scratch_beside_shared)
{
	ACCEL_SHARED char tile[TILE_BYTES / 2];

	spoil(tile, sizeof(tile));
	accel_block_barrier();
	RESULT = add_to_scratch();
}

/* It does not use the scratch space, and must leave it alone. */
KERNEL(shared_alone)
{
	ACCEL_SHARED char tile[TILE_BYTES];

	spoil(tile, sizeof(tile));
	accel_block_barrier();
	RESULT = initialised[1]++;
}
