// SPDX-License-Identifier: MIT
/* The page-table walker. */
#include "memory.h"

/* How many neighbours a walk looks at on each side, to bound its time. */
#define MAX_MERGED_PAGES 16384
/* How many contiguous bytes the host is asked to map at once. */
#define HOST_LOOKAHEAD (2U << 20)

/* Device addresses that are contiguous in their target. */
struct mapping {
	uint64_t start;
	uint64_t size;
	uint64_t address; /* of start, in the target */
	uint32_t target;
	uint32_t access;
};

/* Remembers the last table, which probably holds the neighbouring pages too. */
struct walker {
	struct worker *worker;
	const struct space *space;
	const __u64 *table;
	unsigned int level;
	uint64_t table_start;
};

static uint32_t enter_table(struct walker *walker, uint64_t bus_address, unsigned int level,
			    uint64_t address)
{
	struct rv_range range;
	const uint32_t error = bus_translate(walker->worker, bus_address, RVACCEL_PAGE_SIZE,
					     RVACCEL_ACCESS_READ, &range);

	walker->table = error ? NULL : (const __u64 *)range_pointer(&range, bus_address);
	walker->level = level;
	walker->table_start = address & -rvaccel_level_size(level + 1);
	return error;
}

static uint32_t decode_page(const struct walker *walker, uint64_t entry, uint64_t address,
			    struct mapping *page)
{
	const uint32_t write_and_execute = RVACCEL_ACCESS_WRITE | RVACCEL_ACCESS_EXECUTE;
	uint64_t limit;

	page->size = rvaccel_level_size(walker->level);
	page->start = address & -page->size;
	page->address = entry & RVACCEL_PTE_ADDRESS;
	page->target = (entry & RVACCEL_PTE_TARGET) >> RVACCEL_PTE_TARGET_SHIFT;
	page->access = (entry & RVACCEL_PTE_ACCESS) >> RVACCEL_PTE_ACCESS_SHIFT;
	/* Translated code takes its constants from the code, without a check. */
	if (page->access & RVACCEL_ACCESS_EXECUTE)
		page->access |= RVACCEL_ACCESS_READ;

	if (walker->level > RVACCEL_MAX_PAGE_LEVEL || page->address & (page->size - 1) ||
	    (page->access & write_and_execute) == write_and_execute)
		return RVACCEL_ERROR_BUS;
	limit = device_memory(walker->worker->model, page->target).size;
	if (page->target == RVACCEL_TARGET_HOST ||
	    (page->address < limit && page->size <= limit - page->address))
		return RVACCEL_ERROR_NONE;
	return RVACCEL_ERROR_BUS;
}

static uint32_t walk(struct walker *walker, uint64_t address, struct mapping *page)
{
	uint32_t error = RVACCEL_ERROR_NONE;

	if (address >= ADDRESS_LIMIT)
		return RVACCEL_ERROR_UNMAPPED;
	if (!walker->table ||
	    address - walker->table_start >= rvaccel_level_size(walker->level + 1))
		error = enter_table(walker, walker->space->page_table, RVACCEL_ROOT_LEVEL, address);

	while (!error) {
		const uint64_t entry =
			__atomic_load_n(&walker->table[rvaccel_table_index(address, walker->level)],
					__ATOMIC_ACQUIRE);

		if (!(entry & RVACCEL_PTE_VALID))
			return RVACCEL_ERROR_UNMAPPED;
		if (entry & RVACCEL_PTE_RESERVED)
			return RVACCEL_ERROR_BUS;
		if (entry & RVACCEL_PTE_ACCESS)
			return decode_page(walker, entry, address, page);
		if (!walker->level || entry & RVACCEL_PTE_TARGET)
			return RVACCEL_ERROR_BUS;
		error = enter_table(walker, entry & RVACCEL_PTE_ADDRESS, walker->level - 1,
				    address);
	}
	return error;
}

bool mmu_is_mapped(struct worker *worker, const struct space *space, uint64_t address)
{
	struct walker walker = { .worker = worker, .space = space };
	struct mapping page;

	return !walk(&walker, address, &page);
}

static bool joins(const struct mapping *low, const struct mapping *high)
{
	return low->target == high->target && low->access == high->access &&
	       low->start + low->size == high->start && low->address < high->address &&
	       low->address + low->size == high->address;
}

/* merge_above() and merge_below() stop at a limit, which is an address in the target. */
static void merge_above(struct walker *walker, struct mapping *run, uint64_t limit)
{
	struct mapping page;

	for (uint32_t i = 0; i < MAX_MERGED_PAGES && run->address + run->size < limit; i++) {
		if (walk(walker, run->start + run->size, &page) || !joins(run, &page))
			break;
		run->size += page.size;
	}
}

static void merge_below(struct walker *walker, struct mapping *run, uint64_t limit)
{
	struct mapping page;

	for (uint32_t i = 0; i < MAX_MERGED_PAGES && run->address > limit; i++) {
		if (walk(walker, run->start - 1, &page) || !joins(&page, run))
			break;
		page.size += run->size;
		*run = page;
	}
}

/* Finds what is contiguous in the host around an address in the run's target. */
static uint32_t find_backing(struct walker *walker, struct mapping *run, uint64_t address,
			     struct rv_range *range)
{
	const struct model *model = walker->worker->model;
	const uint32_t access = run->access & RVACCEL_ACCESS_WRITE ? run->access :
								     RVACCEL_ACCESS_READ;

	if (run->target != RVACCEL_TARGET_HOST) {
		*range = device_memory(model, run->target);
		return RVACCEL_ERROR_NONE;
	}
	/* Behind an IOMMU, the host answers for no more than it is asked. */
	merge_above(walker, run, address + HOST_LOOKAHEAD);
	return bus_translate(walker->worker, address, run->size - (address - run->address), access,
			     range);
}

/* Finds the largest range around address that is cheap to find. */
uint32_t mmu_translate(struct worker *worker, const struct space *space, uint64_t address,
		       uint32_t access, struct rv_range *range)
{
	struct walker walker = { .worker = worker, .space = space };
	struct mapping run;
	uint64_t in_target;
	uint32_t error;

	error = walk(&walker, address, &run);
	if (error)
		return error;
	if (access & ~run.access)
		return RVACCEL_ERROR_PROTECTION;

	in_target = run.address + (address - run.start);
	error = find_backing(&walker, &run, in_target, range);
	if (error)
		return error;
	merge_above(&walker, &run, range->start + range->size);
	merge_below(&walker, &run, range->start);
	if (worker->interrupted)
		return RV_ERROR_RETRY;

	range_rebase(range, in_target, run.address, run.size, run.start);
	range->access = run.access;
	bus_prepare_write(worker->model, range->host, range->size, range->access);
	return RVACCEL_ERROR_NONE;
}
