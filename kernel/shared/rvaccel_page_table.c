// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Writes the device's page tables. */

#include "rvaccel_page_table.h"

static struct rvaccel_table *rvaccel_table_alloc(struct rvaccel_page_table *tables,
						 unsigned int level)
{
	__u32 children = level ? RVACCEL_TABLE_ENTRIES : 0;

	return tables->alloc_table(tables, sizeof(struct rvaccel_table) +
						   children * sizeof(struct rvaccel_table *));
}

static void rvaccel_table_set(struct rvaccel_table *table, unsigned int index, __u64 entry)
{
	__u64 *word = &table->valid[index / RVACCEL_TABLE_WORD_BITS];
	__u64 bit = 1ULL << (index % RVACCEL_TABLE_WORD_BITS);

	*word = entry ? *word | bit : *word & ~bit;
	/* The device may be walking the table, and must find the next level already zeroed. */
	__atomic_store_n(&table->entries[index], entry, __ATOMIC_RELEASE);
}

static bool rvaccel_table_is_empty(const struct rvaccel_table *table)
{
	for (unsigned int i = 0; i < RVACCEL_TABLE_ENTRIES / RVACCEL_TABLE_WORD_BITS; i++)
		if (table->valid[i])
			return false;
	return true;
}

/* How much of the range lies within the span of the entry that it starts in. */
static __u64 rvaccel_entry_part(__u64 address, __u64 size, unsigned int level)
{
	__u64 span = rvaccel_level_size(level);
	__u64 rest = span - (address & (span - 1));

	return size < rest ? size : rest;
}

static bool rvaccel_table_map(struct rvaccel_page_table *tables, struct rvaccel_table *table,
			      unsigned int level, __u64 address, __u64 size, __u64 entry)
{
	const __u64 span = rvaccel_level_size(level);

	for (__u64 part; size; address += part, entry += part, size -= part) {
		unsigned int index = rvaccel_table_index(address, level);
		struct rvaccel_table *child;

		part = rvaccel_entry_part(address, size, level);
		if (level <= RVACCEL_MAX_PAGE_LEVEL && part == span &&
		    !(entry & RVACCEL_PTE_ADDRESS & (span - 1))) {
			rvaccel_table_set(table, index, entry);
			continue;
		}

		child = table->children[index];
		if (!child) {
			child = rvaccel_table_alloc(tables, level - 1);
			if (!child)
				return false;
			table->children[index] = child;
			rvaccel_table_set(table, index, rvaccel_pte_table(child->bus));
		}
		if (!rvaccel_table_map(tables, child, level - 1, address, part, entry))
			return false;
	}
	return true;
}

static void rvaccel_table_unmap(struct rvaccel_page_table *tables, struct rvaccel_table *table,
				unsigned int level, __u64 address, __u64 size)
{
	for (__u64 part; size; address += part, size -= part) {
		unsigned int index = rvaccel_table_index(address, level);

		part = rvaccel_entry_part(address, size, level);
		if (level && table->children[index]) {
			struct rvaccel_table *child = table->children[index];

			rvaccel_table_unmap(tables, child, level - 1, address, part);
			if (!rvaccel_table_is_empty(child))
				continue;
			table->children[index] = NULL;
			child->next = tables->unlinked;
			tables->unlinked = child;
		}
		rvaccel_table_set(table, index, 0);
	}
}

/* The caller has set alloc_table and free_table. Returns false if there is no memory. */
bool rvaccel_page_table_init(struct rvaccel_page_table *tables)
{
	tables->root = rvaccel_table_alloc(tables, RVACCEL_ROOT_LEVEL);
	return tables->root;
}

/* Frees every table. The device no longer has the address space. */
void rvaccel_page_table_fini(struct rvaccel_page_table *tables)
{
	rvaccel_page_table_unmap(tables, 0, 1ULL << RVACCEL_ADDRESS_BITS);
	rvaccel_page_table_collect(tables);
	tables->free_table(tables, tables->root);
}

/**
 * rvaccel_page_table_map() - Map contiguous memory, with the largest pages that fit.
 * @tables: The address space.
 * @address: The start of a range of whole pages, none of them mapped.
 * @size: Its size.
 * @first_entry: What rvaccel_pte_page() gives for the first page.
 *
 * Return: False if there is no memory for a table. The caller must then unmap the range.
 */
bool rvaccel_page_table_map(struct rvaccel_page_table *tables, __u64 address, __u64 size,
			    __u64 first_entry)
{
	return rvaccel_table_map(tables, tables->root, RVACCEL_ROOT_LEVEL, address, size,
				 first_entry);
}

/**
 * rvaccel_page_table_unmap() - Unmap a range, and unlink the tables that this empties.
 * @tables: The address space.
 * @address: The start of a range that splits no mapping, and so no large page.
 * @size: Its size.
 *
 * The caller then has the device invalidate the range, and calls rvaccel_page_table_collect().
 */
void rvaccel_page_table_unmap(struct rvaccel_page_table *tables, __u64 address, __u64 size)
{
	rvaccel_table_unmap(tables, tables->root, RVACCEL_ROOT_LEVEL, address, size);
}

/* Frees the tables that have been unlinked. */
void rvaccel_page_table_collect(struct rvaccel_page_table *tables)
{
	while (tables->unlinked) {
		struct rvaccel_table *table = tables->unlinked;

		tables->unlinked = table->next;
		tables->free_table(tables, table);
	}
}
