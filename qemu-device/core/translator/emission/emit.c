// SPDX-License-Identifier: MIT
/* A region's entries and blocks. */
#include "emit.h"

static void emit_step(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct rv_insn insn = step->insn;

	if (step->lowering == RV_INTERPRETED) {
		emit_flush(e, RV_EVERY_REGISTER);
		emit_side_path_stores(e);
		rv_runtime_step(ir, step->offset);
		e->state.known &= ~rv_insn_writes(insn);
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
		emit_write_x(e, insn.rd, emit_address(e, (int64_t)step->offset + insn.imm));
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
		if (step->group || step->constant)
			emit_access(e, step);
	}
}

static unsigned int cost(const struct rv_block *block)
{
	unsigned int total = 0;

	for (unsigned int i = 0; i < block->step_count; i++)
		total += block->steps[i].lowering == RV_INTERPRETED ? 4 * RV_INTERPRETED_COST : 1;
	return total;
}

/* A lower bound on the budget that one iteration of e->block's loop uses. */
static unsigned int least_iteration_cost(const struct emitter *e)
{
	unsigned int total = 0;

	rv_for_each_block(block, e->region)
		if (block->head == e->block && block->in_every_iteration)
			total += cost(block);
	return total;
}

/* The budget that is left after at most 1 + repeats iterations, or zero if that is less. */
static LLVMValueRef budget_floor(struct emitter *e, LLVMValueRef repeats)
{
	struct ir *ir = e->ir;
	LLVMValueRef total;

	if (!repeats)
		return ir_u64(ir, 0);
	total = IR(ir, Mul, IR(ir, Add, repeats, ir_u64(ir, 1)),
		   ir_u64(ir, least_iteration_cost(e)));
	return ir_intrinsic(ir, "llvm.smax", ir->i64, NULL,
			    IR_VALUES(IR(ir, Sub, emit_budget(e), total), ir_u64(ir, 0)));
}

static void start_scope(struct emitter *e)
{
	static const struct rv_handover nothing;
	const struct rv_handover *handover = &e->block->handover;
	struct emit_head *head = &e->heads[e->block->index];

	emit_take_over(e, &nothing, head->entry);
	emit_hand_over(e, handover, 0);
	ir_goto(e->ir, head->checks);

	emit_take_over(e, handover, head->checks);
	if (!e->block->in_loop)
		return;
	emit_first_checks(e);
	head->floor = budget_floor(e, e->repeats);
	head->body = ir_block(e->ir);
	ir_goto(e->ir, head->body);
	emit_take_over(e, handover, head->body);
}

static void emit_block(struct emitter *e, const struct rv_block *block)
{
	const struct rv_step *last = &block->steps[block->step_count - 1];

	e->block = block;
	if (rv_block_is_head(block))
		start_scope(e);
	else
		emit_merge(e);

	e->state.debt += cost(block);
	for (unsigned int i = 0; i < block->step_count; i++)
		emit_step(e, &block->steps[i]);

	switch (rv_insn_operation(last->insn)) {
	case RV_ANY_BRANCH:
		emit_branch(e, last->insn);
		break;
	case RV_JAL:
	case RV_JALR:
		emit_jump(e, last);
		break;
	default:
		emit_follow(e, block->edges);
	}
}

static void emit_entries(struct emitter *e)
{
	struct ir *ir = e->ir;
	const struct rv_region *region = e->region;
	LLVMValueRef offset = LLVMGetParam(ir->function, 1), choice;
	LLVMBasicBlockRef others = ir_block(ir);

	for (unsigned int i = 0; i < region->block_count; i++)
		if (rv_block_is_head(&region->blocks[i]))
			e->heads[i] =
				(struct emit_head){ .entry = ir_block(ir), .checks = ir_block(ir) };
	e->code_start = ir_load_constant(ir, ir->i64, ir_field(ir, code_start));
	ir_store(ir, e->budget, LLVMGetParam(ir->function, 2));
	ir_require(ir, IR(ir, ICmp, LLVMIntEQ, offset, ir_u64(ir, region->blocks[0].offset)),
		   others);
	ir_goto(ir, e->heads[0].entry);

	ir_move(ir, others);
	choice = LLVMBuildSwitch(ir->builder, offset, ir_block(ir), 0);
	for (unsigned int i = 1; i < region->block_count; i++)
		if (region->blocks[i].is_entry)
			LLVMAddCase(choice, ir_u64(ir, region->blocks[i].offset),
				    e->heads[i].entry);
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

	emit_assign_sites(e);
	emit_entries(e);
	for (unsigned int i = 0; i < region->order_count; i++)
		emit_block(e, region->order[i]);
	emit_ways_out(e);
	g_free(e);
}
