/* SPDX-License-Identifier: MIT */
/* What the tests of accel-vm's tools for developers share. */
#ifndef VM_H
#define VM_H

#include <kselftest_harness.h>
#include <sys/stat.h>

#include "../tools/process.h"

#define VM(...) ARGV("accel-vm", __VA_ARGS__)
#define GUEST_TEST(name) TEST_F_TIMEOUT(vm, name, 300)

FIXTURE(vm)
{
	char *directory;
};

FIXTURE_SETUP(vm)
{
	self->directory = enter_new_directory();
}

FIXTURE_TEARDOWN(vm)
{
}

#define EXPECT_REFUSED(argv, message)                      \
	do {                                               \
		struct result refusal = process_run(argv); \
                                                           \
		EXPECT_EQ(125, refusal.status);            \
		EXPECT_STREQ("", refusal.out);             \
		EXPECT_CONTAINS(refusal.err, message);     \
	} while (0)

#endif
