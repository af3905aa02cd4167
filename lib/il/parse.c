// SPDX-License-Identifier: MIT
/* Reading an instruction: its name, its fields and its list of operands. */
#include <string.h>

#include "code.h"
#include "scan.h"

#define NAME_ENDS "_(), \t"

static bool scan_choice(const char **text, const struct field *field, int32_t *value)
{
	for (int32_t choice = 0; field->choices[choice]; choice++) {
		if (scan_word(text, field->choices[choice])) {
			*value = choice;
			return true;
		}
	}
	return false;
}

static int fail_choice(const char *text, const struct field *field)
{
	char expected[128] = "one of";

	for (const char *const *choice = field->choices; *choice; choice++) {
		const size_t used = strlen(expected);

		snprintf(expected + used, sizeof(expected) - used, " %s", *choice);
	}
	return scan_fail(text, expected);
}

static int parse_value(const char **text, struct instruction *instruction, enum field_id id)
{
	const struct field *field = &fields[id];
	int32_t *value = &instruction->fields[id];

	instruction->given_fields |= BIT(id);
	scan_space(text);
	switch (field->kind) {
	case KIND_INTEGER:
		return scan_integer(text, field->minimum, field->maximum, value);
	case KIND_FLOAT:
		return scan_lane(text, OPERAND_FLOAT, (uint32_t *)value);
	case KIND_IMPORT:
		if (strspn(*text, "01-*") != IL_LANES)
			return scan_fail(*text, "one of 0, 1, - and * for each lane");
		memcpy(value, *text, IL_LANES);
		*text += IL_LANES;
		return 0;
	default:
		return scan_choice(text, field, value) ? 0 : fail_choice(*text, field);
	}
}

static int parse_values(const char **text, struct instruction *instruction, enum field_id id)
{
	int ret = scan_expect(text, '(') ?: parse_value(text, instruction, id);

	for (int next = id + 1; !ret && continues_field(next) && scan_char(text, ','); next++)
		ret = parse_value(text, instruction, next);
	return ret ?: scan_expect(text, ')');
}

static bool scan_name(const char **text, enum field_id id)
{
	/* Text that was written for other assemblers has these names for an offset. */
	return scan_word(text, fields[id].name) ||
	       (id == FIELD_OFFSET_X &&
		(scan_word(text, "aoffimmi") || scan_word(text, "aoffinmi")));
}

static int parse_field(const char **text, struct instruction *instruction)
{
	const uint32_t allowed = opcode_fields(instruction->opcode);

	for (int id = 0; id < FIELD_COUNT; id++) {
		const struct field *field = &fields[id];
		int32_t value = 1;

		if (!(allowed & BIT(id)) || !field->name)
			continue;
		if (field->kind == KIND_SUFFIX ? !scan_choice(text, field, &value) :
						 !scan_name(text, id))
			continue;
		if (has_field(instruction, id))
			return fail(EINVAL, "the %s is given twice", field->name);
		if (field->kind != KIND_FLAG && field->kind != KIND_SUFFIX)
			return parse_values(text, instruction, id);
		instruction->given_fields |= BIT(id);
		instruction->fields[id] = value;
		return 0;
	}
	return fail(EINVAL, "%s takes no '_%.*s'", instruction->opcode->name,
		    (int)strcspn(*text, NAME_ENDS), *text);
}

/* A shift or saturation is arithmetic, so the operand is then a float, not just bits. */
static enum operand_kind kind_of(const struct instruction *instruction, size_t operand)
{
	const enum operand_kind kind = (unsigned char)instruction->opcode->signature[operand];

	if (kind == OPERAND_BITS &&
	    (has_field(instruction, FIELD_SHIFT) || has_field(instruction, FIELD_SAT)))
		return OPERAND_FLOAT;
	return kind;
}

static int parse_operands(struct accel_il *code, const char *text, struct instruction *instruction)
{
	const struct opcode *opcode = instruction->opcode;
	const size_t count = strlen(opcode->signature);

	for (size_t i = 0; i < count; i++) {
		int ret = 0;

		if (!*text && i == 1 && opcode->role == ROLE_GROUP_SIZE) {
			instruction->operands[i].number = 1;
			return 0;
		}
		if (!*text)
			return fail(EINVAL, "%s takes %zu operands, not %zu", opcode->name, count,
				    i);
		if (i)
			ret = scan_expect(&text, ',');
		if (!ret)
			ret = parse_operand(code, &text, kind_of(instruction, i),
					    &instruction->operands[i]);
		if (ret)
			return ret;
	}
	if (*text && (!count || scan_char(&text, ',')))
		return fail(EINVAL, "%s takes only %zu operands", opcode->name, count);
	return *text ? scan_fail(text, "nothing more") : 0;
}

int parse_instruction(struct accel_il *code, const char *text, struct instruction *instruction)
{
	uint32_t missing;

	instruction->opcode = opcode_find(text);
	if (!instruction->opcode)
		return fail(EINVAL, "there is no instruction '%.*s'", (int)strcspn(text, "( \t"),
			    text);
	text += strlen(instruction->opcode->name);
	while (*text == '_') {
		int ret;

		text++;
		ret = parse_field(&text, instruction);
		if (ret)
			return ret;
	}
	missing = instruction->opcode->required_fields & ~instruction->given_fields;
	if (missing)
		return fail(EINVAL, "%s needs the field _%s", instruction->opcode->name,
			    fields[__builtin_ctz(missing)].name);
	return parse_operands(code, text, instruction);
}
