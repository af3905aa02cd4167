// SPDX-License-Identifier: MIT
/* Strided copies and fills, against loops over bytes. */
#include "fixture.h"

DEVICE_FIXTURE(regions, 1)

#define AREA_SIZE (64 * PAGE)
#define SEGMENT_SIZE 1000
#define ROUNDS ROUNDS_OF(400)

struct shape {
	uint64_t size;
	struct rvaccel_repeat repeat;
};

struct layout {
	uint64_t offset;
	struct rvaccel_pitches pitches;
};

/* Memory that the device reaches at an address or through a list, and what it should hold. */
struct area {
	uint64_t address;
	uint64_t list;
	uint8_t *bytes;
	uint8_t expected[AREA_SIZE];
};

static struct area areas[2];

static void open_area(GRand *random, const struct rig_space *space, struct area *area,
		      uint64_t address)
{
	const uint64_t bus = ram_alloc(AREA_SIZE);
	struct rvaccel_segment *segment;

	area->address = address;
	area->bytes = ram_at(bus);
	map_pages(space, address, RVACCEL_TARGET_HOST, bus, AREA_SIZE, R | W);
	area->list = ram_alloc(2 * PAGE);
	segment = ram_at(area->list);
	for (uint64_t done = 0; done < AREA_SIZE; done += SEGMENT_SIZE)
		*segment++ = (struct rvaccel_segment){ bus + done,
						       MIN(SEGMENT_SIZE, AREA_SIZE - done), 0 };
	segment[-1].flags = RVACCEL_SEGMENT_LAST;
	randomise(random, area->bytes, AREA_SIZE);
	memcpy(area->expected, area->bytes, AREA_SIZE);
}

/* The shape fills at most a quarter of an area. Counts of zero and one are common. */
static struct shape any_shape(GRand *random, uint64_t unit)
{
	struct shape shape = { .size = unit * (1 + below(random, 1 << below(random, 11))) };
	uint64_t most = AREA_SIZE / 4 / shape.size;

	shape.repeat.rows = below(random, (most >> below(random, 12)) + 1);
	most /= MAX(shape.repeat.rows, 1);
	shape.repeat.slices = below(random, (most >> below(random, 6)) + 1);
	return shape;
}

/* Rows and slices are each packed half of the time. */
static struct layout any_layout(GRand *random, const struct shape *shape)
{
	const uint64_t row = shape->size + below(random, 2) * below(random, shape->size + 1);
	const uint64_t packed = row * MAX(shape->repeat.rows, 1);
	const uint64_t slice = packed + below(random, 2) * below(random, packed + 1);
	const uint64_t room = AREA_SIZE - slice * MAX(shape->repeat.slices, 1);

	return (struct layout){ below(random, room + 1), { row, slice } };
}

static uint64_t offset_of(const struct layout *layout, uint64_t x, uint64_t y, uint64_t z)
{
	return layout->offset + x + y * layout->pitches.row + z * layout->pitches.slice;
}

#define FOR_EACH_BYTE(shape, x, y, z)                                      \
	for (uint64_t z = 0; z < MAX((shape).repeat.slices, 1); z++)       \
		for (uint64_t y = 0; y < MAX((shape).repeat.rows, 1); y++) \
			for (uint64_t x = 0; x < (shape).size; x++)

static struct rvaccel_copy_side any_side(GRand *random, const struct area *area, uint64_t offset)
{
	if (below(random, 2))
		return (struct rvaccel_copy_side){ offset, area->list };
	return (struct rvaccel_copy_side){ area->address + offset, 0 };
}

TEST_F(regions, random_copies_match_a_loop_over_bytes)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	struct area *source = &areas[0], *destination = &areas[1];

	open_area(random, &self->space, source, FREE_ADDRESS);
	open_area(random, &self->space, destination, 2 * FREE_ADDRESS);
	for (int round = 0; round < ROUNDS; round++) {
		const struct shape shape = any_shape(random, 1 << below(random, 5));
		const struct layout from = any_layout(random, &shape);
		const struct layout to = any_layout(random, &shape);
		struct rvaccel_descriptor descriptor = copy(0, 0, shape.size);

		descriptor.copy.source = any_side(random, source, from.offset);
		descriptor.copy.destination = any_side(random, destination, to.offset);
		descriptor.copy.repeat = shape.repeat;
		descriptor.copy.source_pitches = from.pitches;
		descriptor.copy.destination_pitches = to.pitches;
		submit(&self->queue, descriptor, NULL);
		if (round % 16 == 0)
			ram_move();
		FOR_EACH_BYTE(shape, x, y, z)
		destination->expected[offset_of(&to, x, y, z)] =
			source->expected[offset_of(&from, x, y, z)];
		ASSERT_EQ(0, finish(&self->queue));
		ASSERT_EQ(0, memcmp(destination->expected, destination->bytes, AREA_SIZE));
	}
}

TEST_F(regions, random_fills_match_a_loop_over_bytes)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(4);
	struct area *area = &areas[0];

	open_area(random, &self->space, area, FREE_ADDRESS);
	for (int round = 0; round < 2 * ROUNDS; round++) {
		const uint32_t pattern_size = 1 + round % RVACCEL_MAX_PATTERN_SIZE;
		const struct shape shape = any_shape(random, pattern_size);
		const struct layout to = any_layout(random, &shape);
		uint8_t pattern[RVACCEL_MAX_PATTERN_SIZE];
		struct rvaccel_descriptor descriptor;

		randomise(random, pattern, pattern_size);
		descriptor = fill(area->address + to.offset, shape.size, pattern, pattern_size);
		descriptor.fill.repeat = shape.repeat;
		descriptor.fill.pitches = to.pitches;
		submit(&self->queue, descriptor, NULL);
		FOR_EACH_BYTE(shape, x, y, z)
		area->expected[offset_of(&to, x, y, z)] = pattern[x % pattern_size];
		ASSERT_EQ(0, finish(&self->queue));
		ASSERT_EQ(0, memcmp(area->expected, area->bytes, AREA_SIZE));
	}
}

TEST_F(regions, large_ones_carry_on_across_turns)
{
	const uint64_t rows = 8 * MIB, size = 4 * rows;
	struct rvaccel_descriptor spread = copy(FREE_ADDRESS + size, FREE_ADDRESS, 3);
	const uint8_t *result = rig.dram + FREE_DRAM + size;
	uint64_t wrong = 0;

	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, FREE_DRAM, 2 * size, R | W);
	spread.copy.repeat.rows = rows;
	spread.copy.source_pitches.row = 3;
	spread.copy.destination_pitches.row = 4;
	submit(&self->queue, fill(FREE_ADDRESS, size - size % 7, "abcdefg", 7), NULL);
	ASSERT_EQ(0, run_descriptor(&self->queue, spread, NULL));
	for (uint64_t i = 0; i < size; i++)
		wrong += result[i] != (i % 4 == 3 ? 0 : 'a' + (i / 4 * 3 + i % 4) % 7);
	EXPECT_EQ(0, wrong);
}

TEST_F(regions, gaps_need_no_mapping_but_rows_do)
{
	struct rvaccel_descriptor descriptor = fill(FREE_ADDRESS, 2, "x", 1);
	struct rvaccel_fault fault;

	for (uint64_t row = 0; row < 2; row++)
		map_pages(&self->space, FREE_ADDRESS + row * FREE_ADDRESS, RVACCEL_TARGET_DRAM,
			  FREE_DRAM + row * PAGE, PAGE, R | W);
	descriptor.fill.repeat.rows = 3;
	descriptor.fill.pitches.row = FREE_ADDRESS;
	submit(&self->queue, descriptor, NULL);
	fault = recover(&self->queue);
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, fault.error);
	EXPECT_EQ(W, fault.access);
	EXPECT_EQ(3 * FREE_ADDRESS, fault.address);
	EXPECT_STREQ("xx", (const char *)rig.dram + FREE_DRAM + PAGE);
}

TEST_F(regions, empty_rows_take_no_time_however_many)
{
	struct rvaccel_descriptor copying = copy(0, 0, 0), filling = fill(0, 0, "abc", 3);

	copying.copy.repeat = filling.fill.repeat = (struct rvaccel_repeat){ -1ULL, -1ULL };
	submit(&self->queue, copying, NULL);
	EXPECT_EQ(0, run_descriptor(&self->queue, filling, NULL));
}

TEST_F(regions, endless_tiny_rows_are_preempted_and_aborted)
{
	struct rvaccel_descriptor descriptor = fill(FREE_ADDRESS, 1, "x", 1);
	struct rig_queue filler = queue_open(&self->space, 0, 2);

	descriptor.fill.repeat = (struct rvaccel_repeat){ 2, map_endless(&self->space) / 8 };
	descriptor.fill.pitches = (struct rvaccel_pitches){ 2, 8 };
	submit(&filler, descriptor, NULL);
	AWAIT(LOAD(rig.dram[FREE_DRAM]));
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_EMPTY, 0, 0));
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&filler, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, finish(&filler));
}

TEST_F(regions, bad_copies_are_refused)
{
	struct rvaccel_descriptor good = copy(DATA, DATA + PAGE, 4);

	good.copy.repeat = (struct rvaccel_repeat){ 3, 2 };
	good.copy.source_pitches = good.copy.destination_pitches =
		(struct rvaccel_pitches){ 8, 20 };
	EXPECT_REFUSED(copy.source_pitches.row, 3);
	EXPECT_REFUSED(copy.source_pitches.slice, 19);
	EXPECT_REFUSED(copy.destination_pitches.row, 0);
	EXPECT_REFUSED(copy.destination_pitches.slice, UINT64_MAX);
	EXPECT_REFUSED(copy.repeat.slices, 1ULL << 62);
	EXPECT_REFUSED(words[11], 1);
	EXPECT_EQ(0, run_descriptor(&self->queue, good, NULL));
}

TEST_F(regions, bad_fills_are_refused)
{
	const struct rvaccel_descriptor good = fill(DATA, 66, "abc", 3);

	EXPECT_REFUSED(fill.pattern_size, 0);
	EXPECT_REFUSED(fill.pattern_size, RVACCEL_MAX_PATTERN_SIZE + 1);
	EXPECT_REFUSED(fill.size, 65);
	EXPECT_REFUSED(fill.pattern[3], 1);
	EXPECT_REFUSED(fill.repeat.rows, 2);
	EXPECT_REFUSED(fill.reserved, 1);
	EXPECT_REFUSED(words[11], 1);
	EXPECT_EQ(0, run_descriptor(&self->queue, good, NULL));
}

TEST_HARNESS_MAIN
