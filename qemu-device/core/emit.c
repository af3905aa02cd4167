// SPDX-License-Identifier: MIT
/* A region's control flow: its entries, blocks, calls and ways out. */
#include "emit.h"

#include "host.h"
#include "interpret.h"

/* Indirect jumps go straight to cases within this many bytes of the first. */
#define CASE_REACH 16384

static LLVMValueRef budget(struct emitter *e)
{
	return IR(e->ir, Load2, e->ir->i64, e->budget);
}

static void require_budget(struct emitter *e, LLVMBasicBlockRef otherwise)
{
	ir_require(e->ir, IR(e->ir, ICmp, LLVMIntSGT, budget(e), ir_u64(e->ir, 0)), otherwise);
}

static LLVMValueRef code_start(struct ir *ir)
{
	return IR(ir, Load2, ir->i64, ir_field(ir, code_start));
}

static LLVMValueRef address_of(struct ir *ir, int64_t offset)
{
	return IR(ir, Add, code_start(ir), ir_u64(ir, offset));
}

/* An odd offset becomes a huge index. */
static LLVMValueRef halfword_index(struct ir *ir, LLVMValueRef offset)
{
	return ir_intrinsic(ir, "llvm.fshr", ir->i64, NULL,
			    IR_VALUES(offset, offset, ir_u64(ir, 1)));
}

static void return_to_caller(struct emitter *e, LLVMValueRef offset)
{
	LLVMBuildAggregateRet(e->ir->builder, IR_VALUES(offset, budget(e)));
}

/* The translation to go on in. Returns to the caller if there is none, or no budget. */
static LLVMValueRef find_translation(struct emitter *e, LLVMValueRef offset)
{
	struct ir *ir = e->ir;
	const struct rv_code *code = e->region->code;
	LLVMValueRef table = ir_pointer(ir, (uintptr_t)code->entries[e->region->variant]);
	LLVMValueRef index = halfword_index(ir, offset), translation;

	require_budget(e, e->to_caller);
	ir_require(ir, IR(ir, ICmp, LLVMIntULT, index, ir_u64(ir, code->size / 2)), e->to_caller);
	translation = IR(ir, Load2, ir->ptr, IR(ir, GEP2, ir->ptr, table, &index, 1));
	LLVMSetOrdering(translation, LLVMAtomicOrderingAcquire);
	ir_require(ir, IR(ir, IsNotNull, translation), e->to_caller);
	return translation;
}

static void leave(struct emitter *e, LLVMValueRef offset, LLVMBasicBlockRef way)
{
	emit_flush(e, EVERY_REGISTER);
	ir_store(e->ir, e->next, offset);
	ir_goto(e->ir, way);
}

/* Registers that need not be in the hart when control takes the edge. */
static uint64_t spared(const struct emitter *e, const struct rv_edge *edge)
{
	if (!edge->block || (edge->block->hoists && edge->block != e->block))
		return 0;
	return edge->block->overwritten;
}

/* One comparison stands for the budget and for the check of every strided group. */
static void repeat(struct emitter *e)
{
	struct ir *ir = e->ir;
	LLVMBasicBlockRef pause = ir_block(ir);
	struct emit_state state = e->state;

	ir_require(ir, IR(ir, ICmp, LLVMIntSGT, budget(e), e->floor), pause);
	emit_next_checks(e);
	ir_goto(ir, e->body);

	e->state = state;
	ir_move(ir, pause);
	leave(e, ir_u64(ir, e->block->offset), e->to_other_region);
}

static void follow(struct emitter *e, const struct rv_edge *edge)
{
	struct ir *ir = e->ir;
	LLVMBasicBlockRef spent;

	if (!edge->block) {
		leave(e, ir_u64(ir, edge->offset), e->to_other_region);
		return;
	}
	emit_flush(e, ~spared(e, edge));
	if (edge->block == e->block) {
		repeat(e);
	} else if (edge->closes_loop) {
		spent = ir_block(ir);
		require_budget(e, spent);
		ir_goto(ir, e->heads[edge->block->index]);
		ir_move(ir, spent);
		leave(e, ir_u64(ir, edge->offset), e->to_caller);
	} else {
		ir_goto(ir, e->heads[edge->block->index]);
	}
}

static void branch(struct emitter *e, struct rv_insn insn)
{
	const struct rv_edge *edges = e->block->targets;
	LLVMValueRef taken = emit_branch_condition(e, insn);
	LLVMBasicBlockRef ways[] = { ir_block(e->ir), ir_block(e->ir) };
	struct emit_state state;

	emit_flush(e, ~(spared(e, &edges[0]) | spared(e, &edges[1])));
	if (edges[0].block && !edges[1].block)
		ir_favour_first(e->ir, LLVMBuildCondBr(e->ir->builder, taken, ways[0], ways[1]));
	else if (edges[1].block && !edges[0].block)
		ir_favour_first(e->ir, LLVMBuildCondBr(e->ir->builder, IR(e->ir, Not, taken),
						       ways[1], ways[0]));
	else
		LLVMBuildCondBr(e->ir->builder, taken, ways[0], ways[1]);

	state = e->state;
	for (unsigned int way = 0; way < 2; way++) {
		e->state = state;
		ir_move(e->ir, ways[way]);
		follow(e, &edges[way]);
	}
}

/*
 * A guest's call is a call on the host, which goes on here if it comes back where it should. After
 * a switch of threads it may not, and what it does come back to takes this frame's place.
 */
static void call(struct emitter *e, LLVMValueRef target)
{
	struct ir *ir = e->ir;
	const struct rv_edge *edge = &e->block->targets[0];
	LLVMValueRef stack, limit, callee, result, next;

	emit_flush(e, EVERY_REGISTER);
	ir_store(ir, e->next, target);
	stack = IR(ir, PtrToInt, ir_intrinsic(ir, "llvm.stacksave", ir->ptr, NULL, NULL, 0),
		   ir->i64);
	limit = IR(ir, Load2, ir->i64, ir_field(ir, stack_limit));
	ir_require(ir, IR(ir, ICmp, LLVMIntUGT, stack, limit), e->to_caller);
	if (target == ir_u64(ir, e->region->blocks[0].offset)) {
		require_budget(e, e->to_caller);
		callee = ir->function;
	} else {
		callee = find_translation(e, target);
	}

	result = rv_translation_call(ir, callee, target, budget(e));
	next = IR(ir, ExtractValue, result, 0);
	ir_store(ir, e->budget, IR(ir, ExtractValue, result, 1));
	ir_store(ir, e->next, next);
	ir_require(ir, IR(ir, ICmp, LLVMIntEQ, next, ir_u64(ir, edge->offset)), e->to_other_region);
	ir_goto(ir, edge->block ? e->entries[edge->block->index] : e->to_other_region);
}

/* Sets the link register, and gives the target's offset. */
static LLVMValueRef jump(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct rv_insn insn = step->insn;
	LLVMValueRef target = ir_u64(ir, (int64_t)step->offset + insn.imm);

	if (rv_insn_operation(insn) == RV_JALR) {
		target = IR(ir, Add, emit_read_x(e, insn.rs1), ir_u64(ir, insn.imm));
		target = IR(ir, Sub, IR(ir, And, target, ir_u64(ir, ~1ULL)), code_start(ir));
	}
	emit_write_x(e, insn.rd, address_of(ir, step->offset + insn.length));
	return target;
}

static void end_block(struct emitter *e)
{
	const struct rv_block *block = e->block;
	const struct rv_step *last = &block->steps[block->step_count - 1];
	LLVMValueRef target;

	emit_pass_on(e, block->written & block->live_out);
	switch (block->ending) {
	case RV_END_GOTO:
		follow(e, &block->targets[0]);
		break;
	case RV_END_BRANCH:
		branch(e, last->insn);
		break;
	case RV_END_CALL:
		call(e, jump(e, last));
		break;
	case RV_END_RETURN:
		target = jump(e, last);
		emit_flush(e, EVERY_REGISTER);
		return_to_caller(e, target);
		break;
	case RV_END_INDIRECT:
		leave(e, jump(e, last), e->to_case);
		break;
	}
}

static void emit_step(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct rv_insn insn = step->insn;

	if (step->handling == RV_STEPPED) {
		emit_flush(e, EVERY_REGISTER);
		emit_save_aside(e);
		rv_runtime_step(ir, step->offset);
		emit_reload(e, RV_BIT(rv_insn_destination(insn)));
		return;
	}
	switch (rv_insn_operation(insn)) {
	case RV_ANY_ARITHMETIC:
		emit_arithmetic(e, insn);
		break;
	case RV_ANY_FLOAT:
		emit_float(e, step);
		break;
	case RV_LUI:
		emit_write_x(e, insn.rd, ir_u64(ir, insn.imm));
		break;
	case RV_AUIPC:
		emit_write_x(e, insn.rd, address_of(ir, (int64_t)step->offset + insn.imm));
		break;
	case RV_ANY_CSR:
		emit_write_x(e, insn.rd,
			     IR(ir, Load2, ir->i64,
				ir_field(ir, hart.csr[rv_csr_number(insn) - RVACCEL_CSR_FIRST])));
		break;
	case RV_FENCE:
		emit_fence(e, insn);
		break;
	default:
		if (step->group)
			emit_access(e, step);
	}
}

static uint64_t cost(const struct rv_block *block)
{
	uint64_t total = 0;

	for (unsigned int i = 0; i < block->step_count; i++)
		total += block->steps[i].handling == RV_STEPPED ? 4 * RV_INTERPRETED_COST : 1;
	return total;
}

/* The budget at which the block will have run once and then so many times more, or else zero. */
static LLVMValueRef budget_floor(struct emitter *e, LLVMValueRef repeats)
{
	struct ir *ir = e->ir;
	LLVMValueRef total;

	if (!repeats)
		return ir_u64(ir, 0);
	total = IR(ir, Mul, IR(ir, Add, repeats, ir_u64(ir, 1)), ir_u64(ir, cost(e->block)));
	return ir_intrinsic(ir, "llvm.smax", ir->i64, NULL,
			    IR_VALUES(IR(ir, Sub, budget(e), total), ir_u64(ir, 0)));
}

static void start_at(struct emitter *e, LLVMBasicBlockRef place)
{
	ir_move(e->ir, place);
	e->state.known = 0;
	e->state.dirty = 0;
}

static void emit_block(struct emitter *e, const struct rv_block *block)
{
	struct ir *ir = e->ir;

	e->block = block;
	if (block->is_entry) {
		start_at(e, e->entries[block->index]);
		emit_reload(e, block->live_in);
		emit_pass_on(e, block->live_in);
		ir_goto(ir, e->heads[block->index]);
	}

	start_at(e, e->heads[block->index]);
	emit_assign_sites(e);
	e->floor = budget_floor(e, emit_first_checks(e));
	e->body = ir_block(ir);
	ir_goto(ir, e->body);

	start_at(e, e->body);
	ir_store(ir, e->budget, IR(ir, Sub, budget(e), ir_u64(ir, cost(block))));
	for (unsigned int i = 0; i < block->step_count; i++)
		emit_step(e, &block->steps[i]);
	end_block(e);
}

/* Offsets are too sparse for LLVM to make a jump table of, so a table of bytes numbers them. */
static void emit_cases(struct emitter *e)
{
	struct ir *ir = e->ir;
	const struct rv_region *region = e->region;
	char numbers[CASE_REACH / 2] = { 0 };
	LLVMBasicBlockRef cases[UINT8_MAX];
	unsigned int first = UINT32_MAX, length = 0, count = 0;
	LLVMValueRef index, bytes, table, choice;

	for (unsigned int i = 0; i < region->block_count; i++)
		if (region->blocks[i].is_case)
			first = MIN(first, region->blocks[i].offset);
	for (unsigned int i = 0; i < region->block_count && count < G_N_ELEMENTS(cases); i++) {
		unsigned int slot = (region->blocks[i].offset - first) / 2;

		if (region->blocks[i].is_case && slot < sizeof(numbers)) {
			cases[count++] = e->heads[i];
			numbers[slot] = (char)count;
			length = MAX(length, slot + 1);
		}
	}

	ir_move(ir, e->to_case);
	if (!count) {
		ir_goto(ir, e->to_other_region);
		return;
	}
	bytes = LLVMConstStringInContext2(ir->llvm, numbers, length, true);
	table = LLVMAddGlobal(ir->module, LLVMTypeOf(bytes), "cases");
	LLVMSetInitializer(table, bytes);
	LLVMSetGlobalConstant(table, true);
	LLVMSetLinkage(table, LLVMPrivateLinkage);

	require_budget(e, e->to_caller);
	index = halfword_index(ir, IR(ir, Sub, IR(ir, Load2, ir->i64, e->next), ir_u64(ir, first)));
	ir_require(ir, IR(ir, ICmp, LLVMIntULT, index, ir_u64(ir, length)), e->to_other_region);
	choice = LLVMBuildSwitch(ir->builder, IR(ir, Load2, ir->i8, ir_advance(ir, table, index)),
				 e->to_other_region, count);
	for (unsigned int i = 0; i < count; i++)
		LLVMAddCase(choice, LLVMConstInt(ir->i8, i + 1, false), cases[i]);
}

static void emit_ways_out(struct emitter *e)
{
	struct ir *ir = e->ir;
	LLVMValueRef next, callee, result;

	ir_move(ir, e->to_caller);
	return_to_caller(e, IR(ir, Load2, ir->i64, e->next));

	ir_move(ir, e->to_other_region);
	next = IR(ir, Load2, ir->i64, e->next);
	callee = find_translation(e, next);
	result = rv_translation_call(ir, callee, next, budget(e));
	LLVMSetTailCallKind(result, LLVMTailCallKindMustTail);
	LLVMBuildRet(ir->builder, result);
}

static void emit_entries(struct emitter *e)
{
	struct ir *ir = e->ir;
	const struct rv_region *region = e->region;
	LLVMValueRef offset = LLVMGetParam(ir->function, 1), choice;
	LLVMBasicBlockRef others = ir_block(ir);

	for (unsigned int i = 0; i < region->block_count; i++) {
		e->heads[i] = ir_block(ir);
		if (region->blocks[i].is_entry)
			e->entries[i] = ir_block(ir);
	}
	ir_store(ir, e->budget, LLVMGetParam(ir->function, 2));
	ir_require(ir, IR(ir, ICmp, LLVMIntEQ, offset, ir_u64(ir, region->blocks[0].offset)),
		   others);
	ir_goto(ir, e->entries[0]);

	ir_move(ir, others);
	choice = LLVMBuildSwitch(ir->builder, offset, ir_block(ir), 0);
	for (unsigned int i = 1; i < region->block_count; i++)
		if (e->entries[i])
			LLVMAddCase(choice, ir_u64(ir, region->blocks[i].offset), e->entries[i]);
	ir_move(ir, LLVMGetSwitchDefaultDest(choice));
	LLVMBuildUnreachable(ir->builder);
}

void emit_region(struct ir *ir, const struct rv_region *region, const char *name,
		 unsigned int (*next_site)[RV_SITE_CLASSES])
{
	struct emitter *e = g_new0(struct emitter, 1);

	ir_define(ir, ir_declare(ir, name, rv_translation_type(ir), RV_HOST_CALL_PRESERVE_NONE));
	e->ir = ir;
	e->region = region;
	e->next_site = next_site;
	e->budget = ir_variable(ir, ir->i64);
	e->next = ir_variable(ir, ir->i64);
	e->to_caller = ir_block(ir);
	e->to_other_region = ir_block(ir);
	e->to_case = ir_block(ir);

	emit_entries(e);
	for (unsigned int i = 0; i < region->block_count; i++)
		emit_block(e, &region->blocks[i]);
	emit_cases(e);
	emit_ways_out(e);
	g_free(e);
}
