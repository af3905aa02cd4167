// SPDX-License-Identifier: MIT
/* Going from block to block: the budget, loops, and where paths meet. */
#include "emit.h"

/* Where paths meet, this much cost goes uncharged, so that a short branch can become a select. */
#define UNCHARGED_COST 8

void emit_charge(struct emitter *e)
{
	ir_store(e->ir, e->budget, IR(e->ir, Sub, emit_budget(e), ir_u64(e->ir, e->state.debt)));
	e->state.debt = 0;
}

void emit_require_budget(struct emitter *e, LLVMBasicBlockRef otherwise)
{
	ir_require(e->ir, IR(e->ir, ICmp, LLVMIntSGT, emit_budget(e), ir_u64(e->ir, 0)), otherwise);
}

void emit_leave(struct emitter *e, LLVMValueRef offset, LLVMBasicBlockRef way)
{
	emit_charge(e);
	emit_flush(e, RV_EVERY_REGISTER);
	ir_store(e->ir, e->next, offset);
	ir_goto(e->ir, way);
}

static void prepare_to_repeat(struct emitter *e)
{
	const struct rv_block *head = e->block->head;

	emit_charge(e);
	emit_flush(e, ~(head->handover.carried | head->dead));
}

/* One comparison stands for the budget and for the check of every strided group. */
static void repeat(struct emitter *e, LLVMBasicBlockRef otherwise)
{
	const struct rv_block *head = e->block->head;
	const struct emit_state state = e->state;
	struct ir *ir = e->ir;

	ir_require(ir, IR(ir, ICmp, LLVMIntSGT, emit_budget(e), e->heads[head->index].floor),
		   otherwise);
	emit_next_checks(e);
	emit_hand_over(e, &head->handover, head->dead);
	ir_goto(ir, e->heads[head->index].body);

	e->state = state;
	ir_move(ir, otherwise);
}

/* Goes to a head through the hart, unless the budget is spent. */
static void pause_before(struct emitter *e, const struct rv_block *head)
{
	emit_flush(e, RV_EVERY_REGISTER);
	ir_store(e->ir, e->next, ir_u64(e->ir, head->offset));
	emit_require_budget(e, e->to_caller);
	ir_goto(e->ir, e->heads[head->index].entry);
}

static void enter_scope(struct emitter *e, const struct rv_edge *edge)
{
	struct ir *ir = e->ir;

	emit_charge(e);
	if (edge->closes_loop) {
		LLVMBasicBlockRef spent = ir_block(ir), going_on;
		struct emit_state state;

		emit_flush(e, ~(edge->block->handover.carried | rv_edge_spares(edge)));
		state = e->state;
		emit_require_budget(e, spent);
		going_on = ir_here(ir);
		ir_move(ir, spent);
		emit_leave(e, ir_u64(ir, edge->offset), e->to_caller);
		e->state = state;
		ir_move(ir, going_on);
	}
	emit_hand_over(e, &edge->block->handover, rv_edge_spares(edge));
	ir_goto(ir, e->heads[edge->block->index].checks);
}

static void arrive(struct emitter *e, const struct rv_block *block)
{
	const struct emit_arrival arrival = { ir_here(e->ir), e->state };
	GArray **arrivals = &e->arrivals[block->index];

	if (!*arrivals)
		*arrivals = g_array_new(false, false, sizeof(arrival));
	g_array_append_val(*arrivals, arrival);
}

void emit_follow(struct emitter *e, const struct rv_edge *edge)
{
	if (!edge->block) {
		emit_leave(e, ir_u64(e->ir, edge->offset), e->to_other_region);
	} else if (edge->repeats) {
		prepare_to_repeat(e);
		repeat(e, ir_block(e->ir));
		pause_before(e, edge->block);
	} else if (rv_block_is_head(edge->block)) {
		enter_scope(e, edge);
	} else {
		arrive(e, edge->block);
	}
}

/* Leaving the loop and pausing it share an exit, so that LLVM sinks the write-backs there. */
static void end_iteration(struct emitter *e, LLVMValueRef again, const struct rv_edge *out)
{
	struct ir *ir = e->ir;
	LLVMBasicBlockRef repeating = ir_block(ir), stopping = ir_block(ir);
	LLVMBasicBlockRef pausing = ir_block(ir), ending = ir_block(ir);
	struct emit_state state;

	prepare_to_repeat(e);
	LLVMBuildCondBr(ir->builder, again, repeating, stopping);
	ir_move(ir, repeating);
	/* Keeps LLVM from merging the two conditions: two predicted branches cost less. */
	ir_intrinsic(ir, "llvm.sideeffect", NULL, NULL, NULL, 0);
	repeat(e, stopping);

	emit_flush(e, out->block ? ~out->block->live_in : RV_EVERY_REGISTER);
	ir_favour_first(ir, LLVMBuildCondBr(ir->builder, IR(ir, Not, again), ending, pausing));
	state = e->state;
	ir_move(ir, pausing);
	pause_before(e, e->block->head);

	e->state = state;
	ir_move(ir, ending);
	emit_follow(e, out);
}

void emit_branch(struct emitter *e, struct rv_insn insn)
{
	struct ir *ir = e->ir;
	LLVMValueRef first = emit_read_x(e, insn.rs1);
	LLVMValueRef taken = emit_compare(ir, insn, first, emit_read_x(e, insn.rs2));
	const struct rv_edge *edges = e->block->edges;
	LLVMBasicBlockRef ways[2];
	struct emit_state state;

	emit_flush(e, ~e->block->rewritten);
	if (rv_block_repeats_or_leaves(e->block)) {
		end_iteration(e, edges[0].repeats ? taken : IR(ir, Not, taken),
			      &edges[edges[0].repeats]);
		return;
	}

	ways[0] = ir_block(ir);
	ways[1] = ir_block(ir);
	if (edges[0].block && !edges[1].block)
		ir_favour_first(ir, LLVMBuildCondBr(ir->builder, taken, ways[0], ways[1]));
	else if (edges[1].block && !edges[0].block)
		ir_favour_first(ir,
				LLVMBuildCondBr(ir->builder, IR(ir, Not, taken), ways[1], ways[0]));
	else
		LLVMBuildCondBr(ir->builder, taken, ways[0], ways[1]);

	state = e->state;
	for (unsigned int way = 0; way < 2; way++) {
		e->state = state;
		ir_move(ir, ways[way]);
		emit_follow(e, &edges[way]);
	}
}

static bool same_register(const struct emit_register *a, const struct emit_register *b)
{
	for (unsigned int view = 0; view < VIEW_COUNT; view++)
		if (a->views[view] != b->views[view])
			return false;
	return a->exact == b->exact && a->home == b->home;
}

/* The registers that have the same value and the same dirty bit on every arriving edge. */
static uint64_t agreed_registers(const struct emit_arrival *arrivals, unsigned int count)
{
	const struct emit_state *first = &arrivals[0].state;
	uint64_t agreed = first->known;

	for (unsigned int i = 1; i < count; i++) {
		const struct emit_state *state = &arrivals[i].state;

		agreed &= state->known & ~(state->dirty ^ first->dirty);
		rv_for_each_register(reg, agreed)
			if (!same_register(&state->registers[reg], &first->registers[reg]))
				agreed &= ~RV_BIT(reg);
	}
	return agreed;
}

static struct rv_handover plan_merge(const struct rv_block *block,
				     const struct emit_arrival *arrivals, unsigned int count)
{
	uint64_t ever_dirty = 0, always_dirty = RV_EVERY_REGISTER, always_known = RV_EVERY_REGISTER;
	struct rv_handover handover = { 0 };

	for (unsigned int i = 0; i < count; i++) {
		const struct emit_state *state = &arrivals[i].state;

		rv_for_each_register(reg, state->dirty & RV_FLOATS & ~ever_dirty)
			handover.forms[reg - RV_FIRST_F] = emit_form(&state->registers[reg]);
		ever_dirty |= state->dirty;
		always_dirty &= state->dirty;
		always_known &= state->known;
	}
	handover.carried = ever_dirty & ~block->dead &
			   (block->live_in | (always_dirty & (block->written | block->rewritten)));
	handover.passed = handover.carried | (block->live_in & (always_known | block->dead));
	return handover;
}

void emit_merge(struct emitter *e)
{
	g_autoptr(GArray) array = g_steal_pointer(&e->arrivals[e->block->index]);
	const struct emit_arrival *arrivals = &g_array_index(array, struct emit_arrival, 0);
	const uint64_t agreed = agreed_registers(arrivals, array->len);
	struct rv_handover handover = plan_merge(e->block, arrivals, array->len);
	LLVMBasicBlockRef meeting = ir_block(e->ir);
	unsigned int debt = UINT_MAX;

	handover.passed &= ~agreed;
	handover.carried &= ~agreed;
	for (unsigned int i = 0; i < array->len; i++)
		debt = MIN(debt, arrivals[i].state.debt);

	for (unsigned int i = 0; i < array->len; i++) {
		e->state = arrivals[i].state;
		ir_move(e->ir, arrivals[i].from);
		e->state.debt -= debt;
		if (e->state.debt > UNCHARGED_COST)
			emit_charge(e);
		emit_hand_over(e, &handover, agreed | e->block->dead);
		ir_goto(e->ir, meeting);
	}

	emit_take_over(e, &handover, meeting);
	rv_for_each_register(reg, agreed)
		e->state.registers[reg] = arrivals[0].state.registers[reg];
	e->state.known |= agreed;
	e->state.dirty |= agreed & arrivals[0].state.dirty;
	e->state.debt = debt;
}
