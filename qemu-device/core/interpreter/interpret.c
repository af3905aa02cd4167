// SPDX-License-Identifier: MIT
/* The reference engine. Each row of the table becomes a case, specialised by inlining. */
#include "interpret.h"

#include "softfloat.h"

#define SPECIALISED static inline __attribute__((always_inline))

enum outcome {
	NEXT,
	JUMPED,
	STOPPED
};

SPECIALISED uint64_t arithmetic(enum rv_operation operation, unsigned int bits, uint64_t x,
				uint64_t y)
{
	uint64_t a = rv_zero_extend(x, bits), b = rv_zero_extend(y, bits);
	int64_t signed_a = rv_sign_extend(x, bits), signed_b = rv_sign_extend(y, bits);

	switch (operation) {
	case RV_ADD:
		return a + b;
	case RV_SUB:
		return a - b;
	case RV_SLL:
		return a << b % bits;
	case RV_SRL:
		return a >> b % bits;
	case RV_SRA:
		return signed_a >> b % bits;
	case RV_SLT:
		return signed_a < signed_b;
	case RV_SLTU:
		return a < b;
	case RV_XOR:
		return a ^ b;
	case RV_OR:
		return a | b;
	case RV_AND:
		return a & b;
	case RV_MUL:
		return a * b;
	case RV_MULH:
		return (__int128_t)signed_a * signed_b >> 64;
	case RV_MULHSU:
		return (__int128_t)signed_a * b >> 64;
	case RV_MULHU:
		return (__uint128_t)a * b >> 64;
	case RV_DIV:
		if (signed_b == -1)
			return -a;
		return b ? signed_a / signed_b : -1;
	case RV_DIVU:
		return b ? a / b : UINT64_MAX;
	case RV_REM:
		if (signed_b == -1)
			return 0;
		return b ? signed_a % signed_b : signed_a;
	default:
		return b ? a % b : a;
	}
}

SPECIALISED bool is_taken(enum rv_operation operation, uint64_t a, uint64_t b)
{
	switch (operation) {
	case RV_BEQ:
		return a == b;
	case RV_BNE:
		return a != b;
	case RV_BLT:
		return (int64_t)a < (int64_t)b;
	case RV_BGE:
		return (int64_t)a >= (int64_t)b;
	case RV_BLTU:
		return a < b;
	default:
		return a >= b;
	}
}

SPECIALISED bool load(struct rv_context *context, struct rv_insn insn, struct rv_opcode_info info)
{
	struct rv_hart *hart = &context->hart;
	uint64_t address = hart->x[insn.rs1] + insn.imm, value = 0;
	const uint8_t *host = rv_tlb_lookup(context, RV_READ_ONLY, address, info.size);

	if (host)
		value = rv_host_load(host, info.size);
	else if (!rv_memory_access(context, address, info.size, RVACCEL_ACCESS_READ, &value))
		return false;

	if (rv_formats[info.format].rd == RV_BANK_F)
		hart->f[insn.rd] = info.size == 4 ? value | RV_NAN_BOX : value;
	else if (info.operation == RV_LOAD)
		hart->x[insn.rd] = rv_sign_extend(value, 8 * info.size);
	else
		hart->x[insn.rd] = value;
	return true;
}

SPECIALISED bool store(struct rv_context *context, struct rv_insn insn, struct rv_opcode_info info)
{
	struct rv_hart *hart = &context->hart;
	uint64_t address = hart->x[insn.rs1] + insn.imm;
	uint64_t value = (rv_formats[info.format].rs2 == RV_BANK_F ? hart->f : hart->x)[insn.rs2];
	uint8_t *host = rv_tlb_lookup(context, RV_READ_WRITE, address, info.size);

	if (!host)
		return rv_memory_access(context, address, info.size, RVACCEL_ACCESS_WRITE, &value);
	rv_host_store(host, info.size, value);
	return true;
}

/* Tells the translator where functions start, and where pointers and jump tables lead. */
static void profile_jump(struct rv_code *code, struct rv_insn insn, uint64_t from, uint64_t to)
{
	if (!rv_code_holds(code, to))
		return;
	if (insn.rd)
		rv_code_mark(code, to, RV_MARK_CALLED);
	if (insn.opcode == RV_OP_JALR)
		rv_code_note_jump(code, from, to);
}

static enum outcome illegal(struct rv_context *context, uint64_t offset)
{
	rv_fault(context, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, 0,
		 rv_code_bits(context->code, offset));
	return STOPPED;
}

/* Changes *offset only if it returns JUMPED. */
SPECIALISED enum outcome execute(struct rv_context *context, struct rv_insn insn,
				 struct rv_opcode_info info, uint64_t *offset)
{
	uint64_t *x = context->hart.x, value, target;

	switch (info.operation) {
	case RV_ANY_ARITHMETIC:
		value = rv_formats[info.format].rs2 == RV_BANK_X ? x[insn.rs2] : (uint64_t)insn.imm;
		value = arithmetic(info.operation, 8 * info.size, x[insn.rs1], value);
		x[insn.rd] = rv_sign_extend(value, 8 * info.size);
		return NEXT;
	case RV_LUI:
		x[insn.rd] = insn.imm;
		return NEXT;
	case RV_AUIPC:
		x[insn.rd] = context->code_start + *offset + insn.imm;
		return NEXT;
	case RV_ANY_BRANCH:
		*offset += is_taken(info.operation, x[insn.rs1], x[insn.rs2]) ? insn.imm :
										insn.length;
		return JUMPED;
	case RV_JAL:
	case RV_JALR:
		if (info.operation == RV_JAL)
			target = *offset + insn.imm;
		else
			target = ((x[insn.rs1] + insn.imm) & ~1ULL) - context->code_start;
		if (!rv_insn_returns(insn))
			profile_jump(context->code, insn, *offset, target);
		x[insn.rd] = context->code_start + *offset + insn.length;
		*offset = target;
		return JUMPED;
	case RV_LOAD:
	case RV_LOADU:
		return load(context, insn, info) ? NEXT : STOPPED;
	case RV_STORE:
		return store(context, insn, info) ? NEXT : STOPPED;
	case RV_LR:
	case RV_SC:
	case RV_ANY_AMO:
		return rv_atomic_execute(context, insn) ? NEXT : STOPPED;
	case RV_ANY_FLOAT:
		return rv_fpu_execute(&context->hart, insn) ? NEXT : illegal(context, *offset);
	case RV_ANY_CSR:
		return rv_csr_execute(&context->hart, insn) ? NEXT : illegal(context, *offset);
	case RV_FENCE:
		if (rv_fence_orders_store_load(insn))
			__atomic_thread_fence(__ATOMIC_SEQ_CST);
		else
			__atomic_thread_fence(__ATOMIC_ACQ_REL);
		return NEXT;
	case RV_NOP:
		return NEXT;
	case RV_BREAK:
		rv_fault(context, RVACCEL_ERROR_BREAKPOINT, 0, 0);
		return STOPPED;
	case RV_CUSTOM:
		context->stop.reason = RV_STOP_CUSTOM;
		context->stop.instruction = rv_code_bits(context->code, *offset);
		context->stopped = true;
		return STOPPED;
	default:
		return illegal(context, *offset);
	}
}

static struct rv_insn decode(struct rv_code *code, uint64_t offset)
{
	struct rv_insn insn = rv_code_decode(code, offset);

	rv_relaxed_store(code->profile[offset / 2].rank, rv_relaxed_add(code->next_rank, 1));
	__atomic_store(&code->insns[offset / 2], &insn, __ATOMIC_RELAXED);
	return insn;
}

static enum outcome leave_code(struct rv_context *context, uint64_t offset)
{
	if (offset >= context->code->size)
		return JUMPED;
	rv_fault(context, RVACCEL_ERROR_UNMAPPED, RVACCEL_ACCESS_EXECUTE,
		 context->code_start + context->code->size);
	return STOPPED;
}

/* Returns what is left of the budget. */
static int64_t interpret(struct rv_context *context, uint64_t offset, int64_t budget)
{
	const struct rv_insn *insns = context->code->insns;
	enum outcome outcome;

	do {
		struct rv_insn insn = rv_insn_load(&insns[offset / 2]);

		if (G_UNLIKELY(insn.opcode == RV_OP_UNDECODED))
			insn = decode(context->code, offset);
		switch (insn.opcode) {
#define INSN(name, ...)                                                              \
	case RV_OP_##name:                                                           \
		outcome = execute(context, insn, rv_opcodes[RV_OP_##name], &offset); \
		break;
#include "isa/isa.def"
		case RV_OP_OUTSIDE:
			outcome = leave_code(context, offset);
			break;
		default:
			outcome = illegal(context, offset);
		}
		context->hart.x[0] = 0;
		budget -= RV_INTERPRETED_COST;
		if (outcome != NEXT)
			break;
		offset += insn.length;
	} while (budget > 0);

	context->hart.pc = context->code_start + offset;
	return budget;
}

void rv_interpret(struct rv_context *context)
{
	const int64_t budget = context->budget;

	context->budget = interpret(context, context->hart.pc - context->code_start, budget);
	context->interpreted_cost += budget - context->budget;
}

bool rv_interpret_one(struct rv_context *context, uint32_t offset)
{
	interpret(context, offset, 0);
	return !context->stopped;
}
