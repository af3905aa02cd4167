// SPDX-License-Identifier: MIT
/* The driver's page table writer, on the host, against a walk like the device's. */
#include <kselftest_harness.h>
#include <limits.h>

#include "rvaccel_page_table.h"

#define PAGE (UINT64_C(1) << 12)
#define LARGE (UINT64_C(1) << 21)
#define HUGE (UINT64_C(1) << 30)
#define ACCESS (RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE)
#define UNMAPPED UINT64_MAX

static int live_tables;
static int table_limit = INT_MAX;

static struct rvaccel_table *alloc_table(struct rvaccel_page_table *tables, __u32 size)
{
	struct rvaccel_table *table;

	if (live_tables == table_limit)
		return NULL;
	live_tables++;
	table = calloc(1, size);
	table->entries = memset(aligned_alloc(PAGE, PAGE), 0, PAGE);
	table->bus = (uintptr_t)table->entries;
	return table;
}

static void free_table(struct rvaccel_page_table *tables, struct rvaccel_table *table)
{
	live_tables--;
	free(table->entries);
	free(table);
}

static uint64_t translate(const struct rvaccel_page_table *tables, uint64_t address)
{
	const __u64 *entries = tables->root->entries;

	for (int shift = 39; shift >= 12; shift -= 9) {
		uint64_t entry = entries[address >> shift & 511],
			 within = (UINT64_C(1) << shift) - 1;

		if (!(entry & RVACCEL_PTE_VALID))
			break;
		if (entry & RVACCEL_PTE_ACCESS)
			return (entry & ~within) | (address & within);
		entries = (const __u64 *)(uintptr_t)(entry & RVACCEL_PTE_ADDRESS);
	}
	return UNMAPPED;
}

static bool map(struct rvaccel_page_table *tables, uint64_t address, uint64_t size, uint64_t target)
{
	return rvaccel_page_table_map(tables, address, size,
				      rvaccel_pte_page(RVACCEL_TARGET_DRAM, target, ACCESS));
}

static void unmap(struct rvaccel_page_table *tables, uint64_t address, uint64_t size)
{
	rvaccel_page_table_unmap(tables, address, size);
	rvaccel_page_table_collect(tables);
}

FIXTURE(space)
{
	struct rvaccel_page_table tables;
};

FIXTURE_SETUP(space)
{
	self->tables.alloc_table = alloc_table;
	self->tables.free_table = free_table;
	ASSERT_TRUE(rvaccel_page_table_init(&self->tables));
}

FIXTURE_TEARDOWN(space)
{
	rvaccel_page_table_fini(&self->tables);
	EXPECT_EQ(0, live_tables);
}

TEST_F(space, takes_the_largest_pages)
{
	ASSERT_TRUE(map(&self->tables, HUGE, HUGE, 2 * HUGE));
	EXPECT_EQ(2, live_tables);
	ASSERT_TRUE(map(&self->tables, 2 * HUGE, HUGE, LARGE));
	EXPECT_EQ(3, live_tables);
	ASSERT_TRUE(map(&self->tables, 3 * HUGE, LARGE, PAGE));
	EXPECT_EQ(5, live_tables);
}

TEST_F(space, keeps_emptied_tables_until_they_are_collected)
{
	ASSERT_TRUE(map(&self->tables, PAGE, PAGE, 0));
	rvaccel_page_table_unmap(&self->tables, PAGE, PAGE);
	EXPECT_EQ(UNMAPPED, translate(&self->tables, PAGE));
	EXPECT_EQ(4, live_tables);
	rvaccel_page_table_collect(&self->tables);
	EXPECT_EQ(1, live_tables);
}

TEST_F(space, unmapping_undoes_a_map_that_ran_out_of_tables)
{
	const uint64_t address = 512 * HUGE - 2 * LARGE;

	for (table_limit = 1; !map(&self->tables, address, 4 * LARGE, PAGE); table_limit++) {
		unmap(&self->tables, address, 4 * LARGE);
		ASSERT_EQ(1, live_tables);
	}
	/* The root, and on each side of the boundary two directories and two last-level tables. */
	EXPECT_EQ(9, table_limit);
}

static uint64_t random_size(void)
{
	return random() % 3 * PAGE + random() % 3 * LARGE + (random() % 4 ? 0 : HUGE);
}

TEST_F(space, random_neighbours_come_and_go)
{
	struct {
		uint64_t address, size, target;
	} ranges[24];
	uint64_t next = 510 * HUGE;

	srandom(1);
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		ranges[i].address = next;
		ranges[i].size = random_size() ?: PAGE;
		ranges[i].target = UNMAPPED;
		next += ranges[i].size;
	}

	for (int step = 0; step < 400; step++) {
		__auto_type range = &ranges[random() % ARRAY_SIZE(ranges)];

		if (range->target == UNMAPPED) {
			range->target = range->address % HUGE + random_size();
			ASSERT_TRUE(map(&self->tables, range->address, range->size, range->target));
		} else {
			range->target = UNMAPPED;
			unmap(&self->tables, range->address, range->size);
		}

		for (range = ranges; range < ranges + ARRAY_SIZE(ranges); range++) {
			const uint64_t offsets[] = { 0, random() % range->size, range->size - 1 };

			for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
				ASSERT_EQ(range->target == UNMAPPED ? UNMAPPED :
								      range->target + offsets[i],
					  translate(&self->tables, range->address + offsets[i]));
		}
	}
}

TEST_HARNESS_MAIN
