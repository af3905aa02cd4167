// SPDX-License-Identifier: MIT
/* In each kernel, the thread with the given global index faults. */
#include "kernel.h"

#define FAULTY(name)                                                      \
	ACCEL_KERNEL void name(__attribute__((unused)) uint32_t *line,    \
			       __attribute__((unused)) uint32_t *nowhere, \
			       struct accel_dim3 culprit)
#define IS_CULPRIT                                                                     \
	(accel_global_index().x == culprit.x && accel_global_index().y == culprit.y && \
	 accel_global_index().z == culprit.z)

/* Tells the host the line of the fault. The barrier keeps the store before it. */
#define HERE(fault)                                \
	do {                                       \
		*line = __LINE__;                  \
		__asm__ volatile("" ::: "memory"); \
		fault;                             \
	} while (0)

FAULTY(store_without_waiting)
{
	if (IS_CULPRIT)
		HERE(*nowhere = 1);
}

FAULTY(store_before_barrier)
{
	if (IS_CULPRIT)
		HERE(*nowhere = 1);
	accel_block_barrier();
}

FAULTY(store_after_returns)
{
	if (RANK % 2 && !IS_CULPRIT)
		return;
	accel_block_barrier();
	if (IS_CULPRIT)
		HERE(*nowhere = 1);
}

FAULTY(store_between_shuffles)
{
	for (uint32_t i = 0; i < 4; i++)
		if (accel_shuffle_xor(i, 1) == 2 && IS_CULPRIT)
			HERE(*nowhere = 1);
}

/* No branch sets the thread apart, only its address. */
FAULTY(load_in_lockstep)
{
	ACCEL_SHARED volatile uint32_t words[ACCEL_MAX_BLOCK_THREADS];
	volatile uint32_t *source = IS_CULPRIT ? nowhere : &words[RANK ^ 1];

	words[RANK] = RANK;
	HERE(words[RANK] = *source);
}

NOINLINE void wait_and_store(uint32_t *line, uint32_t *nowhere, bool is_culprit)
{
	accel_block_barrier();
	if (is_culprit)
		HERE(*nowhere = 1);
	accel_block_barrier();
}

FAULTY(store_in_waiting_helper)
{
	wait_and_store(line, nowhere, IS_CULPRIT);
}

NOINLINE void store(uint32_t *line, uint32_t *nowhere)
{
	HERE(*nowhere = 1);
}

FAULTY(store_in_plain_helper)
{
	accel_block_barrier();
	if (IS_CULPRIT)
		store(line, nowhere);
}

FAULTY(abort_after_barrier)
{
	accel_block_barrier();
	if (IS_CULPRIT)
		HERE(abort());
	accel_block_barrier();
}

/* At -O0, the line is in the header. */
FAULTY(group_barrier_in_grid)
{
	accel_block_barrier();
	if (IS_CULPRIT)
		accel_group_barrier();
}

FAULTY(mask_without_own_lane)
{
	const uint32_t mask = IS_CULPRIT ? 0 : FULL;

	accel_block_barrier();
	HERE(accel_warp_barrier(mask));
}

/* The culprit waits for a neighbour that is at the block's barrier. A deadlock has no line. */
FAULTY(deadlock_with_block)
{
	if (IS_CULPRIT)
		accel_warp_barrier(FULL);
	accel_block_barrier();
}

FAULTY(deadlock_in_loop)
{
	for (uint32_t i = 0; i < 4; i++) {
		if (accel_warp_any(FULL, i == 2) && IS_CULPRIT)
			accel_warp_ballot(FULL, true);
		accel_block_barrier();
	}
}
