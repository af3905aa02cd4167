// SPDX-License-Identifier: MIT
/* A stream's life, its sticky error, and adding text to it. */
#include "code.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_GROUP_WIDTH 64
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int accel_il_create(struct accel_il **code)
{
	struct accel_il *created;

	if (!code)
		return fail_null(code);
	created = calloc(1, sizeof(*created));
	if (!created)
		return fail_memory();
	created->c_locale = newlocale(LC_ALL_MASK, "C", NULL);
	if (!created->c_locale) {
		free(created);
		return fail_memory();
	}
	pthread_mutex_init(&created->lock, NULL);
	created->group = ACCEL_1D(DEFAULT_GROUP_WIDTH);
	created->lds_lanes = IL_LANES;
	*code = created;
	return 0;
}

void accel_il_free(struct accel_il *code)
{
	if (!code)
		return;
	pthread_mutex_destroy(&code->lock);
	freelocale(code->c_locale);
	free(code->instructions);
	free(code->source);
	free(code);
}

void code_lock(struct accel_il *code)
{
	pthread_mutex_lock(&code->lock);
	code->callers_locale = uselocale(code->c_locale);
}

int code_enter(struct accel_il *code)
{
	if (!code)
		return fail(EINVAL, "the instruction stream is NULL");
	code_lock(code);
	if (code->error)
		return code_leave(code, fail(-code->error, "%s", code->error_message));
	return 0;
}

int code_leave(struct accel_il *code, int result)
{
	uselocale(code->callers_locale);
	pthread_mutex_unlock(&code->lock);
	return result;
}

int code_leave_sticking(struct accel_il *code, int result)
{
	code->error = result;
	if (result)
		snprintf(code->error_message, sizeof(code->error_message), "%s",
			 accel_last_error());
	return code_leave(code, result);
}

int finish_text(FILE *file, char **text)
{
	const bool failed = ferror(file);

	if (!fclose(file) && !failed)
		return 0;
	free(*text);
	*text = NULL;
	return fail_memory();
}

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

/* Printed text declares these, and its numbers must stay the same when it is read back. */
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

/* Takes away what is around the instruction. */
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
		return code_leave_sticking(code, fail_null(format));
	va_start(args, format);
	ret = vasprintf(&text, format, args);
	va_end(args);
	if (ret < 0)
		return code_leave_sticking(code, fail_memory());
	ret = add_lines(code, text);
	free(text);
	return code_leave_sticking(code, ret);
}

int accel_il_check(struct accel_il *code)
{
	return code_enter(code) ?: code_leave(code, check_complete(code));
}
