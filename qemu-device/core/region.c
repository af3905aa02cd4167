// SPDX-License-Identifier: MIT
/* Chooses what to translate: all that has run and that a hot place reaches without a call. */
#include "region.h"

#include "interpret.h"

/* A function that has been called this often is translated whole, if it starts this near. */
#define OFTEN_CALLED 16
#define FUNCTION_REACH 8192

struct search {
	struct rv_code *code;
	enum rv_variant variant;
	unsigned int max_insns, max_blocks;
	GHashTable *had_run; /* offset to whether it had, when first looked at */
	GHashTable *included; /* offsets of instructions */
	GHashTable *leaders; /* offset to 1 + index in the arrays below */
	unsigned int leader_count;
	struct {
		uint32_t offset;
		bool is_entry, is_case;
	} found[RV_REGION_BLOCKS];
};

static enum rv_handling float_handling(struct rv_insn insn, enum rv_variant variant)
{
	enum rv_operation operation = rv_insn_operation(insn);
	bool nearest = rv_insn_format(insn)->immediate != RV_IMM_RM || insn.rm == RV_RNE ||
		       insn.rm == RV_DYNAMIC;

	switch (operation) {
	case RV_FSGNJ:
	case RV_FSGNJN:
	case RV_FSGNJX:
	case RV_FCLASS:
	case RV_TO_BITS:
	case RV_FROM_BITS:
		return RV_INLINE;
	default:
		if (variant == RV_VARIANT_SOFT_FLOAT)
			return RV_STEPPED;
	}
	switch (operation) {
	case RV_ANY_TO_INTEGER:
		return RV_INLINE;
	case RV_ANY_FROM_INTEGER:
		return nearest ? RV_INLINE : RV_GUARDED;
	default:
		return nearest ? RV_INLINE : RV_STEPPED;
	}
}

enum rv_handling rv_insn_handling(struct rv_insn insn, enum rv_variant variant)
{
	switch (rv_insn_operation(insn)) {
	case RV_ILLEGAL:
	case RV_BREAK:
	case RV_CUSTOM:
		return RV_EXCLUDED;
	case RV_ANY_CSR:
		if (rv_csr_sets_rounding(insn))
			return RV_EXCLUDED;
		return rv_csr_reads_constant(insn) ? RV_INLINE : RV_STEPPED;
	case RV_LR:
	case RV_SC:
		return RV_STEPPED;
	case RV_ANY_AMO:
		return RV_GUARDED;
	case RV_ANY_FLOAT:
		return float_handling(insn, variant);
	default:
		return RV_INLINE;
	}
}

/*
 * The instruction, or an undecoded one if it has never run and the engine waits until it has.
 * Cores go on decoding during a search, but each offset keeps its first answer.
 */
static struct rv_insn peek(struct search *search, int64_t offset)
{
	const struct rv_code *code = search->code;
	void *key = GUINT_TO_POINTER(offset), *had_run;

	if (!rv_code_holds(code, offset))
		return (struct rv_insn){ .opcode = RV_OP_OUTSIDE };
	if (code->engine->mode == RV_ENGINE_TRANSLATE)
		return rv_code_decode(code, offset);
	if (!g_hash_table_lookup_extended(search->had_run, key, NULL, &had_run)) {
		had_run = GINT_TO_POINTER(rv_insn_load(&code->insns[offset / 2]).opcode !=
					  RV_OP_UNDECODED);
		g_hash_table_insert(search->had_run, key, had_run);
	}
	return had_run ? rv_code_decode(code, offset) :
			 (struct rv_insn){ .opcode = RV_OP_UNDECODED };
}

static bool is_included(const struct search *search, int64_t offset)
{
	return rv_code_holds(search->code, offset) &&
	       g_hash_table_contains(search->included, GUINT_TO_POINTER(offset));
}

/* Returns its index, or -1. */
static int find_leader(const struct search *search, int64_t offset)
{
	if (!rv_code_holds(search->code, offset))
		return -1;
	return GPOINTER_TO_INT(g_hash_table_lookup(search->leaders, GUINT_TO_POINTER(offset))) - 1;
}

static void add_leader(struct search *search, int64_t offset, bool is_entry, bool is_case)
{
	int index = find_leader(search, offset);

	if (index < 0) {
		if (search->leader_count == search->max_blocks ||
		    rv_insn_handling(peek(search, offset), search->variant) == RV_EXCLUDED)
			return;
		index = (int)search->leader_count++;
		search->found[index].offset = offset;
		g_hash_table_insert(search->leaders, GUINT_TO_POINTER(offset),
				    GINT_TO_POINTER(index + 1));
	}
	search->found[index].is_entry |= is_entry;
	search->found[index].is_case |= is_case;
}

static void add_cases(struct search *search, uint32_t from)
{
	struct rv_code *code = search->code;

	pthread_mutex_lock(&code->engine->lock);
	for (unsigned int i = 0; i < code->jumps->len; i++) {
		struct rv_jump jump = g_array_index(code->jumps, struct rv_jump, i);

		if (jump.from == from)
			add_leader(search, jump.to, false, true);
	}
	pthread_mutex_unlock(&code->engine->lock);
}

/* Sets how a block would end that ended with this instruction. Returns whether it must. */
static bool describe_ending(struct rv_block *block, struct rv_insn insn, int64_t offset)
{
	block->ending = RV_END_GOTO;
	block->targets[0].offset = offset + insn.length;
	block->targets[1].offset = -1;

	switch (rv_insn_operation(insn)) {
	case RV_ANY_BRANCH:
		block->ending = RV_END_BRANCH;
		block->targets[0].offset = offset + insn.imm;
		block->targets[1].offset = offset + insn.length;
		return true;
	case RV_JAL:
		if (insn.rd)
			block->ending = RV_END_CALL;
		else
			block->targets[0].offset = offset + insn.imm;
		return true;
	case RV_JALR:
		block->ending = RV_END_CALL;
		if (!insn.rd) {
			block->ending = rv_insn_returns(insn) ? RV_END_RETURN : RV_END_INDIRECT;
			block->targets[0].offset = -1;
		}
		return true;
	default:
		return false;
	}
}

/* Includes the straight run of instructions from offset, and notes where it leads. */
static void explore(struct search *search, uint32_t offset)
{
	for (unsigned int count = 0; g_hash_table_size(search->included) < search->max_insns;
	     count++) {
		struct rv_insn insn = peek(search, offset);
		struct rv_block block;

		if (is_included(search, offset) || count == RV_BLOCK_INSNS) {
			add_leader(search, offset, false, false);
			return;
		}
		if (rv_insn_handling(insn, search->variant) == RV_EXCLUDED) {
			if (rv_insn_operation(insn) == RV_CUSTOM)
				add_leader(search, offset + insn.length, true, false);
			return;
		}
		g_hash_table_add(search->included, GUINT_TO_POINTER(offset));
		if (describe_ending(&block, insn, offset)) {
			add_leader(search, block.targets[0].offset, false, false);
			add_leader(search, block.targets[1].offset, false, false);
			if (block.ending == RV_END_INDIRECT)
				add_cases(search, offset);
			return;
		}
		offset += insn.length;
	}
}

static void search_from(struct search *search, uint32_t root)
{
	g_hash_table_remove_all(search->included);
	g_hash_table_remove_all(search->leaders);
	memset(search->found, 0, sizeof(search->found));
	search->leader_count = 0;

	add_leader(search, root, true, false);
	for (unsigned int i = 0; i < search->leader_count; i++)
		explore(search, search->found[i].offset);
}

/* The start of the function that seems to hold offset, if calls to it are worth speeding up. */
static uint32_t likely_function(const struct search *search, uint32_t offset)
{
	struct rv_code *code = search->code;

	for (int64_t start = offset; start >= 0 && offset - start < FUNCTION_REACH; start -= 2) {
		struct rv_profile *profile = &code->profile[start / 2];

		if (!(rv_relaxed_load(profile->marks) & RV_MARK_CALLED))
			continue;
		if (rv_relaxed_load(profile->heat) >= OFTEN_CALLED ||
		    rv_relaxed_load(code->entries[search->variant][start / 2]))
			return start;
		break;
	}
	return offset;
}

/* Takes the block's instructions out of search->included, so that none is in two blocks. */
static void fill_block(struct rv_region *region, struct rv_block *block, struct search *search)
{
	uint32_t offset = block->offset;
	bool ended;

	block->steps = &region->steps[region->step_count];
	do {
		struct rv_insn insn = peek(search, offset);

		g_hash_table_remove(search->included, GUINT_TO_POINTER(offset));
		block->steps[block->step_count++] = (struct rv_step){
			.insn = insn,
			.offset = offset,
			.handling = rv_insn_handling(insn, search->variant),
		};
		ended = describe_ending(block, insn, offset);
		offset += insn.length;
	} while (!ended && block->step_count < RV_BLOCK_INSNS && is_included(search, offset) &&
		 find_leader(search, offset) < 0);
	region->step_count += block->step_count;
}

static struct rv_region *build(struct search *search)
{
	struct rv_region *region = g_new0(struct rv_region, 1);
	struct rv_block *blocks[RV_REGION_BLOCKS] = { 0 };

	region->code = search->code;
	region->variant = search->variant;
	for (unsigned int i = 0; i < search->leader_count; i++) {
		if (!is_included(search, search->found[i].offset))
			continue;
		blocks[i] = &region->blocks[region->block_count];
		blocks[i]->index = region->block_count++;
		blocks[i]->offset = search->found[i].offset;
		blocks[i]->is_entry = search->found[i].is_entry;
		blocks[i]->is_case = search->found[i].is_case;
		fill_block(region, blocks[i], search);
	}
	for (unsigned int i = 0; i < region->block_count; i++) {
		for (unsigned int way = 0; way < 2; way++) {
			struct rv_edge *edge = &region->blocks[i].targets[way];
			int leader = find_leader(search, edge->offset);

			edge->block = leader < 0 ? NULL : blocks[leader];
		}
	}
	rv_region_analyse(region);
	return region;
}

static struct rv_region *find_region(struct search *search, uint32_t offset)
{
	search_from(search, likely_function(search, offset));
	add_leader(search, offset, true, false);
	if (!is_included(search, offset) || find_leader(search, offset) < 0)
		search_from(search, offset);
	return is_included(search, offset) ? build(search) : NULL;
}

struct rv_region *rv_region_new(struct rv_code *code, uint32_t offset, enum rv_variant variant)
{
	g_autoptr(GHashTable) had_run = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) included = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) leaders = g_hash_table_new(NULL, NULL);
	struct search search = { .code = code,
				 .variant = variant,
				 .max_insns = RV_REGION_INSNS,
				 .max_blocks = RV_REGION_BLOCKS,
				 .had_run = had_run,
				 .included = included,
				 .leaders = leaders };
	struct rv_region *region = find_region(&search, offset);

	while (region && region->block_count > 1 && rv_region_cost(region) > RV_REGION_COST) {
		search.max_insns = MAX(region->step_count * 3 / 4, RV_BLOCK_INSNS);
		search.max_blocks = region->block_count * 3 / 4;
		g_free(region);
		region = find_region(&search, offset);
	}
	return region;
}
