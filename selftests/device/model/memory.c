// SPDX-License-Identifier: MIT
/* Page tables and the DMA engine. */
#include "fixture.h"

DEVICE_FIXTURE(memory, 1)

#define GIB (1024 * MIB)
#define AREA_PAGES 64
#define AREA_SIZE (AREA_PAGES * PAGE)

/* Copies a word from the address to the start of the space's data. Returns the error. */
static uint32_t try_read(struct rig_queue *queue, uint64_t address)
{
	submit(queue, copy(DATA, address, 8), NULL);
	return recover(queue).error;
}

/* Sizes of every magnitude, up to a limit. */
static uint32_t any_size(GRand *random, uint64_t most)
{
	return below(random, (most >> below(random, 18)) + 1);
}

TEST_F(memory, malformed_entries_are_bus_errors)
{
	const uint64_t page = rvaccel_pte_page(RVACCEL_TARGET_DRAM, 0, R);
	const struct {
		unsigned int level;
		uint64_t entry;
	} cases[] = {
		{ 0, page | 0x40 },
		{ 0, page | 0x800 },
		{ 0, rvaccel_pte_page(RVACCEL_TARGET_DRAM, 0, R | W | X) },
		{ 0, rvaccel_pte_page(3, 0, R) },
		{ 0, rvaccel_pte_page(RVACCEL_TARGET_SRAM, SRAM_SIZE, R) },
		{ 0, rvaccel_pte_page(RVACCEL_TARGET_SRAM, -PAGE, R) },
		{ 2, rvaccel_pte_page(RVACCEL_TARGET_SRAM, 0, R) },
		{ 0, rvaccel_pte_page(RVACCEL_TARGET_DRAM, DRAM_SIZE, R) },
		{ 0, rvaccel_pte_page(RVACCEL_TARGET_DRAM, -PAGE, R) },
		{ 0, rvaccel_pte_page(RVACCEL_TARGET_HOST, NOT_RAM, R) },
		{ 0, rvaccel_pte_page(RVACCEL_TARGET_HOST, -PAGE, R) },
		{ 0, rvaccel_pte_table(self->space.root) },
		{ 1, page | PAGE },
		{ 2, page | 2 * MIB },
		{ 3, page },
		{ 1, rvaccel_pte_table(NOT_RAM) },
		{ 2, rvaccel_pte_table(self->space.root) | RVACCEL_PTE_TARGET },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const uint64_t address = (i + 1) * FREE_ADDRESS;

		STORE(*table_entry(&self->space, address, cases[i].level), cases[i].entry);
		EXPECT_EQ(RVACCEL_ERROR_BUS, try_read(&self->queue, address))
		TH_LOG("case %zu", i);
	}
}

TEST_F(memory, a_copy_faults_at_the_first_byte_out_of_reach)
{
	struct rvaccel_fault fault;

	self->space.data[0] = 42;
	submit(&self->queue, copy(DATA + DATA_SIZE - 8, DATA, 9), NULL);
	fault = recover(&self->queue);
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, fault.error);
	EXPECT_EQ(W, fault.access);
	EXPECT_EQ(DATA + DATA_SIZE, fault.address);
	EXPECT_EQ(42, self->space.data[DATA_SIZE / 8 - 1]);

	submit(&self->queue, copy(CODE, DATA, 1), NULL);
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION, recover(&self->queue).error);
	EXPECT_EQ(0, run_descriptor(&self->queue, copy(0, 0, 0), NULL));
}

TEST_F(memory, copies_cannot_reach_apertures)
{
	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_EMPTY, 0, 0));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, try_read(&self->queue, RVACCEL_APERTURE_VMEM));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, try_read(&self->queue, RVACCEL_APERTURE_VMEM + DATA));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, try_read(&self->queue, RVACCEL_APERTURE_ARGS));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, try_read(&self->queue, UINT64_MAX));
}

TEST_F(memory, large_pages_map_all_their_bytes)
{
	const struct {
		unsigned int level;
		enum rvaccel_target target;
		uint64_t address;
		uint8_t *host;
	} cases[] = {
		{ 1, RVACCEL_TARGET_DRAM, FREE_DRAM, rig.dram + FREE_DRAM },
		{ 2, RVACCEL_TARGET_DRAM, GIB, rig.dram + GIB },
		{ 1, RVACCEL_TARGET_SRAM, 2 * MIB, rig.sram + 2 * MIB },
		{ 1, RVACCEL_TARGET_HOST, RAM_BASE + 8 * MIB, rig.ram + 8 * MIB },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const uint64_t address = (i + 1) * FREE_ADDRESS;
		const uint64_t size = cases[i].level == 1 ? 2 * MIB : GIB;

		cases[i].host[size - 8] = i + 1;
		STORE(*table_entry(&self->space, address, cases[i].level),
		      rvaccel_pte_page(cases[i].target, cases[i].address, R));
		EXPECT_EQ(0, try_read(&self->queue, address + size - 8));
		EXPECT_EQ(i + 1, self->space.data[0]);
		EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, try_read(&self->queue, address + size - 7));
	}
}

TEST_F(memory, neighbours_keep_their_own_access)
{
	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, FREE_DRAM, 3 * PAGE, R);
	map_pages(&self->space, FREE_ADDRESS + PAGE, RVACCEL_TARGET_DRAM, FREE_DRAM + PAGE, PAGE,
		  R | W);
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_STORE, FREE_ADDRESS + PAGE, 1));
	for (uint64_t page = 0; page < 3; page += 2) {
		launch(&self->queue, KERNEL_STORE, FREE_ADDRESS + page * PAGE, 1);
		EXPECT_EQ(RVACCEL_ERROR_PROTECTION, recover(&self->queue).error);
	}
}

/* The offsets follow each other, so only the targets tell the two pages apart. */
TEST_F(memory, sram_is_not_dram)
{
	const uint64_t offset = SRAM_SIZE - PAGE;

	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, offset - PAGE, PAGE, R | W);
	map_pages(&self->space, FREE_ADDRESS + PAGE, RVACCEL_TARGET_SRAM, offset, PAGE, R | W);
	memcpy(self->space.data, "dramsram", 8);
	submit(&self->queue, copy(FREE_ADDRESS + PAGE - 4, DATA, 8), NULL);
	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_STORE, FREE_ADDRESS + PAGE + 8, 42));
	EXPECT_EQ(0, memcmp(rig.dram + offset - 4, "dram\0\0\0\0", 8));
	EXPECT_EQ(0, memcmp(rig.sram + offset - 4, "\0\0\0\0sram", 8));
	EXPECT_EQ(42, rig.sram[offset + 8]);
}

TEST_F(memory, spaces_are_separate)
{
	struct rig_space other;
	struct rig_queue queue;

	space_open(&other);
	queue = queue_open(&other, 1, 2);
	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, FREE_DRAM, PAGE, R);
	EXPECT_EQ(0, try_read(&self->queue, FREE_ADDRESS));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, try_read(&queue, FREE_ADDRESS));
	EXPECT_EQ(0, run_kernel(&queue, KERNEL_STORE, DATA, 42));
	EXPECT_EQ(42, other.data[0]);
	EXPECT_EQ(0, self->space.data[0]);
}

TEST_F(memory, a_new_entry_needs_no_invalidation)
{
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, try_read(&self->queue, FREE_ADDRESS));
	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, FREE_DRAM, PAGE, R);
	EXPECT_EQ(0, try_read(&self->queue, FREE_ADDRESS));
}

TEST_F(memory, invalidation_reaches_a_running_kernel)
{
	const uint64_t address = DATA + 5 * PAGE;
	__u64 *params = self->queue.mailboxes[0].params;

	self->space.data[5 * PAGE / 8] = 1;
	rig.dram[FREE_DRAM] = 2;
	launch(&self->queue, KERNEL_POLL, address, 0);
	AWAIT(LOAD(params[0]) == 1);

	map_pages(&self->space, address, RVACCEL_TARGET_DRAM, FREE_DRAM, PAGE, R);
	invalidate(&self->space, address, PAGE);
	AWAIT(LOAD(params[0]) == 2);

	STORE(*table_entry(&self->space, address, 0), 0);
	invalidate(&self->space, address, PAGE);
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, finish(&self->queue));
}

TEST_F(memory, invalidation_drops_old_code)
{
	uint8_t *code = rig.dram + self->space.dram + CODE;

	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_EMPTY, 0, 0));
	memset(code + KERNEL_EMPTY, 0, 4);
	invalidate(&self->space, CODE, PAGE);
	EXPECT_EQ(RVACCEL_ERROR_ILLEGAL_INSTRUCTION, run_kernel(&self->queue, KERNEL_EMPTY, 0, 0));
}

TEST_F(memory, code_runs_across_scattered_host_pages)
{
	const uint8_t *kernel = rig.dram + self->space.dram + CODE + KERNEL_STORE;
	const uint64_t second = ram_alloc(PAGE), first = ram_alloc(PAGE);
	const size_t head = 6; /* splits the first instruction that is not compressed */

	memcpy(ram_at(first + PAGE - head), kernel, head);
	memcpy(ram_at(second), kernel + head, 64);
	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_HOST, first, PAGE, X);
	map_pages(&self->space, FREE_ADDRESS + PAGE, RVACCEL_TARGET_HOST, second, PAGE, X);
	EXPECT_EQ(0, run_kernel(&self->queue, FREE_ADDRESS + PAGE - head - CODE, DATA, 42));
	EXPECT_EQ(42, self->space.data[0]);
}

TEST_F(memory, code_runs_anywhere_in_a_huge_executable_segment)
{
	const uint64_t size = 40 * MIB, slide = 9 * MIB;
	const uint8_t *kernel = rig.dram + self->space.dram + CODE + KERNEL_LOAD;
	/* Both halves of the second look like the start of a 32-bit instruction. */
	const uint32_t fillers[] = { 0x00000013 /* nop */, 0x00030013 /* mv x0, t1 */ };
	uint8_t *segment = rig.dram + FREE_DRAM;

	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, FREE_DRAM, size, R | X);
	for (size_t i = 0; i < ARRAY_SIZE(fillers); i++) {
		/* An instruction lies across every page boundary on the way to the kernel. */
		const uint64_t entry = 14 * MIB * (i + 1) + 2;

		for (uint64_t offset = 0; offset < slide; offset += sizeof(*fillers))
			memcpy(segment + entry + offset, &fillers[i], sizeof(*fillers));
		memcpy(segment + entry + slide, kernel, KERNEL_STORE - KERNEL_LOAD);
		segment[size - 8] = i + 1;
		invalidate(&self->space, FREE_ADDRESS, size);
		ASSERT_EQ(0, run_kernel(&self->queue, FREE_ADDRESS + entry - CODE,
					FREE_ADDRESS + size - 8, 0));
		EXPECT_EQ(i + 1, self->queue.mailboxes[0].params[0]);
	}
}

TEST_F(memory, more_code_than_the_device_caches_still_runs)
{
	for (uint64_t i = 0; i < 5000; i++) {
		const uint64_t address = FREE_ADDRESS + 2 * i * PAGE;

		map_pages(&self->space, address, RVACCEL_TARGET_DRAM, self->space.dram + CODE, PAGE,
			  X);
		launch(&self->queue, address + KERNEL_STORE - CODE, DATA + 8 * i, i);
	}
	ASSERT_EQ(0, finish(&self->queue));
	for (uint64_t i = 0; i < 5000; i++)
		ASSERT_EQ(i, self->space.data[i]);
}

/* Maps an area in runs of both kinds of memory, and notes where each page is. */
static void map_area(GRand *random, const struct rig_space *space, uint64_t address,
		     uint8_t **pages)
{
	uint64_t dram = FREE_DRAM + address % GIB * 2;
	bool host = false;

	for (size_t page = 0; page < AREA_PAGES; page++) {
		uint64_t target;

		if (!below(random, 4)) {
			host = below(random, 2);
			dram += PAGE;
			ram_alloc(PAGE);
		}
		target = host ? ram_alloc(PAGE) : (dram += PAGE);
		pages[page] = host ? ram_at(target) : rig.dram + target;
		map_pages(space, address + page * PAGE,
			  host ? RVACCEL_TARGET_HOST : RVACCEL_TARGET_DRAM, target, PAGE, R | W);
	}
}

TEST_F(memory, random_copies_match_memcpy)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree uint8_t *expected = g_malloc(2 * AREA_SIZE);
	uint8_t *pages[2 * AREA_PAGES];

	map_area(random, &self->space, FREE_ADDRESS, pages);
	map_area(random, &self->space, FREE_ADDRESS + AREA_SIZE, pages + AREA_PAGES);
	randomise(random, expected, 2 * AREA_SIZE);
	for (size_t page = 0; page < ARRAY_SIZE(pages); page++)
		memcpy(pages[page], expected + page * PAGE, PAGE);

	for (int round = 0; round < 500; round++) {
		const uint64_t size = any_size(random, AREA_SIZE);
		const uint64_t from = round % 2 * AREA_SIZE + below(random, AREA_SIZE - size + 1);
		const uint64_t to =
			(round + 1) % 2 * AREA_SIZE + below(random, AREA_SIZE - size + 1);

		memcpy(expected + to, expected + from, size);
		submit(&self->queue, copy(FREE_ADDRESS + to, FREE_ADDRESS + from, size), NULL);
		ASSERT_EQ(0, finish(&self->queue));
		for (size_t page = 0; page < ARRAY_SIZE(pages); page++)
			ASSERT_EQ(0, memcmp(pages[page], expected + page * PAGE, PAGE));
	}
}

/* Cuts an area into segments, last first, and notes where each byte of the list is in the area. */
static void build_list(GRand *random, uint64_t list, uint64_t area, uint32_t *where)
{
	uint32_t end = AREA_SIZE;

	while (end) {
		const uint32_t size = any_size(random, MIN(end, 16 * PAGE)) + (end < 64 ? end : 0);
		struct rvaccel_segment *segment = ram_at(list);
		const uint32_t taken = MIN(size, end);

		list += sizeof(*segment);
		if (!below(random, 8)) {
			list += 3 * sizeof(*segment);
			*segment = (struct rvaccel_segment){ list, 0, RVACCEL_SEGMENT_LINK };
			segment = ram_at(list);
			list += sizeof(*segment);
		}
		end -= taken;
		*segment = (struct rvaccel_segment){ area + end, taken,
						     end ? 0 : RVACCEL_SEGMENT_LAST };
		for (uint32_t i = 0; i < taken; i++)
			*where++ = end + i;
	}
}

TEST_F(memory, random_lists_match_a_loop_over_bytes)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	g_autofree uint32_t *from_where = g_new0(uint32_t, AREA_SIZE);
	g_autofree uint32_t *to_where = g_new0(uint32_t, AREA_SIZE);
	g_autofree uint8_t *expected = g_malloc0(AREA_SIZE);
	const uint64_t from_area = ram_alloc(AREA_SIZE), to_area = ram_alloc(AREA_SIZE);
	const uint64_t from_list = ram_alloc(AREA_SIZE), to_list = ram_alloc(AREA_SIZE);
	uint8_t *source = ram_at(from_area);

	randomise(random, source, AREA_SIZE);
	for (int round = 0; round < 60; round++) {
		const uint32_t size = round ? any_size(random, AREA_SIZE) : AREA_SIZE;
		const uint32_t from = below(random, AREA_SIZE - size + 1);
		const uint32_t to = below(random, AREA_SIZE - size + 1);
		struct rvaccel_descriptor in = copy(DATA, from, size), out = copy(to, DATA, size);

		build_list(random, from_list, from_area, from_where);
		build_list(random, to_list, to_area, to_where);
		for (uint32_t i = 0; i < size; i++)
			expected[to_where[to + i]] = source[from_where[from + i]];

		in.copy.source.list = from_list;
		out.copy.destination.list = to_list;
		if (round % 2)
			submit(&self->queue, in, NULL);
		else
			out.copy.source = in.copy.source;
		ASSERT_EQ(0, run_descriptor(&self->queue, out, NULL));
		ASSERT_EQ(0, memcmp(ram_at(to_area), expected, AREA_SIZE));
	}
}

static uint32_t try_list(struct rig_queue *queue, uint64_t list, uint64_t size)
{
	struct rvaccel_descriptor descriptor = copy(DATA, 0, size);

	descriptor.copy.source.list = list;
	submit(queue, descriptor, NULL);
	return recover(queue).error;
}

TEST_F(memory, malformed_lists_are_bus_errors)
{
	const uint64_t list = ram_alloc(PAGE);
	const struct rvaccel_segment whole = { RAM_BASE, 16, RVACCEL_SEGMENT_LAST };
	const struct rvaccel_segment cases[][2] = {
		{ { RAM_BASE, 15, RVACCEL_SEGMENT_LAST }, whole },
		{ { RAM_BASE, 16, 4 }, whole },
		{ { NOT_RAM, 16, 0 }, whole },
		{ { RAM_BASE + RAM_SIZE - 8, 16, 0 }, whole },
		{ { -8ULL, 16, 0 }, whole },
		{ { list + 16, 1, RVACCEL_SEGMENT_LINK }, whole },
		{ { list + 16, 0, RVACCEL_SEGMENT_LINK | RVACCEL_SEGMENT_LAST }, whole },
		{ { list, 0, RVACCEL_SEGMENT_LINK }, whole },
		{ { NOT_RAM, 0, RVACCEL_SEGMENT_LINK }, whole },
		{ { RAM_BASE, 0, 0 }, { list, 0, RVACCEL_SEGMENT_LINK } },
	};

	EXPECT_EQ(RVACCEL_ERROR_BUS, try_list(&self->queue, NOT_RAM, 16));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		memcpy(ram_at(list), cases[i], sizeof(cases[i]));
		EXPECT_EQ(RVACCEL_ERROR_BUS, try_list(&self->queue, list, 16))
		TH_LOG("case %zu", i);
	}
}

TEST_F(memory, a_list_has_a_limited_length)
{
	const uint64_t list = ram_alloc(PAGE);
	const struct rvaccel_segment loop[] = { { list, 1, 0 }, { list, 0, RVACCEL_SEGMENT_LINK } };

	memcpy(ram_at(list), loop, sizeof(loop));
	EXPECT_EQ(0, try_list(&self->queue, list, RVACCEL_MAX_SEGMENTS));
	EXPECT_EQ(RVACCEL_ERROR_BUS, try_list(&self->queue, list, RVACCEL_MAX_SEGMENTS + 1));
}

TEST_F(memory, executable_pages_can_be_read)
{
	uint64_t expected;

	memcpy(&expected, rig.dram + self->space.dram + CODE + KERNEL_LOAD, sizeof(expected));
	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, self->space.dram + CODE, PAGE,
		  X);
	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_LOAD, FREE_ADDRESS + KERNEL_LOAD, 0));
	EXPECT_EQ(expected, self->queue.mailboxes[0].params[0]);
}

TEST_HARNESS_MAIN
