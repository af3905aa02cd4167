// SPDX-License-Identifier: MIT
/* All of accelctl doctor, in a guest with one possible CPU whose second device fails its copies. */
#include "doctor.h"

TEST(the_cpu_and_the_bad_device_fail)
{
	const struct result result = DOCTOR("--timeout", "250");

	EXPECT_FAILURE(result, "one possible CPU", "maxcpus=2");
	EXPECT_MATCHES(result.out, "^ok +run +device 0 ");
	EXPECT_FAILURE(result, "failed on device 1", "inject=.*dmesg");
	EXPECT_CONTAINS(result.err, "2 checks failed");
}

TEST_HARNESS_MAIN
