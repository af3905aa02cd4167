// SPDX-License-Identifier: MIT
/* Loads, stores and atomics. Each is volatile, so that LLVM neither drops nor reorders it. */
#include "emit.h"

static LLVMValueRef read_memory(struct emitter *e, const struct rv_step *step, LLVMTypeRef type)
{
	struct ir *ir = e->ir;
	unsigned int size = rv_insn_size(step->insn);
	uint64_t bits = 0;

	if (!step->constant)
		return emit_as_guest_access(IR(ir, Load2, type, emit_host_address(e, step)));
	memcpy(&bits, step->constant, size);
	return LLVMConstBitCast(LLVMConstInt(ir_integer_type(ir, size), bits, false), type);
}

static void load(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct rv_insn insn = step->insn;
	unsigned int size = rv_insn_size(insn);
	LLVMValueRef value;

	if (rv_insn_format(insn)->rd == RV_BANK_F) {
		value = read_memory(e, step, ir_float_type(ir, size));
		emit_write_float(e, insn.rd, size, value, value);
	} else {
		value = read_memory(e, step, ir_integer_type(ir, size));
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
	LLVMValueRef host, value;

	switch (rv_insn_operation(insn)) {
	case RV_STORE:
		host = emit_host_address(e, step);
		value = emit_read_low(e, rv_register(rv_insn_format(insn)->rs2, insn.rs2),
				      rv_insn_size(insn));
		emit_as_guest_access(LLVMBuildStore(e->ir->builder, value, host));
		break;
	case RV_ANY_AMO:
		atomic(e, step, emit_host_address(e, step));
		break;
	default:
		load(e, step);
	}
}

void emit_fence(struct emitter *e, struct rv_insn insn)
{
	LLVMAtomicOrdering ordering = rv_fence_orders_store_load(insn) ?
					      LLVMAtomicOrderingSequentiallyConsistent :
					      LLVMAtomicOrderingAcquireRelease;

	IR(e->ir, Fence, ordering, false);
}
