// SPDX-License-Identifier: MIT
/* Copies at the very end of a buffer, and by a user who may pin next to nothing. */
#include <fcntl.h>

#include "capabilities.h"
#include "field.h"

#define WIDTH 37
#define ROWS 5
#define LEAD 11

FIELD_FIXTURE(copy);

/* Padding after each row and each slice. With none, the view gives no pitch at all. */
struct padding {
	size_t bytes, rows;
};

static const struct padding paddings[] = { { 0, 0 }, { 27, 0 }, { 4060, 2 } };

static size_t offset_of_row(struct padding padding, size_t y, size_t z)
{
	return LEAD + (z * (ROWS + padding.rows) + y) * (WIDTH + padding.bytes);
}

/* The region's last byte is the array's last. */
struct array {
	struct padding padding;
	size_t size;
	uint8_t *bytes;
	uint64_t address;
};

static struct array make_array(struct rig *rig, bool on_device, struct padding padding,
			       size_t slices, uint64_t seed)
{
	struct array array = { padding, offset_of_row(padding, ROWS - 1, slices - 1) + WIDTH };
	uint8_t *noise = random_bytes(array.size, seed);

	if (on_device) {
		struct accel_buffer *buffer = rig_buffer(rig, array.size, ACCEL_MEM_DEVICE);

		array.bytes = memcpy(rig_map(buffer), noise, array.size);
		array.address = accel_buffer_address(buffer);
	} else {
		array.bytes = noise;
		array.address = ACCEL_HOST(noise);
	}
	return array;
}

static struct accel_view view_of(const struct array *array, size_t shift, size_t slices,
				 bool may_be_packed)
{
	const struct padding padding = array->padding;
	const uint64_t address = array->address + LEAD + shift;

	if (may_be_packed && !padding.bytes)
		return accel_view_packed(address);
	return accel_view_array(address, ACCEL_TYPE_U8, 1,
				ACCEL_3D(WIDTH + padding.bytes, ROWS + padding.rows, slices),
				ACCEL_ORIGIN);
}

/* One of the views must say what the elements are. */
static int copy_array(const struct array *to, size_t to_shift, const struct array *from,
		      size_t from_shift, size_t slices)
{
	return accel_copy_region(view_of(to, to_shift, slices, true),
				 view_of(from, from_shift, slices, to->padding.bytes),
				 ACCEL_3D(WIDTH, ROWS, slices));
}

static void check_copy(const struct array *to, const struct array *from, size_t slices)
{
	uint8_t *expected = memcpy(malloc(to->size), to->bytes, to->size);

	if (accel_is_device_address(to->address))
		EXPECT_EQ(-ERANGE, copy_array(to, 1, from, 0, slices));
	if (accel_is_device_address(from->address))
		EXPECT_EQ(-ERANGE, copy_array(to, 0, from, 1, slices));
	ASSERT_EQ(0, memcmp(expected, to->bytes, to->size));

	for (size_t z = 0; z < slices; z++) {
		for (size_t y = 0; y < ROWS; y++)
			memcpy(expected + offset_of_row(to->padding, y, z),
			       from->bytes + offset_of_row(from->padding, y, z), WIDTH);
	}
	ASSERT_OK(copy_array(to, 0, from, 0, slices));
	ASSERT_EQ(0, memcmp(expected, to->bytes, to->size));
	free(expected);
}

TEST_F(copy, regions_of_any_pitches_end_on_the_last_byte_and_no_further)
{
	const struct {
		bool to, from;
	} on_device[] = { { true, false }, { false, true }, { true, true } };
	const size_t kinds = ACCEL_COUNT(paddings);

	for (size_t slices = 1; slices <= 3; slices += 2) {
		for (size_t way = 0; way < ACCEL_COUNT(on_device); way++) {
			for (size_t pair = 0; pair < kinds * kinds; pair++) {
				const struct array to = make_array(rig, on_device[way].to,
								   paddings[pair / kinds], slices,
								   1);
				const struct array from = make_array(rig, on_device[way].from,
								     paddings[pair % kinds], slices,
								     2);

				check_copy(&to, &from, slices);
			}
		}
	}
}

TEST_F(copy, a_user_who_may_lock_64_kib_copies_to_and_from_anything)
{
	const size_t size = 2 * MIB + 3;
	struct accel_buffer *buffer = rig_buffer(rig, size, ACCEL_MEM_DEVICE);
	const int fd = open("mapped file", O_RDWR | O_CREAT, 0600);
	uint8_t *places[] = {
		malloc(size),
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
		rig_map(rig_buffer(rig, size, ACCEL_MEM_DEVICE)),
		rig_map(rig_buffer(rig, size, ACCEL_MEM_HOST)),
	};
	uint8_t *contents = rig_map(buffer);

	ASSERT_EQ(0, ftruncate(fd, size));
	ASSERT_EQ(0, enforce_memlock_limit(64 * KIB));

	for (size_t i = 0; i < ACCEL_COUNT(places); i++) {
		uint8_t *noise = random_bytes(size, i);

		memcpy(contents, noise, size);
		ASSERT_OK(accel_buffer_read(buffer, 0, places[i], size));
		EXPECT_EQ(0, memcmp(places[i], noise, size));
		memset(contents, 0, size);
		ASSERT_OK(accel_buffer_write(buffer, 0, places[i], size));
		EXPECT_EQ(0, memcmp(contents, noise, size));
		free(noise);
	}
}

TEST_HARNESS_MAIN
