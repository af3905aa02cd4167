// SPDX-License-Identifier: MIT
/* Page tables of any shape, which change between accesses by the DMA engine and by a core. */
#include "arena.h"

#define ADDRESS_LIMIT (1ULL << RVACCEL_ADDRESS_BITS)
#define WORD 8

/* Near either end of a table, so that entries and addresses meet. */
static uint64_t take_index(struct input *input)
{
	static const int indices[] = { 0, 1, 2, 3, 4, -1, -2, -4, 0, 0, 0, 0 };

	return TAKE_FROM(input, indices) & (RVACCEL_TABLE_ENTRIES - 1);
}

/* The root's first entry holds the kernels. */
static uint64_t take_root_index(struct input *input)
{
	return take_one_in(input, 8) ? take_index(input) ?: 1 :
				       rvaccel_table_index(FREE_ADDRESS, RVACCEL_ROOT_LEVEL);
}

static uint64_t take_address(struct input *input)
{
	uint64_t address = take_root_index(input);

	for (unsigned int level = RVACCEL_ROOT_LEVEL; level--;)
		address = address << RVACCEL_TABLE_SHIFT |
			  (!level || take_one_in(input, 4) ? take_index(input) : 0);
	return address * PAGE + (int8_t)take(input, 1);
}

static uint64_t take_entry(struct input *input)
{
	const struct patch *patch = &TAKE_FROM(input, patches);
	const uint64_t page = patch->address + take_below(input, PATCH_PAGES + 1) * PAGE;
	const uint32_t access = take_one_in(input, 2) ? take_below(input, 8) : R | W;
	uint64_t entry;

	switch (take_below(input, 6)) {
	case 0:
	case 1:
		entry = rvaccel_pte_page(patch->target, page, access);
		break;
	case 2:
		entry = rvaccel_pte_page(patch->target,
					 page & -rvaccel_level_size(1 + take_below(input, 3)),
					 access);
		break;
	case 3:
	case 4:
		entry = rvaccel_pte_table(arena_table(take_below(input, TABLES)));
		break;
	default:
		entry = take_number(input);
	}
	return take_one_in(input, 8) ? entry ^ 1ULL << take_below(input, 64) : entry;
}

/* Sets a run of entries to consecutive pages. Only a valid entry needs invalidating. */
static void change_entries(struct input *input)
{
	const uint32_t table = take_below(input, TABLES + 1);
	__u64 *entries = ram_at(table < TABLES ? arena_table(table) : bench.space.root);
	const uint64_t first = table < TABLES ? take_index(input) : take_root_index(input);
	const uint64_t count = 1 + take_below(input, PATCH_PAGES);
	const uint64_t stride = rvaccel_level_size(take_one_in(input, 4));
	const uint64_t entry = take_entry(input);
	bool was_valid = false;

	for (uint64_t i = 0; i < count && first + i < RVACCEL_TABLE_ENTRIES; i++) {
		was_valid |= entries[first + i] & RVACCEL_PTE_VALID;
		STORE(entries[first + i], entry + i * stride);
	}
	if (was_valid)
		invalidate(&bench.space, 0, ADDRESS_LIMIT);
}

static uint32_t check_kernel(uint64_t kernel, uint64_t address, uint64_t value)
{
	struct rvaccel_descriptor descriptor = start(&bench.queue, kernel);

	descriptor.start.cores = 1;
	return arena_check(descriptor, (uint64_t[]){ address, value });
}

static void check_load(uint64_t address)
{
	uint64_t value = 0;

	for (int i = 0; i < WORD; i++)
		predict_read(NULL, address + i, (uint8_t *)&value + i);
	if (!check_kernel(KERNEL_LOAD, address, 0))
		g_assert_cmphex(bench.queue.mailboxes[0].params[0], ==, value);
}

/* A store that faults changes nothing. */
static void check_store(uint64_t address, uint64_t value)
{
	for (int i = 0; i < WORD; i++)
		predict_access(address + i, W);
	for (int i = 0; i < WORD; i++)
		predict_write(NULL, address + i, value >> 8 * i);
	check_kernel(KERNEL_STORE, address, value);
}

/* Only a jump that must fault is run, since the patches hold no code. */
static void check_jump(uint64_t address)
{
	if (predict_access(address, X))
		predict_error(UNKNOWN);
	check_kernel(KERNEL_JUMP, address, 0);
}

/* Invalidating a page is enough for that page, although its entry may map others too. */
static void check_remapping(struct input *input, uint64_t address)
{
	__u64 *entry = arena_last_entry(address);

	if (!entry)
		return;
	check_load(address);
	STORE(*entry, take_entry(input));
	invalidate(&bench.space, address & -PAGE, PAGE);
	check_load(address);
	invalidate(&bench.space, 0, ADDRESS_LIMIT);
}

static void step(struct input *input)
{
	const uint32_t kind = take_below(input, 10);
	struct rvaccel_descriptor descriptor;
	uint64_t address;

	if (kind < 4) {
		change_entries(input);
		return;
	}
	address = take_address(input);
	/* Beyond the tables, a core finds its VMEM. */
	if (kind >= 6)
		address = MIN(address, ADDRESS_LIMIT - WORD);
	switch (kind) {
	case 4:
		descriptor = copy(address, take_address(input), 0);
		descriptor.copy.size = take_below(input, 2 * PAGE);
		predict_copy(&descriptor, NULL, NULL);
		arena_check(descriptor, NULL);
		break;
	case 5:
		descriptor = fill(address, take_below(input, 3 * PAGE), &input->left, 1);
		predict_fill(&descriptor.fill);
		arena_check(descriptor, NULL);
		break;
	case 6:
		check_load(address);
		break;
	case 7:
		check_store(address, take_number(input));
		break;
	case 8:
		check_jump(address & -2ULL);
		break;
	default:
		check_remapping(input, address & -WORD);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };

	bench_begin(&input);
	arena_begin();
	for (size_t i = 0; i < PATCHES; i++)
		map_pages(&bench.space, FREE_ADDRESS + i * 2 * PAGE, patches[i].target,
			  patches[i].address, 2 * PAGE, R | W);
	for (int steps = 0; input.left && steps < MAX_STEPS; steps++)
		step(&input);
	rig_reset();
	return 0;
}
