// SPDX-License-Identifier: MIT
/* The source lines in fault reports. The compiler's __LINE__ says what to expect. */
#include "rig.h"

#define BAD_ADDRESS 0x40

RIG_FIXTURE(lines);

static struct accel_fault provoke(struct rig *rig, const char *path, const char *kernel, int *line)
{
	struct accel_fault fault = { .size = sizeof(fault) };
	struct accel_group *group = rig_group(rig, 1);

	ASSERT_OK(accel_program_load_file(rig->device, path, NULL, &rig->program));
	ASSERT_OK(rig_start(rig, group, kernel,
			    ARGS(ACCEL_ARG_ADDRESS(BAD_ADDRESS), ACCEL_ARG_U64(1000))));
	EXPECT_GT(0, accel_group_wait(group, PATIENCE));
	ASSERT_OK(accel_group_get_fault(group, &fault));
	ASSERT_OK(accel_program_read_global(rig->program, "expected_line", 0, line, sizeof(*line)));
	return fault;
}

TEST_F(lines, a_fault_names_the_users_own_line)
{
	static const char *const cases[][2] = {
		{ "store", "), at " },
		{ "own_inline", "), at " },
		{ "intrinsic", "), at " },
		{ "library", "), by the call at " },
		{ "aborts", "), by the call at " },
		{ "jumps", "), by the call at " },
	};

	for (size_t i = 0; i < ACCEL_COUNT(cases); i++) {
		int line;
		const struct accel_fault fault = provoke(rig, DEBUG_LINES_PATH, cases[i][0], &line);
		char ending[512];

		EXPECT_EQ(line, fault.line) TH_LOG("%s", accel_last_error());
		EXPECT_STREQ("lines_kernels.c", basename(fault.file));
		snprintf(ending, sizeof(ending), "%s%s:%d", cases[i][1], fault.file, line);
		EXPECT_ERROR_HAS(ending);
	}
}

TEST_F(lines, without_debugging_information_there_is_none)
{
	int line;
	const struct accel_fault fault = provoke(rig, PLAIN_LINES_PATH, "store", &line);

	EXPECT_STREQ("store", fault.function);
	EXPECT_STREQ("", fault.file);
	EXPECT_EQ(0, fault.line);
}

TEST_HARNESS_MAIN
