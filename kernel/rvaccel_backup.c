// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the contents of DRAM or SRAM while the device is off. Buffers stay where they are, so page
 * tables and CPU mappings need no change. A reset zeroes the device's memory, so pages of zeroes
 * are not saved.
 */

#include <linux/highmem.h>
#include <linux/io.h>
#include <linux/sizes.h>

#include "rvaccel_backup.h"
#include "rvaccel_devmem.h"

/* The free memory that a backup leaves, for other drivers to suspend and resume with. */
#define RVACCEL_BACKUP_SPARE_PAGES PFN_DOWN(SZ_16M)

bool rvaccel_backup_has_room(size_t size)
{
	return si_mem_available() >= (long)(PFN_UP(size) + RVACCEL_BACKUP_SPARE_PAGES);
}

/*
 * Forces reclaim by allocating pages and freeing them again. It takes more than @size, because
 * watermarks rise under pressure and other CPUs keep free pages of their own.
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

static void rvaccel_backup_unmap(struct rvaccel_devmem *devmem)
{
	if (devmem->window)
		memunmap(devmem->window);
	devmem->window = NULL;
}

/* Maps the chunk around @address. Returns the kernel address of that page, or NULL. */
static void *rvaccel_backup_map(struct rvaccel_devmem *devmem, u64 address)
{
	u64 start = ALIGN_DOWN(address, RVACCEL_DEVMEM_CHUNK);

	if (!devmem->window || devmem->window_start != start) {
		rvaccel_backup_unmap(devmem);
		devmem->window_start = start;
		devmem->window = rvaccel_devmem_map_chunk(devmem, start);
	}
	return devmem->window ? devmem->window + (address - start) : NULL;
}

static int rvaccel_backup_page(struct rvaccel_devmem *devmem, u64 address)
{
	const void *bytes = rvaccel_backup_map(devmem, address);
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
	err = xa_insert(&devmem->backup, PFN_DOWN(address), page, RVACCEL_BACKUP_GFP);
	if (err)
		__free_page(page);
	return err;
}

static int rvaccel_backup_extent(struct rvaccel_devmem *devmem, u64 start, u64 size)
{
	int err = 0;

	for (u64 address = start; address < start + size && !err; address += PAGE_SIZE) {
		err = rvaccel_backup_page(devmem, address);
		cond_resched();
	}
	return err;
}

/* Nothing may be writing the memory. Whatever the result, rvaccel_backup_drop() must follow. */
int rvaccel_backup_save(struct rvaccel_devmem *devmem)
{
	return rvaccel_devmem_visit_extents(devmem, rvaccel_backup_extent);
}

/* The device has been reset, so its memory is all zeroes. */
int rvaccel_backup_restore(struct rvaccel_devmem *devmem)
{
	unsigned long index;
	struct page *page;

	xa_for_each(&devmem->backup, index, page) {
		void *bytes = rvaccel_backup_map(devmem, PFN_PHYS(index));

		if (!bytes)
			return -ENOMEM;
		memcpy_from_page(bytes, page, 0, PAGE_SIZE);
		cond_resched();
	}
	return 0;
}

void rvaccel_backup_drop(struct rvaccel_devmem *devmem)
{
	unsigned long index;
	struct page *page;

	xa_for_each(&devmem->backup, index, page) {
		__free_page(page);
		cond_resched();
	}
	xa_destroy(&devmem->backup);
	rvaccel_backup_unmap(devmem);
}
