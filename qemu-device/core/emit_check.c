// SPDX-License-Identifier: MIT
/* Checks of addresses, where they are used and ahead of loops. */
#include "emit.h"
#include "sum.h"

/*
 * Dirty registers that a side path stores; any more are stored in line. Each makes the code longer,
 * and an integer that nothing else reads ties up a host register too.
 */
#define MAX_SAVED_ASIDE 16
#define MAX_DEAD_ASIDE 4

/* Few enough that their cost cannot overflow. */
#define MAX_STRIDES INT32_MAX

/* All groups on the stack share one site, so that a switch of stacks costs one miss. */
#define STACK_SITE 0

static struct emit_group *emitted(struct emitter *e, const struct rv_group *group)
{
	return &e->groups[group - e->region->groups];
}

void emit_assign_sites(struct emitter *e)
{
	for (unsigned int i = 0; i < e->region->group_count; i++) {
		const struct rv_group *group = &e->region->groups[i];
		struct rv_check check = {
			.direction = group->writes || group->on_stack ? RV_READ_WRITE :
									RV_READ_ONLY,
			.site = STACK_SITE,
			.span = group->high - group->low,
			.offset = group->block->head->offset,
		};

		while (!group->on_stack && check.span > RV_SITE_SPAN(check.class))
			check.class ++;
		if (!group->on_stack)
			check.site +=
				1 + e->next_site[check.direction][check.class]++ % (RV_SITES - 1);
		e->groups[i] = (struct emit_group){
			.check = check,
			.variable = group->hoisting ? ir_variable(e->ir, e->ir->ptr) : NULL,
		};
	}
}

/* One on the stack may span more than its site allows for. */
static uint64_t excess(struct rv_check check)
{
	return MAX(check.span, RV_SITE_SPAN(check.class)) - RV_SITE_SPAN(check.class);
}

static LLVMValueRef site_size(struct ir *ir, struct rv_check check)
{
	return IR(ir, Load2, ir->i64, rv_site_field(ir, rv_check_site(ir, check), size));
}

static LLVMValueRef site_offset(struct ir *ir, struct rv_check check, LLVMValueRef address)
{
	return IR(ir, Sub, address,
		  IR(ir, Load2, ir->i64, rv_site_field(ir, rv_check_site(ir, check), start)));
}

/* Gives the host's address. */
static LLVMValueRef check_address(struct emitter *e, struct rv_check check, LLVMValueRef address)
{
	struct ir *ir = e->ir;
	LLVMValueRef offset = site_offset(ir, check, address), size = site_size(ir, check);
	LLVMBasicBlockRef missed = ir_block(ir), passed;

	ir_require(ir, IR(ir, ICmp, LLVMIntULT, offset, size), missed);
	if (excess(check))
		ir_require(ir,
			   IR(ir, ICmp, LLVMIntULT, IR(ir, Add, offset, ir_u64(ir, excess(check))),
			      size),
			   missed);
	passed = ir_here(ir);

	ir_move(ir, missed);
	emit_save_aside(e);
	rv_runtime_miss(ir, check, address);
	ir_goto(ir, passed);

	ir_move(ir, passed);
	return ir_advance(ir,
			  IR(ir, Load2, ir->ptr, rv_site_field(ir, rv_check_site(ir, check), bias)),
			  address);
}

static LLVMValueRef evaluate(struct emitter *e, const struct rv_sum *sum);

static LLVMValueRef evaluate_term(struct emitter *e, unsigned int term)
{
	const struct rv_step *step;
	LLVMValueRef first;

	if (term < RV_TERM_CODE)
		return emit_read_x(e, term);
	if (term == RV_TERM_CODE)
		return e->code_start;
	step = &e->region->steps[term - RV_TERM_STEPS];
	first = evaluate(e, &step->operands[0]);
	return emit_compute(e->ir, step->insn, first, evaluate(e, &step->operands[1]));
}

/* As an iteration starts. The sum's terms are registers, or else invariant. */
static LLVMValueRef evaluate(struct emitter *e, const struct rv_sum *sum)
{
	struct ir *ir = e->ir;
	LLVMValueRef total = ir_u64(ir, sum->constant);

	for (unsigned int i = 0; i < RV_SUM_TERMS && sum->terms[i]; i++)
		total = IR(ir, Add, total,
			   IR(ir, Mul, evaluate_term(e, sum->terms[i]),
			      ir_u64(ir, sum->factors[i])));
	return total;
}

/* Returns the group's lowest address. */
static LLVMValueRef check_hoisted(struct emitter *e, const struct rv_group *group)
{
	struct ir *ir = e->ir;
	LLVMValueRef address = IR(ir, Add, evaluate(e, &group->address), ir_u64(ir, group->low));

	ir_store(ir, emitted(e, group)->variable,
		 check_address(e, emitted(e, group)->check, address));
	return address;
}

/* At most how many strides keep a group that has just been checked within its site's range. */
static LLVMValueRef strides_left(struct ir *ir, const struct emit_group *group,
				 LLVMValueRef address)
{
	LLVMValueRef zero = ir_u64(ir, 0), one = ir_u64(ir, 1), stride = group->stride;
	LLVMValueRef behind = site_offset(ir, group->check, address), ahead, falls, length, unused;

	ahead = ir_intrinsic(ir, "llvm.usub.sat", ir->i64, NULL,
			     IR_VALUES(site_size(ir, group->check),
				       IR(ir, Add, behind, ir_u64(ir, 1 + excess(group->check)))));
	falls = IR(ir, ICmp, LLVMIntSLT, stride, zero);
	length = IR(ir, Select, falls, IR(ir, Neg, stride), stride);

	/* Rounding it up to a power of two saves a division. */
	length = ir_intrinsic(ir, "llvm.usub.sat", ir->i64, NULL, IR_VALUES(length, one));
	unused = ir_intrinsic(ir, "llvm.ctlz", ir->i64, NULL,
			      IR_VALUES(length, LLVMConstNull(LLVMTypeOf(falls))));
	return IR(ir, LShr, IR(ir, Select, falls, behind, ahead),
		  IR(ir, Sub, ir_u64(ir, 64), unused));
}

static bool is_hoisted_here(const struct emitter *e, const struct rv_group *group)
{
	return group->hoisting != RV_IN_PLACE && group->block->head == e->block->head;
}

LLVMValueRef emit_first_checks(struct emitter *e)
{
	LLVMValueRef least = NULL;

	for (unsigned int i = 0; i < e->region->group_count; i++) {
		const struct rv_group *group = &e->region->groups[i];
		LLVMValueRef address;

		if (!is_hoisted_here(e, group))
			continue;
		address = check_hoisted(e, group);
		if (group->hoisting != RV_STRIDED)
			continue;
		e->groups[i].stride = evaluate(e, &group->stride);
		if (!LLVMIsNull(e->groups[i].stride))
			least = ir_intrinsic(e->ir, "llvm.umin", e->ir->i64, NULL,
					     IR_VALUES(strides_left(e->ir, &e->groups[i], address),
						       least ? least : ir_u64(e->ir, MAX_STRIDES)));
	}
	return least;
}

void emit_next_checks(struct emitter *e)
{
	struct ir *ir = e->ir;

	for (unsigned int i = 0; i < e->region->group_count; i++) {
		const struct rv_group *group = &e->region->groups[i];
		LLVMValueRef variable = e->groups[i].variable;

		if (!is_hoisted_here(e, group))
			continue;
		if (group->hoisting == RV_STRIDED)
			ir_store(ir, variable,
				 ir_advance(ir, IR(ir, Load2, ir->ptr, variable),
					    e->groups[i].stride));
		else
			check_hoisted(e, group);
	}
}

/* Before a side path, stores in line what would have to be stored anyway. */
static void flush_settled(struct emitter *e, const struct rv_step *step)
{
	const uint64_t dead = ~(step->live | RV_FLOATS);

	emit_flush(e, ~step->rewritten);
	if (__builtin_popcountll(e->state.dirty & dead) > MAX_DEAD_ASIDE)
		emit_flush(e, dead);
	if (__builtin_popcountll(e->state.dirty) > MAX_SAVED_ASIDE)
		emit_flush(e, ~step->live);
}

void emit_guard(struct emitter *e, const struct rv_step *step, LLVMValueRef condition)
{
	struct ir *ir = e->ir;
	LLVMBasicBlockRef failed = ir_block(ir), passed;

	flush_settled(e, step);
	ir_require(ir, condition, failed);
	passed = ir_here(ir);
	ir_move(ir, failed);
	emit_save_aside(e);
	rv_runtime_abandon(ir, step->offset);
	ir_move(ir, passed);
}

LLVMValueRef emit_host_address(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct emit_group *group = emitted(e, step->group);
	int64_t into_group = step->displacement - step->group->low;

	if (step->starts_group && step->group->hoisting != RV_IN_PLACE) {
		group->host = IR(ir, Load2, ir->ptr, group->variable);
	} else if (step->starts_group) {
		LLVMValueRef address = IR(ir, Add, emit_read_x(e, step->insn.rs1),
					  ir_u64(ir, step->insn.imm - into_group));

		flush_settled(e, step);
		group->check.offset = step->offset;
		group->host = check_address(e, group->check, address);
	}
	return ir_offset(ir, group->host, into_group);
}
