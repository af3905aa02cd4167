// SPDX-License-Identifier: MIT
/*
 * Loop versioning, for counted loops. The device runs a loop several times faster if it is one
 * straight block whose addresses advance evenly. So a short innermost loop gets a second copy, in
 * which the accesses that aL indexes have no checks, and a test before the loop chooses that copy
 * if no such access can be out of range.
 */
#include "code.h"

/* A longer loop gains too little to be worth compiling twice. */
#define MAX_COPIED_INSTRUCTIONS 128

bool find_counted_element(const struct operand *operand, struct counted_access *access)
{
	*access = (struct counted_access){ operand->reg, operand->number };
	return operand->index.file == FILE_COUNTER && BIT(operand->reg.file) & BOUND_FILES;
}

bool find_counted_load(const struct accel_il *code, const struct instruction *instruction,
		       struct counted_access *access)
{
	const struct operand *place = &instruction->operands[1];

	if (instruction->opcode->role != ROLE_LOAD)
		return false;
	*access = (struct counted_access){ { FILE_INPUT, instruction->fields[FIELD_RESOURCE] },
					   instruction->fields[FIELD_OFFSET_X] };
	return place->reg.file == FILE_COUNTER && !place->negated_lanes &&
	       !is_constant_lane(place->lanes[LANE_X]) &&
	       !input_has_rows(declaration_of(code, access->memory));
}

/* Returns the number of the loop's endloop, or zero if the loop is not worth versioning. */
static size_t find_end(const struct accel_il *code, size_t first)
{
	bool has_counted = false;

	for (size_t number = first + 1; number <= first + MAX_COPIED_INSTRUCTIONS; number++) {
		const struct instruction *instruction = instruction_at(code, number);
		struct counted_access access;

		if (instruction->opcode->role == ROLE_LOOP)
			break;
		if (instruction->depth == instruction_at(code, first)->depth)
			return has_counted ? number : 0;
		has_counted |= find_counted_load(code, instruction, &access);
		for (size_t i = 0; instruction->opcode->signature[i]; i++)
			has_counted |= find_counted_element(&instruction->operands[i], &access);
	}
	return 0;
}

static void put_range_test(FILE *out, const struct accel_il *code, struct counted_access access)
{
	fputs(" && il_loop_is_within(start, ", out);
	lower_binding(out, code, access.memory);
	fprintf(out, ", %dL, %d)", access.offset, access.memory.file == FILE_INPUT);
}

static void put_range_tests(FILE *out, const struct accel_il *code,
			    const struct instruction *instruction)
{
	struct counted_access access;

	if (find_counted_load(code, instruction, &access))
		put_range_test(out, code, access);
	for (size_t i = 0; instruction->opcode->signature[i]; i++) {
		if (find_counted_element(&instruction->operands[i], &access))
			put_range_test(out, code, access);
	}
}

static void put_copy(FILE *out, const struct accel_il *code, size_t first, size_t end)
{
	fputs("\tIL_LOOP(start) {\n", out);
	for (size_t number = first + 1; number <= end; number++)
		lower_line(out, code, number);
}

size_t lower_versioned_loop(FILE *out, const struct accel_il *code, size_t first)
{
	const size_t end = find_end(code, first);

	if (!end)
		return 0;
	/* Read once: another thread may change the source after the test. */
	fputs("\t{ const struct il_loop start = ", out);
	lower_value(out, code, instruction_at(code, first));
	fputs(";\n\tif (true", out);
	for (size_t number = first + 1; number < end; number++)
		put_range_tests(out, code, instruction_at(code, number));
	fputs(") {\n\tenum { IL_IN_RANGE = true };\n", out);
	put_copy(out, code, first, end);
	fputs("\t} else {\n", out);
	put_copy(out, code, first, end);
	fputs("\t} }\n", out);
	return end;
}
