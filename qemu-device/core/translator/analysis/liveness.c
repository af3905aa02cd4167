// SPDX-License-Identifier: MIT
/* Finds which registers matter where, and which of them flow into each head. */
#include "region.h"

/* Integer registers that a scope may carry although it does not use them all. */
#define MAX_PASSING 8
/* Each round propagates the carried registers once more round the loops. Any plan is correct. */
#define PLANNING_ROUNDS 3

/* What the blocks of a scope do to registers. Of a simple loop, only the blocks in it count. */
struct usage {
	uint64_t written, touched;
	uint64_t written_at_all;
	uint64_t arriving; /* may be dirty when control comes to the scope's head */
};

static uint64_t live_out(const struct rv_block *block)
{
	uint64_t live = 0;

	rv_for_each_edge(edge, block)
		if (edge->block && block->ending != RV_END_CALL)
			live |= edge->block->live_in;
	return live;
}

static void find_liveness(struct rv_region *region)
{
	bool changed;

	do {
		changed = false;
		for (unsigned int i = region->order_count; i--;) {
			struct rv_block *block = region->order[i];
			uint64_t live = live_out(block);

			for (unsigned int n = block->step_count; n--;) {
				struct rv_insn insn = block->steps[n].insn;

				live = (live & ~rv_insn_writes(insn)) | rv_insn_reads(insn);
				block->steps[n].live = live;
			}
			changed |= live != block->live_in;
			block->live_in = live;
		}
	} while (changed);
}

/* The block's successors have been summarised, except those reached by a back edge. */
static void summarise(struct rv_block *block)
{
	bool stays = block->ending == RV_END_GOTO || block->ending == RV_END_BRANCH;

	block->dead = stays ? RV_EVERY_REGISTER : 0;
	rv_for_each_edge(edge, block)
		block->dead &= edge->block && !edge->closes_loop ? rv_edge_spares(edge) : 0;

	for (unsigned int i = block->step_count; i--;) {
		const struct rv_step *step = &block->steps[i];

		block->written |= rv_insn_writes(step->insn);
		block->touched |= rv_insn_writes(step->insn) | rv_insn_reads(step->insn);
		block->dead |= rv_insn_writes(step->insn);
		if (rv_step_has_side_path(step))
			block->dead = 0;
	}
}

/* Only speed depends on this guess. */
static struct rv_form likely_form(struct rv_insn insn)
{
	switch (rv_insn_operation(insn)) {
	case RV_LOAD:
	case RV_FSGNJ:
	case RV_FSGNJN:
	case RV_FSGNJX:
	case RV_FROM_BITS:
	case RV_ANY_FROM_INTEGER:
		return (struct rv_form){ rv_insn_size(insn), true };
	default:
		return (struct rv_form){ rv_insn_size(insn), false };
	}
}

static void note_usage(const struct rv_block *block, struct usage *usage)
{
	usage->written_at_all |= block->written;
	if (block->in_loop != block->head->in_loop)
		return;
	usage->written |= block->written;
	usage->touched |= block->touched;
	rv_for_each_step(step, block)
		if (rv_insn_format(step->insn)->rd == RV_BANK_F)
			block->head->handover.forms[step->insn.rd] = likely_form(step->insn);
}

/*
 * A loop carries the registers that it changes, since a store would cost each iteration. A dead
 * integer is stored anyway, which frees a host register. A dead float is carried: it costs more to
 * store, and the host has float registers to spare.
 */
static void plan_handover(struct rv_block *head, const struct usage *usage)
{
	struct rv_handover *handover = &head->handover;

	if (head->in_loop) {
		handover->carried = usage->written & (head->live_in | RV_FLOATS) & ~head->dead;
		handover->passed = head->live_in & usage->touched;
	} else {
		const uint64_t wanted = usage->arriving & head->live_in & ~RV_FLOATS & ~head->dead;

		handover->carried = __builtin_popcountll(wanted) > MAX_PASSING ?
					    wanted & usage->touched :
					    wanted;
		handover->passed = 0;
	}
	handover->passed |= handover->carried | (head->live_in & head->dead);
}

static void plan_handovers(struct rv_region *region, struct usage *usages)
{
	rv_for_each_block(block, region) {
		const struct usage *own = &usages[block->head->index];

		if (rv_block_is_head(block))
			plan_handover(block, own);
		rv_for_each_edge(edge, block)
			if (edge->block && block->ending != RV_END_CALL)
				usages[edge->block->index].arriving |=
					own->written_at_all | block->head->handover.carried;
	}
}

static void find_rewrites(struct rv_block *block)
{
	uint64_t rewritten = 0;

	rv_for_each_edge(edge, block) {
		const struct rv_block *next = edge->block;

		if (!next || block->ending == RV_END_CALL)
			continue;
		if (rv_block_is_head(next))
			rewritten |= next->handover.carried | rv_edge_spares(edge);
		else
			rewritten |= next->written | next->rewritten;
	}
	block->rewritten = rewritten;
	for (unsigned int i = block->step_count; i--;) {
		rewritten |= rv_insn_writes(block->steps[i].insn);
		block->steps[i].rewritten = rewritten;
	}
}

void rv_region_place_registers(struct rv_region *region)
{
	struct usage usages[RV_REGION_BLOCKS] = { 0 };

	find_liveness(region);
	for (unsigned int i = region->order_count; i--;)
		summarise(region->order[i]);
	for (unsigned int i = 0; i < region->order_count; i++)
		note_usage(region->order[i], &usages[region->order[i]->head->index]);

	for (unsigned int round = 0; round < PLANNING_ROUNDS; round++)
		plan_handovers(region, usages);

	for (unsigned int i = region->order_count; i--;)
		find_rewrites(region->order[i]);
}
