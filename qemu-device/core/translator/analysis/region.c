// SPDX-License-Identifier: MIT
/* Chooses where a region starts and how much it takes in. */
#include "region.h"

/* A function that is called often is translated whole, if it starts this near. */
#define FUNCTION_REACH 8192

#define CALLEE_INSNS 160
/* With no profile, every call looks warm and every path counts. */
#define UNPROFILED_CALLEE_INSNS 40
/* Callees are not inlined into a region that they would make larger than this. */
#define INSNS_WITH_CALLEES (RV_REGION_INSNS / 2)
#define BLOCKS_WITH_CALLEES (RV_REGION_BLOCKS * 3 / 4)

/* Estimates of compile time, in units of one load or store of an integer register. */
#define STEP_COST 4
#define FLOAT_COST 4
#define SIDE_PATH_COST 24

/* The start of the function that seems to hold offset, if calls to it are worth speeding up. */
static uint32_t likely_function(const struct rv_search *search, uint32_t offset)
{
	const struct rv_code *code = search->code;

	for (int64_t start = offset; start >= 0 && offset - start < FUNCTION_REACH; start -= 2) {
		if (!rv_code_has_mark(code, start, RV_MARK_CALLED))
			continue;
		if (rv_code_has_mark(code, start, RV_MARK_WARM) ||
		    rv_relaxed_load(code->entries[search->variant][start / 2]))
			return start;
		break;
	}
	return offset;
}

static struct rv_block *find_block(struct rv_region *region, uint32_t offset)
{
	for (unsigned int i = 0; region && i < region->block_count; i++)
		if (region->blocks[i].offset == offset && !region->blocks[i].is_inlined)
			return &region->blocks[i];
	return NULL;
}

/* The loop's true head: of the blocks on a cycle with the region's first, the first to have run. */
static uint32_t likely_loop_head(const struct rv_region *region)
{
	const struct rv_profile *profile = region->code->profile;
	bool leads_back[RV_REGION_BLOCKS] = { true }, changed;
	uint32_t head = region->blocks[0].offset;

	do {
		changed = false;
		for (unsigned int i = region->block_count; i--;) {
			const struct rv_block *block = &region->blocks[i];

			rv_for_each_edge(edge, block) {
				if (leads_back[i] || !edge->block ||
				    !leads_back[edge->block->index])
					continue;
				leads_back[i] = changed = true;
				if (!block->is_inlined &&
				    rv_relaxed_load(profile[block->offset / 2].rank) <
					    rv_relaxed_load(profile[head / 2].rank))
					head = block->offset;
			}
		}
	} while (changed);
	return head;
}

/* Returns the region from root, or NULL unless that region has a block at offset. */
static struct rv_region *search_around(const struct rv_search *search, uint32_t root,
				       uint32_t offset)
{
	struct rv_region *region = rv_search_region(search, root, offset);

	if (!find_block(region, offset))
		g_clear_pointer(&region, g_free);
	return region;
}

static struct rv_region *find_blocks(const struct rv_search *search, uint32_t offset)
{
	uint32_t root = likely_function(search, offset);
	struct rv_region *region = NULL, *whole_loop;

	if (root != offset)
		region = search_around(search, root, offset);
	if (region)
		return region;

	region = search_around(search, offset, offset);
	if (!region || rv_code_has_mark(search->code, offset, RV_MARK_CALLED))
		return region;
	root = likely_loop_head(region);
	whole_loop = root != offset ? search_around(search, root, offset) : NULL;
	if (!whole_loop)
		return region;
	g_free(region);
	return whole_loop;
}

static unsigned int register_cost(uint64_t registers)
{
	return __builtin_popcountll(registers & ~RV_FLOATS) +
	       FLOAT_COST * __builtin_popcountll(registers & RV_FLOATS);
}

/* LLVM's time goes most of all on side paths, and on the registers that each of them stores. */
unsigned int rv_region_cost(const struct rv_region *region)
{
	unsigned int cost = 0;

	rv_for_each_block(block, region) {
		unsigned int side_paths = 0;

		rv_for_each_step(step, block)
			side_paths += step->lowering != RV_INLINE || step->starts_group;
		cost += STEP_COST * block->step_count + register_cost(block->handover.passed) +
			side_paths * SIDE_PATH_COST +
			(side_paths + block->edge_count) *
				register_cost(block->head->handover.carried);
	}
	return cost;
}

static bool has_callees(const struct rv_region *region)
{
	for (unsigned int i = 0; i < region->block_count; i++)
		if (region->blocks[i].is_inlined)
			return true;
	return false;
}

/* Lowers the search's limits for another attempt. Returns whether the region is too large. */
static bool tighten(struct rv_search *search, const struct rv_region *region)
{
	bool costly = rv_region_cost(region) > RV_REGION_COST;

	if (has_callees(region)) {
		search->max_callee_insns /= 4;
		return costly || region->step_count > INSNS_WITH_CALLEES ||
		       region->block_count > BLOCKS_WITH_CALLEES;
	}
	search->max_callee_insns = 0;
	search->max_insns = MAX(region->step_count * 3 / 4, RV_BLOCK_INSNS);
	search->max_blocks = region->block_count * 3 / 4;
	return costly && region->block_count > 1;
}

struct rv_region *rv_region_new(struct rv_code *code, uint32_t offset, enum rv_variant variant,
				bool force_entry)
{
	g_autoptr(GHashTable) had_run = g_hash_table_new(NULL, NULL);
	struct rv_search search = {
		.code = code,
		.variant = variant,
		.max_insns = RV_REGION_INSNS,
		.max_blocks = RV_REGION_BLOCKS,
		.max_callee_insns = code->engine->mode == RV_ENGINE_TRANSLATE ?
					    UNPROFILED_CALLEE_INSNS :
					    CALLEE_INSNS,
		.had_run = had_run,
	};
	struct rv_region *region;

	while ((region = find_blocks(&search, offset))) {
		find_block(region, offset)->is_entry |= force_entry;
		rv_region_find_scopes(region);
		rv_region_group_accesses(region);
		rv_region_place_registers(region);
		if (!tighten(&search, region))
			break;
		g_free(region);
	}
	return region;
}
