// SPDX-License-Identifier: MIT
/* Checks of addresses, where they are used and ahead of loops. */
#include "emit.h"
#include "translator/analysis/sum.h"

/*
 * The most dirty registers that a side path stores; the rest are stored on the main path. Each
 * makes the code longer, and a dead integer ties up a host register too.
 */
#define MAX_SIDE_PATH_STORES 16
#define MAX_SIDE_PATH_DEAD 4

/* Bounds the iterations that one check covers, so that their cost cannot overflow. */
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
			.on_stack = group->on_stack,
			.class = group->on_stack ? RV_SITE_CLASSES - 1 : 0,
			.site = STACK_SITE,
			.span = group->high - group->low,
			.offset = group->block->head->offset,
		};

		while (check.span > RV_SITE_SPAN(check.class))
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

static LLVMValueRef site_size(struct ir *ir, struct rv_check check)
{
	return IR(ir, Load2, ir->i64, rv_site_field(ir, rv_check_site(ir, check), size));
}

static LLVMValueRef site_offset(struct ir *ir, struct rv_check check, LLVMValueRef address)
{
	if (check.on_stack)
		address = IR(ir, Add, address, ir_u64(ir, check.span - 1));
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
	passed = ir_here(ir);

	ir_move(ir, missed);
	emit_side_path_stores(e);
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

/* The value of a sum at the start of an iteration. */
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
	LLVMValueRef host = check_address(e, emitted(e, group)->check, address);

	ir_store(ir, emitted(e, group)->variable,
		 group->hoisting == RV_STRIDED ? ir_opaque(ir, host) : host);
	return address;
}

/* Lowers e->repeats, so that an address with this stride moves no further than ahead or behind. */
static void limit_repeats(struct emitter *e, LLVMValueRef stride, LLVMValueRef ahead,
			  LLVMValueRef behind)
{
	struct ir *ir = e->ir;
	LLVMValueRef falls, length, unused, most;

	if (LLVMIsNull(stride))
		return;
	falls = IR(ir, ICmp, LLVMIntSLT, stride, ir_u64(ir, 0));
	length = IR(ir, Select, falls, IR(ir, Neg, stride), stride);

	/* Rounding it up to a power of two saves a division. */
	length = ir_intrinsic(ir, "llvm.usub.sat", ir->i64, NULL, IR_VALUES(length, ir_u64(ir, 1)));
	unused = ir_intrinsic(ir, "llvm.ctlz", ir->i64, NULL,
			      IR_VALUES(length, LLVMConstNull(LLVMTypeOf(falls))));
	most = IR(ir, LShr, IR(ir, Select, falls, behind, ahead),
		  IR(ir, Sub, ir_u64(ir, 64), unused));
	e->repeats =
		ir_intrinsic(ir, "llvm.umin", ir->i64, NULL,
			     IR_VALUES(most, e->repeats ? e->repeats : ir_u64(ir, MAX_STRIDES)));
}

/* Keeps a group that has just been checked within its site's range. */
static void limit_strides(struct emitter *e, const struct emit_group *group, LLVMValueRef address)
{
	struct ir *ir = e->ir;
	LLVMValueRef behind = site_offset(ir, group->check, address), ahead;

	/* A stack's check is of the last byte, so the first may lie below the site's start. */
	if (group->check.on_stack)
		behind = ir_intrinsic(ir, "llvm.smax", ir->i64, NULL,
				      IR_VALUES(behind, ir_u64(ir, 0)));
	ahead = ir_intrinsic(ir, "llvm.usub.sat", ir->i64, NULL,
			     IR_VALUES(site_size(ir, group->check),
				       IR(ir, Add, behind, ir_u64(ir, 1))));
	limit_repeats(e, group->stride, ahead, behind);
}

static bool is_hoisted_here(const struct emitter *e, const struct rv_group *group)
{
	return group->hoisting != RV_IN_PLACE && group->block->head == e->block->head;
}

void emit_first_checks(struct emitter *e)
{
	e->repeats = NULL;
	for (unsigned int i = 0; i < e->region->group_count; i++) {
		const struct rv_group *group = &e->region->groups[i];
		LLVMValueRef address;

		if (!is_hoisted_here(e, group))
			continue;
		address = check_hoisted(e, group);
		if (group->hoisting != RV_STRIDED)
			continue;
		e->groups[i].stride = evaluate(e, &group->stride);
		limit_strides(e, &e->groups[i], address);
	}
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

/* Dirty integers that only a side path would keep in a host register. */
static uint64_t dead_weight(const struct emitter *e, const struct rv_step *step)
{
	const struct emit_state *state = &e->state;
	uint64_t dead = state->dirty & ~(step->live | RV_FLOATS);

	rv_for_each_register(reg, dead)
		rv_for_each_register(other, state->known & step->live & ~RV_FLOATS)
			if (state->registers[reg].views[VIEW_BITS] ==
			    state->registers[other].views[VIEW_BITS])
				dead &= ~RV_BIT(reg);
	return dead;
}

/* Before a side path, stores on the main path the registers that must be stored anyway. */
static void flush_settled(struct emitter *e, const struct rv_step *step)
{
	uint64_t dead;

	emit_flush(e, ~step->rewritten);
	dead = dead_weight(e, step);
	if (__builtin_popcountll(dead) > MAX_SIDE_PATH_DEAD)
		emit_flush(e, dead);
	if (__builtin_popcountll(e->state.dirty) > MAX_SIDE_PATH_STORES)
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
	emit_side_path_stores(e);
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
