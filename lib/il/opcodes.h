/* SPDX-License-Identifier: MIT */
/* The instruction set, for the parser, the checks, the printer and the lowering alike. */
#ifndef IL_OPCODES_H
#define IL_OPCODES_H

#include <stddef.h>
#include <stdint.h>

#define MAX_OPERANDS 5

/* The letters of a signature. The first four are also the types of results. */
enum operand_kind {
	OPERAND_FLOAT = 'f',
	OPERAND_INTEGER = 'i',
	OPERAND_DOUBLE = 'd',
	OPERAND_BITS = 'b', /* a float, but an immediate's spelling gives its type */
	OPERAND_DESTINATION = 'D',
	OPERAND_DECLARED = 'R',
	OPERAND_NUMBER = 'n',
	OPERAND_LANE = 'l', /* of a literal */
};

/* What an instruction does to the stream, beyond computing. */
enum role {
	ROLE_PLAIN,
	ROLE_TRANSPOSE,
	ROLE_LOAD,
	ROLE_GROUP, /* needs the threads to be in groups */
	ROLE_DECLARE,
	ROLE_GROUP_SIZE,
	ROLE_LDS_SIZE,
	ROLE_IF,
	ROLE_ELSE,
	ROLE_ENDIF,
	ROLE_LOOP,
	ROLE_WHILELOOP,
	ROLE_ENDLOOP,
	ROLE_BREAK,
	ROLE_CONTINUE,
	ROLE_SWITCH,
	ROLE_CASE,
	ROLE_DEFAULT,
	ROLE_ENDSWITCH,
	ROLE_FUNC,
	ROLE_ENDFUNC,
	ROLE_CALL,
	ROLE_END,
};

struct opcode {
	const char *name;
	const char *signature; /* an enum operand_kind for each operand */
	/* A C expression of the sources a, b and c and of the fields' variables. */
	const char *value;
	/* The C of an opcode with no destination. @ stands for the value, or else operand 0. */
	const char *statement;
	const char *condition; /* C for which lanes to write, if that depends on the sources */
	enum operand_kind result;
	enum role role;
	uint32_t optional_fields, required_fields;
	uint32_t files; /* the register files that it may write or declare; zero for the default */
	unsigned int kept_lanes;
};

/*
 * The opcode with the longest name that the text starts with, up to a field or the end of a word.
 */
const struct opcode *opcode_find(const char *text);
uint32_t opcode_fields(const struct opcode *opcode);

#endif
