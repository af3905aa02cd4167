// SPDX-License-Identifier: MIT
/* strip lays a program's segments out again, and must not change what its checksum covers. */
#include <kselftest_harness.h>
#include <accel.h>

#include "program.h"

TEST(a_stripped_program_loads_whatever_variables_it_has)
{
	const char *const *variables =
		ARGV("", "int zeroed;", "int set = 1, *pointer = &set;",
		     "ACCEL_VMEM int zeroed[3000];", "ACCEL_VMEM int zeroed[3000], set = 1;",
		     "ACCEL_VMEM _Alignas(8192) char aligned[3]; int zeroed;");
	struct accel_program *program;
	struct accel_device *device;

	enter_new_directory();
	setenv("ACCEL_BACKEND", "emu", true);
	ASSERT_EQ(0, accel_device_open(NULL, &device));
	for (; *variables; variables++) {
		write_file("k.c",
			   g_strconcat(INCLUDE, *variables, "ACCEL_KERNEL void k(void) {}", NULL));
		ASSERT_COMPILES("-g", "k.c", "-o", "k.elf");
		ASSERT_EQ(0, process_run(ARGV(STRIP, "k.elf")).status);
		EXPECT_EQ(0, accel_program_load_file(device, "k.elf", NULL, &program))
		TH_LOG("%s: %s", *variables, accel_last_error());
	}
}

TEST_HARNESS_MAIN
