// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "capabilities.h"
#include "rig.h"

RIG_FIXTURE(copy);

/* Sends bytes in and brings them out again, checking each way through the buffer's mapping. */
static void round_trip(struct rig *rig, const uint8_t *source, uint8_t *destination, size_t size)
{
	struct accel_buffer *buffer = rig_buffer(rig, size + 6, ACCEL_MEM_DEVICE);
	const uint8_t *contents = rig_map(buffer);

	ASSERT_OK(accel_buffer_write(buffer, 5, source, size));
	ASSERT_EQ(0, memcmp(contents + 5, source, size));
	ASSERT_EQ(0, contents[4] | contents[5 + size]);
	ASSERT_OK(accel_buffer_read(buffer, 5, destination, size));
	ASSERT_EQ(0, memcmp(destination, source, size));
	accel_buffer_free(buffer);
}

static void round_trip_random(struct rig *rig, size_t size)
{
	uint8_t *source = random_bytes(size, size), *destination = malloc(size);

	round_trip(rig, source, destination, size);
	free(source);
	free(destination);
}

TEST_F(copy, odd_offsets_and_lengths_leave_neighbours_alone)
{
	const size_t offsets[] = { 1, 63, 4095 }, sizes[] = { 0, 1, 4097, 16 * MIB + 1 };
	uint8_t *source = random_bytes(17 * MIB, 1), *destination = aligned_alloc(4096, 17 * MIB);

	for (size_t i = 0; i < ACCEL_COUNT(offsets); i++) {
		for (size_t j = 0; j < ACCEL_COUNT(sizes); j++) {
			uint8_t *start = destination + offsets[i];

			memset(start - 1, 0xee, sizes[j] + 2);
			round_trip(rig, source + offsets[i], start, sizes[j]);
			ASSERT_TRUE(start[-1] == 0xee && start[sizes[j]] == 0xee);
		}
	}
}

TEST_F(copy, seeded_sequence_matches_memcpy)
{
	enum {
		SIZE = 100000
	};
	static uint8_t expected[2][SIZE], scratch[SIZE];
	struct accel_buffer *buffers[] = { rig_buffer(rig, SIZE, ACCEL_MEM_DEVICE),
					   rig_buffer(rig, SIZE, ACCEL_MEM_HOST) };
	uint8_t *noise = random_bytes(SIZE, 2);
	uint64_t seed = 3;

	for (int i = 0; i < 150; i++) {
		size_t size = next_random(&seed) % SIZE, which = next_random(&seed) & 1;
		size_t to = next_random(&seed) % (SIZE - size),
		       from = next_random(&seed) % (SIZE - size);

		if (next_random(&seed) & 1) {
			ASSERT_OK(accel_buffer_write(buffers[which], to, noise + from, size));
			memcpy(expected[which] + to, noise + from, size);
		} else {
			ASSERT_OK(
				accel_buffer_copy(buffers[which], to, buffers[!which], from, size));
			memcpy(expected[which] + to, expected[!which] + from, size);
		}
		ASSERT_OK(accel_buffer_read(buffers[which], 0, scratch, SIZE));
		ASSERT_EQ(0, memcmp(scratch, expected[which], SIZE));
	}
}

TEST_F(copy, by_device_address)
{
	struct accel_device *device = rig->device;
	struct accel_buffer *buffer;
	char text[6] = "";
	uint64_t address;

	ASSERT_OK(accel_buffer_alloc_copy(device, "abcdefgh", 8, ACCEL_MEM_DEVICE, NULL, &buffer));
	address = accel_buffer_address(buffer);
	ASSERT_OK(accel_device_write(device, address + 4, "XY", 2));
	ASSERT_OK(accel_device_read(device, address + 3, text, 5));
	EXPECT_STREQ("dXYgh", text);
	EXPECT_ERROR(ERANGE, "5 bytes at offset 4",
		     accel_device_read(device, address + 4, text, 5));
	EXPECT_ERROR(ENOENT, "0x1000", accel_device_write(device, 0x1000, text, 1));
	EXPECT_ERROR(EACCES, "cannot be written",
		     accel_device_write(device, accel_program_address(rig->program), text, 1));
}

TEST_F(copy, out_of_range_is_refused_whole)
{
	struct accel_buffer *buffer = rig_buffer(rig, 100, ACCEL_MEM_DEVICE);
	struct accel_buffer *other = rig_buffer(rig, 50, ACCEL_MEM_DEVICE);
	const uint8_t *contents = rig_map(buffer);
	char bytes[101] = "not zero";

	EXPECT_ERROR(ERANGE, "101 bytes at offset 0 do not fit in the buffer, which has 100",
		     accel_buffer_write(buffer, 0, bytes, 101));
	EXPECT_EQ(0, contents[0]);
	EXPECT_EQ(-ERANGE, accel_buffer_read(buffer, 100, bytes, 1));
	EXPECT_EQ(-ERANGE, accel_buffer_read(buffer, SIZE_MAX, bytes, 2));
	EXPECT_EQ(-ERANGE, accel_buffer_write(buffer, 2, bytes, SIZE_MAX));
	EXPECT_ERROR(ERANGE, "the source", accel_buffer_copy(buffer, 0, other, 0, 51));
	EXPECT_ERROR(ERANGE, "the destination", accel_buffer_copy(other, 0, buffer, 0, 51));
	EXPECT_ERROR(EINVAL, "overlap", accel_buffer_copy(buffer, 9, buffer, 0, 10));
	ASSERT_OK(accel_buffer_copy(buffer, 10, buffer, 0, 10));
}

TEST_F(copy, bad_host_memory_is_an_error)
{
	struct accel_buffer *buffer = rig_buffer(rig, 4096, ACCEL_MEM_DEVICE);
	void *read_only = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	EXPECT_ERROR(EINVAL, "NULL", accel_buffer_write(buffer, 0, NULL, 1));
	EXPECT_ERROR(EFAULT, "cannot read", accel_buffer_write(buffer, 0, (void *)16, 8));
	EXPECT_ERROR(EFAULT, "cannot write", accel_buffer_read(buffer, 0, read_only, 8));
	ASSERT_OK(accel_buffer_write(buffer, 0, read_only, 4096));
	round_trip_random(rig, 5000);
}

TEST_F(copy, works_with_little_lockable_memory)
{
	const rlim_t limits[] = { 2 * MIB, 64 * KIB, 0 };

	for (size_t i = 0; i < ACCEL_COUNT(limits); i++) {
		ASSERT_EQ(0, enforce_memlock_limit(limits[i]));
		round_trip_random(rig, 5 * MIB + 3);
	}
}

TEST_F(copy, into_a_shared_file_mapping)
{
	uint8_t *source = random_bytes(100000, 4), *stored = malloc(100000);
	int fd = open("mapped file", O_RDWR | O_CREAT, 0600);
	uint8_t *file;

	ASSERT_EQ(0, ftruncate(fd, 100000));
	file = mmap(NULL, 100000, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, file);
	round_trip(rig, source, file, 100000);
	ASSERT_EQ(0, msync(file, 100000, MS_SYNC));
	ASSERT_EQ(100000, pread(fd, stored, 100000, 0));
	EXPECT_EQ(0, memcmp(stored, source, 100000));
}

TEST_F(copy, from_and_to_mapped_buffers)
{
	uint8_t *noise = random_bytes(3 * MIB, 5);
	uint8_t *in_device = rig_map(rig_buffer(rig, 3 * MIB, ACCEL_MEM_DEVICE));
	uint8_t *in_host = rig_map(rig_buffer(rig, 3 * MIB, ACCEL_MEM_HOST));

	memcpy(in_device, noise, 3 * MIB);
	round_trip(rig, in_device, in_host, 3 * MIB);
	memset(in_device, 0, 3 * MIB);
	round_trip(rig, in_host, in_device, 3 * MIB);
	EXPECT_EQ(0, memcmp(in_device, noise, 3 * MIB));
}

TEST_F(copy, goes_on_while_every_core_spins)
{
	rig_spinning_group(rig, accel_device_core_count(rig->device));
	round_trip_random(rig, MIB);
}

TEST_HARNESS_MAIN
