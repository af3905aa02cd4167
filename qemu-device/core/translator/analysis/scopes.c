// SPDX-License-Identifier: MIT
/* Orders a region's blocks, and finds its entries, scopes and simple loops. */
#include "region.h"

enum visit {
	UNVISITED,
	ON_PATH,
	VISITED
};

/* Control may leave the region at this block, so it needs an entry by which to come back. */
static void make_resumable(struct rv_block *block)
{
	block->head = block;
	if (!block->is_inlined)
		block->is_entry = true;
	else if (block->after_call)
		block->after_call->is_entry = true;
}

/* Every cycle has an edge back into the path of a depth-first search. Fills order backwards. */
static void visit(struct rv_region *region, struct rv_block *block, enum visit *visits)
{
	if (visits[block->index] != UNVISITED)
		return;
	visits[block->index] = ON_PATH;
	rv_for_each_edge(edge, block) {
		if (!edge->block)
			continue;
		edge->closes_loop = visits[edge->block->index] == ON_PATH;
		if (edge->closes_loop || block->ending == RV_END_CALL)
			make_resumable(edge->block);
		visit(region, edge->block, visits);
	}
	visits[block->index] = VISITED;
	region->order[RV_REGION_BLOCKS - ++region->order_count] = block;
}

static void order_blocks(struct rv_region *region)
{
	enum visit visits[RV_REGION_BLOCKS] = { UNVISITED };
	unsigned int count;

	/* A visit may turn a block that was already passed over into an entry. */
	do {
		count = region->order_count;
		for (unsigned int i = 0; i < region->block_count; i++)
			if (region->blocks[i].is_entry)
				visit(region, &region->blocks[i], visits);
	} while (count != region->order_count);

	for (unsigned int i = 0; i < count; i++) {
		struct rv_block *block = region->order[RV_REGION_BLOCKS - count + i];

		region->order[i] = block;
		if (block->is_entry)
			block->head = block;
	}
}

/* Whether every path from their scope's head to the other goes through the block. */
bool rv_block_dominates(const struct rv_block *block, const struct rv_block *other)
{
	while (other && other != block)
		other = other->dominator;
	return other;
}

static struct rv_block *common_dominator(struct rv_block *block, struct rv_block *other)
{
	while (other && !rv_block_dominates(other, block))
		other = other->dominator;
	return other ? other : block;
}

static void extend_scope(struct rv_block *from, struct rv_block *to)
{
	if (rv_block_is_head(to))
		return;
	if (to->head && to->head != from->head) {
		to->head = to;
		to->dominator = NULL;
		return;
	}
	to->head = from->head;
	to->dominator = common_dominator(from, to->dominator);
}

static void find_simple_loops(struct rv_region *region)
{
	/* For each head, the last block that comes before every edge that repeats. */
	struct rv_block *last[RV_REGION_BLOCKS] = { 0 };

	for (unsigned int i = region->order_count; i--;) {
		struct rv_block *block = region->order[i], **own = &last[block->head->index];

		rv_for_each_edge(edge, block) {
			if (!edge->block || edge->block->head != block->head ||
			    block->ending == RV_END_CALL)
				continue;
			edge->repeats = edge->block == block->head;
			block->in_loop |= edge->repeats || edge->block->in_loop;
			if (edge->repeats)
				*own = common_dominator(block, *own);
		}
	}
	for (unsigned int i = 0; i < region->block_count; i++)
		for (struct rv_block *block = last[i]; block; block = block->dominator)
			block->in_every_iteration = true;
}

void rv_region_find_scopes(struct rv_region *region)
{
	order_blocks(region);
	rv_for_each_block(block, region)
		rv_for_each_edge(edge, block)
			if (edge->block)
				extend_scope(block, edge->block);
	find_simple_loops(region);
}
