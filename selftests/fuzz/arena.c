// SPDX-License-Identifier: MIT
#include "arena.h"

#define ARENA_SIZE (PATCHES * PATCH_SIZE)
#define TABLE_POOL (RAM_BASE + 6 * MIB)
/* Bytes that one prediction may read and write. */
#define MAX_ACCESSES 40000

/* One in the reach of each size of page, and one at the end of each memory. */
const struct patch patches[PATCHES] = {
	{ RVACCEL_TARGET_HOST, RAM_BASE + 8 * MIB },
	{ RVACCEL_TARGET_HOST, RAM_BASE + RAM_SIZE - PATCH_SIZE },
	{ RVACCEL_TARGET_DRAM, 1024 * MIB },
	{ RVACCEL_TARGET_DRAM, DRAM_SIZE - PATCH_SIZE },
	{ RVACCEL_TARGET_SRAM, 0 },
	{ RVACCEL_TARGET_SRAM, SRAM_SIZE - PATCH_SIZE },
};

/* The patches end to end. An index into these is a cell. */
static uint8_t initial[ARENA_SIZE];
static uint8_t expected[ARENA_SIZE];

static struct {
	struct rvaccel_fault fault;
	uint32_t accesses;
	bool overlaps; /* some cell is both read and written, so what is written is unspecified */
	uint8_t used[ARENA_SIZE]; /* enum rvaccel_access */
} prediction;

static uint8_t *actual(size_t cell)
{
	const struct patch *patch = &patches[cell / PATCH_SIZE];
	const uint64_t address = patch->address + cell % PATCH_SIZE;

	if (patch->target == RVACCEL_TARGET_HOST)
		return ram_at(address);
	return (patch->target == RVACCEL_TARGET_DRAM ? rig.dram : rig.sram) + address;
}

/* What the patches hold now is where the next prediction starts. */
static void start_prediction(void)
{
	for (size_t cell = 0; cell < ARENA_SIZE; cell += PATCH_SIZE)
		memcpy(expected + cell, actual(cell), PATCH_SIZE);
	memset(&prediction, 0, sizeof(prediction));
}

uint64_t arena_table(uint32_t index)
{
	return TABLE_POOL + index * PAGE;
}

static __attribute__((constructor)) void choose_contents(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	randomise(random, initial, sizeof(initial));
}

void arena_begin(void)
{
	for (size_t cell = 0; cell < ARENA_SIZE; cell += PATCH_SIZE)
		memcpy(actual(cell), initial + cell, PATCH_SIZE);
	memset(ram_at(TABLE_POOL), 0, TABLES * PAGE);
	for (uint32_t i = 0; i <= LEAF_TABLE; i++)
		*table_entry(&bench.space, FREE_ADDRESS, RVACCEL_ROOT_LEVEL - i) =
			rvaccel_pte_table(arena_table(i));
	start_prediction();
}

static bool is_ram(uint64_t address)
{
	return address - RAM_BASE < RAM_SIZE;
}

static uint32_t find_cell(uint32_t target, uint64_t address, size_t *cell)
{
	for (size_t i = 0; i < PATCHES; i++) {
		if (patches[i].target == target && address - patches[i].address < PATCH_SIZE) {
			*cell = i * PATCH_SIZE + (address - patches[i].address);
			return RVACCEL_ERROR_NONE;
		}
	}
	return target == RVACCEL_TARGET_HOST && !is_ram(address) ? RVACCEL_ERROR_BUS : UNKNOWN;
}

static __u64 *last_entry(uint64_t address, unsigned int *level)
{
	uint64_t table = bench.space.root;

	for (*level = RVACCEL_ROOT_LEVEL;; --*level) {
		__u64 *entry = (__u64 *)ram_at(table) + rvaccel_table_index(address, *level);

		table = *entry & RVACCEL_PTE_ADDRESS;
		if (!*level || *entry != rvaccel_pte_table(table) || !is_ram(table))
			return entry;
		if (table - TABLE_POOL >= TABLES * PAGE)
			return NULL;
	}
}

__u64 *arena_last_entry(uint64_t address)
{
	unsigned int level;

	return last_entry(address, &level);
}

static uint32_t translate(uint64_t address, uint32_t access, size_t *cell)
{
	static const uint64_t sizes
		[] = { [RVACCEL_TARGET_DRAM] = DRAM_SIZE, [RVACCEL_TARGET_SRAM] = SRAM_SIZE, 0 };
	uint32_t allowed, target;
	const __u64 *entry;
	unsigned int level;
	uint64_t page, size;

	if (address >> RVACCEL_ADDRESS_BITS)
		return RVACCEL_ERROR_UNMAPPED;
	entry = last_entry(address, &level);
	if (!entry)
		return UNKNOWN;
	if (!(*entry & RVACCEL_PTE_VALID))
		return RVACCEL_ERROR_UNMAPPED;

	allowed = (*entry & RVACCEL_PTE_ACCESS) >> RVACCEL_PTE_ACCESS_SHIFT;
	if (allowed & X)
		allowed |= R;
	target = (*entry & RVACCEL_PTE_TARGET) >> RVACCEL_PTE_TARGET_SHIFT;
	page = *entry & RVACCEL_PTE_ADDRESS;
	size = rvaccel_level_size(level);
	if (*entry & RVACCEL_PTE_RESERVED || !allowed || (allowed & W && allowed & X) ||
	    level > RVACCEL_MAX_PAGE_LEVEL || page % size ||
	    (target != RVACCEL_TARGET_HOST && page + (size - 1) >= sizes[target]))
		return RVACCEL_ERROR_BUS;
	if (!(allowed & access))
		return RVACCEL_ERROR_PROTECTION;
	return find_cell(target, page + address % size, cell);
}

static uint32_t locate(const struct place *place, uint64_t address, uint32_t access, size_t *cell)
{
	if (!place || !place->segments)
		return translate(address, access, cell);
	for (size_t i = 0; i < place->segment_count; i++) {
		const struct rvaccel_segment *segment = &place->segments[i];

		if (address < segment->size)
			return find_cell(RVACCEL_TARGET_HOST, segment->address + address, cell);
		address -= segment->size;
	}
	return RVACCEL_ERROR_BUS;
}

bool predict_error(uint32_t error)
{
	if (!prediction.fault.error)
		prediction.fault.error = error;
	return !prediction.fault.error;
}

static bool reach(const struct place *place, uint64_t address, uint32_t access, size_t *cell)
{
	if (!predict_error(++prediction.accesses > MAX_ACCESSES ? UNKNOWN : RVACCEL_ERROR_NONE))
		return false;
	if (predict_error(locate(place, address, access, cell)))
		return true;
	prediction.fault.access = access;
	prediction.fault.address = address;
	return false;
}

static uint8_t *use(const struct place *place, uint64_t address, uint32_t access)
{
	size_t cell;

	if (!reach(place, address, access, &cell))
		return NULL;
	prediction.used[cell] |= access;
	prediction.overlaps |= prediction.used[cell] == (R | W);
	return &expected[cell];
}

bool predict_access(uint64_t address, uint32_t access)
{
	size_t cell;

	return reach(NULL, address, access, &cell);
}

bool predict_read(const struct place *place, uint64_t address, uint8_t *byte)
{
	const uint8_t *cell = use(place, address, R);

	if (cell)
		*byte = *cell;
	return cell;
}

bool predict_write(const struct place *place, uint64_t address, uint8_t byte)
{
	uint8_t *cell = use(place, address, W);

	if (cell)
		*cell = byte;
	return cell;
}

static void compare_patches(void)
{
	for (size_t first = 0; first < ARENA_SIZE; first += PAGE) {
		const uint8_t *page = actual(first);

		if (!memcmp(page, expected + first, PAGE))
			continue;
		for (size_t cell = first; cell < first + PAGE; cell++) {
			if (page[cell - first] != expected[cell] &&
			    !(prediction.overlaps && prediction.used[cell] & W))
				g_error("byte %#llx of patch %llu is %#x, and should be %#x",
					cell % PATCH_SIZE, cell / PATCH_SIZE, page[cell - first],
					expected[cell]);
		}
	}
}

uint32_t arena_check(struct rvaccel_descriptor descriptor, const void *args)
{
	const struct rvaccel_fault wanted = prediction.fault;

	if (wanted.error != UNKNOWN) {
		struct rvaccel_fault fault = { 0 };

		submit(&bench.queue, descriptor, args);
		if (finish(&bench.queue))
			fault = recover(&bench.queue);
		g_assert_cmpuint(fault.error, ==, wanted.error);
		g_assert_cmpuint(fault.access, ==, wanted.access);
		if (wanted.access)
			g_assert_cmphex(fault.address, ==, wanted.address);
		compare_patches();
	}
	start_prediction();
	return wanted.error;
}

void arena_check_confined(struct rvaccel_descriptor descriptor, const void *args)
{
	submit(&bench.queue, descriptor, args);
	AWAIT_BRIEFLY(is_finished(&bench.queue));
	bench_abandon(&bench.queue);

	for (uint64_t page = 0; page < RVACCEL_TABLE_ENTRIES; page++) {
		size_t cell;

		if (!translate(FREE_ADDRESS + page * PAGE, W, &cell))
			memcpy(expected + cell, actual(cell), PAGE);
	}
	compare_patches();
	start_prediction();
}
