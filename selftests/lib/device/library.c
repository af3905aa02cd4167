// SPDX-License-Identifier: MIT
/* C++'s standard library on the cores. */
#include "rig.h"

#define VALUES 2000

RIG_FIXTURE(library);

FIXTURE_VARIANT(library)
{
	const char *program;
	bool has_ranges;
};

FIXTURE_VARIANT_ADD(library, cxx17){ KERNELS "/library-17.elf", false };
FIXTURE_VARIANT_ADD(library, cxx20){ KERNELS "/library-20.elf", true };

FIXTURE_SETUP(library)
{
	ASSERT_OK(rig_open(variant->program));
	rig.grid_threads = 1;
}

static int compare_ints(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static int compare_low_bytes(const void *a, const void *b)
{
	return (*(const int *)a & 255) - (*(const int *)b & 255);
}

/* The same numbers are in the array and in the rig's memory. */
static GArray *random_ints(void)
{
	GRand *random = g_rand_new_with_seed(1);
	int *values = rig.memory;

	for (size_t i = 0; i < VALUES; i++)
		values[i] = g_rand_int_range(random, -5000, 5000);
	return g_array_append_vals(g_array_new(false, false, sizeof(int)), values, VALUES);
}

TEST_F(library, sort_orders_numbers)
{
	GArray *expected = random_ints();
	double *reals = rig.memory;

	g_array_sort(expected, compare_ints);
	ASSERT_OK(RUN("sort<int>", ACCEL_ARG_U32(VALUES)));
	EXPECT_EQ(0, memcmp(expected->data, rig.memory, VALUES * sizeof(int)));

	for (size_t i = 0; i < VALUES; i++)
		reals[i] = i * 7 % VALUES;
	ASSERT_OK(RUN("sort<double>", ACCEL_ARG_U32(VALUES)));
	for (size_t i = 0; i < VALUES; i++)
		ASSERT_TRUE(reals[i] == i);
}

TEST_F(library, stable_sort_needs_no_heap)
{
	GArray *expected = random_ints();

	/* GLib's sort is stable too. */
	g_array_sort(expected, compare_low_bytes);
	ASSERT_OK(RUN("sort_by_low_byte", ACCEL_ARG_U32(VALUES)));
	EXPECT_EQ(0, memcmp(expected->data, rig.memory, VALUES * sizeof(int)));
}

TEST_F(library, the_headers_give_the_standards_results)
{
	ASSERT_OK(RUN("vocabulary", ACCEL_ARG_I32(3)));
	ASSERT_OK(RUN("functions", ACCEL_ARG_I32(3)));
	ASSERT_OK(RUN("numbers", ACCEL_ARG_I32(3)));
	ASSERT_OK(RUN("clocks", ACCEL_ARG_I32(3)));
	if (variant->has_ranges)
		ASSERT_OK(RUN("ranges", ACCEL_ARG_I32(3)));
	EXPECT_STREQ("", rig.output->str);
	EXPECT_EQ(variant->has_ranges ? 25 : 20, *(uint32_t *)rig.memory);
}

TEST_F(library, atomics_are_shared_by_the_cores)
{
	const uint32_t *counters = rig.memory;

	rig.grid_threads = 0;
	ASSERT_OK(rig_resize_group(3));
	ASSERT_OK(RUN("count_cores"));
	EXPECT_EQ(300, counters[0]);
	EXPECT_EQ(3, counters[1]);
}

TEST_F(library, what_would_throw_aborts_and_says_why)
{
	static const char *const messages[] = {
		"^bad_optional_access .*\n$", "^out_of_range .*\"array::at\"\n$",
		"^bad_variant_access .*\n$",  "^bad_function_call .*\n$",
		"^std::terminate.*\n$",
	};

	rig.grid_threads = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
		struct accel_fault fault = { .size = sizeof(fault) };

		ASSERT_OK(rig_resize_group(1));
		g_string_truncate(rig.output, 0);
		EXPECT_GT(0, RUN("misuse", ACCEL_ARG_I32(i)));
		ASSERT_OK(accel_group_get_fault(rig.group, &fault));
		EXPECT_EQ(ACCEL_FAULT_ABORT, fault.kind);
		EXPECT_TRUE(g_regex_match_simple(messages[i], rig.output->str, 0, 0))
		TH_LOG("%s", rig.output->str);
	}
}

TEST_HARNESS_MAIN
