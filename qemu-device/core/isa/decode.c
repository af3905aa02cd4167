// SPDX-License-Identifier: MIT
#include "decode.h"

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Where a compressed instruction keeps a register's number. */
enum place {
	AT_ZERO,
	AT_RA,
	AT_SP,
	AT_LOW3,
	AT_HIGH3,
	AT_LOW5,
	AT_HIGH5
};

enum nonzero {
	NONZERO_NOTHING,
	NONZERO_IMM,
	NONZERO_HIGH5
};

/* The bit of the immediate that each of bits 12 down to 2 gives. Bit 12 may be its sign. */
struct scatter {
	bool is_signed;
	int8_t bits[11];
};

#define NO (-1)
static const struct scatter scatter_NONE = { false,
					     { NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO } };
static const struct scatter scatter_ADDI4SPN = { false, { 5, 4, 9, 8, 7, 6, 2, 3, NO, NO, NO } };
static const struct scatter scatter_WORD = { false, { 5, 4, 3, NO, NO, NO, 2, 6, NO, NO, NO } };
static const struct scatter scatter_DOUBLE = { false, { 5, 4, 3, NO, NO, NO, 7, 6, NO, NO, NO } };
static const struct scatter scatter_SMALL = { true, { 5, NO, NO, NO, NO, NO, 4, 3, 2, 1, 0 } };
static const struct scatter scatter_SHIFT = { false, { 5, NO, NO, NO, NO, NO, 4, 3, 2, 1, 0 } };
static const struct scatter scatter_ADDI16SP = { true, { 9, NO, NO, NO, NO, NO, 4, 6, 8, 7, 5 } };
static const struct scatter scatter_UPPER = { true,
					      { 17, NO, NO, NO, NO, NO, 16, 15, 14, 13, 12 } };
static const struct scatter scatter_JUMP = { true, { 11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5 } };
static const struct scatter scatter_BRANCH = { true, { 8, 4, 3, NO, NO, NO, 7, 6, 2, 1, 5 } };
static const struct scatter scatter_LWSP = { false, { 5, NO, NO, NO, NO, NO, 4, 3, 2, 7, 6 } };
static const struct scatter scatter_LDSP = { false, { 5, NO, NO, NO, NO, NO, 4, 3, 8, 7, 6 } };
static const struct scatter scatter_SWSP = { false, { 5, 4, 3, 2, 7, 6, NO, NO, NO, NO, NO } };
static const struct scatter scatter_SDSP = { false, { 5, 4, 3, 8, 7, 6, NO, NO, NO, NO, NO } };

static const struct compressed {
	uint16_t mask, match;
	enum rv_opcode opcode;
	enum place rd, rs1, rs2;
	enum nonzero nonzero;
	const struct scatter *immediate;
} compressed[] = {
#define COMPRESSED(name, mask, match, opcode, rd, rs1, rs2, immediate, nonzero) \
	{ mask,	    match,    RV_OP_##opcode,	 AT_##rd,                       \
	  AT_##rs1, AT_##rs2, NONZERO_##nonzero, &scatter_##immediate },
#include "isa.def"
};

static const uint32_t matches[RV_OP_COUNT] = {
#define INSN(name, match, ...) [RV_OP_##name] = (match),
#include "isa.def"
};

static uint32_t field(uint32_t bits, unsigned int low, unsigned int width)
{
	return (bits >> low) & ((1U << width) - 1);
}

static uint8_t compressed_register(uint32_t bits, enum place place)
{
	switch (place) {
	case AT_RA:
		return RV_RA;
	case AT_SP:
		return RV_SP;
	case AT_LOW3:
		return 8 + field(bits, 2, 3);
	case AT_HIGH3:
		return 8 + field(bits, 7, 3);
	case AT_LOW5:
		return field(bits, 2, 5);
	case AT_HIGH5:
		return field(bits, 7, 5);
	default:
		return 0;
	}
}

static int32_t compressed_immediate(uint32_t bits, const struct scatter *scatter)
{
	uint32_t value = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(scatter->bits); i++)
		if (scatter->bits[i] != NO)
			value |= field(bits, 12 - i, 1) << scatter->bits[i];
	return (int32_t)(scatter->is_signed ? rv_sign_extend(value, scatter->bits[0] + 1) : value);
}

static struct rv_insn decode_compressed(uint32_t bits)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressed); i++) {
		const struct compressed *row = &compressed[i];
		int32_t imm;

		if ((bits & row->mask) != row->match)
			continue;
		imm = compressed_immediate(bits, row->immediate);
		if ((row->nonzero == NONZERO_IMM && !imm) ||
		    (row->nonzero == NONZERO_HIGH5 && !compressed_register(bits, AT_HIGH5)))
			break;
		return (struct rv_insn){
			.opcode = row->opcode,
			.rd = compressed_register(bits, row->rd),
			.rs1 = compressed_register(bits, row->rs1),
			.rs2 = compressed_register(bits, row->rs2),
			.length = 2,
			.imm = imm,
		};
	}
	return (struct rv_insn){ .opcode = RV_OP_ILLEGAL, .length = 2 };
}

static int64_t immediate(uint32_t bits, enum rv_immediate kind)
{
	switch (kind) {
	case RV_IMM_I:
		return rv_sign_extend(field(bits, 20, 12), 12);
	case RV_IMM_S:
		return rv_sign_extend(field(bits, 25, 7) << 5 | field(bits, 7, 5), 12);
	case RV_IMM_B:
		return rv_sign_extend(field(bits, 31, 1) << 12 | field(bits, 7, 1) << 11 |
					      field(bits, 25, 6) << 5 | field(bits, 8, 4) << 1,
				      13);
	case RV_IMM_U:
		return rv_sign_extend(field(bits, 12, 20) << 12, 32);
	case RV_IMM_J:
		return rv_sign_extend(field(bits, 31, 1) << 20 | field(bits, 12, 8) << 12 |
					      field(bits, 20, 1) << 11 | field(bits, 21, 10) << 1,
				      21);
	default:
		return 0;
	}
}

struct rv_insn rv_decode(uint32_t bits)
{
	if (rv_insn_length(bits) == 2)
		return decode_compressed(bits);

	for (unsigned int opcode = RV_OP_FIRST; opcode < RV_OP_COUNT; opcode++) {
		const struct rv_format_info *format = &rv_formats[rv_opcodes[opcode].format];
		struct rv_insn insn;

		if ((bits & format->mask) != matches[opcode])
			continue;
		insn = (struct rv_insn){
			.opcode = opcode,
			.rd = field(bits, 7, 5),
			.rs1 = field(bits, 15, 5),
			.rs2 = field(bits, 20, 5),
			.length = 4,
			.imm = (int32_t)immediate(bits, format->immediate),
		};
		if (format->immediate == RV_IMM_RM) {
			insn.rm = field(bits, 12, 3);
			insn.rs3 = field(bits, 27, 5);
			if (insn.rm > RV_RMM && insn.rm != RV_DYNAMIC)
				break;
		}
		return insn;
	}
	return (struct rv_insn){ .opcode = RV_OP_ILLEGAL, .length = 4 };
}
