// SPDX-License-Identifier: MIT
#include "shared.h"

uint32_t mirror_in_other_file(uint32_t value)
{
	__shared__ uint32_t words[ACCEL_MAX_BLOCK_THREADS];

	words[RANK] = value;
	__syncthreads();
	return words[THREADS - 1 - RANK];
}

void *dynamic_in_other_file()
{
	extern __shared__ short dynamic_shorts[];

	return dynamic_shorts;
}
