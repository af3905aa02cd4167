// SPDX-License-Identifier: MIT
/* More random kernels, built without -g. FIRST_SEED and SEEDS in the environment choose others. */
#include "ways.h"

#include "random/compare.h"

#define DEFAULT_SEEDS 200
#define KERNELS_PER_FILE 25

static void prepare(const struct way *way)
{
	enter_new_directory();
}

WAYS_FIXTURE(many_random, prepare);

static uint32_t setting(const char *name, uint32_t otherwise)
{
	return getenv(name) ? strtoul(getenv(name), NULL, 0) : otherwise;
}

TEST_F(many_random, kernels_agree_with_the_interpreter)
{
	const uint32_t first = setting("FIRST_SEED", SEED_COUNT);
	const uint32_t end = first + setting("SEEDS", DEFAULT_SEEDS);
	const struct way *way = &variant->way;

	for (uint32_t seed = first; seed < end;) {
		const uint32_t count = MIN(KERNELS_PER_FILE, end - seed);
		const char *source = FORMAT("from-seed-%u.c", seed);
		struct result built;

		write_file(source, generate_file(seed, count));
		built = process_run(ARGV(ACCEL_CC, way->flags[0], way->flags[1], "-w",
					 "-Rpass-missed=block-loops", source, "-o",
					 FORMAT("%s-%s.elf", KERNELS_PATH, way->name)));
		ASSERT_EQ(0, built.status) TH_LOG("%s: %s", source, built.err);
		if (way->is_loops)
			EXPECT_STREQ("", built.err);
		load(way);
		for (uint32_t i = 0; i < count; i++)
			compare_kernel(seed++);
		accel_program_free(rig->program);
	}
}

TEST_HARNESS_MAIN
