// SPDX-License-Identifier: MIT
/* Chooses addresses in what the model knows as DRAM or SRAM, the lowest first. */
#include "emu.h"

static int compare_addresses(const void *left, const void *right)
{
	return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static void add_gap(GTree *gaps, uint8_t *start, uint8_t *end)
{
	if (start < end)
		g_tree_insert(gaps, start, end);
}

GTree *emu_arena_new(uint8_t *start, uint64_t size)
{
	GTree *gaps = g_tree_new(compare_addresses);

	add_gap(gaps, start, start + size);
	return gaps;
}

uint8_t *emu_arena_take(GTree *gaps, uint64_t size, uint64_t alignment)
{
	for (GTreeNode *gap = g_tree_node_first(gaps); gap; gap = g_tree_node_next(gap)) {
		uint8_t *start = g_tree_node_key(gap), *end = g_tree_node_value(gap);
		const uint64_t head = -(uintptr_t)start % alignment;

		if (head + size > (uint64_t)(end - start))
			continue;
		g_tree_remove(gaps, start);
		add_gap(gaps, start, start + head);
		add_gap(gaps, start + head + size, end);
		return start + head;
	}
	return NULL;
}

void emu_arena_return(GTree *gaps, uint8_t *start, uint64_t size)
{
	uint8_t *end = g_tree_lookup(gaps, start + size) ?: start + size;
	GTreeNode *below;

	g_tree_remove(gaps, start + size);
	below = g_tree_node_previous(g_tree_insert_node(gaps, start, end));
	if (below && g_tree_node_value(below) == start) {
		add_gap(gaps, g_tree_node_key(below), end);
		g_tree_remove(gaps, start);
	}
}
