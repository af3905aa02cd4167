// SPDX-License-Identifier: MIT
/* The checks ahead of a versioned loop, which decide how long its fast version may run. */
#include "emit.h"

void emit_way_to_general_loop(struct emitter *e)
{
	struct ir *ir = e->ir;
	const struct emit_state state = e->state;
	LLVMBasicBlockRef here = ir_here(ir);

	e->to_general_loop = ir_block(ir);
	ir_move(ir, e->to_general_loop);
	emit_flush(e, RV_EVERY_REGISTER);
	ir_goto(ir, e->heads[e->block->general->index].entry);
	e->state = state;
	ir_move(ir, here);
}

void emit_promoted_loads(struct emitter *e, const struct rv_group *group, LLVMValueRef host)
{
	struct ir *ir = e->ir;

	for (unsigned int i = 0; i < e->region->step_count; i++) {
		const struct rv_step *step = &e->region->steps[i];

		if (step->group == group && step->is_promoted && !step->source)
			e->promoted[i] = emit_as_guest_access(
				IR(ir, Load2, ir->i64,
				   ir_offset(ir, host, step->displacement - group->low)));
	}
}

/* How far a number can rise before it meets the other, or wraps. */
static LLVMValueRef room_above(struct ir *ir, LLVMValueRef value, LLVMValueRef other)
{
	LLVMValueRef beyond = IR(ir, Select, IR(ir, ICmp, LLVMIntUGT, value, other),
				 IR(ir, Not, value), ir_u64(ir, 0));

	return IR(ir, Select, IR(ir, ICmp, LLVMIntULT, value, other),
		  IR(ir, Add, other, IR(ir, Not, value)), beyond);
}

/* Whether a branch starts as assumed, and how far its operand may move before that changes. */
struct prediction {
	LLVMValueRef holds, ahead, behind;
};

static struct prediction predict(struct emitter *e, const struct rv_step *step, bool taken)
{
	struct ir *ir = e->ir;
	const enum rv_operation operation = rv_insn_operation(step->insn);
	LLVMValueRef sign = ir_u64(ir, operation == RV_BLT || operation == RV_BGE ? INT64_MIN : 0);
	LLVMValueRef values[G_N_ELEMENTS(step->operands)], condition, moving, fixed;
	struct prediction prediction;

	for (unsigned int i = 0; i < G_N_ELEMENTS(values); i++)
		values[i] = emit_evaluate(e, &step->operands[i]);
	condition = emit_compare(ir, step->insn, values[0], values[1]);
	moving = IR(ir, Xor, values[step->moving_operand], sign);
	fixed = IR(ir, Xor, values[!step->moving_operand], sign);
	prediction.holds = taken ? condition : IR(ir, Not, condition);
	prediction.ahead = room_above(ir, moving, fixed);
	prediction.behind = room_above(ir, IR(ir, Not, moving), IR(ir, Not, fixed));
	return prediction;
}

static void assume_branch(struct emitter *e, const struct rv_step *step, bool taken)
{
	const struct prediction prediction = predict(e, step, taken);

	ir_require(e->ir, prediction.holds, e->to_general_loop);
	emit_limit_repeats(e, ir_u64(e->ir, step->stride), prediction.ahead, prediction.behind);
}

/* The last permitted iteration evaluates the branch itself, so one more stride fits. */
static void predict_repeats(struct emitter *e, const struct rv_step *step, bool taken)
{
	struct ir *ir = e->ir;
	const struct prediction prediction = predict(e, step, taken);
	const uint64_t length = step->stride < 0 ? -(uint64_t)step->stride : (uint64_t)step->stride;
	LLVMValueRef room =
		ir_intrinsic(ir, "llvm.uadd.sat", ir->i64, NULL,
			     IR_VALUES(step->stride < 0 ? prediction.behind : prediction.ahead,
				       ir_u64(ir, length)));

	room = IR(ir, Select, prediction.holds, room, ir_u64(ir, 0));
	emit_limit_repeats(e, ir_u64(ir, step->stride), room, room);
}

static void assume_no_wrap(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	LLVMValueRef value = emit_evaluate(e, &step->operands[0]), most = ir_u64(ir, UINT64_MAX);

	if (step->insn.opcode != RV_OP_SRLI) {
		value = emit_compute(ir, step->insn, value, emit_evaluate(e, &step->operands[1]));
		value = IR(ir, Sub, value, ir_u64(ir, INT32_MIN));
		most = ir_u64(ir, UINT32_MAX);
	}
	emit_limit_repeats(e, ir_u64(ir, step->stride), IR(ir, Sub, most, value), value);
}

void emit_assumptions(struct emitter *e)
{
	rv_for_each_block(block, e->region) {
		if (!rv_block_in_loop(block, e->block))
			continue;
		for (unsigned int n = 0; n < block->step_count; n++)
			if (block->steps[n].stride && !block->steps[n].is_predictable)
				assume_no_wrap(e, &block->steps[n]);
		if (block->assumption)
			assume_branch(e, &block->steps[block->step_count - 1],
				      block->assumption == RV_ASSUMES_TAKEN);
		else if (rv_block_has_trip_count(block))
			predict_repeats(e, &block->steps[block->step_count - 1],
					block->edges[0].repeats);
	}
}

static LLVMValueRef host_place(struct ir *ir, const struct emit_group *group)
{
	return IR(ir, PtrToInt, IR(ir, Load2, ir->ptr, group->variable), ir->i64);
}

/* Compares host addresses, since two device addresses may alias. */
static void require_disjoint(struct emitter *e, const struct emit_group *promoted,
			     const struct emit_group *written)
{
	struct ir *ir = e->ir;
	LLVMValueRef distance = IR(ir, Sub, host_place(ir, promoted), host_place(ir, written));
	const uint64_t spans = promoted->check.span + written->check.span;

	ir_require(ir,
		   IR(ir, ICmp, LLVMIntUGE,
		      IR(ir, Add, distance, ir_u64(ir, promoted->check.span - 1)),
		      ir_u64(ir, spans - 1)),
		   e->to_general_loop);
	emit_limit_repeats(e, written->stride,
			   IR(ir, Sub, distance, ir_u64(ir, written->check.span)),
			   IR(ir, Sub, IR(ir, Neg, distance), ir_u64(ir, promoted->check.span)));
}

void emit_alias_checks(struct emitter *e)
{
	const struct rv_group *groups = e->region->groups;

	for (unsigned int i = 0; i < e->region->group_count; i++) {
		if (!groups[i].has_promoted || !rv_block_in_loop(groups[i].block, e->block))
			continue;
		for (unsigned int n = 0; n < e->region->group_count; n++)
			if (n != i && groups[n].writes &&
			    rv_block_in_loop(groups[n].block, e->block))
				require_disjoint(e, &e->groups[i], &e->groups[n]);
	}
}
