// SPDX-License-Identifier: MIT
/* The build removes the IR from this object. */
#include "kernel.h"

uint32_t count_in_archive(bool predicate)
{
	return accel_block_barrier_count(predicate);
}

uint32_t rank_in_archive(void)
{
	return RANK;
}

uint32_t mirror_in_archive(uint32_t value)
{
	ACCEL_SHARED uint32_t words[ACCEL_MAX_BLOCK_THREADS];

	words[RANK] = value;
	accel_block_barrier();
	return words[THREADS - 1 - RANK];
}
