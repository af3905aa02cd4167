// SPDX-License-Identifier: MIT
/* Helpers that are not in their callers' source file. */
#include "kernel.h"

uint32_t load_elsewhere(const volatile uint32_t *word)
{
	return *word;
}

void store_elsewhere(volatile uint32_t *word, uint32_t value)
{
	*word = value;
}

uint32_t active_mask_elsewhere(void)
{
	return accel_warp_active_mask();
}

uint32_t count_elsewhere(bool predicate)
{
	return accel_block_barrier_count(predicate);
}
