/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef RVACCEL_PAGE_TABLE_H
#define RVACCEL_PAGE_TABLE_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#else
#include <stdbool.h>
#include <stddef.h>
#endif

#include "rvaccel_hw.h"

#define RVACCEL_TABLE_WORD_BITS 64

/**
 * struct rvaccel_table - One table. The device can write @entries, so they are never read back.
 * @entries: The page that the device reads.
 * @bus: Its bus address.
 * @valid: A bit for each valid entry.
 * @next: In &rvaccel_page_table.unlinked.
 * @children: The table that each entry points to, if any.
 */
struct rvaccel_table {
	__u64 *entries;
	__u64 bus;
	__u64 valid[RVACCEL_TABLE_ENTRIES / RVACCEL_TABLE_WORD_BITS];
	struct rvaccel_table *next;
	struct rvaccel_table *children[];
};

/**
 * struct rvaccel_page_table - The tables of one address space. Its owner does the locking.
 * @alloc_table: Returns NULL, or a zeroed table of the given size with a zeroed page of entries.
 * @free_table: Frees a table.
 * @root: The root table.
 * @unlinked: Emptied tables that the device may still be reading.
 */
struct rvaccel_page_table {
	struct rvaccel_table *(*alloc_table)(struct rvaccel_page_table *tables, __u32 size);
	void (*free_table)(struct rvaccel_page_table *tables, struct rvaccel_table *table);
	struct rvaccel_table *root;
	struct rvaccel_table *unlinked;
};

bool rvaccel_page_table_init(struct rvaccel_page_table *tables);
void rvaccel_page_table_fini(struct rvaccel_page_table *tables);
bool rvaccel_page_table_map(struct rvaccel_page_table *tables, __u64 address, __u64 size,
			    __u64 first_entry);
void rvaccel_page_table_unmap(struct rvaccel_page_table *tables, __u64 address, __u64 size);
void rvaccel_page_table_collect(struct rvaccel_page_table *tables);

#endif
