// SPDX-License-Identifier: MIT
#include "emit.h"

static LLVMValueRef multiply_high(struct ir *ir, LLVMValueRef a, bool a_signed, LLVMValueRef b,
				  bool b_signed)
{
	LLVMValueRef product =
		IR(ir, Mul, ir_resize(ir, a, 16, a_signed), ir_resize(ir, b, 16, b_signed));

	return ir_resize(ir, IR(ir, LShr, product, ir_like(product, 64)), 8, false);
}

/* Divisions that would trap on the host divide by one instead, which is right for an overflow. */
static LLVMValueRef divide(struct ir *ir, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
	LLVMValueRef by_zero = IR(ir, IsNull, b), traps = by_zero, result;
	LLVMValueRef ones = ir_like(a, UINT64_MAX);

	if (opcode == LLVMSDiv || opcode == LLVMSRem) {
		LLVMValueRef least = ir_like(a, 1ULL << (LLVMGetIntTypeWidth(LLVMTypeOf(a)) - 1));

		traps = IR(ir, Or, traps,
			   IR(ir, And, IR(ir, ICmp, LLVMIntEQ, a, least),
			      IR(ir, ICmp, LLVMIntEQ, b, ones)));
	}
	result = IR(ir, BinOp, opcode, a, IR(ir, Select, traps, ir_like(a, 1), b));
	return IR(ir, Select, by_zero, opcode == LLVMSDiv || opcode == LLVMUDiv ? ones : a, result);
}

static LLVMValueRef compute(struct ir *ir, struct rv_insn insn, LLVMValueRef a, LLVMValueRef b)
{
	static const LLVMOpcode opcodes[] = {
		[RV_ADD] = LLVMAdd,   [RV_SUB] = LLVMSub,   [RV_SLL] = LLVMShl,
		[RV_SRL] = LLVMLShr,  [RV_SRA] = LLVMAShr,  [RV_XOR] = LLVMXor,
		[RV_OR] = LLVMOr,     [RV_AND] = LLVMAnd,   [RV_MUL] = LLVMMul,
		[RV_DIV] = LLVMSDiv,  [RV_DIVU] = LLVMUDiv, [RV_REM] = LLVMSRem,
		[RV_REMU] = LLVMURem,
	};
	enum rv_operation operation = rv_insn_operation(insn);

	/* A move returns its operand itself, so that dead_weight() sees that the copy is free. */
	if (operation == RV_ADD && (LLVMIsNull(a) || LLVMIsNull(b)))
		return LLVMIsNull(a) ? b : a;

	switch (operation) {
	case RV_SLL:
	case RV_SRL:
	case RV_SRA:
		b = IR(ir, And, b, ir_like(b, 8 * rv_insn_size(insn) - 1));
		return IR(ir, BinOp, opcodes[operation], a, b);
	case RV_SLT:
	case RV_SLTU:
		return IR(ir, ZExt,
			  IR(ir, ICmp, operation == RV_SLT ? LLVMIntSLT : LLVMIntULT, a, b),
			  ir->i64);
	case RV_MULH:
	case RV_MULHSU:
	case RV_MULHU:
		return multiply_high(ir, a, operation != RV_MULHU, b, operation == RV_MULH);
	case RV_DIV:
	case RV_DIVU:
	case RV_REM:
	case RV_REMU:
		return divide(ir, opcodes[operation], a, b);
	default:
		return IR(ir, BinOp, opcodes[operation], a, b);
	}
}

LLVMValueRef emit_compute(struct ir *ir, struct rv_insn insn, LLVMValueRef a, LLVMValueRef b)
{
	a = ir_resize(ir, a, rv_insn_size(insn), false);
	b = ir_resize(ir, b, rv_insn_size(insn), false);
	return ir_resize(ir, compute(ir, insn, a, b), 8, true);
}

void emit_arithmetic(struct emitter *e, struct rv_insn insn)
{
	LLVMValueRef a = emit_read_x(e, insn.rs1);
	LLVMValueRef b = rv_insn_format(insn)->rs2 == RV_BANK_X ? emit_read_x(e, insn.rs2) :
								  ir_u64(e->ir, insn.imm);

	emit_write_x(e, insn.rd, emit_compute(e->ir, insn, a, b));
}

LLVMValueRef emit_compare(struct ir *ir, struct rv_insn branch, LLVMValueRef a, LLVMValueRef b)
{
	static const LLVMIntPredicate predicates[] = {
		[RV_BEQ] = LLVMIntEQ,  [RV_BNE] = LLVMIntNE,   [RV_BLT] = LLVMIntSLT,
		[RV_BGE] = LLVMIntSGE, [RV_BLTU] = LLVMIntULT, [RV_BGEU] = LLVMIntUGE,
	};

	return IR(ir, ICmp, predicates[rv_insn_operation(branch)], a, b);
}
