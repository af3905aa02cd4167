/* SPDX-License-Identifier: MIT */
/* What one translation covers: a graph of blocks, analysed so that emitting it takes one pass. */
#ifndef RVACCEL_CORE_REGION_H
#define RVACCEL_CORE_REGION_H

#include "state/code.h"

/* These bound the time that one translation takes. */
#define RV_REGION_INSNS 1536
#define RV_REGION_BLOCKS 256
#define RV_REGION_CASES 512 /* edges of indirect jumps and returns */
#define RV_BLOCK_INSNS 256
#define RV_BLOCK_CASES UINT8_MAX
#define RV_REGION_COST 16000 /* of rv_region_cost() */

/* Registers are numbered x0 to x31, then f0 to f31. A set of them is a mask, never with x0. */
#define RV_FIRST_F 32
#define RV_REGISTERS 64
#define RV_BIT(reg) (1ULL << (reg))
#define RV_EVERY_REGISTER UINT64_MAX
#define RV_FLOATS (RV_EVERY_REGISTER << RV_FIRST_F)
#define rv_for_each_register(reg, set)                                                     \
	for (uint64_t rest_ = (set), reg; rest_ && ((reg) = __builtin_ctzll(rest_), true); \
	     rest_ &= rest_ - 1)

enum rv_lowering {
	RV_INLINE,
	RV_GUARDED, /* inline, but may be abandoned to the interpreter */
	RV_INTERPRETED, /* by a call to the interpreter */
	RV_EXCLUDED, /* translated code returns before it */
};

/* The terms of a sum. Those below RV_TERM_CODE are integer registers at the start of the scope. */
enum rv_term {
	RV_TERM_CODE = RV_FIRST_F, /* the address of the code's first byte */
	RV_TERM_STEPS, /* plus a step's index in the region: that step's result */
	RV_TERM_MERGES = RV_TERM_STEPS + RV_REGION_INSNS, /* a register where paths disagree */
};

#define RV_SUM_TERMS 3

/* A value, as a constant plus multiples of terms. The greatest term is first; unused ones are 0. */
struct rv_sum {
	uint16_t terms[RV_SUM_TERMS];
	uint64_t factors[RV_SUM_TERMS];
	uint64_t constant;
};

enum rv_hoisting {
	RV_IN_PLACE, /* checked at its first access */
	RV_RECHECKED, /* checked on the way into each iteration */
	RV_STRIDED, /* each iteration moves it by its stride, so one check covers many */
};

/* Nearby accesses that share one address check. The first access dominates the others. */
struct rv_group {
	const struct rv_block *block; /* of the first access */
	struct rv_sum address; /* of the first access */
	int64_t low, high; /* from that address */
	bool writes;
	bool on_stack; /* very likely, but only speed depends on it */
	enum rv_hoisting hoisting;
	struct rv_sum stride;
};

struct rv_step {
	struct rv_insn insn;
	uint32_t offset;
	enum rv_lowering lowering;

	struct rv_sum operands[2]; /* of integer arithmetic */
	const uint8_t *constant; /* what a load reads, if that is part of the code */
	struct rv_group *group; /* of any other access */
	int64_t displacement; /* from the group's address */
	bool starts_group;

	uint64_t live; /* registers that are live before the step */
	uint64_t rewritten; /* registers that the step writes, or that are written soon after */
};

enum rv_ending {
	RV_END_GOTO,
	RV_END_BRANCH, /* by the first edge if taken, or else the second */
	RV_END_CALL, /* on the host, returning by the edge */
	RV_END_INDIRECT, /* by an edge that matches, or else to another region */
	RV_END_RETURN, /* by an edge that matches, or else on the host */
};

struct rv_edge {
	int64_t offset;
	struct rv_block *block; /* NULL if the target is not in the region */
	bool closes_loop;
	bool repeats; /* it leads back to the head of its own scope */
};

#define rv_for_each_edge(edge, from)                                                          \
	for (struct rv_edge *edge = (from)->edges; edge < (from)->edges + (from)->edge_count; \
	     edge++)

/* How a dirty float register holds its value. */
struct rv_form {
	uint8_t size;
	bool exact; /* or else any NaN means the canonical one */
};

/* The registers that are passed to a block as SSA values. The others are in the hart. */
struct rv_handover {
	uint64_t passed;
	uint64_t carried; /* those that are passed and may be dirty */
	struct rv_form forms[RV_REGISTERS - RV_FIRST_F]; /* of the carried floats */
};

/*
 * Blocks are grouped in scopes. Control comes into a scope only at its head, and the only cycles
 * within it go through the head. A scope that has them is a simple loop.
 */
struct rv_block {
	unsigned int index;
	uint32_t offset;
	struct rv_step *steps;
	unsigned int step_count;
	enum rv_ending ending;
	struct rv_edge *edges;
	unsigned int edge_count;

	bool is_inlined; /* a copy of a block of an inlined callee */
	struct rv_block *after_call; /* where the outermost such call returns to, or NULL */
	bool is_entry;

	/* The rest comes from the analyses. */
	struct rv_block *head;
	struct rv_block *dominator; /* the nearest in its scope, or NULL for a head */
	bool in_loop; /* it leads to an edge that repeats */
	bool in_every_iteration; /* it dominates every edge that repeats */
	bool hoists; /* a head that checks groups */

	uint64_t written, touched;
	uint64_t live_in; /* read within the region, with no call between */
	uint64_t dead; /* overwritten before anything but the head's checks can see the hart */
	uint64_t rewritten; /* written again soon after the block, so not worth storing */
	struct rv_handover handover; /* of a head */
};

struct rv_region {
	struct rv_code *code;
	enum rv_variant variant;
	unsigned int block_count, step_count, edge_count, group_count, order_count;
	struct rv_block blocks[RV_REGION_BLOCKS]; /* the first is the likeliest entry */
	/* The reachable blocks in reverse postorder: only an edge that closes a loop leads back. */
	struct rv_block *order[RV_REGION_BLOCKS];
	struct rv_step steps[RV_REGION_INSNS];
	struct rv_edge edges[2 * RV_REGION_BLOCKS + RV_REGION_CASES];
	struct rv_group groups[RV_REGION_INSNS];
};

/* The reachable blocks, in order. */
#define rv_for_each_block(block, region)                              \
	for (struct rv_block *const *next_ = (region)->order, *block; \
	     next_ < (region)->order + (region)->order_count && ((block) = *next_, true); next_++)

#define rv_for_each_step(step, block)                                                            \
	for (struct rv_step *step = (block)->steps; step < (block)->steps + (block)->step_count; \
	     step++)

/*
 * region.c: returns the region around an offset, for g_free(), or NULL. The offset is an entry if
 * force_entry is set, and otherwise only if that makes no loop slower.
 */
struct rv_region *rv_region_new(struct rv_code *code, uint32_t offset, enum rv_variant variant,
				bool force_entry);
/* Estimates the work of compiling it. */
unsigned int rv_region_cost(const struct rv_region *region);

/* The analyses, in the order that they run: scopes.c, addresses.c and liveness.c. */
void rv_region_find_scopes(struct rv_region *region);
void rv_region_group_accesses(struct rv_region *region);
void rv_region_place_registers(struct rv_region *region);

/* search.c */
struct rv_search {
	struct rv_code *code;
	enum rv_variant variant;
	unsigned int max_insns, max_blocks;
	unsigned int max_callee_insns; /* of an inlined callee, without its own callees */
	GHashTable *had_run; /* by offset: whether the instruction had run when first looked at */
};

/*
 * Gives a region that starts at root and is not yet analysed, or NULL if none can. It ends early at
 * the search's limits. If it has an instruction at `wanted`, a block starts there.
 */
struct rv_region *rv_search_region(const struct rv_search *search, uint32_t root, uint32_t wanted);

/* strides.c */
struct rv_loop {
	struct rv_region *region;
	const struct rv_block *head;
	const struct rv_sum *next; /* the registers, as the next iteration finds them */
	unsigned int effort; /* steps looked at; starts at zero */
};

/* Also sets the group's stride. */
enum rv_hoisting rv_loop_choose_hoisting(struct rv_loop *loop, struct rv_group *group);

bool rv_block_dominates(const struct rv_block *block, const struct rv_block *other);

static inline bool rv_block_is_head(const struct rv_block *block)
{
	return block->head == block;
}

/* Whether its branch has one edge that repeats its loop, and one that leaves it. */
static inline bool rv_block_repeats_or_leaves(const struct rv_block *block)
{
	const struct rv_block *other;

	if (block->ending != RV_END_BRANCH || block->edges[0].repeats == block->edges[1].repeats)
		return false;
	other = block->edges[block->edges[0].repeats].block;
	return !other || other->head != block->head || !other->in_loop;
}

/* Whether the step may show the hart to the interpreter. */
static inline bool rv_step_has_side_path(const struct rv_step *step)
{
	return step->lowering != RV_INLINE ||
	       (step->starts_group && step->group->hoisting == RV_IN_PLACE);
}

/* Registers that need not be in the hart when control takes the edge, which has a block. */
static inline uint64_t rv_edge_spares(const struct rv_edge *edge)
{
	return edge->block->hoists && !edge->repeats ? 0 : edge->block->dead;
}

static inline unsigned int rv_register(enum rv_bank bank, unsigned int number)
{
	if (bank == RV_BANK_NONE)
		return 0;
	return bank == RV_BANK_F ? RV_FIRST_F + number : number;
}

static inline unsigned int rv_insn_destination(struct rv_insn insn)
{
	return rv_register(rv_insn_format(insn)->rd, insn.rd);
}

static inline uint64_t rv_insn_writes(struct rv_insn insn)
{
	return RV_BIT(rv_insn_destination(insn)) & ~RV_BIT(0);
}

static inline uint64_t rv_insn_reads(struct rv_insn insn)
{
	const struct rv_format_info *format = rv_insn_format(insn);

	return (RV_BIT(rv_register(format->rs1, insn.rs1)) |
		RV_BIT(rv_register(format->rs2, insn.rs2)) |
		RV_BIT(rv_register(format->rs3, insn.rs3))) &
	       ~RV_BIT(0);
}

#endif
