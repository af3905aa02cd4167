/* SPDX-License-Identifier: MIT */
/* What one translation covers: a graph of blocks, analysed so that emitting it takes one pass. */
#ifndef RVACCEL_CORE_REGION_H
#define RVACCEL_CORE_REGION_H

#include "engine.h"

/* These bound the time that one translation takes. */
#define RV_REGION_INSNS 1536
#define RV_REGION_BLOCKS 256
#define RV_BLOCK_INSNS 256
#define RV_REGION_COST 16000 /* of rv_region_cost() */

/* Registers are numbered x0 to x31, then f0 to f31. A set of them is a mask, never with x0. */
#define RV_FIRST_F 32
#define RV_REGISTERS 64
#define RV_BIT(reg) (1ULL << (reg))
#define rv_for_each_register(reg, set)                                                     \
	for (uint64_t rest_ = (set), reg; rest_ && ((reg) = __builtin_ctzll(rest_), true); \
	     rest_ &= rest_ - 1)

enum rv_handling {
	RV_INLINE,
	RV_GUARDED, /* inline, but may be abandoned to the interpreter */
	RV_STEPPED, /* by a call to the interpreter */
	RV_EXCLUDED, /* translated code returns before it */
};

/* Accesses of one block that lie close together, and share one check. */
struct rv_group {
	/* The group starts at the sum of these and low. Below 32, a term is a register on entry. */
	uint16_t terms[2];
	int64_t low, high;
	bool writes;
	bool on_stack; /* very likely, but only speed depends on it */
	bool hoisted; /* checked on the way into each iteration of its block */
	bool strided; /* hoisted, and each iteration moves it by stride: one check covers many */
	int64_t stride;
	unsigned int index; /* in its block */
};

struct rv_step {
	struct rv_insn insn;
	uint32_t offset;
	enum rv_handling handling;
	uint64_t written_later; /* by this step or the rest of its block */
	struct rv_group *group; /* of an access */
	int64_t displacement; /* from the group's terms */
};

enum rv_ending {
	RV_END_GOTO, /* to targets[0] */
	RV_END_BRANCH, /* to targets[0] if taken, or else targets[1] */
	RV_END_CALL, /* returning to targets[0] */
	RV_END_RETURN,
	RV_END_INDIRECT,
};

struct rv_edge {
	int64_t offset;
	struct rv_block *block; /* NULL if the target is not in the region */
	bool closes_loop;
};

struct rv_block {
	unsigned int index;
	uint32_t offset;
	struct rv_step *steps;
	unsigned int step_count;
	struct rv_group *groups;
	unsigned int group_count;

	enum rv_ending ending;
	struct rv_edge targets[2];
	bool is_entry;
	bool is_case; /* an indirect jump of the region has come here */
	bool hoists; /* it has a hoisted group */

	uint64_t written;
	uint64_t overwritten; /* before any step that may leave, hoisted checks aside */
	uint64_t live_in, live_out; /* read within the region, with no call between */
};

struct rv_region {
	struct rv_code *code;
	enum rv_variant variant;
	unsigned int block_count, step_count;
	struct rv_block blocks[RV_REGION_BLOCKS]; /* the first is the likeliest entry */
	struct rv_step steps[RV_REGION_INSNS];
	struct rv_group groups[RV_REGION_INSNS];
};

enum rv_handling rv_insn_handling(struct rv_insn insn, enum rv_variant variant);

/* Finds the region around an offset, which becomes an entry. NULL if there is none; g_free() it. */
struct rv_region *rv_region_new(struct rv_code *code, uint32_t offset, enum rv_variant variant);
/* Fills in all that follows from the blocks' steps and edges. */
void rv_region_analyse(struct rv_region *region);
/* Estimates the work of compiling an analysed region. */
unsigned int rv_region_cost(const struct rv_region *region);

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

#endif
