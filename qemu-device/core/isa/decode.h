/* SPDX-License-Identifier: MIT */
/* Instructions as both engines see them: decoded, with compressed forms expanded. */
#ifndef RVACCEL_CORE_DECODE_H
#define RVACCEL_CORE_DECODE_H

#include <stdbool.h>
#include <stdint.h>

#include "rvaccel_isa.h"

enum {
	RV_RA = 1,
	RV_SP = 2,
	RV_T0 = 5
};

/* What an instruction does, whatever its size and wherever its operands are. */
/* clang-format off */
enum rv_operation {
	RV_ILLEGAL, RV_BREAK, RV_CUSTOM, RV_NOP, RV_FENCE, RV_LUI, RV_AUIPC, RV_JAL, RV_JALR,
	RV_BEQ, RV_BNE, RV_BLT, RV_BGE, RV_BLTU, RV_BGEU,
	RV_LOAD, RV_LOADU, RV_STORE,
	RV_ADD, RV_SUB, RV_SLL, RV_SRL, RV_SRA, RV_SLT, RV_SLTU, RV_XOR, RV_OR, RV_AND,
	RV_MUL, RV_MULH, RV_MULHSU, RV_MULHU, RV_DIV, RV_DIVU, RV_REM, RV_REMU,
	RV_CSRRW, RV_CSRRS, RV_CSRRC,
	RV_LR, RV_SC,
	RV_AMOSWAP, RV_AMOADD, RV_AMOXOR, RV_AMOAND, RV_AMOOR,
	RV_AMOMIN, RV_AMOMAX, RV_AMOMINU, RV_AMOMAXU,
	RV_FMADD, RV_FMSUB, RV_FNMSUB, RV_FNMADD, RV_FADD, RV_FSUB, RV_FMUL, RV_FDIV, RV_FSQRT,
	RV_FRESIZE, RV_FSGNJ, RV_FSGNJN, RV_FSGNJX, RV_FMIN, RV_FMAX, RV_FLE, RV_FLT, RV_FEQ,
	RV_FCLASS, RV_TO_BITS, RV_FROM_BITS,
	RV_TO_I32, RV_TO_U32, RV_TO_I64, RV_TO_U64,
	RV_FROM_I32, RV_FROM_U32, RV_FROM_I64, RV_FROM_U64,
};

/* Runs of enum rv_operation, for case labels. */
#define RV_ANY_BRANCH RV_BEQ ... RV_BGEU
#define RV_ANY_ARITHMETIC RV_ADD ... RV_REMU
#define RV_ANY_CSR RV_CSRRW ... RV_CSRRC
#define RV_ANY_AMO RV_AMOSWAP ... RV_AMOMAXU
#define RV_ANY_FUSED RV_FMADD ... RV_FNMADD
#define RV_ANY_TO_INTEGER RV_TO_I32 ... RV_TO_U64
#define RV_ANY_FROM_INTEGER RV_FROM_I32 ... RV_FROM_U64
#define RV_ANY_FLOAT RV_FMADD ... RV_FROM_U64
/* clang-format on */

enum rv_rounding {
	RV_RNE,
	RV_RTZ,
	RV_RDN,
	RV_RUP,
	RV_RMM,
	RV_DYNAMIC = 7
};

enum rv_bank {
	RV_BANK_NONE,
	RV_BANK_X,
	RV_BANK_F
};

enum rv_immediate {
	RV_IMM_NONE,
	RV_IMM_I,
	RV_IMM_S,
	RV_IMM_B,
	RV_IMM_U,
	RV_IMM_J,
	RV_IMM_RM
};

/* FORMAT(name, mask of the fixed bits, banks of rd, rs1, rs2 and rs3, immediate) */
#define RV_FORMATS(FORMAT)                                       \
	FORMAT(FIXED, 0xffffffff, NONE, NONE, NONE, NONE, NONE)  \
	FORMAT(OPCODE, 0x0000007f, NONE, NONE, NONE, NONE, NONE) \
	FORMAT(R, 0xfe00707f, X, X, X, NONE, NONE)               \
	FORMAT(I, 0x0000707f, X, X, NONE, NONE, I)               \
	FORMAT(S, 0x0000707f, NONE, X, X, NONE, S)               \
	FORMAT(B, 0x0000707f, NONE, X, X, NONE, B)               \
	FORMAT(U, 0x0000007f, X, NONE, NONE, NONE, U)            \
	FORMAT(J, 0x0000007f, X, NONE, NONE, NONE, J)            \
	FORMAT(SHIFT, 0xfc00707f, X, X, NONE, NONE, I)           \
	FORMAT(SHIFTW, 0xfe00707f, X, X, NONE, NONE, I)          \
	FORMAT(FENCE, 0x0000707f, NONE, NONE, NONE, NONE, I)     \
	FORMAT(CSR, 0x0000707f, X, X, NONE, NONE, I)             \
	FORMAT(CSRI, 0x0000707f, X, NONE, NONE, NONE, I)         \
	FORMAT(LR, 0xf9f0707f, X, X, NONE, NONE, NONE)           \
	FORMAT(AMO, 0xf800707f, X, X, X, NONE, NONE)             \
	FORMAT(FLOAD, 0x0000707f, F, X, NONE, NONE, I)           \
	FORMAT(FSTORE, 0x0000707f, NONE, X, F, NONE, S)          \
	FORMAT(FFFF_RM, 0x0600007f, F, F, F, F, RM)              \
	FORMAT(FFF_RM, 0xfe00007f, F, F, F, NONE, RM)            \
	FORMAT(FF_RM, 0xfff0007f, F, F, NONE, NONE, RM)          \
	FORMAT(XF_RM, 0xfff0007f, X, F, NONE, NONE, RM)          \
	FORMAT(FX_RM, 0xfff0007f, F, X, NONE, NONE, RM)          \
	FORMAT(FFF, 0xfe00707f, F, F, F, NONE, NONE)             \
	FORMAT(XFF, 0xfe00707f, X, F, F, NONE, NONE)             \
	FORMAT(XF, 0xfff0707f, X, F, NONE, NONE, NONE)           \
	FORMAT(FX, 0xfff0707f, F, X, NONE, NONE, NONE)

enum rv_format {
#define FORMAT(name, ...) RV_FORMAT_##name,
	RV_FORMATS(FORMAT)
#undef FORMAT
};

struct rv_format_info {
	uint32_t mask;
	enum rv_bank rd, rs1, rs2, rs3;
	enum rv_immediate immediate;
};

/* The tables are in the header so that the interpreter's cases fold to constants. */
static const struct rv_format_info rv_formats[] = {
#define FORMAT(name, mask, rd, rs1, rs2, rs3, immediate) \
	{ mask, RV_BANK_##rd, RV_BANK_##rs1, RV_BANK_##rs2, RV_BANK_##rs3, RV_IMM_##immediate },
	RV_FORMATS(FORMAT)
#undef FORMAT
};

enum rv_opcode {
	RV_OP_UNDECODED,
	RV_OP_ILLEGAL,
	RV_OP_OUTSIDE, /* not wholly within the code */
#define INSN(name, ...) RV_OP_##name,
#include "isa.def"
	RV_OP_COUNT
};

#define RV_OP_FIRST (RV_OP_OUTSIDE + 1)

struct rv_opcode_info {
	enum rv_format format;
	enum rv_operation operation;
	unsigned int size;
};

static const struct rv_opcode_info rv_opcodes[RV_OP_COUNT] = {
#define INSN(name, match, format, operation, size) \
	[RV_OP_##name] = { RV_FORMAT_##format, RV_##operation, size },
#include "isa.def"
};

/* One word, so that threads can share decoded code without a lock. */
struct rv_insn {
	uint8_t opcode;
	uint8_t rd;
	uint8_t rs1;
	uint8_t rs2 : 5;
	uint8_t length : 3;
	union {
		int32_t imm;
		struct {
			uint8_t rm;
			uint8_t rs3;
		};
	};
} __attribute__((aligned(8)));

static inline unsigned int rv_insn_length(uint32_t bits)
{
	return (bits & 3) == 3 ? 4 : 2;
}

/* The upper half of bits is ignored if the instruction is compressed. */
struct rv_insn rv_decode(uint32_t bits);

static inline enum rv_operation rv_insn_operation(struct rv_insn insn)
{
	return rv_opcodes[insn.opcode].operation;
}

static inline unsigned int rv_insn_size(struct rv_insn insn)
{
	return rv_opcodes[insn.opcode].size;
}

static inline const struct rv_format_info *rv_insn_format(struct rv_insn insn)
{
	return &rv_formats[rv_opcodes[insn.opcode].format];
}

static inline unsigned int rv_csr_number(struct rv_insn insn)
{
	return insn.imm & 0xfff;
}

/* Whether the jump is a return, by the specification's hints for return-address stacks. */
static inline bool rv_insn_returns(struct rv_insn insn)
{
	return insn.opcode == RV_OP_JALR && !insn.rd && (insn.rs1 == RV_RA || insn.rs1 == RV_T0);
}

/* Whether a fence orders earlier stores before later loads, which needs a full host barrier. */
static inline bool rv_fence_orders_store_load(struct rv_insn insn)
{
	enum {
		EARLIER_WRITES = 0x050,
		LATER_READS = 0x00a,
		TSO = 0x833
	};

	return (insn.imm & EARLIER_WRITES) && (insn.imm & LATER_READS) && (insn.imm & 0xfff) != TSO;
}

static inline bool rv_conversion_is_signed(enum rv_operation operation)
{
	return operation == RV_TO_I32 || operation == RV_TO_I64 || operation == RV_FROM_I32 ||
	       operation == RV_FROM_I64;
}

static inline unsigned int rv_conversion_integer_size(enum rv_operation operation)
{
	bool narrow = operation == RV_TO_I32 || operation == RV_TO_U32 ||
		      operation == RV_FROM_I32 || operation == RV_FROM_U32;

	return narrow ? 4 : 8;
}

static inline bool rv_fused_negates_product(enum rv_operation operation)
{
	return operation == RV_FNMSUB || operation == RV_FNMADD;
}

static inline bool rv_fused_negates_addend(enum rv_operation operation)
{
	return operation == RV_FMSUB || operation == RV_FNMADD;
}

static inline int64_t rv_sign_extend(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t rv_zero_extend(uint64_t value, unsigned int bits)
{
	return value << (64 - bits) >> (64 - bits);
}

#endif
