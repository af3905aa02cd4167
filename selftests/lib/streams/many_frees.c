// SPDX-License-Identifier: MIT
/* More buffers than a process may have mappings, and more frees than a file may have watches. */
#include "stream_rig.h"

#define BUFFERS 100000
#define PAGE 4096

STAGE_FIXTURE(many);

static struct accel_buffer *buffers[BUFFERS];

static size_t count_mappings(void)
{
	return g_strv_length(g_strsplit(read_file("/proc/self/maps"), "\n", 0));
}

TEST_F(many, small_buffers_with_holes_between_them)
{
	const size_t mappings = count_mappings();

	for (int i = 0; i < BUFFERS; i++)
		buffers[i] =
			rig_buffer(rig, 256, i < BUFFERS / 2 ? ACCEL_MEM_DEVICE : ACCEL_MEM_HOST);
	for (int i = 0; i < BUFFERS; i += 2)
		accel_buffer_free(buffers[i]);
	for (int i = 0; i < BUFFERS; i += 2)
		buffers[i] = rig_buffer(rig, 3 * PAGE, ACCEL_MEM_DEVICE);
	EXPECT_LT(count_mappings(), mappings + 100);
}

TEST_F(many, frees_behind_one_kernel_come_back_beside_an_older_one)
{
	const int count = 34000;
	uint64_t available;

	/* An interrupt that nobody takes never ends, and costs no time. */
	ASSERT_OK(stage_start(stage, rig_group(rig, 1), NULL, "interrupt", 0));
	/* The stream gets its stacks now. */
	stage->board->gates[3] = 1;
	stage_launch(stage, NULL, "await_gate", 3);
	available = rig_free_memory(rig);
	for (int i = 0; i < count; i++)
		buffers[i] = rig_buffer(rig, PAGE, ACCEL_MEM_DEVICE);
	stage_launch(stage, NULL, "await_gate", 0);
	for (int i = 0; i < count; i++)
		accel_buffer_free(buffers[i]);
	EXPECT_EQ(available - count * PAGE, rig_free_memory(rig));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), PATIENCE));
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_HARNESS_MAIN
