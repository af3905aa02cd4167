// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the contents of DRAM or SRAM while the device is off. Buffers stay where they are, so page
 * tables and CPU mappings need no change. A device starts with zeroes, so those are not kept.
 */

#include <linux/highmem.h>
#include <linux/io.h>
#include <linux/sizes.h>

#include "rvaccel_backup.h"
#include "rvaccel_device.h"

/* What a backup leaves for other drivers to suspend and resume with. */
#define RVACCEL_BACKUP_SPARE_PAGES PFN_DOWN(SZ_16M)

bool rvaccel_backup_has_room(size_t size)
{
	return si_mem_available() >= (long)(PFN_UP(size) + RVACCEL_BACKUP_SPARE_PAGES);
}

/*
 * Reclaims enough for that many bytes, or what there is, and leaves it free. Not all of it will be
 * usable: watermarks rise under pressure, and other CPUs keep free pages of their own.
 */
void rvaccel_backup_make_room(u64 size)
{
	u64 wanted = PFN_UP(size + size / 4) + 2 * RVACCEL_BACKUP_SPARE_PAGES;
	struct page *page, *next;
	LIST_HEAD(pages);

	for (; wanted && rvaccel_backup_has_room(PAGE_SIZE); wanted--) {
		page = alloc_page(RVACCEL_BACKUP_GFP);
		if (!page)
			break;
		list_add(&page->lru, &pages);
		cond_resched();
	}
	list_for_each_entry_safe(page, next, &pages, lru) {
		list_del(&page->lru);
		__free_page(page);
		cond_resched();
	}
}

static void rvaccel_backup_unmap(struct rvaccel_pool *pool)
{
	if (pool->window)
		memunmap(pool->window);
	pool->window = NULL;
}

/* Moves the window if it must. Returns the kernel's address for the page, or NULL. */
static void *rvaccel_backup_map(struct rvaccel_pool *pool, u64 address)
{
	u64 start = ALIGN_DOWN(address, RVACCEL_POOL_CHUNK);

	if (!pool->window || pool->window_start != start) {
		rvaccel_backup_unmap(pool);
		pool->window_start = start;
		pool->window = rvaccel_pool_map_chunk(pool, start);
	}
	return pool->window ? pool->window + (address - start) : NULL;
}

static int rvaccel_backup_page(struct rvaccel_pool *pool, u64 address)
{
	const void *bytes = rvaccel_backup_map(pool, address);
	struct page *page;
	int err;

	if (!bytes)
		return -ENOMEM;
	if (!memchr_inv(bytes, 0, PAGE_SIZE))
		return 0;
	if (!rvaccel_backup_has_room(PAGE_SIZE))
		return -ENOMEM;
	page = alloc_page(RVACCEL_BACKUP_GFP | __GFP_HIGHMEM);
	if (!page)
		return -ENOMEM;

	memcpy_to_page(page, 0, bytes, PAGE_SIZE);
	err = xa_insert(&pool->backup, PFN_DOWN(address), page, RVACCEL_BACKUP_GFP);
	if (err)
		__free_page(page);
	return err;
}

static int rvaccel_backup_extent(struct rvaccel_pool *pool, u64 start, u64 size)
{
	int err = 0;

	for (u64 address = start; address < start + size && !err; address += PAGE_SIZE) {
		err = rvaccel_backup_page(pool, address);
		cond_resched();
	}
	return err;
}

/* Nothing is writing to the pool. Whatever the result, rvaccel_backup_drop() must follow. */
int rvaccel_backup_save(struct rvaccel_pool *pool)
{
	return rvaccel_pool_visit_extents(pool, rvaccel_backup_extent);
}

/* The pool is all zeroes. */
int rvaccel_backup_restore(struct rvaccel_pool *pool)
{
	unsigned long index;
	struct page *page;

	xa_for_each(&pool->backup, index, page) {
		void *bytes = rvaccel_backup_map(pool, PFN_PHYS(index));

		if (!bytes)
			return -ENOMEM;
		memcpy_from_page(bytes, page, 0, PAGE_SIZE);
		cond_resched();
	}
	return 0;
}

void rvaccel_backup_drop(struct rvaccel_pool *pool)
{
	unsigned long index;
	struct page *page;

	xa_for_each(&pool->backup, index, page) {
		__free_page(page);
		cond_resched();
	}
	xa_destroy(&pool->backup);
	rvaccel_backup_unmap(pool);
}
