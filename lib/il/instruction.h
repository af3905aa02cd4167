/* SPDX-License-Identifier: MIT */
/* A parsed instruction. */
#ifndef IL_INSTRUCTION_H
#define IL_INSTRUCTION_H

#include <accel-il.h>
#include <stdio.h>

#include "device/binding.h"
#include "fields.h"
#include "opcodes.h"

#define BIT(number) (1U << (number))

enum lane {
	LANE_X,
	LANE_Y,
	LANE_Z,
	LANE_W
};

#define LANE_NAMES "xyzw"
#define ALL_LANES (BIT(IL_LANES) - 1)

enum file_id {
	FILE_NONE,
	FILE_TEMPORARY,
	FILE_LITERAL,
	FILE_ADDRESS,
	FILE_COUNTER,
	FILE_WINDOW,
	FILE_V,
	FILE_POSITION,
	FILE_THREAD,
	FILE_INPUT,
	FILE_OUTPUT,
	FILE_CONSTANT,
	FILE_GLOBAL,
	FILE_ARRAY,
	FILE_SHARED,
	FILE_COUNT
};

/* A register file: one kind of register. */
struct file {
	const char *name;
	unsigned int count; /* zero if the name takes no number */
	const char *declaration; /* the instruction that must come before a use, if any */
};

extern const struct file files[FILE_COUNT];

#define INDEXED_FILES (BIT(FILE_CONSTANT) | BIT(FILE_GLOBAL) | BIT(FILE_ARRAY))
#define BOUND_FILES (BIT(FILE_INPUT) | BIT(FILE_OUTPUT) | BIT(FILE_CONSTANT) | BIT(FILE_GLOBAL))

struct reg {
	uint16_t file;
	uint16_t number;
};

struct reg_name {
	char text[16];
};

struct reg_name reg_name(struct reg reg);

/* In the order that they apply. */
enum modifier {
	MODIFIER_INVERT,
	MODIFIER_BIAS,
	MODIFIER_X2,
	MODIFIER_SIGN,
	MODIFIER_DIVCOMP,
	MODIFIER_ABS,
	MODIFIER_NEG,
	MODIFIER_COUNT
};

extern const char *const modifier_names[MODIFIER_COUNT];

struct operand {
	struct reg reg;
	struct reg index; /* FILE_NONE if the index is a constant */
	/* An index's offset, a declared size, or the value of a numeric operand. */
	int32_t number;
	char lanes[IL_LANES]; /* the swizzle or the mask, in full */
	uint8_t index_lane;
	uint8_t modifiers;
	uint8_t divisor_lane;
	uint8_t negated_lanes;
};

struct instruction {
	const struct opcode *opcode;
	uint32_t given_fields;
	int32_t fields[FIELD_COUNT];
	struct operand operands[MAX_OPERANDS];
	uint8_t depth; /* blocks that it is inside, not counting one that it opens or closes */
};

static inline bool has_field(const struct instruction *instruction, enum field_id field)
{
	return instruction->given_fields & BIT(field);
}

static inline bool is_source(char kind)
{
	return kind == OPERAND_FLOAT || kind == OPERAND_INTEGER || kind == OPERAND_DOUBLE ||
	       kind == OPERAND_BITS;
}

static inline bool is_constant_lane(char lane)
{
	return lane == '0' || lane == '1';
}

union lane_value {
	uint32_t bits;
	float real;
	char text[IL_LANES];
};

static inline union lane_value field_value(const struct instruction *instruction,
					   enum field_id field)
{
	return (union lane_value){ .bits = instruction->fields[field] };
}

#endif
