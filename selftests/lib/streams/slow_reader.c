// SPDX-License-Identifier: MIT
/* A kernel's output waits for a reader that has stalled, and none of it is lost. */
#include <stdatomic.h>

#include "stream_rig.h"

/* With their records, they take more than the 16 MiB that libaccel keeps. */
#define LINES 300000
/* Longer than any other wait of the library's or the device's. */
#define STALL_MICROSECONDS 1500000

STAGE_FIXTURE(output);

struct reader {
	atomic_bool released;
	unsigned int lines, wrong;
};

static void read_line(const char *line, size_t length, void *data)
{
	struct reader *reader = data;

	while (!reader->released)
		usleep(1000);
	reader->wrong += length != LONG_LINE_SIZE || line[0] != 'a' + reader->lines % 26;
	reader->lines++;
}

/* Returns how many lines the kernel had printed by then. */
static uint32_t await_standstill(struct stage *stage)
{
	uint32_t printed;

	do {
		printed = stage->board->length;
		usleep(STALL_MICROSECONDS);
	} while (!printed || printed != stage->board->length);
	return printed;
}

TEST_F(output, from_a_stream)
{
	static struct reader reader;

	ASSERT_OK(accel_device_set_print_handler(rig->device, read_line, &reader));
	stage_launch(stage, NULL, "print_long_lines", LINES);
	EXPECT_GT(LINES, await_standstill(stage));
	reader.released = true;
	ASSERT_OK(accel_device_wait_idle(rig->device, ACCEL_FOREVER));
	EXPECT_EQ(LINES, reader.lines);
	EXPECT_EQ(0, reader.wrong);
}

TEST_F(output, from_a_group_that_can_be_aborted_meanwhile)
{
	static struct reader reader;
	struct accel_group *group = rig_group(rig, 1);
	uint32_t printed;

	ASSERT_OK(accel_device_set_print_handler(rig->device, read_line, &reader));
	ASSERT_OK(stage_start(stage, group, NULL, "print_long_lines", LINES));
	printed = await_standstill(stage);
	EXPECT_GT(LINES, printed);
	ASSERT_OK(accel_group_abort(group));
	reader.released = true;
	EXPECT_EQ(-ECANCELED, accel_group_wait(group, ACCEL_FOREVER));
	EXPECT_EQ(printed, reader.lines);
	EXPECT_EQ(0, reader.wrong);
}

TEST_HARNESS_MAIN
