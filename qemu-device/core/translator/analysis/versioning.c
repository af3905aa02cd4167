// SPDX-License-Identifier: MIT
/*
 * Loop versioning. A loop over a grid's threads passes their index through the stack and guards
 * their accesses with tests of that index, so no check could be hoisted. The loop's fast version
 * assumes that no other store reaches those stack slots, and that those tests go one way. Checks
 * ahead of it compute for how many iterations that holds. The general version runs the rest.
 */
#include "region.h"
#include "sum.h"

#define MAX_VERSIONED_LOOPS 2
#define MAX_VERSIONED_STEPS 192

#define for_each_block_of_loop(block, region, head) \
	rv_for_each_block(block, region)            \
		if (rv_block_in_loop(block, head))

static unsigned int count_checks_in_place(const struct rv_region *region,
					  const struct rv_block *head)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < region->group_count; i++)
		count += rv_block_in_loop(region->groups[i].block, head) &&
			 region->groups[i].hoisting == RV_IN_PLACE;
	return count;
}

static bool is_promising(const struct rv_region *region, const struct rv_block *head)
{
	unsigned int blocks = 0, steps = 0, edges = 0;
	bool loads_from_stack = false;

	for_each_block_of_loop(block, region, head) {
		blocks++;
		steps += block->step_count;
		edges += block->edge_count;
		rv_for_each_step(step, block) {
			/* A load may not move ahead of any of these. */
			if (step->lowering != RV_INLINE ||
			    rv_insn_operation(step->insn) == RV_FENCE)
				return false;
			loads_from_stack |= rv_step_may_be_promoted(step);
		}
	}
	return loads_from_stack && count_checks_in_place(region, head) &&
	       steps <= MAX_VERSIONED_STEPS &&
	       region->block_count + blocks <= G_N_ELEMENTS(region->blocks) &&
	       region->step_count + steps <= G_N_ELEMENTS(region->steps) &&
	       region->edge_count + edges <= G_N_ELEMENTS(region->edges);
}

static void copy_loop(struct rv_region *region, struct rv_block *head)
{
	struct rv_block *copies[RV_REGION_BLOCKS] = { NULL };
	const unsigned int first_edge = region->edge_count;

	for_each_block_of_loop(block, region, head) {
		struct rv_block *copy = &region->blocks[region->block_count];

		*copy = (struct rv_block){
			.index = region->block_count++,
			.offset = block->offset,
			.steps = memcpy(&region->steps[region->step_count], block->steps,
					block->step_count * sizeof(*block->steps)),
			.step_count = block->step_count,
			.ending = block->ending,
			.edges = memcpy(&region->edges[region->edge_count], block->edges,
					block->edge_count * sizeof(*block->edges)),
			.edge_count = block->edge_count,
			.is_inlined = true,
			.after_call = block->after_call,
		};
		region->step_count += block->step_count;
		region->edge_count += block->edge_count;
		copies[block->index] = copy;
	}
	for (unsigned int i = first_edge; i < region->edge_count; i++)
		if (rv_block_in_loop(region->edges[i].block, head))
			region->edges[i].block = copies[region->edges[i].block->index];
	head->general = copies[head->index];
}

/* The edge that a branch is assumed to take, or NULL. Lengths are steps to the iteration's end. */
static struct rv_edge *choose_edge(const struct rv_block *block, const unsigned int *lengths)
{
	const struct rv_step *branch = &block->steps[block->step_count - 1];
	const enum rv_operation operation = rv_insn_operation(branch->insn);
	struct rv_edge *edges = block->edges;

	if (block->ending != RV_END_BRANCH || !branch->is_predictable || edges[0].repeats ||
	    edges[1].repeats)
		return NULL;
	if (!edges[0].block || !edges[1].block)
		return &edges[!edges[0].block];
	if (!rv_block_in_loop(edges[0].block, block->head) ||
	    !rv_block_in_loop(edges[1].block, block->head))
		return NULL;
	if (branch->stride && (operation == RV_BEQ || operation == RV_BNE))
		return &edges[operation == RV_BEQ];
	/* Assume the longer path: most tests skip the work of the few threads that have none. */
	return &edges[lengths[edges[1].block->index] >= lengths[edges[0].block->index]];
}

static void assume_branches(struct rv_region *region, const struct rv_block *head)
{
	unsigned int lengths[RV_REGION_BLOCKS] = { 0 };

	for (unsigned int i = region->order_count; i--;) {
		struct rv_block *block = region->order[i];
		struct rv_edge *chosen =
			rv_block_in_loop(block, head) ? choose_edge(block, lengths) : NULL;
		unsigned int rest = 0;

		if (chosen) {
			block->assumption = chosen == block->edges ? RV_ASSUMES_TAKEN :
								     RV_ASSUMES_NOT_TAKEN;
			block->ending = RV_END_GOTO;
			block->edges = chosen;
			block->edge_count = 1;
		}
		rv_for_each_edge(edge, block)
			if (rv_block_in_loop(edge->block, head) && !edge->repeats)
				rest = MAX(rest, lengths[edge->block->index]);
		lengths[block->index] = block->step_count + rest;
	}
}

/* Checks the load's own group. Aliasing with other groups' stores is checked at run time. */
static bool promotion_is_sound(const struct rv_region *region, const struct rv_block *head,
			       const struct rv_step *load)
{
	const struct rv_sum zero = rv_sum_of_constant(0);

	if (load->group->hoisting != RV_STRIDED || !rv_sums_are_equal(&load->group->stride, &zero))
		return false;
	for_each_block_of_loop(block, region, head) {
		rv_for_each_step(step, block) {
			if (step->group == load->group && step != load->source &&
			    rv_insn_operation(step->insn) == RV_STORE &&
			    step->displacement < load->displacement + rv_insn_size(load->insn) &&
			    load->displacement < step->displacement + rv_insn_size(step->insn))
				return false;
		}
	}
	return true;
}

static bool is_sound(const struct rv_region *region, const struct rv_block *head)
{
	if (!head->general || !rv_block_in_loop(head, head))
		return false;
	rv_for_each_block(block, region) {
		if (block->assumption && block->head == head &&
		    !(block->in_loop && block->steps[block->step_count - 1].is_predictable))
			return false;
		if (block->assumption && !block->head->is_versioned)
			return false;
	}
	for_each_block_of_loop(block, region, head) {
		rv_for_each_step(step, block) {
			if (step->is_promoted && !promotion_is_sound(region, head, step))
				return false;
			if (step->group && step->group->writes &&
			    step->group->hoisting != RV_STRIDED)
				return false;
		}
	}
	return true;
}

static bool all_are_sound(const struct rv_region *region)
{
	for (unsigned int i = 0; i < region->block_count; i++)
		if (region->blocks[i].is_versioned && !is_sound(region, &region->blocks[i]))
			return false;
	return true;
}

static bool try_to_version(struct rv_region *region, struct rv_block *head)
{
	g_autofree struct rv_region *before = g_memdup2(region, sizeof(*region));
	const unsigned int checks = count_checks_in_place(region, head);

	head->is_versioned = true;
	rv_region_analyse(region);
	copy_loop(region, head);
	assume_branches(region, head);
	rv_region_analyse(region);
	if (all_are_sound(region) && count_checks_in_place(region, head) < checks)
		return true;
	*region = *before;
	return false;
}

void rv_region_version_loops(struct rv_region *region)
{
	const unsigned int count = region->block_count;

	for (unsigned int i = 0, made = 0; i < count && made < MAX_VERSIONED_LOOPS; i++) {
		struct rv_block *head = &region->blocks[i];

		made += rv_block_in_loop(head, head) && is_promising(region, head) &&
			try_to_version(region, head);
	}
}
