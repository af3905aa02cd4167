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

static const struct rv_step *step_of(struct rv_loop *loop, unsigned int term)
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
		return false;
	}
}

static bool sum_is_invariant(struct rv_loop *loop, const struct rv_sum *sum)
{
	for (unsigned int i = 0; i < RV_SUM_TERMS && sum->terms[i]; i++)
		if (!term_is_invariant(loop, sum->terms[i]))
			return false;
	return true;
}

static bool find_term_stride(struct rv_loop *loop, unsigned int term, struct rv_sum *stride)
{
	const struct rv_sum before = rv_sum_of_term(term);

	if (term < RV_TERM_CODE) {
		*stride = loop->next[term];
		return rv_sum_add(stride, &before, -1) && sum_is_invariant(loop, stride);
	}
	*stride = rv_sum_of_constant(0);
	return term_is_invariant(loop, term);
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
