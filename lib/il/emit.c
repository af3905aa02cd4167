// SPDX-License-Identifier: MIT
/* Adding text to a stream: each line is parsed, checked and appended. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static int make_room(struct accel_il *code)
{
	const size_t capacity = code->capacity * 2 + 64;
	struct instruction *grown;

	if (code->count == ACCEL_IL_MAX_INSTRUCTIONS)
		return fail(E2BIG, "a stream has at most %d instructions",
			    ACCEL_IL_MAX_INSTRUCTIONS);
	if (code->count < code->capacity)
		return 0;
	grown = reallocarray(code->instructions, capacity, sizeof(*grown));
	if (!grown)
		return fail_memory();
	code->instructions = grown;
	code->capacity = capacity;
	return 0;
}

/*
 * These declarations take no instruction number, so printed text reads back with the same numbers.
 */
static bool declares_library_literal(const struct instruction *instruction)
{
	const struct reg reg = instruction->operands[0].reg;

	return instruction->opcode->role == ROLE_DECLARE && reg.file == FILE_LITERAL &&
	       reg.number >= ACCEL_IL_FIRST_ACQUIRED;
}

static int add_instruction(struct accel_il *code, const char *text)
{
	struct instruction instruction = { 0 };
	int ret = parse_instruction(code, text, &instruction);

	if (ret)
		return ret;
	if (declares_library_literal(&instruction))
		return check_registers(code, &instruction);
	ret = make_room(code) ?: check_registers(code, &instruction);
	if (!ret)
		ret = check_flow(code, &instruction);
	if (!ret)
		code->instructions[code->count++] = instruction;
	return ret;
}

/* Strips a byte order mark, a line number, a comment and spaces. */
static char *trim(char *line)
{
	size_t length;

	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	line += strspn(line, " \t");
	length = strspn(line, "0123456789");
	if (length && line[length] == ':')
		line += length + 1 + strspn(line + length + 1, " \t");
	length = strcspn(line, ";");
	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	return line;
}

static int add_lines(struct accel_il *code, char *text)
{
	free(code->source);
	code->source = NULL;
	while (text) {
		const char *line = trim(strsep(&text, "\r\n"));
		const int ret = *line ? add_instruction(code, line) : 0;

		if (ret)
			return fail(-ret, "instruction %zu (%.120s): %s", code->count + 1, line,
				    accel_last_error());
	}
	return 0;
}

int accel_il_emit(struct accel_il *code, const char *format, ...)
{
	int ret = code_enter(code);
	va_list args;
	char *text;

	if (ret)
		return ret;
	if (!format)
		return code_leave_sticky(code, fail_null(format));
	va_start(args, format);
	ret = vasprintf(&text, format, args);
	va_end(args);
	if (ret < 0)
		return code_leave_sticky(code, fail_memory());
	ret = add_lines(code, text);
	free(text);
	return code_leave_sticky(code, ret);
}

int accel_il_check(struct accel_il *code)
{
	return code_enter(code) ?: code_leave(code, check_complete(code));
}
