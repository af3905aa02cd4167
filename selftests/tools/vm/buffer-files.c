// SPDX-License-Identifier: MIT
/* File I/O on mapped buffers. virtiofs pins pages to bypass its cache, and these have none. */
#include <accel.h>
#include <fcntl.h>
#include <kselftest_harness.h>

enum {
	SIZE = 20000
};

TEST(files_are_read_into_and_written_from_mapped_buffers)
{
	const enum accel_memory memories[] = { ACCEL_MEM_DEVICE, ACCEL_MEM_HOST };
	struct accel_device *device;

	ASSERT_EQ(0, accel_device_open(NULL, &device));
	for (size_t i = 0; i < ARRAY_SIZE(memories); i++) {
		/* The first round creates the file, and the second finds it there. */
		const int out = creat("file", 0666), in = open("file", O_RDONLY);
		const int appender = open("file", O_WRONLY | O_APPEND);
		struct accel_buffer *buffer;
		char expected[SIZE];
		void *mapping;

		for (size_t at = 0; at < SIZE; at++)
			expected[at] = (char)(at % 251 + i);
		ASSERT_EQ(0, accel_buffer_alloc_copy(device, expected, SIZE, memories[i], NULL,
						     &buffer));
		ASSERT_EQ(0, accel_buffer_map(buffer, &mapping));
		EXPECT_EQ(SIZE / 2, write(out, mapping, SIZE / 2));
		EXPECT_EQ(SIZE / 2, write(appender, (char *)mapping + SIZE / 2, SIZE / 2));
		memset(mapping, 0, SIZE);
		EXPECT_EQ(SIZE, read(in, mapping, SIZE));
		EXPECT_EQ(0, memcmp(expected, mapping, SIZE));
	}
}

TEST_HARNESS_MAIN
