/* SPDX-License-Identifier: MIT */
/* Runs each case on four builds of its kernels: as loops and on stacks, at -O0 and -O2. */
#ifndef BLOCKS_WAYS_H
#define BLOCKS_WAYS_H

#include "grid_rig.h"

#include "kernels/protocol.h"

struct way {
	const char *name;
	bool is_loops;
	const char *flags[2];
};

#define ADD_WAY(fixture, way, is_loops)     \
	FIXTURE_VARIANT_ADD(fixture, way)   \
	{                                   \
		{                           \
			#way, is_loops,     \
			{                   \
				FLAGS_##way \
			}                   \
		}                           \
	}

/* Declares a fixture whose cases have "rig" and "variant->way". It first calls prepare(way). */
#define WAYS_FIXTURE(name, prepare)                               \
	FIXTURE(name)                                             \
	{                                                         \
		struct rig rig;                                   \
	};                                                        \
	FIXTURE_VARIANT(name)                                     \
	{                                                         \
		struct way way;                                   \
	};                                                        \
	FIXTURE_SETUP(name)                                       \
	{                                                         \
		rig = &self->rig;                                 \
		ASSERT_OK(accel_device_open(NULL, &rig->device)); \
		prepare(&variant->way);                           \
	}                                                         \
	CLOSING_TEARDOWN(name, rig.device)                        \
	ADD_WAY(name, loops_O0, true);                            \
	ADD_WAY(name, loops_O2, true);                            \
	ADD_WAY(name, stacks_O0, false);                          \
	ADD_WAY(name, stacks_O2, false)

/* What accel-cc said about the kernels that keep their stacks. */
static inline char *remarks_of(const struct way *way)
{
	return require_file(FORMAT("%s-%s.remarks", KERNELS_PATH, way->name));
}

static inline void load(const struct way *way)
{
	ASSERT_OK(accel_program_load_file(rig->device, FORMAT("%s-%s.elf", KERNELS_PATH, way->name),
					  NULL, &rig->program));
}

/* A kernel that fell back to stacks would pass its tests without testing loops. */
static inline void load_without_fallbacks(const struct way *way)
{
	if (way->is_loops)
		ASSERT_STREQ("", remarks_of(way));
	load(way);
}

/* Runs a kernel of kernels/kernel.h in a row of blocks, and returns each thread's result. */
static inline const uint32_t *results_of(const char *kernel, struct accel_launch_config config)
{
	struct array results = array_new(rig, config.grid.x * config.block.x * sizeof(uint32_t));
	struct array memory = array_new(rig, MEMORY_WORDS * sizeof(uint32_t));

	ASSERT_EQ(0, run_grid(rig, kernel, config, ARGS(results.arg, memory.arg)))
	TH_LOG("%s: %s", kernel, accel_last_error());
	return results.host;
}

/* Each thread's result is @expected, which may use its "block", "rank" and "lane". */
#define EXPECT_RESULTS(kernel, launch, expected)                                                  \
	do {                                                                                      \
		const struct accel_launch_config config_ = launch;                                \
		const uint32_t *results_ = results_of(kernel, config_);                           \
                                                                                                  \
		for (size_t i_ = 0; i_ < config_.grid.x * config_.block.x; i_++) {                \
			const uint32_t block = i_ / config_.block.x, rank = i_ % config_.block.x; \
			G_GNUC_UNUSED const uint32_t lane = rank % ACCEL_WARP_SIZE;               \
			const uint32_t expected_ = expected;                                      \
                                                                                                  \
			EXPECT_EQ(expected_, results_[i_]);                                       \
			if (expected_ == results_[i_])                                            \
				continue;                                                         \
			TH_LOG("%s, block %u, rank %u of %zu", kernel, block, rank,               \
			       config_.block.x);                                                  \
			break;                                                                    \
		}                                                                                 \
	} while (0)

/* The sum of value_of() over @count ranks. */
static inline uint32_t sum_of_values(uint32_t first, uint32_t count)
{
	uint32_t sum = 0;

	while (count--)
		sum += value_of(first + count);
	return sum;
}

#endif
