// SPDX-License-Identifier: MIT
/* Finding a C++ program's variables by name. */
#include "rig.h"

RIG_FIXTURE(globals);

FIXTURE_SETUP(globals)
{
	ASSERT_OK(rig_open(KERNELS "/globals.elf"));
}

/* The variable's value, or a negative errno. */
static int value_of(const char *name)
{
	int value;

	return accel_program_read_global(rig.program, name, 0, &value, sizeof(value)) ?: value;
}

TEST_F(globals, are_named_as_kernels_are)
{
	const char *const names[] = {
		"plain",
		"filter::plain",
		"c_linkage",
		"filter::versioned",
		"filter::Stage::count",
		"filter::Stage::Inner::depth",
		"filter::Table<unsigned char>::size",
		"filter::taps<float, 4U, true, -1>",
		"filter::packed<const char *, filter::Table<int> >",
		"filter::hidden",
		"unnamed",
	};
	size_t size;

	for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
		EXPECT_EQ(i + 1, value_of(names[i]))
		TH_LOG("%s", names[i]);
	}
	ASSERT_OK(accel_program_find_vmem(rig.program, "filter::tile", NULL, &size));
	EXPECT_EQ(5 * sizeof(int), size);
	EXPECT_EQ(-ENOENT, value_of("count"));
}

TEST_F(globals, keep_their_symbols_too)
{
	EXPECT_EQ(2, value_of("_ZN6filter5plainE"));
	EXPECT_EQ(10, value_of("_ZN6filterL6hiddenE"));
	EXPECT_EQ(13, value_of("_ZL8shadowed"));
}

TEST_F(globals, a_shared_name_means_the_one_that_is_not_static)
{
	EXPECT_EQ(15, value_of("shadowed"));
	EXPECT_EQ(-EINVAL, value_of("twice"));
	EXPECT_NE(NULL, strstr(accel_last_error(), "2 static variables called 'twice'"));
}

TEST_F(globals, a_kernel_sees_what_the_host_wrote)
{
	const int value = 1000;

	ASSERT_OK(
		accel_program_write_global(rig.program, "filter::plain", 0, &value, sizeof(value)));
	ASSERT_OK(RUN("sum"));
	EXPECT_EQ(1000 + 6 + 10 + 11 + 12 + 13, *(int *)rig.memory);
}

TEST_HARNESS_MAIN
