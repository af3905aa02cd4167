// SPDX-License-Identifier: MIT
/* One instruction as device C. The thread's registers are in *t, which lower.c defines. */
#include <string.h>

#include "code.h"

#define FLOATS "float4"
#define INTEGERS "uint4"

/* Giving a temporary its commonest type saves moves between integer and float registers. */
const char *temporary_type(const struct accel_il *code, unsigned int number)
{
	return code->temporaries[number].float_bias > 0 ? FLOATS : INTEGERS;
}

void lower_binding(FILE *out, const struct accel_il *code, struct reg reg)
{
	fprintf(out, "&t->bindings[%u]", code->declared[reg.file][reg.number].slot);
}

static void put_window(FILE *out, const struct instruction *declaration)
{
	const union lane_value import = field_value(declaration, FIELD_IMPORT);

	fprintf(out, "make_float4(t->vaTid.x + 0.5f, t->vaTid.y + 0.5f, %d, %d)",
		import.text[LANE_Z] == '1', import.text[LANE_W] == '1');
}

static void put_register(FILE *out, const struct accel_il *code, struct reg reg)
{
	const uint32_t *lanes = code->literals[reg.number].lanes;

	switch (reg.file) {
	case FILE_LITERAL:
		fprintf(out, "(uint4){ %#x, %#x, %#x, %#x }", lanes[LANE_X], lanes[LANE_Y],
			lanes[LANE_Z], lanes[LANE_W]);
		break;
	case FILE_COUNTER:
		fputs("(uint4)(uint32_t)loop.counter", out);
		break;
	case FILE_WINDOW:
	case FILE_V:
		put_window(out, declaration_of(code, reg));
		break;
	case FILE_INPUT:
		fputs("il_load(", out);
		lower_binding(out, code, reg);
		fprintf(out, ", %d, t->vaTid, 0, 0)", input_has_rows(declaration_of(code, reg)));
		break;
	default:
		fprintf(out, "t->%s", reg_name(reg).text);
	}
}

/* The first arguments of the call that reads or writes an element. */
static void put_element(FILE *out, const struct accel_il *code, const struct operand *operand)
{
	if (operand->reg.file == FILE_ARRAY)
		fprintf(out, "t->arrays->%s, %d", reg_name(operand->reg).text,
			declaration_of(code, operand->reg)->operands[0].number);
	else
		lower_binding(out, code, operand->reg);
	fprintf(out, ", %dL", operand->number);
	if (operand->index.file) {
		fputs(" + ((int4)", out);
		put_register(out, code, operand->index);
		fprintf(out, ").%c", LANE_NAMES[operand->index_lane]);
	}
}

/* A pointer to the element, for use where IL_IN_RANGE is true. */
static void put_unchecked(FILE *out, const struct accel_il *code, struct counted_access access)
{
	fputs("il_unchecked(", out);
	lower_binding(out, code, access.memory);
	fprintf(out, ", loop.counter + %dL)", access.offset);
}

/* Starts a conditional expression, which the checked read completes. */
static void put_unchecked_read(FILE *out, const struct accel_il *code, struct counted_access access)
{
	fputs("IL_IN_RANGE ? *", out);
	put_unchecked(out, code, access);
	fputs(" : ", out);
}

static void put_read(FILE *out, const struct accel_il *code, const struct operand *operand)
{
	struct counted_access access;

	if (!(BIT(operand->reg.file) & INDEXED_FILES)) {
		put_register(out, code, operand->reg);
		return;
	}
	fputc('(', out);
	if (find_counted_element(operand, &access))
		put_unchecked_read(out, code, access);
	fputs(operand->reg.file == FILE_ARRAY ? "il_array_read(" : "il_read(", out);
	put_element(out, code, operand);
	fputs("))", out);
}

static const char *constant_lane(char digit, bool as_float)
{
	return digit == '0' ? "0" : as_float ? "1" : "IL_FLOAT_ONE";
}

static void put_swizzle(FILE *out, const char *name, const char *lanes, bool as_float)
{
	if (!memcmp(lanes, LANE_NAMES, IL_LANES))
		return;
	fprintf(out, " %s = (%s){", name, as_float ? FLOATS : INTEGERS);
	for (int lane = 0; lane < IL_LANES; lane++) {
		if (is_constant_lane(lanes[lane]))
			fprintf(out, " %s,", constant_lane(lanes[lane], as_float));
		else
			fprintf(out, " %s.%c,", name, lanes[lane]);
	}
	fputs(" };", out);
}

static void put_modifiers(FILE *out, const char *name, const struct operand *operand)
{
	const unsigned int modifiers = operand->modifiers;

	if (modifiers & BIT(MODIFIER_INVERT))
		fprintf(out, " %s = 1.0f - %s;", name, name);
	if (modifiers & BIT(MODIFIER_BIAS))
		fprintf(out, " %s -= 0.5f;", name);
	if (modifiers & BIT(MODIFIER_X2))
		fprintf(out, " %s *= 2.0f;", name);
	if (modifiers & BIT(MODIFIER_SIGN))
		fprintf(out, " %s = il_sign(%s);", name, name);
	if (modifiers & BIT(MODIFIER_DIVCOMP))
		fprintf(out, " %s.%.*s /= %s.%c;", name, operand->divisor_lane, LANE_NAMES, name,
			LANE_NAMES[operand->divisor_lane]);
	if (modifiers & BIT(MODIFIER_ABS))
		fprintf(out, " %s = il_abs(%s);", name, name);
	for (int lane = 0; lane < IL_LANES; lane++) {
		if (operand->negated_lanes & BIT(lane))
			fprintf(out, " %s[%d] = -%s[%d];", name, lane, name, lane);
	}
}

/* Defines the variable a, b, c or d. */
static void put_source(FILE *out, const struct accel_il *code, int position, enum operand_kind kind,
		       const struct operand *operand)
{
	const bool as_float = kind == OPERAND_FLOAT || kind == OPERAND_BITS;
	const char *type = as_float ? FLOATS : INTEGERS;
	const char letter = (char)('a' + position);
	/* A double's lanes come first, under another name. */
	const char name[] = { letter, kind == OPERAND_DOUBLE ? '_' : '\0', '\0' };

	fprintf(out, " %s %s = (%s)", type, name, type);
	put_read(out, code, operand);
	fputc(';', out);
	put_swizzle(out, name, operand->lanes, as_float);
	if (kind == OPERAND_DOUBLE)
		fprintf(out, " double %c = %s%s(((double2)%s).x);", letter,
			operand->negated_lanes & BIT(LANE_Y) ? "-" : "",
			operand->modifiers & BIT(MODIFIER_ABS) ? "il_abs" : "", name);
	else
		put_modifiers(out, name, operand);
}

static void put_fields(FILE *out, const struct accel_il *code,
		       const struct instruction *instruction)
{
	for (int id = 0; id < FIELD_COUNT; id++) {
		if (!(opcode_fields(instruction->opcode) & BIT(id)) || !fields[id].variable)
			continue;
		if (fields[id].kind == KIND_FLOAT)
			fprintf(out, " const float %s = ((float4)(uint4)%#xU).x;",
				fields[id].variable, field_value(instruction, id).bits);
		else
			fprintf(out, " const int %s = %d;", fields[id].variable,
				instruction->fields[id]);
	}
	if (has_field(instruction, FIELD_RESOURCE)) {
		const struct reg input = { FILE_INPUT, instruction->fields[FIELD_RESOURCE] };
		const struct instruction *declaration = declaration_of(code, input);

		fprintf(out, " const bool has_rows = %d, unnorm = %d;", input_has_rows(declaration),
			input_is_in_texels(declaration));
		fputs(" const struct il_binding *input = ", out);
		lower_binding(out, code, input);
		fputc(';', out);
	}
}

static void put_inputs(FILE *out, const struct accel_il *code,
		       const struct instruction *instruction)
{
	const char *signature = instruction->opcode->signature;
	int position = 0;

	put_fields(out, code, instruction);
	for (size_t i = 0; signature[i]; i++) {
		if (is_source(signature[i]))
			put_source(out, code, position++, signature[i], &instruction->operands[i]);
	}
}

/* Defines `result`, and `mask` for the lanes to write. Returns the lanes that may be written. */
static unsigned int put_result(FILE *out, const struct accel_il *code,
			       const struct instruction *instruction)
{
	const struct opcode *opcode = instruction->opcode;
	const bool as_float = opcode->result == OPERAND_FLOAT;
	const char *type = as_float ? FLOATS : INTEGERS, *lanes = instruction->operands[0].lanes;
	unsigned int computed = 0, constant = 0;
	struct counted_access access;

	fprintf(out, " %s result = (%s)%s(", type, type,
		opcode->result == OPERAND_DOUBLE ? "(double2)" : "");
	if (find_counted_load(code, instruction, &access))
		put_unchecked_read(out, code, access);
	fprintf(out, "%s);", opcode->value);
	if (has_field(instruction, FIELD_SHIFT)) {
		const char *shift = fields[FIELD_SHIFT].choices[instruction->fields[FIELD_SHIFT]];

		fprintf(out, " result %c= %c.0f;", shift[0] == 'x' ? '*' : '/', shift[1]);
	}
	if (has_field(instruction, FIELD_SAT))
		fputs(" result = il_saturate(result);", out);

	for (int lane = 0; lane < IL_LANES; lane++) {
		if (is_constant_lane(lanes[lane])) {
			fprintf(out, " result[%d] = %s;", lane,
				constant_lane(lanes[lane], as_float));
			constant |= BIT(lane);
		} else if (lanes[lane] != '_') {
			computed |= BIT(lane) & ~opcode->kept_lanes;
		}
	}
	if (opcode->condition)
		fprintf(out, " const unsigned int mask = %u | (%u & il_mask(%s));", constant,
			computed, opcode->condition);
	else
		fprintf(out, " const unsigned int mask = %u;", constant | computed);
	return constant | computed;
}

static void put_register_write(FILE *out, const struct accel_il *code, struct reg reg,
			       unsigned int mask, bool is_conditional)
{
	const char *type = reg.file == FILE_TEMPORARY ? temporary_type(code, reg.number) : INTEGERS;
	const struct reg_name name = reg_name(reg);
	char lanes[IL_LANES + 1] = "";

	for (int lane = 0; lane < IL_LANES; lane++) {
		if (mask & BIT(lane))
			lanes[strlen(lanes)] = LANE_NAMES[lane];
	}
	if (is_conditional)
		fprintf(out, " t->%s = (%s)il_merge((uint4)t->%s, (uint4)result, mask);", name.text,
			type, name.text);
	else if (mask == ALL_LANES)
		fprintf(out, " t->%s = (%s)result;", name.text, type);
	else if (mask)
		fprintf(out, " t->%s.%s = ((%s)result).%s;", name.text, lanes, type, lanes);
	if (reg.file == FILE_OUTPUT)
		fprintf(out, " t->%s_written |= mask;", name.text);
}

static void put_write(FILE *out, const struct accel_il *code, const struct instruction *instruction,
		      const struct operand *destination)
{
	const unsigned int mask = put_result(out, code, instruction);
	struct counted_access access;

	if (find_counted_element(destination, &access)) {
		fputs(" if (IL_IN_RANGE) il_store_lanes(", out);
		put_unchecked(out, code, access);
		fputs(", (uint4)result, mask); else", out);
	}
	switch (destination->reg.file) {
	case FILE_GLOBAL:
	case FILE_ARRAY:
		fputs(destination->reg.file == FILE_ARRAY ? " il_array_write(" : " il_write(", out);
		put_element(out, code, destination);
		break;
	case FILE_SHARED:
		fprintf(out, " il_store_lanes(&shared[t->vTid.w * LDS_SLOTS + %d]",
			instruction->fields[FIELD_LDS_OFFSET] / IL_LANES);
		break;
	default:
		put_register_write(out, code, destination->reg, mask,
				   instruction->opcode->condition);
		return;
	}
	fputs(", (uint4)result, mask);", out);
}

static void put_transpose(FILE *out, const struct accel_il *code,
			  const struct instruction *instruction)
{
	struct operand destination = instruction->operands[0], source = instruction->operands[1];

	for (int row = 0; row < IL_LANES; row++, source.reg.number++)
		put_source(out, code, row, OPERAND_FLOAT, &source);
	for (int row = 0; row < IL_LANES; row++, destination.reg.number++) {
		fprintf(out, " { const int row = %d;", row);
		put_write(out, code, instruction, &destination);
		fputs(" }", out);
	}
}

void lower_value(FILE *out, const struct accel_il *code, const struct instruction *instruction)
{
	fputs("({", out);
	put_inputs(out, code, instruction);
	fprintf(out, " %s; })", instruction->opcode->value);
}

static void put_statement(FILE *out, const struct accel_il *code,
			  const struct instruction *instruction)
{
	const struct opcode *opcode = instruction->opcode;

	for (const char *next = opcode->statement; *next; next++) {
		if (*next != '@')
			fputc(*next, out);
		else if (opcode->value)
			lower_value(out, code, instruction);
		else
			fprintf(out, "%u", (uint32_t)instruction->operands[0].number);
	}
}

static void put_instruction(FILE *out, const struct accel_il *code,
			    const struct instruction *instruction)
{
	const struct opcode *opcode = instruction->opcode;

	if (opcode->statement) {
		put_statement(out, code, instruction);
		return;
	}
	fputc('{', out);
	if (opcode->role == ROLE_TRANSPOSE) {
		put_transpose(out, code, instruction);
	} else {
		put_inputs(out, code, instruction);
		put_write(out, code, instruction, &instruction->operands[0]);
	}
	fputs(" }", out);
}

void lower_line(FILE *out, const struct accel_il *code, size_t number)
{
	const struct instruction *instruction = instruction_at(code, number);

	if (!instruction->opcode->value && !instruction->opcode->statement)
		return;
	fprintf(out, "\t// %zu: ", number);
	print_instruction(out, instruction);
	fputs("\n\t", out);
	put_instruction(out, code, instruction);
	fputc('\n', out);
}
