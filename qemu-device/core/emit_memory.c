// SPDX-License-Identifier: MIT
/* Accesses and their checks. Each access is volatile, so LLVM neither drops nor reorders one. */
#include "emit.h"

/* More dirty registers than this are stored in line, not once more on each side path. */
#define MAX_SAVED_ASIDE 6

/* Few enough that their cost cannot overflow. */
#define MAX_STRIDES INT32_MAX

/* All groups on the stack share one site, so that a switch of stacks costs one miss. */
#define STACK_SITE 0

void emit_assign_sites(struct emitter *e)
{
	for (unsigned int i = 0; i < e->block->group_count; i++) {
		const struct rv_group *group = &e->block->groups[i];
		struct rv_check check = {
			.direction = group->writes || group->on_stack ? RV_READ_WRITE :
									RV_READ_ONLY,
			.site = STACK_SITE,
			.span = group->high - group->low,
			.offset = e->block->offset,
		};

		while (!group->on_stack && check.span > RV_SITE_SPAN(check.class))
			check.class ++;
		if (!group->on_stack)
			check.site +=
				1 + e->next_site[check.direction][check.class]++ % (RV_SITES - 1);
		e->groups[i] = (struct emit_group){
			.check = check,
			.variable = group->hoisted ? ir_variable(e->ir, e->ir->ptr) : NULL,
		};
	}
}

/* Offsets below this pass the check. One on the stack may span more than its site allows for. */
static LLVMValueRef site_size(struct ir *ir, struct rv_check check)
{
	LLVMValueRef size =
		IR(ir, Load2, ir->i64, rv_window_field(ir, rv_check_site(ir, check), size));

	if (check.span <= RV_SITE_SPAN(check.class))
		return size;
	return ir_intrinsic(ir, "llvm.usub.sat", ir->i64, NULL,
			    IR_VALUES(size, ir_u64(ir, check.span - RV_SITE_SPAN(check.class))));
}

static LLVMValueRef check_address(struct emitter *e, struct rv_check check, LLVMValueRef address)
{
	struct ir *ir = e->ir;
	LLVMValueRef site = rv_check_site(ir, check), offset, size, hosts[2], host;
	LLVMBasicBlockRef join = ir_block(ir), ways[2] = { NULL, ir_block(ir) };

	offset = IR(ir, Sub, address, IR(ir, Load2, ir->i64, rv_window_field(ir, site, start)));
	size = site_size(ir, check);
	ir_require(ir, IR(ir, ICmp, LLVMIntULT, offset, size), ways[1]);
	ways[0] = ir_here(ir);
	hosts[0] = ir_advance(ir, IR(ir, Load2, ir->ptr, rv_window_field(ir, site, host)), offset);
	ir_goto(ir, join);

	ir_move(ir, ways[1]);
	emit_save_aside(e);
	hosts[1] = rv_runtime_miss(ir, check, address);
	ir_goto(ir, join);

	ir_move(ir, join);
	host = IR(ir, Phi, ir->ptr);
	LLVMAddIncoming(host, hosts, ways, 2);
	return host;
}

/* Returns the group's address. */
static LLVMValueRef check_hoisted(struct emitter *e, const struct rv_group *group)
{
	struct ir *ir = e->ir;
	const struct emit_group *emitted = &e->groups[group->index];
	LLVMValueRef address =
		IR(ir, Add, emit_read_x(e, group->terms[0]), emit_read_x(e, group->terms[1]));

	address = IR(ir, Add, address, ir_u64(ir, group->low));
	ir_store(ir, emitted->variable, check_address(e, emitted->check, address));
	return address;
}

/* How many strides keep a group that has just been checked within its site's range. */
static LLVMValueRef strides_left(struct emitter *e, const struct rv_group *group,
				 LLVMValueRef address)
{
	struct ir *ir = e->ir;
	LLVMValueRef site = rv_check_site(ir, e->groups[group->index].check);
	LLVMValueRef room =
		IR(ir, Sub, address, IR(ir, Load2, ir->i64, rv_window_field(ir, site, start)));

	if (group->stride > 0) {
		LLVMValueRef size = site_size(ir, e->groups[group->index].check);

		room = ir_intrinsic(ir, "llvm.usub.sat", ir->i64, NULL,
				    IR_VALUES(size, IR(ir, Add, room, ir_u64(ir, 1))));
	}
	return IR(ir, UDiv, room, ir_u64(ir, ABS(group->stride)));
}

LLVMValueRef emit_first_checks(struct emitter *e)
{
	LLVMValueRef least = NULL;

	for (unsigned int i = 0; i < e->block->group_count; i++) {
		const struct rv_group *group = &e->block->groups[i];
		LLVMValueRef address;

		if (!group->hoisted)
			continue;
		address = check_hoisted(e, group);
		if (group->strided && group->stride)
			least = ir_intrinsic(e->ir, "llvm.umin", e->ir->i64, NULL,
					     IR_VALUES(strides_left(e, group, address),
						       least ? least : ir_u64(e->ir, MAX_STRIDES)));
	}
	return least;
}

void emit_next_checks(struct emitter *e)
{
	struct ir *ir = e->ir;

	for (unsigned int i = 0; i < e->block->group_count; i++) {
		const struct rv_group *group = &e->block->groups[i];
		LLVMValueRef variable = e->groups[i].variable;

		if (group->strided)
			ir_store(ir, variable,
				 ir_offset(ir, IR(ir, Load2, ir->ptr, variable), group->stride));
		else if (group->hoisted)
			check_hoisted(e, group);
	}
}

/* Before a side path, stores in line what the block would have to store anyway. */
static void flush_settled(struct emitter *e, const struct rv_step *step)
{
	uint64_t unsettled = step->written_later;

	if (e->block->targets[0].block == e->block)
		unsettled |= e->block->overwritten;
	emit_flush(e, ~unsettled);
	if (__builtin_popcountll(e->state.dirty) > MAX_SAVED_ASIDE)
		emit_flush(e, EVERY_REGISTER);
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

static LLVMValueRef host_address(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct emit_group *group = &e->groups[step->group->index];
	int64_t into_group = step->displacement - step->group->low;

	if (!group->host && step->group->hoisted) {
		group->host = IR(ir, Load2, ir->ptr, group->variable);
	} else if (!group->host) {
		LLVMValueRef address = IR(ir, Add, emit_read_x(e, step->insn.rs1),
					  ir_u64(ir, step->insn.imm - into_group));

		flush_settled(e, step);
		group->check.offset = step->offset;
		group->host = check_address(e, group->check, address);
	}
	return ir_offset(ir, group->host, into_group);
}

static LLVMValueRef as_guest_access(LLVMValueRef access)
{
	LLVMSetVolatile(access, true);
	LLVMSetAlignment(access, 1);
	return access;
}

static void load(struct emitter *e, struct rv_insn insn, LLVMValueRef host)
{
	struct ir *ir = e->ir;
	unsigned int size = rv_insn_size(insn);
	LLVMValueRef value;

	if (rv_insn_format(insn)->rd == RV_BANK_F) {
		value = as_guest_access(IR(ir, Load2, ir_float_type(ir, size), host));
		emit_write_float(e, insn.rd, size, value, value);
	} else {
		value = as_guest_access(IR(ir, Load2, ir_integer_type(ir, size), host));
		emit_write_x(e, insn.rd,
			     ir_resize(ir, value, 8, rv_insn_operation(insn) == RV_LOAD));
	}
}

static void atomic(struct emitter *e, const struct rv_step *step, LLVMValueRef host)
{
	static const LLVMAtomicRMWBinOp operations[] = {
		[RV_AMOSWAP] = LLVMAtomicRMWBinOpXchg, [RV_AMOADD] = LLVMAtomicRMWBinOpAdd,
		[RV_AMOXOR] = LLVMAtomicRMWBinOpXor,   [RV_AMOAND] = LLVMAtomicRMWBinOpAnd,
		[RV_AMOOR] = LLVMAtomicRMWBinOpOr,     [RV_AMOMIN] = LLVMAtomicRMWBinOpMin,
		[RV_AMOMAX] = LLVMAtomicRMWBinOpMax,   [RV_AMOMINU] = LLVMAtomicRMWBinOpUMin,
		[RV_AMOMAXU] = LLVMAtomicRMWBinOpUMax,
	};
	struct ir *ir = e->ir;
	struct rv_insn insn = step->insn;
	unsigned int size = rv_insn_size(insn);
	LLVMValueRef old;

	emit_guard(e, step,
		   IR(ir, IsNull, IR(ir, And, emit_read_x(e, insn.rs1), ir_u64(ir, size - 1))));
	old = LLVMBuildAtomicRMW(ir->builder, operations[rv_insn_operation(insn)], host,
				 emit_read_low(e, insn.rs2, size),
				 LLVMAtomicOrderingSequentiallyConsistent, false);
	LLVMSetVolatile(old, true);
	emit_write_x(e, insn.rd, old);
}

void emit_access(struct emitter *e, const struct rv_step *step)
{
	struct rv_insn insn = step->insn;
	LLVMValueRef host = host_address(e, step), value;

	switch (rv_insn_operation(insn)) {
	case RV_STORE:
		value = emit_read_low(e, rv_register(rv_insn_format(insn)->rs2, insn.rs2),
				      rv_insn_size(insn));
		as_guest_access(LLVMBuildStore(e->ir->builder, value, host));
		break;
	case RV_ANY_AMO:
		atomic(e, step, host);
		break;
	default:
		load(e, insn, host);
	}
}

void emit_fence(struct emitter *e, struct rv_insn insn)
{
	LLVMAtomicOrdering ordering = rv_fence_orders_store_load(insn) ?
					      LLVMAtomicOrderingSequentiallyConsistent :
					      LLVMAtomicOrderingAcquireRelease;

	IR(e->ir, Fence, ordering, false);
}
