// SPDX-License-Identifier: MIT
/* Floating point on the host's instructions, which round to nearest. */
#include "emit.h"
#include "interpreter/softfloat.h"

static LLVMValueRef unary(struct ir *ir, const char *intrinsic, LLVMValueRef value)
{
	return ir_intrinsic(ir, intrinsic, LLVMTypeOf(value), NULL, &value, 1);
}

static LLVMValueRef is_nan(struct ir *ir, LLVMValueRef value)
{
	return IR(ir, FCmp, LLVMRealUNO, value, value);
}

static LLVMValueRef to_bits(struct ir *ir, LLVMValueRef value, unsigned int size)
{
	return IR(ir, BitCast, value, ir_integer_type(ir, size));
}

static LLVMValueRef fused(struct emitter *e, struct rv_insn insn, LLVMValueRef a, LLVMValueRef b)
{
	LLVMValueRef c = emit_read_float(e, insn.rs3, rv_insn_size(insn));

	if (rv_fused_negates_product(rv_insn_operation(insn)))
		a = IR(e->ir, FNeg, a);
	if (rv_fused_negates_addend(rv_insn_operation(insn)))
		c = IR(e->ir, FNeg, c);
	return ir_intrinsic(e->ir, "llvm.fma", LLVMTypeOf(a), NULL, IR_VALUES(a, b, c));
}

static LLVMValueRef extreme(struct ir *ir, bool maximum, unsigned int size, LLVMValueRef a,
			    LLVMValueRef b)
{
	/* Equal values differ only as the two zeroes do. */
	LLVMValueRef tie = IR(ir, BinOp, maximum ? LLVMAnd : LLVMOr, to_bits(ir, a, size),
			      to_bits(ir, b, size));
	LLVMValueRef result =
		IR(ir, Select, IR(ir, FCmp, maximum ? LLVMRealOGT : LLVMRealOLT, a, b), a, b);

	result = IR(ir, Select, is_nan(ir, b), a, result);
	return IR(ir, Select, IR(ir, FCmp, LLVMRealOEQ, a, b), IR(ir, BitCast, tie, LLVMTypeOf(a)),
		  result);
}

static LLVMValueRef binary(struct emitter *e, struct rv_insn insn)
{
	static const LLVMOpcode opcodes[] = {
		[RV_FADD] = LLVMFAdd,
		[RV_FSUB] = LLVMFSub,
		[RV_FMUL] = LLVMFMul,
		[RV_FDIV] = LLVMFDiv,
	};
	enum rv_operation operation = rv_insn_operation(insn);
	unsigned int size = rv_insn_size(insn);
	LLVMValueRef a = emit_read_float(e, insn.rs1, size), b = emit_read_float(e, insn.rs2, size);

	switch (operation) {
	case RV_ANY_FUSED:
		return fused(e, insn, a, b);
	case RV_FMIN:
	case RV_FMAX:
		return extreme(e->ir, operation == RV_FMAX, size, a, b);
	case RV_FLE:
		return IR(e->ir, FCmp, LLVMRealOLE, a, b);
	case RV_FLT:
		return IR(e->ir, FCmp, LLVMRealOLT, a, b);
	case RV_FEQ:
		return IR(e->ir, FCmp, LLVMRealOEQ, a, b);
	default:
		return IR(e->ir, BinOp, opcodes[operation], a, b);
	}
}

/* fneg and fabs. */
static LLVMValueRef inject_own_sign(struct ir *ir, enum rv_operation operation, LLVMValueRef value)
{
	return operation == RV_FSGNJN ? IR(ir, FNeg, value) : unary(ir, "llvm.fabs", value);
}

static void inject_sign(struct emitter *e, struct rv_insn insn)
{
	struct ir *ir = e->ir;
	enum rv_operation operation = rv_insn_operation(insn);
	unsigned int size = rv_insn_size(insn);
	LLVMValueRef value, exact, sign;

	if (insn.rs1 == insn.rs2 && operation == RV_FSGNJ) {
		emit_move_float(e, insn.rd, insn.rs1, size);
		return;
	}
	value = emit_read_float(e, insn.rs1, size);
	exact = emit_read_exact(e, insn.rs1, size);

	if (insn.rs1 == insn.rs2) {
		emit_write_float(e, insn.rd, size, inject_own_sign(ir, operation, value),
				 inject_own_sign(ir, operation, exact));
		return;
	}
	sign = to_bits(ir, emit_read_exact(e, insn.rs2, size), size);
	if (operation == RV_FSGNJN)
		sign = IR(ir, Not, sign);
	else if (operation == RV_FSGNJX)
		sign = IR(ir, Xor, sign, to_bits(ir, exact, size));
	sign = IR(ir, BitCast, sign, LLVMTypeOf(exact));
	exact = ir_intrinsic(ir, "llvm.copysign", LLVMTypeOf(exact), NULL, IR_VALUES(exact, sign));
	emit_write_float(e, insn.rd, size, exact, exact);
}

static LLVMValueRef at_least(struct ir *ir, LLVMValueRef value, uint64_t bound)
{
	return IR(ir, ICmp, LLVMIntUGE, value, ir_like(value, bound));
}

static LLVMValueRef classify(struct ir *ir, LLVMValueRef value, unsigned int size)
{
	/* The least magnitude of each class from subnormal to quiet NaN. */
	const uint64_t bounds[] = { 1, 1ULL << rv_float_fraction_bits(size),
				    rv_float_infinity(size), rv_float_infinity(size) + 1,
				    rv_float_canonical_nan(size) };
	LLVMValueRef bits = to_bits(ir, value, size), class = ir_u64(ir, 4), mirrored;
	LLVMValueRef magnitude = IR(ir, And, bits, ir_like(bits, rv_float_sign(size) - 1));

	for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
		class = IR(ir, Add, class,
			   IR(ir, ZExt, at_least(ir, magnitude, bounds[i]), ir->i64));
	mirrored = IR(ir, And, at_least(ir, bits, rv_float_sign(size)),
		      IR(ir, Not, at_least(ir, class, 8)));
	class = IR(ir, Select, mirrored, IR(ir, Sub, ir_u64(ir, 7), class), class);
	return IR(ir, Shl, ir_u64(ir, 1), class);
}

static LLVMValueRef to_integer(struct ir *ir, struct rv_insn insn, LLVMValueRef value)
{
	static const char *const roundings[] = {
		[RV_RNE] = "llvm.roundeven",	 [RV_RDN] = "llvm.floor",
		[RV_RUP] = "llvm.ceil",		 [RV_RMM] = "llvm.round",
		[RV_DYNAMIC] = "llvm.roundeven",
	};
	bool is_signed = rv_conversion_is_signed(rv_insn_operation(insn));
	unsigned int size = rv_conversion_integer_size(rv_insn_operation(insn));
	LLVMValueRef result;

	if (insn.rm != RV_RTZ)
		value = unary(ir, roundings[insn.rm], value);
	result = ir_intrinsic(ir, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
			      ir_integer_type(ir, size), LLVMTypeOf(value), &value, 1);
	return IR(ir, Select, is_nan(ir, value),
		  ir_like(result, UINT64_MAX >> (64 - 8 * size + is_signed)), result);
}

static LLVMValueRef from_integer(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	enum rv_operation operation = rv_insn_operation(step->insn);
	unsigned int size = rv_insn_size(step->insn);
	bool is_signed = rv_conversion_is_signed(operation);
	LLVMValueRef value =
		emit_read_low(e, step->insn.rs1, rv_conversion_integer_size(operation));

	if (step->lowering == RV_GUARDED) {
		/* floor() and the like convert exact values, for which rounding is irrelevant. */
		uint64_t exact_below = 2ULL << rv_float_fraction_bits(size);
		uint64_t bias = is_signed ? exact_below : 0;
		LLVMValueRef biased =
			IR(ir, Add, ir_resize(ir, value, 8, is_signed), ir_u64(ir, bias));

		emit_guard(e, step, IR(ir, Not, at_least(ir, biased, exact_below + bias)));
	}
	return IR(ir, Cast, is_signed ? LLVMSIToFP : LLVMUIToFP, value, ir_float_type(ir, size));
}

void emit_float(struct emitter *e, const struct rv_step *step)
{
	struct ir *ir = e->ir;
	struct rv_insn insn = step->insn;
	unsigned int size = rv_insn_size(insn);
	LLVMValueRef value, exact = NULL;

	switch (rv_insn_operation(insn)) {
	case RV_FSGNJ:
	case RV_FSGNJN:
	case RV_FSGNJX:
		inject_sign(e, insn);
		return;
	case RV_FLE:
	case RV_FLT:
	case RV_FEQ:
		value = IR(ir, ZExt, binary(e, insn), ir->i64);
		break;
	case RV_FCLASS:
		value = classify(ir, emit_read_exact(e, insn.rs1, size), size);
		break;
	case RV_TO_BITS:
		value = to_bits(ir, emit_read_low(e, RV_FIRST_F + insn.rs1, size), size);
		break;
	case RV_ANY_TO_INTEGER:
		value = to_integer(ir, insn, emit_read_float(e, insn.rs1, size));
		break;
	case RV_FROM_BITS:
		value = IR(ir, BitCast, emit_read_low(e, insn.rs1, size), ir_float_type(ir, size));
		exact = value;
		break;
	case RV_ANY_FROM_INTEGER:
		value = from_integer(e, step);
		exact = value;
		break;
	case RV_FRESIZE:
		value = IR(ir, FPCast, emit_read_float(e, insn.rs1, size == 4 ? 8 : 4),
			   ir_float_type(ir, size));
		break;
	case RV_FSQRT:
		value = unary(ir, "llvm.sqrt", emit_read_float(e, insn.rs1, size));
		break;
	default:
		value = binary(e, insn);
	}
	if (rv_insn_format(insn)->rd == RV_BANK_X)
		emit_write_x(e, insn.rd, value);
	else
		emit_write_float(e, insn.rd, size, value, exact);
}
