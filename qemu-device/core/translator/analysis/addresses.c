// SPDX-License-Identifier: MIT
/* Follows integer values through each scope, to find the accesses that can share a check. */
#include "state/context.h"
#include "sum.h"

/* What is known of the integer registers at one point. */
struct values {
	bool reached;
	uint64_t stack_pointers;
	struct rv_sum sums[RV_FIRST_F];
};

/* Returns false if the result is no sum of the operands. */
static bool combine(struct rv_insn insn, const struct rv_sum *a, const struct rv_sum *b,
		    struct rv_sum *result)
{
	*result = rv_sum_of_constant(0);
	switch (insn.opcode) {
	case RV_OP_ADD:
	case RV_OP_ADDI:
		*result = *a;
		return rv_sum_add(result, b, 1);
	case RV_OP_SUB:
		*result = *a;
		return rv_sum_add(result, b, -1);
	case RV_OP_SLLI:
		return rv_sum_add(result, a, 1ULL << b->constant % 64);
	case RV_OP_MUL:
		if (rv_sum_is_constant(a))
			return rv_sum_add(result, b, a->constant);
		return rv_sum_is_constant(b) && rv_sum_add(result, a, b->constant);
	case RV_OP_ADDIW:
		result->constant = rv_sign_extend(a->constant + b->constant, 32);
		return rv_sum_is_constant(a);
	default:
		return false;
	}
}

static struct rv_sum result_of(const struct rv_region *region, const struct rv_step *step)
{
	struct rv_insn insn = step->insn;
	struct rv_sum result;

	switch (rv_insn_operation(insn)) {
	case RV_LUI:
		return rv_sum_of_constant(insn.imm);
	case RV_AUIPC:
		result = rv_sum_of_term(RV_TERM_CODE);
		result.constant = (int64_t)step->offset + insn.imm;
		return result;
	case RV_ANY_ARITHMETIC:
		if (combine(insn, &step->operands[0], &step->operands[1], &result))
			return result;
		break;
	default:
		break;
	}
	return rv_sum_of_term(RV_TERM_STEPS + (step - region->steps));
}

/* Which registers point into the stack afterwards. Threads find their own data by rounding sp. */
static uint64_t follow_stack_pointers(uint64_t pointers, struct rv_insn insn)
{
	switch (insn.opcode) {
	case RV_OP_ADD:
	case RV_OP_ADDI:
	case RV_OP_OR:
	case RV_OP_SLLI:
	case RV_OP_SRLI:
		if (pointers & rv_insn_reads(insn))
			return pointers | rv_insn_writes(insn);
		break;
	default:
		break;
	}
	return (pointers & ~rv_insn_writes(insn)) | RV_BIT(RV_SP);
}

/*
 * A group that straddles two ranges is left to the interpreter, so groups are short. A group on the
 * stack may be longer, to take in a whole frame. A conditional write does not join a group of
 * reads, whose check would then demand a permission that the code may never need.
 */
static bool try_to_join(struct rv_group *group, const struct rv_group *access)
{
	int64_t longest = RV_SITE_SPAN(group->on_stack ? 2 : 1);
	int64_t distance = (int64_t)(access->address.constant - group->address.constant), low, high;

	if (group->block->head != access->block->head || group->on_stack != access->on_stack ||
	    !rv_sums_are_parallel(&group->address, &access->address) || distance < -longest ||
	    distance > longest || !rv_block_dominates(group->block, access->block))
		return false;
	if (access->writes && !group->writes && !group->on_stack && group->block != access->block)
		return false;

	low = MIN(group->low, distance);
	high = MAX(group->high, distance + access->high);
	if (high - low > longest)
		return false;
	group->low = low;
	group->high = high;
	group->writes |= access->writes;
	return true;
}

static void group_access(struct rv_region *region, const struct rv_block *block,
			 struct rv_step *step, const struct values *values, bool writes)
{
	const struct rv_sum code = rv_sum_of_term(RV_TERM_CODE);
	struct rv_group access = {
		.block = block,
		.address = values->sums[step->insn.rs1],
		.high = rv_insn_size(step->insn),
		.writes = writes,
		.on_stack = values->stack_pointers & RV_BIT(step->insn.rs1),
	};
	uint64_t constant = access.address.constant += step->insn.imm;
	struct rv_group *group = region->groups;

	if (!writes && rv_sums_are_parallel(&access.address, &code) &&
	    constant < region->code->size && constant + access.high <= region->code->size) {
		step->constant = region->code->bytes + constant;
		return;
	}

	while (group < region->groups + region->group_count && !try_to_join(group, &access))
		group++;
	step->starts_group = group == region->groups + region->group_count;
	if (step->starts_group)
		region->groups[region->group_count++] = access;
	step->group = group;
	step->displacement = (int64_t)(constant - group->address.constant);
}

static void follow_block(struct rv_region *region, const struct rv_block *block,
			 struct values *values)
{
	rv_for_each_step(step, block) {
		unsigned int destination = rv_insn_destination(step->insn);
		const struct rv_format_info *format = rv_insn_format(step->insn);

		if (format->rs1 == RV_BANK_X)
			step->operands[0] = values->sums[step->insn.rs1];
		step->operands[1] = format->rs2 == RV_BANK_X ? values->sums[step->insn.rs2] :
							       rv_sum_of_constant(step->insn.imm);

		switch (rv_insn_operation(step->insn)) {
		case RV_LOAD:
		case RV_LOADU:
			group_access(region, block, step, values, false);
			break;
		case RV_STORE:
		case RV_ANY_AMO:
			group_access(region, block, step, values, true);
			break;
		default:
			break;
		}
		if (destination && destination < RV_FIRST_F)
			values->sums[destination] = result_of(region, step);
		values->stack_pointers = follow_stack_pointers(values->stack_pointers, step->insn);
	}
}

static void merge(struct values *merged, const struct values *values, const struct rv_block *at)
{
	if (!merged->reached) {
		*merged = *values;
		return;
	}
	merged->stack_pointers &= values->stack_pointers;
	for (unsigned int reg = 1; reg < RV_FIRST_F; reg++)
		if (!rv_sums_are_equal(&merged->sums[reg], &values->sums[reg]))
			merged->sums[reg] =
				rv_sum_of_term(RV_TERM_MERGES + at->index * RV_FIRST_F + reg);
}

void rv_region_group_accesses(struct rv_region *region)
{
	/* The values on entry to each block from within its scope: for a head, by a back edge. */
	g_autofree struct values *arriving = g_new0(struct values, region->block_count);

	rv_for_each_block(block, region) {
		struct values values = arriving[block->index];

		if (rv_block_is_head(block)) {
			values =
				(struct values){ .reached = true, .stack_pointers = RV_BIT(RV_SP) };
			for (unsigned int reg = 0; reg < RV_FIRST_F; reg++)
				values.sums[reg] = rv_sum_of_term(reg);
		}
		follow_block(region, block, &values);
		rv_for_each_edge(edge, block)
			if (edge->block && (edge->repeats || !rv_block_is_head(edge->block)))
				merge(&arriving[edge->block->index], &values, edge->block);
	}

	for (unsigned int i = 0; i < region->group_count; i++) {
		struct rv_group *group = &region->groups[i];
		struct rv_block *head = group->block->head;
		struct rv_loop loop = { region, head, arriving[head->index].sums, 0 };

		group->hoisting = rv_loop_choose_hoisting(&loop, group);
		head->hoists |= group->hoisting != RV_IN_PLACE;
	}
}
