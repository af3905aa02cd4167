// SPDX-License-Identifier: MIT
/* Guests and their host share one cache. */
#include "builder.h"

#define WITHOUT_CLANG "env", "TMPDIR=" NO_TMPDIR, BUILD_ONCE

BUILD_FIXTURE(guests);

TEST_F(guests, what_a_guest_builds_outlives_it)
{
	struct result result;

	/* Not under the current directory, which is writable anyway. */
	g_mkdir("work", 0777);
	ASSERT_EQ(0, chdir("work"));
	EXPECT_NE(0, process_run(ARGV(WITHOUT_CLANG)).status);

	result = process_run(ARGV("accel-vm", "--timeout", "110", "--", BUILD_ONCE));
	ASSERT_SUCCEEDED(result);
	EXPECT_EQ(0, process_run(ARGV(WITHOUT_CLANG)).status);
	result = process_run(ARGV("accel-vm", "--timeout", "110", "--", WITHOUT_CLANG));
	EXPECT_SUCCEEDED(result);
}

TEST_HARNESS_MAIN
