// SPDX-License-Identifier: MIT
/* A few random kernels, built beforehand so that a guest can run them too. */
#include "ways.h"

#include "random/compare.h"

WAYS_FIXTURE(random, load_without_fallbacks);

TEST_F(random, kernels_agree_with_the_interpreter)
{
	for (uint32_t seed = 0; seed < SEED_COUNT; seed++)
		compare_kernel(seed);
}

TEST_HARNESS_MAIN
