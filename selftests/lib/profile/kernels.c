// SPDX-License-Identifier: MIT
#include <accel/sequence.h>

#include "protocol.h"

ACCEL_VMEM uint8_t tile[TILE_BYTES];

ACCEL_KERNEL void empty(void)
{
}

/* Stores the device's clock, or faults. */
ACCEL_KERNEL void stamp(uint64_t *time)
{
	*time = accel_clock();
}

/* Sets a flag to show that it runs, and spins until the host releases it. */
ACCEL_KERNEL void hold(volatile uint32_t *flags)
{
	flags[0] = 1;
	while (!flags[1])
		;
}

static void hold_again(volatile uint32_t *flags)
{
	while (!flags[2])
		;
}

/* Only one case may use this, so that the second loop is untranslated when it first runs. */
ACCEL_KERNEL void hold_twice(volatile uint32_t *flags)
{
	void (*volatile next)(volatile uint32_t *) = hold_again;

	hold(flags);
	next(flags);
}

ACCEL_KERNEL void run_for(uint64_t ns)
{
	const uint64_t start = accel_clock();

	while (accel_clock() - start < ns)
		;
}

ACCEL_KERNEL void interrupt_once(void)
{
	accel_interrupt_host(FIRST_CODE + accel_core_index());
}

/* Core 0 interrupts the host once core 1 is arriving at the barrier, so core 1 must wait. */
ACCEL_KERNEL void keep_waiting(volatile uint32_t *arriving)
{
	if (accel_core_index()) {
		*arriving = 1;
	} else {
		while (!*arriving)
			;
		accel_interrupt_host(0);
	}
	accel_group_barrier();
}

ACCEL_KERNEL void run_sequence(struct accel_sequence_ref sequence, uint32_t passes)
{
	const struct accel_dma dma = accel_dma_open(sequence);

	while (passes--) {
		accel_dma_trigger(dma);
		accel_dma_sync(dma);
	}
	tile[0]++;
	accel_dma_close(dma);
}

static __attribute__((noinline)) uint64_t heavy(uint64_t value, uint32_t rounds)
{
	while (rounds--)
		value = value * value + rounds;
	return value;
}

/* The device's runtime has a static function of this name. */
static __attribute__((noinline)) uint64_t enlist(uint64_t value, uint32_t rounds)
{
	while (rounds--)
		value = value * value - rounds;
	return value;
}

ACCEL_KERNEL void lopsided(uint64_t *value, uint32_t rounds)
{
	*value = enlist(heavy(*value, rounds), rounds / 1000);
}

/* Waits in every way that a block's threads can. */
static inline __attribute__((always_inline)) void wait_in_every_way(uint32_t *out)
{
	uint32_t value = accel_block_barrier_count(accel_lane_index() & 1);

	accel_yield();
	accel_warp_barrier(ACCEL_FULL_MASK);
	value += accel_warp_ballot(ACCEL_FULL_MASK, value);
	value += accel_warp_active_mask();
	value += accel_shuffle_down(value, 1);
	accel_block_barrier();
	*out = value;
}

ACCEL_KERNEL void meet(uint32_t *out)
{
	wait_in_every_way(out);
}

ACCEL_KERNEL void meet_on_stacks(uint32_t *out)
{
	volatile uint32_t variable_length[accel_block_threads()];

	variable_length[0] = 0;
	wait_in_every_way(out + variable_length[0]);
}
