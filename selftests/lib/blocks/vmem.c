// SPDX-License-Identifier: MIT
/* Shared memory leaves VMEM variables and a group's scratch space alone. */
#include "ways.h"

WAYS_FIXTURE(vmem, load_without_fallbacks);

TEST_F(vmem, variables_last_for_a_launch)
{
	struct accel_launch_config config = blocks_of(3 * accel_device_core_count(rig->device), 33);

	config.shared_size = 4 * KIB;
	for (int launch = 0; launch < 2; launch++) {
		const uint32_t *results = results_of("count_blocks", config);
		uint32_t *blocks_run = g_new0(uint32_t, accel_device_core_count(rig->device));

		for (size_t block = 0; block < config.grid.x; block++) {
			const uint32_t result = results[block * 33 + 32];

			ASSERT_EQ(++blocks_run[result >> 16], result & 0xffff);
		}
	}
}

static void expect_in_group(struct accel_group *group, const char *kernel, uint32_t expected)
{
	const struct array results = array_new(rig, 2 * sizeof(uint32_t));

	ASSERT_OK(rig_run(rig, group, kernel, ARGS(results.arg, ACCEL_ARG_ADDRESS(0))));
	for (int core = 0; core < 2; core++)
		EXPECT_EQ(expected, ((uint32_t *)results.host)[core]) TH_LOG("%s", kernel);
}

TEST_F(vmem, scratch_lasts_from_kernel_to_kernel)
{
	struct accel_group *group = rig_group(rig, 2);
	const uint32_t sum = sum_of_values(0, SCRATCH_WORDS);

	expect_in_group(group, "scratch_alone", sum + 20);
	expect_in_group(group, "scratch_beside_shared", 2 * sum + 20);
	expect_in_group(group, "shared_alone", 20);
	expect_in_group(group, "scratch_alone", 3 * sum + 20);
}

TEST_HARNESS_MAIN
