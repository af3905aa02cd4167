// SPDX-License-Identifier: MIT
/* Static shared memory is counted for each kernel, and dynamic shared memory gets the rest. */
#include "ways.h"

#define VMEM_SIZE (256 * KIB)
#define THREADS 64

WAYS_FIXTURE(shared, load_without_fallbacks);

static size_t static_size(const char *kernel)
{
	return accel_kernel_shared_size(rig_kernel(rig, kernel));
}

static struct accel_launch_config with_dynamic(size_t size)
{
	struct accel_launch_config config = blocks_of(19, THREADS);

	config.shared_size = size;
	return config;
}

/* The kernel has that much static shared memory, can have all the rest, and no more. */
static void check_division(const char *kernel, size_t size, uint32_t result)
{
	const struct accel_launch_config too_much = with_dynamic(VMEM_SIZE - size + 1);

	EXPECT_EQ(size, static_size(kernel)) TH_LOG("%s", kernel);
	EXPECT_RESULTS(kernel, with_dynamic(VMEM_SIZE - static_size(kernel)), result);
	EXPECT_ERROR(EINVAL, "shared", accel_launch_check(rig_kernel(rig, kernel), &too_much));
}

TEST_F(shared, each_kernel_has_its_own_size)
{
	for (uint32_t number = 1; number <= 6; number++)
		check_division(FORMAT("own_tile<%u>", number), TILE_BYTES, number);
	check_division("no_tile", 0, 1);
}

TEST_F(shared, the_size_includes_what_helpers_use)
{
	check_division("two_tiles<0, 1>", 2 * TILE_BYTES, 1);
	check_division("two_tiles<1, 2>", 2 * TILE_BYTES, 1);
	check_division("tile_and_other_file", TILE_BYTES + 4 * KIB, 1);
	check_division("tile_through_pointer", TILE_BYTES, 1);
}

TEST_F(shared, extern_arrays_are_one_and_aligned)
{
	const size_t rest = VMEM_SIZE - static_size("aligned_dynamic_array");

	EXPECT_RESULTS("one_dynamic_array", with_dynamic(THREADS * sizeof(uint32_t)), 112);
	EXPECT_RESULTS("aligned_dynamic_array", with_dynamic(rest), 101);
	EXPECT_RESULTS("aligned_static_array", with_dynamic(0), 7);
}

TEST_F(shared, a_class_may_have_an_empty_constructor)
{
	EXPECT_RESULTS("empty_constructors", with_dynamic(0),
		       value_of(THREADS - 1 - rank) + THREADS - 1 - rank + block);
}

TEST_HARNESS_MAIN
