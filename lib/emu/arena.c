// SPDX-License-Identifier: MIT
/*
 * Gives out pages from large reservations of addresses. Linux limits a process's mappings, and
 * each change of protection within a reservation counts as one. So only large buffers lose their
 * access when they are freed, and small ones share a mapping however many there are.
 */
#include <sys/mman.h>
#include <sys/param.h>

#include "emu.h"

#define LARGE_PAGE_SIZE rvaccel_level_size(1)
#define LEAST_GROWTH (UINT64_C(64) << 20)

struct gap {
	uint8_t *start;
	uint64_t size;
};

/* Both trees hold the same gaps. */
struct emu_arena {
	GTree *by_start;
	GTree *by_size;
	bool grows;
};

static int compare_starts(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return ((uintptr_t)a->start > (uintptr_t)b->start) -
	       ((uintptr_t)a->start < (uintptr_t)b->start);
}

static int compare_sizes(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return (a->size > b->size) - (a->size < b->size) ?: compare_starts(a, b);
}

static uint64_t padding(const uint8_t *start, uint64_t alignment)
{
	return -(uintptr_t)start % alignment;
}

uint8_t *emu_memory_reserve(uint64_t size)
{
	const uint64_t slack = LARGE_PAGE_SIZE - RVACCEL_PAGE_SIZE;
	uint8_t *start = mmap(NULL, size + slack, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	const uint64_t head = padding(start, LARGE_PAGE_SIZE);

	if (start == MAP_FAILED)
		return NULL;
	if (head)
		munmap(start, head);
	if (head < slack)
		munmap(start + head + size, slack - head);
	start += head;
	madvise(start, size, MADV_DONTFORK);
	/* With the host's huge pages, each scattered byte would cost 2 MiB. */
	madvise(start, size, MADV_NOHUGEPAGE);
	return start;
}

static struct gap remove_gap(struct emu_arena *arena, GTreeNode *node)
{
	g_autofree struct gap *gap = g_tree_node_key(node);

	g_tree_remove(arena->by_start, gap);
	g_tree_remove(arena->by_size, gap);
	return *gap;
}

static GTreeNode *gap_ending_at(const struct emu_arena *arena, uint8_t *end)
{
	GTreeNode *above = g_tree_lower_bound(arena->by_start, &(struct gap){ .start = end });
	GTreeNode *below = above ? g_tree_node_previous(above) : g_tree_node_last(arena->by_start);
	const struct gap *gap = below ? g_tree_node_key(below) : NULL;

	return gap && gap->start + gap->size == end ? below : NULL;
}

/* Adds a gap, merged with its neighbours. */
static void add_gap(struct emu_arena *arena, uint8_t *start, uint64_t size)
{
	struct gap *gap;
	GTreeNode *node;

	if (!size)
		return;
	gap = g_new(struct gap, 1);
	node = gap_ending_at(arena, start);
	*gap = node ? remove_gap(arena, node) : (struct gap){ start, 0 };
	gap->size += size;
	node = g_tree_lookup_node(arena->by_start, &(struct gap){ .start = start + size });
	if (node)
		gap->size += remove_gap(arena, node).size;
	g_tree_insert(arena->by_start, gap, gap);
	g_tree_insert(arena->by_size, gap, gap);
}

struct emu_arena *emu_arena_new(uint8_t *start, uint64_t size)
{
	struct emu_arena *arena = g_new(struct emu_arena, 1);

	*arena = (struct emu_arena){ g_tree_new(compare_starts), g_tree_new(compare_sizes), !size };
	add_gap(arena, start, size);
	return arena;
}

/* Allocates from the smallest gap that fits. Large buffers are aligned for large pages. */
static uint8_t *take(struct emu_arena *arena, uint64_t size)
{
	const uint64_t alignment = size >= LARGE_PAGE_SIZE ? LARGE_PAGE_SIZE : RVACCEL_PAGE_SIZE;

	for (GTreeNode *node = g_tree_lower_bound(arena->by_size, &(struct gap){ .size = size });
	     node; node = g_tree_node_next(node)) {
		const struct gap gap = *(const struct gap *)g_tree_node_key(node);
		const uint64_t head = padding(gap.start, alignment);

		if (head + size > gap.size)
			continue;
		remove_gap(arena, node);
		add_gap(arena, gap.start, head);
		add_gap(arena, gap.start + head + size, gap.size - head - size);
		return gap.start + head;
	}
	return NULL;
}

static uint8_t *grow_and_take(struct emu_arena *arena, uint64_t size)
{
	const uint64_t growth = roundup(size, LEAST_GROWTH);
	uint8_t *start = emu_memory_reserve(growth);

	if (!start)
		return NULL;
	add_gap(arena, start, growth);
	return take(arena, size);
}

uint8_t *emu_arena_alloc(struct emu_arena *arena, uint64_t size)
{
	uint8_t *start = take(arena, size);

	if (!start && arena->grows)
		start = grow_and_take(arena, size);
	if (start && mprotect(start, size, PROT_READ | PROT_WRITE)) {
		add_gap(arena, start, size);
		return NULL;
	}
	return start;
}

void emu_arena_free(struct emu_arena *arena, uint8_t *start, uint64_t size)
{
	/* Linux refuses to discard pages that the program has locked. */
	if (madvise(start, size, MADV_DONTNEED))
		memset(start, 0, size);
	if (size >= LARGE_PAGE_SIZE)
		mprotect(start, size, PROT_NONE);
	add_gap(arena, start, size);
}
