// SPDX-License-Identifier: MIT
/* Finds how values change from one iteration of a simple loop to the next. */
#include "sum.h"

/* Steps that one query may look at. This also bounds the arithmetic done ahead of a loop. */
#define MAX_EFFORT 96

static bool spend_effort(struct rv_loop *loop)
{
	return ++loop->effort <= MAX_EFFORT;
}

static bool sum_is_invariant(struct rv_loop *loop, const struct rv_sum *sum);

static struct rv_step *step_of(struct rv_loop *loop, unsigned int term)
{
	if (term < RV_TERM_STEPS || term >= RV_TERM_MERGES)
		return NULL;
	return &loop->region->steps[term - RV_TERM_STEPS];
}

static bool term_is_invariant(struct rv_loop *loop, unsigned int term)
{
	const struct rv_sum itself = rv_sum_of_term(term);
	const struct rv_step *step = step_of(loop, term);

	if (term < RV_TERM_CODE)
		return rv_sums_are_equal(&loop->next[term], &itself);
	if (!step)
		return term == RV_TERM_CODE;

	switch (rv_insn_operation(step->insn)) {
	case RV_ANY_ARITHMETIC:
		return spend_effort(loop) && sum_is_invariant(loop, &step->operands[0]) &&
		       sum_is_invariant(loop, &step->operands[1]);
	default:
		return step->is_promoted;
	}
}

static bool sum_is_invariant(struct rv_loop *loop, const struct rv_sum *sum)
{
	for (unsigned int i = 0; i < RV_SUM_TERMS && sum->terms[i]; i++)
		if (!term_is_invariant(loop, sum->terms[i]))
			return false;
	return true;
}

static bool find_stride(struct rv_loop *loop, const struct rv_sum *sum, struct rv_sum *stride);

static bool find_operand_strides(struct rv_loop *loop, const struct rv_step *step,
				 uint64_t *strides)
{
	for (unsigned int i = 0; i < G_N_ELEMENTS(step->operands); i++) {
		struct rv_sum stride;

		if (!find_stride(loop, &step->operands[i], &stride) || !rv_sum_is_constant(&stride))
			return false;
		strides[i] = stride.constant;
	}
	return true;
}

/* A 32-bit index has a constant stride too, for as long as it does not wrap. */
static bool find_narrow_stride(struct rv_loop *loop, struct rv_step *step, int64_t *stride)
{
	uint64_t by[G_N_ELEMENTS(step->operands)];

	if (!loop->head->is_versioned || !spend_effort(loop))
		return false;
	switch (step->insn.opcode) {
	case RV_OP_ADDW:
	case RV_OP_ADDIW:
	case RV_OP_SUBW:
	case RV_OP_SLLIW:
		if (!find_operand_strides(loop, step, by))
			return false;
		if (step->insn.opcode == RV_OP_SLLIW)
			by[0] <<= step->insn.imm % 32;
		by[0] += step->insn.opcode == RV_OP_SUBW ? -by[1] : by[1];
		step->stride = *stride = (int64_t)rv_sign_extend(by[0], 32);
		return true;
	case RV_OP_SRLI:
		if (!find_operand_strides(loop, step, by) || by[0] % (1ULL << step->insn.imm % 64))
			return false;
		step->stride = (int64_t)by[0];
		*stride = step->stride >> step->insn.imm % 64;
		return true;
	default:
		return false;
	}
}

static bool find_term_stride(struct rv_loop *loop, unsigned int term, struct rv_sum *stride)
{
	const struct rv_sum before = rv_sum_of_term(term);
	struct rv_step *step = step_of(loop, term);
	int64_t constant = 0;

	if (term < RV_TERM_CODE) {
		*stride = loop->next[term];
		return rv_sum_add(stride, &before, -1) && sum_is_invariant(loop, stride);
	}
	if (!term_is_invariant(loop, term) && (!step || !find_narrow_stride(loop, step, &constant)))
		return false;
	*stride = rv_sum_of_constant(constant);
	return true;
}

static bool find_stride(struct rv_loop *loop, const struct rv_sum *sum, struct rv_sum *stride)
{
	*stride = rv_sum_of_constant(0);
	for (unsigned int i = 0; i < RV_SUM_TERMS && sum->terms[i]; i++) {
		struct rv_sum change;

		if (!find_term_stride(loop, sum->terms[i], &change) ||
		    !rv_sum_add(stride, &change, sum->factors[i]))
			return false;
	}
	return true;
}

static bool is_worth_hoisting(struct rv_loop *loop, const struct rv_group *group)
{
	/* Recursion moves sp, and seldom goes the same way for long. */
	if (group->on_stack)
		return group->block->in_loop && term_is_invariant(loop, RV_SP);
	/* A conditional access might never run, and so might fail a hoisted check every time. */
	return group->block->in_every_iteration;
}

enum rv_hoisting rv_loop_choose_hoisting(struct rv_loop *loop, struct rv_group *group)
{
	const struct rv_sum *address = &group->address;

	if (!is_worth_hoisting(loop, group))
		return RV_IN_PLACE;
	if (find_stride(loop, address, &group->stride))
		return RV_STRIDED;
	for (unsigned int i = 0; i < RV_SUM_TERMS; i++)
		if (address->terms[i] >= RV_TERM_CODE &&
		    !term_is_invariant(loop, address->terms[i]))
			return RV_IN_PLACE;
	/* A branch before the access may be all that keeps it from a bad pointer. */
	return rv_block_is_head(group->block) ? RV_RECHECKED : RV_IN_PLACE;
}

void rv_loop_examine_branch(struct rv_loop *loop, struct rv_step *step)
{
	uint64_t by[G_N_ELEMENTS(step->operands)];

	step->is_predictable = find_operand_strides(loop, step, by) && !(by[0] && by[1]);
	if (!step->is_predictable)
		return;
	step->moving_operand = by[1] != 0;
	step->stride = (int64_t)by[step->moving_operand];
}
