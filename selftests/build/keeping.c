// SPDX-License-Identifier: MIT
/* Which programs accel_launch_source() keeps. This builds too many for a guest. */
#include "builder.h"

#define COUNTER "int calls = START;\nACCEL_KERNEL void count(int *out) { *out = ++calls; }\n"

BUILD_FIXTURE(keeping);

/* What the program's counter has reached, or a negative errno. */
static int count(struct accel_device *device, const char *source,
		 const struct accel_build_options *options)
{
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	struct accel_buffer *buffer;
	int calls, ret;

	g_assert_true(!accel_buffer_alloc(device, sizeof(calls), ACCEL_MEM_DEVICE, NULL, &buffer));
	ret = accel_launch_source(device, source, options, "count", &config,
				  (struct accel_arg[]){ ACCEL_ARG_BUFFER(buffer) }, 1);
	if (!ret)
		ret = accel_buffer_read(buffer, 0, &calls, sizeof(calls));
	accel_buffer_free(buffer);
	return ret ?: calls;
}

static struct accel_device *open_device(void)
{
	struct accel_device *device;

	setenv("ACCEL_BACKEND", "emu", 1);
	g_assert_true(!accel_device_open(NULL, &device));
	return device;
}

TEST_F(keeping, each_handle_keeps_a_program_for_each_source_and_options)
{
	const struct accel_build_options *afresh =
		OPTIONS(.arguments = ARGV("-DSTART=10"), .flags = ACCEL_BUILD_NO_CACHE);
	struct accel_device *device = open_device();

	EXPECT_EQ(11, count(device, COUNTER, WITH("-DSTART=10")));
	EXPECT_EQ(21, count(device, COUNTER, WITH("-DSTART=20")));
	EXPECT_EQ(11, count(device, COUNTER " ", WITH("-DSTART=10")));
	EXPECT_EQ(11, count(open_device(), COUNTER, WITH("-DSTART=10")));
	EXPECT_EQ(11, count(device, COUNTER, afresh));
	EXPECT_EQ(11, count(device, COUNTER, afresh));
	EXPECT_EQ(-ENOEXEC, count(device, COUNTER, NULL));
	EXPECT_CONTAINS(accel_last_error(), "source:1:13: error: use of undeclared identifier");
	EXPECT_EQ(12, count(device, g_strdup(COUNTER), WITH("-DSTART=10")));
	accel_device_close(device);
}

TEST_F_TIMEOUT(keeping, the_program_that_was_used_longest_ago_goes, 300)
{
	struct accel_device *device = open_device();

	for (int i = 0; i < ACCEL_KEPT_PROGRAMS; i++)
		ASSERT_EQ(i + 1, count(device, COUNTER, WITH(g_strdup_printf("-DSTART=%d", i))));
	EXPECT_EQ(2, count(device, COUNTER, WITH("-DSTART=0")));
	EXPECT_EQ(1001, count(device, COUNTER, WITH("-DSTART=1000")));

	EXPECT_EQ(3, count(device, COUNTER, WITH("-DSTART=0")));
	EXPECT_EQ(4, count(device, COUNTER, WITH("-DSTART=2")));
	EXPECT_EQ(2, count(device, COUNTER, WITH("-DSTART=1")));
	accel_device_close(device);
}

TEST_HARNESS_MAIN
