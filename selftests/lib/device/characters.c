// SPDX-License-Identifier: MIT
/* Plain char on the cores, against the host's. */
#include "kernels/characters.h"
#include "rig.h"

RIG_FIXTURE(characters);

FIXTURE_VARIANT(characters)
{
	const char *program;
};

FIXTURE_VARIANT_ADD(characters, c){ KERNELS "/characters.elf" };
FIXTURE_VARIANT_ADD(characters, cxx){ KERNELS "/characters-cxx.elf" };

FIXTURE_SETUP(characters)
{
	ASSERT_OK(rig_open(variant->program));
	ASSERT_OK(rig_resize_group(1));
}

TEST_F(characters, each_is_as_on_the_host_whichever_sign_its_argument_has)
{
	const int64_t *facts = rig.memory;
	int64_t expected[CHARACTER_FACTS];

	for (int value = SCHAR_MIN; value <= UCHAR_MAX; value++) {
		ASSERT_OK(RUN("describe", value < 0 ? ACCEL_ARG_I8(value) : ACCEL_ARG_U8(value)));
		describe_character((char)value, expected);
		for (int i = 0; i < CHARACTER_FACTS; i++) {
			ASSERT_EQ(expected[i], facts[i])
			TH_LOG("fact %d of %d", i, value);
		}
	}
}

TEST_F(characters, other_mismatches_are_still_refused)
{
	EXPECT_EQ(-EINVAL, RUN("describe", ACCEL_ARG_I32(1)));
	EXPECT_NE(NULL,
		  strstr(accel_last_error(), "is a char, but was given a signed integer of 32"));
	EXPECT_EQ(-EINVAL, RUN("take_signed", ACCEL_ARG_U8(1)));
}

TEST_HARNESS_MAIN
