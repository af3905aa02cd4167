// SPDX-License-Identifier: MIT
/* Finds a region's loops, which registers matter where, and which accesses can share a check. */
#include "context.h"
#include "region.h"

/* The work of compiling each of these, where a value that lives into a block costs one. */
#define STEP_COST 4
#define SIDE_PATH_COST 8
#define ENTRY_COST 4 /* for each such value */

/* A value as the sum of a constant and up to two terms, the greater first. Term 0 is zero. */
struct sum {
	uint16_t terms[2];
	int64_t constant;
};

enum visit {
	UNVISITED,
	ON_PATH,
	VISITED
};

static uint64_t written_by(struct rv_insn insn)
{
	return RV_BIT(rv_insn_destination(insn)) & ~RV_BIT(0);
}

static uint64_t read_by(struct rv_insn insn)
{
	const struct rv_format_info *format = rv_insn_format(insn);

	return (RV_BIT(rv_register(format->rs1, insn.rs1)) |
		RV_BIT(rv_register(format->rs2, insn.rs2)) |
		RV_BIT(rv_register(format->rs3, insn.rs3))) &
	       ~RV_BIT(0);
}

/* Every cycle has an edge back into the path of a depth-first search. */
static void find_loops(struct rv_region *region, struct rv_block *block, enum visit *visits)
{
	if (visits[block->index] != UNVISITED)
		return;
	visits[block->index] = ON_PATH;
	for (unsigned int way = 0; way < 2; way++) {
		struct rv_edge *edge = &block->targets[way];

		if (!edge->block)
			continue;
		edge->closes_loop = visits[edge->block->index] == ON_PATH;
		edge->block->is_entry |= edge->closes_loop;
		find_loops(region, edge->block, visits);
	}
	for (unsigned int i = 0; block->ending == RV_END_INDIRECT && i < region->block_count; i++)
		if (region->blocks[i].is_case)
			find_loops(region, &region->blocks[i], visits);
	visits[block->index] = VISITED;
}

static struct sum result_of(const struct sum *sums, struct rv_insn insn, uint16_t own_term)
{
	struct sum a = sums[insn.rs1], b = sums[insn.rs2];

	if (insn.opcode == RV_OP_ADDI)
		b = (struct sum){ .constant = insn.imm };
	else if (insn.opcode != RV_OP_ADD)
		return (struct sum){ .terms = { own_term } };

	if (!a.terms[0] || !b.terms[0]) {
		struct sum sum = a.terms[0] ? a : b;

		if (!__builtin_add_overflow(a.constant, b.constant, &sum.constant) &&
		    sum.constant == (int32_t)sum.constant)
			return sum;
	} else if (!a.terms[1] && !b.terms[1]) {
		return (struct sum){
			.terms = { MAX(a.terms[0], b.terms[0]), MIN(a.terms[0], b.terms[0]) },
			.constant = a.constant + b.constant,
		};
	}
	return (struct sum){ .terms = { own_term } };
}

/*
 * A group that straddles two ranges is left to the interpreter, so groups are short. Those on the
 * stack may be longer, to take in a whole frame.
 */
static struct rv_group *join_group(struct rv_block *block, struct sum address, unsigned int size,
				   bool on_stack)
{
	int64_t longest = RV_SITE_SPAN(on_stack ? 2 : 1);
	struct rv_group *group;

	for (group = block->groups; group < block->groups + block->group_count; group++) {
		int64_t low = MIN(group->low, address.constant);
		int64_t high = MAX(group->high, address.constant + size);

		if (!memcmp(group->terms, address.terms, sizeof(group->terms)) &&
		    group->on_stack == on_stack && high - low <= longest) {
			group->low = low;
			group->high = high;
			return group;
		}
	}
	*group = (struct rv_group){
		.terms = { address.terms[0], address.terms[1] },
		.low = address.constant,
		.high = address.constant + size,
		.on_stack = on_stack,
		.index = block->group_count++,
	};
	return group;
}

static bool accesses_memory(enum rv_operation operation)
{
	switch (operation) {
	case RV_LOAD:
	case RV_LOADU:
	case RV_STORE:
	case RV_ANY_AMO:
		return true;
	default:
		return false;
	}
}

/* Which registers point into the stack after the instruction. A thread finds itself by rounding sp. */
static uint64_t follow_stack_pointers(uint64_t pointers, struct rv_insn insn)
{
	switch (insn.opcode) {
	case RV_OP_ADD:
	case RV_OP_ADDI:
	case RV_OP_OR:
	case RV_OP_SLLI:
	case RV_OP_SRLI:
		if (pointers & read_by(insn))
			return pointers | written_by(insn);
		break;
	default:
		break;
	}
	return (pointers & ~written_by(insn)) | RV_BIT(RV_SP);
}

/* Takes the sums as they are at the end of the group's block. */
static void find_stride(struct rv_group *group, const struct sum *sums)
{
	group->strided = group->hoisted;
	for (unsigned int i = 0; i < 2 && group->strided; i++) {
		const struct sum *next = &sums[group->terms[i]];

		group->strided = next->terms[0] == group->terms[i] && !next->terms[1];
		group->stride += next->constant;
	}
}

static void group_accesses(struct rv_block *block)
{
	bool repeats = block->ending != RV_END_CALL &&
		       (block->targets[0].block == block || block->targets[1].block == block);
	uint64_t stack_pointers = RV_BIT(RV_SP);
	struct sum sums[RV_FIRST_F];

	for (unsigned int reg = 0; reg < RV_FIRST_F; reg++)
		sums[reg] = (struct sum){ .terms = { reg } };
	for (unsigned int i = 0; i < block->step_count; i++) {
		struct rv_step *step = &block->steps[i];
		enum rv_operation operation = rv_insn_operation(step->insn);
		unsigned int destination = rv_insn_destination(step->insn);

		if (accesses_memory(operation)) {
			struct sum address = sums[step->insn.rs1];

			address.constant += step->insn.imm;
			step->displacement = address.constant;
			step->group = join_group(block, address, rv_insn_size(step->insn),
						 stack_pointers & RV_BIT(step->insn.rs1));
			step->group->writes |= operation != RV_LOAD && operation != RV_LOADU;
			step->group->hoisted = repeats && address.terms[0] < RV_FIRST_F;
			block->hoists |= step->group->hoisted;
		}
		if (destination && destination < RV_FIRST_F)
			sums[destination] = result_of(sums, step->insn, RV_FIRST_F + i);
		stack_pointers = follow_stack_pointers(stack_pointers, step->insn);
	}
	for (unsigned int i = 0; i < block->group_count; i++)
		find_stride(&block->groups[i], sums);
}

static void summarise_registers(struct rv_block *block)
{
	for (unsigned int i = block->step_count; i--;) {
		struct rv_step *step = &block->steps[i];
		uint64_t written = written_by(step->insn);

		block->written |= written;
		step->written_later = block->written;
		block->live_in = (block->live_in & ~written) | read_by(step->insn);
		block->overwritten |= written;
		if (step->handling != RV_INLINE || (step->group && !step->group->hoisted))
			block->overwritten = 0;
	}
}

static void propagate_liveness(struct rv_region *region)
{
	uint64_t live_in_cases = 0;
	bool changed;

	do {
		changed = false;
		for (unsigned int i = region->block_count; i--;) {
			struct rv_block *block = &region->blocks[i];
			uint64_t live = block->ending == RV_END_INDIRECT ? live_in_cases : 0;

			for (unsigned int way = 0; way < 2 && block->ending != RV_END_CALL; way++)
				if (block->targets[way].block)
					live |= block->targets[way].block->live_in;
			changed |= live != block->live_out;
			block->live_out = live;
			block->live_in |= live & ~block->written;
			if (block->is_case) {
				changed |= !!(block->live_in & ~live_in_cases);
				live_in_cases |= block->live_in;
			}
		}
	} while (changed);
}

void rv_region_analyse(struct rv_region *region)
{
	enum visit visits[RV_REGION_BLOCKS] = { UNVISITED };

	for (unsigned int i = 0; i < region->block_count; i++) {
		struct rv_block *block = &region->blocks[i];

		if (block->ending == RV_END_CALL && block->targets[0].block)
			block->targets[0].block->is_entry = true;
		find_loops(region, block, visits);
		block->groups = &region->groups[block->steps - region->steps];
		group_accesses(block);
		summarise_registers(block);
	}
	propagate_liveness(region);
}

/* A float register is up to three values: its bits, a single and a double. */
static unsigned int value_count(uint64_t registers)
{
	return __builtin_popcountll(registers) + 2 * __builtin_popcountll(registers >> RV_FIRST_F);
}

static unsigned int side_paths(const struct rv_block *block)
{
	unsigned int count = block->group_count;

	for (unsigned int i = 0; i < block->step_count; i++)
		count += block->steps[i].handling != RV_INLINE;
	return count;
}

/*
 * LLVM's time goes on values that live across blocks and side paths, and most of all on those of
 * entries, where each is loaded and then merged.
 */
unsigned int rv_region_cost(const struct rv_region *region)
{
	unsigned int cost = STEP_COST * region->step_count;

	for (unsigned int i = 0; i < region->block_count; i++) {
		const struct rv_block *block = &region->blocks[i];

		cost += value_count(block->live_in) * (block->is_entry ? ENTRY_COST : 1);
		cost += side_paths(block) *
			(SIDE_PATH_COST +
			 2 * __builtin_popcountll(block->live_in | block->live_out));
	}
	return cost;
}
