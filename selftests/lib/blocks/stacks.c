// SPDX-License-Identifier: MIT
/* What loops cannot do keeps its stacks, and has the same results. */
#include "ways.h"

#define THREADS 70
#define LAUNCH blocks_of(3, THREADS)

WAYS_FIXTURE(stacks, load);

static const struct {
	const char *kernel, *reason;
} obstacles[] = {
	{ "recursion", "count_at_depth.* is recursive" },
	{ "indirect_call", "has an indirect call" },
	{ "virtual_call", "has an indirect call" },
	{ "assembly", "calls count_in_assembly, which has no IR" },
	{ "archive", "calls \\w+_in_archive, which has no IR" },
	{ "allocation", "has alloca" },
	{ "variable_length_array", "variable-length array" },
	{ "long_jump", "calls setjmp" },
	{ "static_local", "has a static variable" },
	{ "variadic_helper", "count_variadic.* cannot be inlined" },
	{ "computed_goto", "has a computed goto" },
};

TEST_F(stacks, remain_for_what_cannot_be_cut)
{
	const char *remarks = remarks_of(&variant->way);

	for (size_t i = 0; i < ACCEL_COUNT(obstacles); i++) {
		const char *kernel = obstacles[i].kernel;

		EXPECT_MATCHES(remarks,
			       FORMAT("stacks\\.cpp: kernel %s keeps its stacks: .*%s", kernel,
				      variant->way.is_loops ? obstacles[i].reason :
							      "-fno-block-loops"));
		EXPECT_RESULTS(kernel, LAUNCH, THREADS / 2 + rank);
	}
	if (variant->way.is_loops)
		EXPECT_LACKS(remarks, "kernel plain ");
	EXPECT_RESULTS("plain", LAUNCH, THREADS / 2 + rank);
}

TEST_F(stacks, lockstep_holds_in_recursion_and_indirect_calls)
{
	EXPECT_RESULTS("lockstep_in_recursion", LAUNCH, sum_of_values(rank - lane, lane + 1));
	EXPECT_RESULTS("lockstep_in_indirect_call", LAUNCH, sum_of_values(rank - lane, lane + 1));
	EXPECT_RESULTS("mask_in_recursion", blocks_of(1, 64), 0x55555555U << lane % 2);
}

TEST_HARNESS_MAIN
