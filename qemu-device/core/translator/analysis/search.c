// SPDX-License-Identifier: MIT
/* Builds a control-flow graph from the code that has run, inlining small callees. */
#include "interpreter/interpret.h"
#include "region.h"

#define MAX_FRAMES 64
#define MAX_DEPTH 4
/* The most functions that one call may inline, and calls of itself that a function keeps inside. */
#define MAX_CALLEES 8
#define MAX_RECURSIONS 8

/* An instruction, in the root's function if frame is zero, or else in one inlined call. */
struct place {
	int32_t offset;
	uint32_t frame;
};

struct frame {
	struct place back; /* where it returns to */
	unsigned int depth;
};

/* An instruction, and where it leads if it ends a block. */
struct node {
	struct rv_insn insn;
	bool ends_block;
	enum rv_ending ending;
	unsigned int first_target, target_count;
};

struct walk {
	const struct rv_search *search;
	int32_t root;

	GHashTable *nodes; /* by place */
	GArray *targets; /* struct place */
	unsigned int case_count;

	GHashTable *leaders; /* place to 1 + index in found */
	unsigned int leader_count;
	struct {
		struct place place;
		bool is_entry;
	} found[RV_REGION_BLOCKS];

	unsigned int frame_count;
	struct frame frames[MAX_FRAMES];
	/* The root's calls of itself are jumps, so its returns may lead to these. */
	unsigned int recursion_count;
	struct place recursions[MAX_RECURSIONS];
	bool meets_custom, has_call, has_loop;
};

static struct walk *walk_from(const struct rv_search *search, int32_t root);

static enum rv_lowering float_lowering(struct rv_insn insn, enum rv_variant variant)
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
			return RV_INTERPRETED;
	}
	switch (operation) {
	case RV_ANY_TO_INTEGER:
		return RV_INLINE;
	case RV_ANY_FROM_INTEGER:
		return nearest ? RV_INLINE : RV_GUARDED;
	default:
		return nearest ? RV_INLINE : RV_INTERPRETED;
	}
}

/* Which instructions translated code carries out by itself, and which the interpreter does. */
static enum rv_lowering lowering_of(struct rv_insn insn, enum rv_variant variant)
{
	switch (rv_insn_operation(insn)) {
	case RV_ILLEGAL:
	case RV_BREAK:
	case RV_CUSTOM:
		return RV_EXCLUDED;
	case RV_ANY_CSR:
		if (rv_csr_sets_rounding(insn))
			return RV_EXCLUDED;
		return rv_csr_reads_constant(insn) ? RV_INLINE : RV_INTERPRETED;
	case RV_LR:
	case RV_SC:
		return RV_INTERPRETED;
	case RV_ANY_AMO:
		return RV_GUARDED;
	case RV_ANY_FLOAT:
		return float_lowering(insn, variant);
	default:
		return RV_INLINE;
	}
}

static void walk_free(struct walk *walk)
{
	g_hash_table_unref(walk->leaders);
	g_array_unref(walk->targets);
	g_hash_table_unref(walk->nodes);
	g_free(walk);
}

static void *key_of(struct place place)
{
	return GSIZE_TO_POINTER((uint64_t)(uint32_t)place.offset * MAX_FRAMES + place.frame);
}

static struct place advance(struct place place, int32_t bytes)
{
	return (struct place){ place.offset + bytes, place.frame };
}

/*
 * The instruction, or an undecoded one if it has never run and the engine waits until it has.
 * Cores go on decoding during a search, but each offset keeps its first answer.
 */
static struct rv_insn peek(const struct rv_search *search, int64_t offset)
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

static struct node *find_node(const struct walk *walk, struct place place)
{
	return g_hash_table_lookup(walk->nodes, key_of(place));
}

/* Returns its index, or -1. */
static int find_leader(const struct walk *walk, struct place place)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(walk->leaders, key_of(place))) - 1;
}

static void add_leader(struct walk *walk, struct place place, bool is_entry)
{
	const struct rv_search *search = walk->search;
	int index = find_leader(walk, place);

	if (index < 0) {
		if (walk->leader_count == search->max_blocks ||
		    lowering_of(peek(search, place.offset), search->variant) == RV_EXCLUDED)
			return;
		index = (int)walk->leader_count++;
		walk->found[index].place = place;
		g_hash_table_insert(walk->leaders, key_of(place), GINT_TO_POINTER(index + 1));
	}
	walk->found[index].is_entry |= is_entry;
}

static void add_target(struct walk *walk, struct node *node, struct place place)
{
	g_array_append_val(walk->targets, place);
	node->target_count++;
	add_leader(walk, place, false);
}

/* Adds a possible target of an indirect jump, if the region has room for another. */
static void add_case(struct walk *walk, struct node *node, struct place place)
{
	if (walk->case_count < RV_REGION_CASES) {
		walk->case_count++;
		add_target(walk, node, place);
	}
}

/* Where a jal or jalr is known to go, or has gone. Returns how many of those there are. */
static unsigned int predict(const struct walk *walk, struct place place, struct rv_insn insn,
			    struct rv_insn previous, int32_t *offsets)
{
	const struct rv_code *code = walk->search->code;
	int64_t offset = (int64_t)place.offset + insn.imm;

	if (rv_insn_operation(insn) == RV_JALR) {
		if (previous.opcode != RV_OP_AUIPC || previous.rd != insn.rs1)
			return rv_code_jump_targets(code, place.offset, offsets, RV_BLOCK_CASES);
		offset += (int64_t)previous.imm - previous.length;
		if (!rv_code_holds(code, offset))
			return 0;
	}
	offsets[0] = (int32_t)offset;
	return 1;
}

static bool is_small_function(const struct rv_search *search, int32_t start)
{
	struct rv_search alone = *search;
	struct walk *walk;
	unsigned int size;
	bool small;

	alone.max_insns = search->max_callee_insns + 1;
	alone.max_callee_insns = 0;
	walk = walk_from(&alone, start);
	size = g_hash_table_size(walk->nodes);
	/* A loop around calls does better in a region of its own, where it has the host's registers. */
	small = size && size < alone.max_insns && !walk->recursion_count && !walk->meets_custom &&
		!(walk->has_call && walk->has_loop);
	walk_free(walk);
	return small;
}

static bool may_inline(const struct walk *walk, struct place back, const int32_t *callees,
		       unsigned int count)
{
	const struct rv_search *search = walk->search;

	if (!search->max_callee_insns || !count || count > MAX_CALLEES ||
	    walk->frame_count + count > MAX_FRAMES || walk->frames[back.frame].depth == MAX_DEPTH)
		return false;
	if (search->code->engine->mode != RV_ENGINE_TRANSLATE &&
	    !rv_code_has_mark(search->code, back.offset, RV_MARK_WARM))
		return false;
	for (unsigned int i = 0; i < count; i++)
		if (!is_small_function(search, callees[i]))
			return false;
	return true;
}

/* Two calls that overlap may return to one place. */
static void add_recursion(struct walk *walk, struct place back)
{
	for (unsigned int i = 0; i < walk->recursion_count; i++)
		if (walk->recursions[i].offset == back.offset)
			return;
	walk->recursions[walk->recursion_count++] = back;
}

/* Turns a recursive or inlinable call into a jump, and fills in places. Returns whether it did. */
static bool absorb_call(struct walk *walk, struct place back, const int32_t *callees,
			unsigned int count, struct place *places)
{
	if (count == 1 && callees[0] == walk->root && !back.frame &&
	    walk->recursion_count < MAX_RECURSIONS) {
		add_recursion(walk, back);
		add_leader(walk, back, false);
		places[0] = (struct place){ walk->root, 0 };
		return true;
	}
	if (!may_inline(walk, back, callees, count))
		return false;
	for (unsigned int i = 0; i < count; i++) {
		places[i] = (struct place){ callees[i], walk->frame_count };
		walk->frames[walk->frame_count++] =
			(struct frame){ back, walk->frames[back.frame].depth + 1 };
	}
	return true;
}

static void follow_jump(struct walk *walk, struct node *node, struct place place,
			struct rv_insn previous)
{
	struct rv_insn insn = node->insn;
	struct place back = advance(place, insn.length), places[RV_BLOCK_CASES];
	int32_t offsets[RV_BLOCK_CASES];
	unsigned int count;

	if (rv_insn_returns(insn)) {
		node->ending = place.frame ? RV_END_INDIRECT : RV_END_RETURN;
		if (place.frame)
			add_case(walk, node, walk->frames[place.frame].back);
		return;
	}

	count = predict(walk, place, insn, previous, offsets);
	for (unsigned int i = 0; i < count; i++)
		places[i] = (struct place){ offsets[i], place.frame };
	if (insn.rd && !absorb_call(walk, back, offsets, count, places)) {
		node->ending = RV_END_CALL;
		walk->has_call = true;
		add_target(walk, node, back);
	} else if (rv_insn_operation(insn) == RV_JAL) {
		add_target(walk, node, places[0]);
	} else {
		node->ending = RV_END_INDIRECT;
		for (unsigned int i = 0; i < count; i++)
			add_case(walk, node, places[i]);
	}
}

static struct node *add_node(struct walk *walk, struct place place, struct rv_insn insn,
			     struct rv_insn previous)
{
	struct node *node = g_new(struct node, 1);

	*node = (struct node){ .insn = insn,
			       .ends_block = true,
			       .first_target = walk->targets->len };
	g_hash_table_insert(walk->nodes, key_of(place), node);
	switch (rv_insn_operation(insn)) {
	case RV_ANY_BRANCH:
		node->ending = RV_END_BRANCH;
		walk->has_loop |= insn.imm < 0;
		add_target(walk, node, advance(place, insn.imm));
		add_target(walk, node, advance(place, insn.length));
		break;
	case RV_JAL:
	case RV_JALR:
		follow_jump(walk, node, place, previous);
		break;
	default:
		node->ends_block = false;
	}
	return node;
}

/* Includes the straight run of instructions from a place, and notes where it leads. */
static void explore(struct walk *walk, struct place place)
{
	const struct rv_search *search = walk->search;
	struct rv_insn previous = { 0 };

	for (unsigned int count = 0; g_hash_table_size(walk->nodes) < search->max_insns; count++) {
		struct rv_insn insn = peek(search, place.offset);

		if (find_node(walk, place) || count == RV_BLOCK_INSNS) {
			add_leader(walk, place, false);
			return;
		}
		if (lowering_of(insn, search->variant) == RV_EXCLUDED) {
			walk->meets_custom |= rv_insn_operation(insn) == RV_CUSTOM;
			if (rv_insn_operation(insn) == RV_CUSTOM && !place.frame)
				add_leader(walk, advance(place, insn.length), true);
			return;
		}
		if (add_node(walk, place, insn, previous)->ends_block)
			return;
		previous = insn;
		place = advance(place, insn.length);
	}
}

static struct walk *walk_from(const struct rv_search *search, int32_t root)
{
	struct walk *walk = g_new0(struct walk, 1);

	walk->search = search;
	walk->root = root;
	walk->nodes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	walk->targets = g_array_new(false, false, sizeof(struct place));
	walk->leaders = g_hash_table_new(NULL, NULL);
	walk->frame_count = 1;

	add_leader(walk, (struct place){ root, 0 }, true);
	for (unsigned int i = 0; i < walk->leader_count; i++)
		explore(walk, walk->found[i].place);
	return walk;
}

struct builder {
	struct walk *walk;
	struct rv_region *region;
	struct rv_block *blocks[RV_REGION_BLOCKS]; /* of each leader that was explored */
};

static struct rv_block *block_at(const struct builder *builder, struct place place)
{
	int leader = find_leader(builder->walk, place);

	return leader < 0 ? NULL : builder->blocks[leader];
}

static void add_edge(struct builder *builder, struct rv_block *block, struct place place)
{
	block->edges[block->edge_count++] =
		(struct rv_edge){ .offset = place.offset, .block = block_at(builder, place) };
	builder->region->edge_count++;
}

static void add_edges(struct builder *builder, struct rv_block *block, const struct node *last,
		      struct place next)
{
	struct walk *walk = builder->walk;

	block->ending = last->ending;
	block->edges = &builder->region->edges[builder->region->edge_count];
	if (!last->ends_block)
		add_edge(builder, block, next);
	for (unsigned int i = 0; i < last->target_count; i++)
		add_edge(builder, block,
			 g_array_index(walk->targets, struct place, last->first_target + i));
	for (unsigned int i = 0; last->ending == RV_END_RETURN && i < walk->recursion_count &&
				 walk->case_count++ < RV_REGION_CASES;
	     i++)
		add_edge(builder, block, walk->recursions[i]);
}

/* Takes the block's nodes out of the walk, so that none is in two blocks. */
static void fill_block(struct builder *builder, struct rv_block *block, struct place place)
{
	struct rv_region *region = builder->region;
	struct walk *walk = builder->walk;
	struct node node;

	block->steps = &region->steps[region->step_count];
	do {
		node = *find_node(walk, place);
		g_hash_table_remove(walk->nodes, key_of(place));
		block->steps[block->step_count++] = (struct rv_step){
			.insn = node.insn,
			.offset = place.offset,
			.lowering = lowering_of(node.insn, region->variant),
		};
		place = advance(place, node.insn.length);
	} while (!node.ends_block && block->step_count < RV_BLOCK_INSNS && find_node(walk, place) &&
		 find_leader(walk, place) < 0);
	region->step_count += block->step_count;
	add_edges(builder, block, &node, place);
}

static struct rv_region *build(struct walk *walk)
{
	struct rv_region *region = g_new0(struct rv_region, 1);
	struct builder builder = { .walk = walk, .region = region };

	region->code = walk->search->code;
	region->variant = walk->search->variant;
	for (unsigned int i = 0; i < walk->leader_count; i++)
		if (find_node(walk, walk->found[i].place))
			builder.blocks[i] = &region->blocks[region->block_count++];

	for (unsigned int i = 0; i < walk->leader_count; i++) {
		struct place place = walk->found[i].place, outer = place;
		struct rv_block *block = builder.blocks[i];

		if (!block)
			continue;
		while (outer.frame)
			outer = walk->frames[outer.frame].back;
		block->index = block - region->blocks;
		block->offset = place.offset;
		block->is_entry = walk->found[i].is_entry;
		block->is_inlined = place.frame;
		block->after_call = place.frame ? block_at(&builder, outer) : NULL;
		fill_block(&builder, block, place);
	}
	return region;
}

struct rv_region *rv_search_region(const struct rv_search *search, uint32_t root, uint32_t wanted)
{
	const struct place place = { (int32_t)wanted, 0 };
	struct walk *walk = walk_from(search, (int32_t)root);
	struct rv_region *region;

	if (find_node(walk, place))
		add_leader(walk, place, false);
	region = g_hash_table_size(walk->nodes) ? build(walk) : NULL;
	walk_free(walk);
	return region;
}
