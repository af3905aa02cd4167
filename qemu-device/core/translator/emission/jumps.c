// SPDX-License-Identifier: MIT
/* Calls, returns and indirect jumps, and the ways from one translation to another. */
#include "emit.h"

/* With more targets than this, those within TABLE_REACH bytes of the first share a table. */
#define MAX_COMPARED 3
#define TABLE_REACH 16384
#define TABLE_PADDING 8

/* An odd offset becomes a huge index. */
static LLVMValueRef halfword_index(struct ir *ir, LLVMValueRef offset)
{
	return ir_intrinsic(ir, "llvm.fshr", ir->i64, NULL,
			    IR_VALUES(offset, offset, ir_u64(ir, 1)));
}

/* Finds the translation at an offset. Without one, or without budget, the code returns. */
static LLVMValueRef find_translation(struct emitter *e, LLVMValueRef offset)
{
	struct ir *ir = e->ir;
	const struct rv_code *code = e->region->code;
	LLVMValueRef table = ir_pointer(ir, (uintptr_t)code->entries[e->region->variant]);
	LLVMValueRef index = halfword_index(ir, offset), translation;

	emit_require_budget(e, e->to_caller);
	ir_require(ir, IR(ir, ICmp, LLVMIntULT, index, ir_u64(ir, code->size / 2)), e->to_caller);
	translation = IR(ir, Load2, ir->ptr, IR(ir, GEP2, ir->ptr, table, &index, 1));
	LLVMSetOrdering(translation, LLVMAtomicOrderingAcquire);
	ir_require(ir, IR(ir, IsNotNull, translation), e->to_caller);
	return translation;
}

/*
 * A guest's call becomes a host call, and continues here if it returns to the expected offset.
 * After a switch of threads it may return elsewhere, and that code is then tail-called.
 */
static void call(struct emitter *e, LLVMValueRef target)
{
	struct ir *ir = e->ir;
	const struct rv_edge *edge = e->block->edges;
	LLVMValueRef stack, limit, callee, result, next;

	emit_charge(e);
	emit_flush(e, RV_EVERY_REGISTER);
	ir_store(ir, e->next, target);
	stack = IR(ir, PtrToInt, ir_intrinsic(ir, "llvm.stacksave", ir->ptr, NULL, NULL, 0),
		   ir->i64);
	limit = IR(ir, Load2, ir->i64, ir_field(ir, stack_limit));
	ir_require(ir, IR(ir, ICmp, LLVMIntUGT, stack, limit), e->to_caller);
	callee = find_translation(e, target);

	result = rv_translation_call(ir, callee, target, emit_budget(e));
	next = IR(ir, ExtractValue, result, 0);
	ir_store(ir, e->budget, IR(ir, ExtractValue, result, 1));
	ir_store(ir, e->next, next);
	ir_require(ir, IR(ir, ICmp, LLVMIntEQ, next, ir_u64(ir, edge->offset)), e->to_other_region);
	ir_goto(ir, edge->block ? e->heads[edge->block->index].entry : e->to_other_region);
}

struct dispatch {
	unsigned int count;
	const struct rv_edge *edges[RV_BLOCK_CASES];
	LLVMBasicBlockRef ways[RV_BLOCK_CASES]; /* NULL until something leads there */
};

/*
 * LLVM makes a jump table only if the cases fill a tenth of their range. These dummy cases make up
 * the number, and the volatile load keeps them from being merged with the default.
 */
static void pad_cases(struct ir *ir, LLVMValueRef choice, const bool *taken, int64_t length)
{
	LLVMBasicBlockRef padding = ir_block(ir);

	for (int64_t slot = 0; slot < length; slot += TABLE_PADDING)
		if (!taken[slot])
			LLVMAddCase(choice, ir_u64(ir, slot), padding);
	ir_move(ir, padding);
	LLVMSetVolatile(IR(ir, Load2, ir->i64, ir_field(ir, sink)), true);
	ir_goto(ir, LLVMGetSwitchDefaultDest(choice));
}

static void look_up(struct ir *ir, struct dispatch *dispatch, LLVMValueRef target)
{
	bool taken[TABLE_REACH / 2] = { false };
	int64_t first = INT64_MAX, length = 0;
	LLVMValueRef choice;

	for (unsigned int i = 0; i < dispatch->count; i++)
		first = MIN(first, dispatch->edges[i]->offset);
	choice = LLVMBuildSwitch(ir->builder,
				 halfword_index(ir, IR(ir, Sub, target, ir_u64(ir, first))),
				 ir_block(ir), dispatch->count);
	for (unsigned int i = 0; i < dispatch->count; i++) {
		int64_t slot = (dispatch->edges[i]->offset - first) / 2;

		if (slot < TABLE_REACH / 2) {
			dispatch->ways[i] = ir_block(ir);
			LLVMAddCase(choice, ir_u64(ir, slot), dispatch->ways[i]);
			taken[slot] = true;
			length = MAX(length, slot + 1);
		}
	}
	pad_cases(ir, choice, taken, length);
	ir_move(ir, LLVMGetSwitchDefaultDest(choice));
}

/* Follows the edge that leads to the target, and goes on here if there is none. */
static void follow_match(struct emitter *e, LLVMValueRef target)
{
	struct ir *ir = e->ir;
	struct dispatch dispatch = { 0 };
	LLVMBasicBlockRef otherwise;
	struct emit_state state;

	rv_for_each_edge(edge, e->block)
		if (edge->block)
			dispatch.edges[dispatch.count++] = edge;
	if (dispatch.count > 1)
		emit_flush(e, ~e->block->rewritten);
	if (dispatch.count > MAX_COMPARED)
		look_up(ir, &dispatch, target);

	for (unsigned int i = 0; i < dispatch.count; i++) {
		LLVMValueRef matches, branch;

		if (dispatch.ways[i])
			continue;
		matches = IR(ir, ICmp, LLVMIntEQ, target, ir_u64(ir, dispatch.edges[i]->offset));
		dispatch.ways[i] = ir_block(ir);
		otherwise = ir_block(ir);
		branch = LLVMBuildCondBr(ir->builder, matches, dispatch.ways[i], otherwise);
		if (i + 1 == dispatch.count)
			ir_favour_first(ir, branch);
		ir_move(ir, otherwise);
	}

	otherwise = ir_here(ir);
	state = e->state;
	for (unsigned int i = 0; i < dispatch.count; i++) {
		ir_move(ir, dispatch.ways[i]);
		emit_follow(e, dispatch.edges[i]);
		e->state = state;
	}
	ir_move(ir, otherwise);
}

void emit_jump(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct rv_insn insn = step->insn;
	const bool is_direct = rv_insn_operation(insn) == RV_JAL;
	LLVMValueRef address = NULL, target = ir_u64(ir, (int64_t)step->offset + insn.imm);

	if (!is_direct)
		address = IR(ir, Add, emit_read_x(e, insn.rs1), ir_u64(ir, insn.imm));
	emit_write_x(e, insn.rd, emit_address(e, step->offset + insn.length));
	if (e->block->ending == RV_END_GOTO) {
		emit_follow(e, e->block->edges);
		return;
	}

	/* An odd address matches no edge, so the fast path need not clear bit 0. */
	if (e->block->ending != RV_END_CALL)
		follow_match(e, IR(ir, Sub, address, e->code_start));
	if (!is_direct)
		target = IR(ir, Sub, IR(ir, And, address, ir_u64(ir, ~1ULL)), e->code_start);

	if (e->block->ending == RV_END_CALL)
		call(e, target);
	else
		emit_leave(e, target,
			   e->block->ending == RV_END_RETURN ? e->to_caller : e->to_other_region);
}

void emit_ways_out(struct emitter *e)
{
	struct ir *ir = e->ir;
	LLVMValueRef next, callee, result;

	ir_move(ir, e->to_caller);
	next = IR(ir, Load2, ir->i64, e->next);
	LLVMBuildAggregateRet(ir->builder, IR_VALUES(next, emit_budget(e)));

	ir_move(ir, e->to_other_region);
	next = IR(ir, Load2, ir->i64, e->next);
	callee = find_translation(e, next);
	result = rv_translation_call(ir, callee, next, emit_budget(e));
	LLVMSetTailCallKind(result, LLVMTailCallKindMustTail);
	LLVMBuildRet(ir->builder, result);
}
