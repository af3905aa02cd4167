// SPDX-License-Identifier: MIT
/* Writing a stream as assembly. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"

#define NUMBER_WIDTH 5
#define INDENT 2

/*
 * The bits have no type, so this prints them as the likeliest type. Each spelling reads back
 * exactly.
 */
static void print_lane(FILE *out, uint32_t bits)
{
	const float real = (union lane_value){ .bits = bits }.real;
	char text[32];

	snprintf(text, sizeof(text), "%g", real);
	if ((int32_t)bits >= INT16_MIN && (int32_t)bits <= UINT16_MAX)
		fprintf(out, "%d", (int32_t)bits);
	else if (isnormal(real) && strtof(text, NULL) == real)
		fprintf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
	else
		fprintf(out, "0x%08x", bits);
}

static void print_value(FILE *out, const struct instruction *instruction, enum field_id id)
{
	const union lane_value value = field_value(instruction, id);

	if (fields[id].choices)
		fputs(fields[id].choices[value.bits], out);
	else if (fields[id].kind == KIND_IMPORT)
		fwrite(value.text, 1, sizeof(value.text), out);
	else if (fields[id].kind == KIND_INTEGER)
		fprintf(out, "%d", instruction->fields[id]);
	else if (isnan(value.real))
		fprintf(out, "0x%08x", value.bits);
	else
		fprintf(out, "%.9g", value.real);
}

static void print_field(FILE *out, const struct instruction *instruction, enum field_id id)
{
	fputc('_', out);
	if (fields[id].kind == KIND_SUFFIX) {
		print_value(out, instruction, id);
		return;
	}
	fputs(fields[id].name, out);
	if (fields[id].kind == KIND_FLAG)
		return;
	fputc('(', out);
	print_value(out, instruction, id);
	for (int next = id + 1; continues_field(next) && has_field(instruction, next); next++) {
		fputs(", ", out);
		print_value(out, instruction, next);
	}
	fputc(')', out);
}

static void print_index(FILE *out, const struct operand *operand)
{
	if (!operand->index.file) {
		fprintf(out, "[%d]", operand->number);
		return;
	}
	fprintf(out, "[%s.%c", reg_name(operand->index).text, LANE_NAMES[operand->index_lane]);
	if (operand->number)
		fprintf(out, " %c %d", operand->number < 0 ? '-' : '+', abs(operand->number));
	fputc(']', out);
}

static void print_modifiers(FILE *out, const struct operand *operand)
{
	for (int modifier = 0; modifier < MODIFIER_COUNT; modifier++) {
		if (!(operand->modifiers & BIT(modifier)))
			continue;
		fprintf(out, "_%s", modifier_names[modifier]);
		if (modifier == MODIFIER_DIVCOMP)
			fprintf(out, "(%c)", LANE_NAMES[operand->divisor_lane]);
	}
	if (!operand->negated_lanes)
		return;
	fputc('(', out);
	for (int lane = 0; lane < IL_LANES; lane++) {
		if (operand->negated_lanes & BIT(lane))
			fputc(LANE_NAMES[lane], out);
	}
	fputc(')', out);
}

static void print_operand(FILE *out, enum operand_kind kind, const struct operand *operand)
{
	if (kind == OPERAND_NUMBER) {
		fprintf(out, "%d", operand->number);
	} else if (kind == OPERAND_LANE) {
		print_lane(out, operand->number);
	} else {
		fputs(reg_name(operand->reg).text, out);
		if (BIT(operand->reg.file) & INDEXED_FILES)
			print_index(out, operand);
		print_modifiers(out, operand);
		if (memcmp(operand->lanes, LANE_NAMES, IL_LANES) != 0)
			fprintf(out, ".%.*s", IL_LANES, operand->lanes);
	}
}

void print_instruction(FILE *out, const struct instruction *instruction)
{
	const char *signature = instruction->opcode->signature;

	fputs(instruction->opcode->name, out);
	for (int id = 0; id < FIELD_COUNT; id++) {
		if (has_field(instruction, id) && fields[id].name)
			print_field(out, instruction, id);
	}
	for (size_t i = 0; signature[i]; i++) {
		fputs(i ? ", " : " ", out);
		print_operand(out, signature[i], &instruction->operands[i]);
	}
}

static void print_library_literals(FILE *out, const struct accel_il *code)
{
	for (int number = ACCEL_IL_FIRST_ACQUIRED; number < ACCEL_IL_MAX_REGISTERS; number++) {
		const struct literal *literal = &code->literals[number];

		if (!literal->name.text[0])
			continue;
		fprintf(out, "%*s  dcl_literal %s", NUMBER_WIDTH, "", literal->name.text);
		for (int lane = 0; lane < IL_LANES; lane++) {
			fputs(", ", out);
			print_lane(out, literal->lanes[lane]);
		}
		fputc('\n', out);
	}
}

int accel_il_print(struct accel_il *code, char **text)
{
	size_t size;
	FILE *out;

	if (!code)
		return fail_null(code);
	if (!text)
		return fail_null(text);
	out = open_memstream(text, &size);
	if (!out)
		return fail_memory();

	code_lock(code);
	print_library_literals(out, code);
	for (size_t number = 1; number <= code->count; number++) {
		const struct instruction *instruction = instruction_at(code, number);

		fprintf(out, "%*zu: %*s", NUMBER_WIDTH, number, INDENT * instruction->depth, "");
		print_instruction(out, instruction);
		fputc('\n', out);
	}
	return code_leave(code, close_memstream(out, text));
}
