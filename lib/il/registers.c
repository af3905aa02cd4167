// SPDX-License-Identifier: MIT
/* Registers' names, and handing out temporaries and literals. */
#include <string.h>

#include "code.h"
#include "scan.h"

/* Returned in place of a name after a failure. Not NULL, since callers pass it to "%s". */
#define NO_NAME "?"

const struct file files[FILE_COUNT] = {
	[FILE_TEMPORARY] = { "r", ACCEL_IL_MAX_REGISTERS, NULL },
	[FILE_LITERAL] = { "l", ACCEL_IL_MAX_REGISTERS, "dcl_literal" },
	[FILE_ADDRESS] = { "a", 1, NULL },
	[FILE_COUNTER] = { "aL", 0, NULL },
	[FILE_WINDOW] = { "vWinCoord", 1, "dclpi" },
	[FILE_V] = { "v", 1, "dcl_input" },
	[FILE_POSITION] = { "vaTid", 0, NULL },
	[FILE_THREAD] = { "vTid", 0, NULL },
	[FILE_INPUT] = { "i", ACCEL_IL_MAX_BINDINGS, "dcl_resource" },
	[FILE_OUTPUT] = { "o", ACCEL_IL_MAX_BINDINGS, "dcl_output" },
	[FILE_CONSTANT] = { "cb", ACCEL_IL_MAX_BINDINGS, "dcl_cb" },
	[FILE_GLOBAL] = { "g", 0, NULL },
	[FILE_ARRAY] = { "x", ACCEL_IL_MAX_BINDINGS, "dcl_indexed_temp_array" },
	[FILE_SHARED] = { "mem", 0, NULL },
};

const char *const modifier_names[MODIFIER_COUNT] = {
	[MODIFIER_INVERT] = "invert", [MODIFIER_BIAS] = "bias",	      [MODIFIER_X2] = "x2",
	[MODIFIER_SIGN] = "sign",     [MODIFIER_DIVCOMP] = "divcomp", [MODIFIER_ABS] = "abs",
	[MODIFIER_NEG] = "neg",
};

struct reg_name reg_name(struct reg reg)
{
	const struct file *file = &files[reg.file];
	struct reg_name name;

	if (file->count)
		snprintf(name.text, sizeof(name.text), "%s%u", file->name, reg.number);
	else
		snprintf(name.text, sizeof(name.text), "%s", file->name);
	return name;
}

static int fail_exhausted(const char *what)
{
	return fail(E2BIG, "all %d %s that the library can pick are in use",
		    ACCEL_IL_MAX_REGISTERS - ACCEL_IL_FIRST_ACQUIRED, what);
}

static bool is_available(const struct temporary *temporary)
{
	return temporary->state == REGISTER_FREE || temporary->state == REGISTER_RELEASED;
}

static void mark_held(struct accel_il *code, uint16_t first, int count, const char **names)
{
	for (int row = 0; row < count; row++) {
		struct temporary *temporary = &code->temporaries[first + row];

		if (temporary->state == REGISTER_FREE)
			temporary->name = reg_name((struct reg){ FILE_TEMPORARY, first + row });
		temporary->state = REGISTER_HELD;
		temporary->acquired_with = first;
		names[row] = temporary->name.text;
	}
}

static int acquire(struct accel_il *code, int count, const char **names)
{
	int ret, run = 0;

	for (int row = 0; row < count; row++)
		names[row] = NO_NAME;
	ret = code_enter(code);
	if (ret)
		return ret;
	for (uint16_t number = ACCEL_IL_FIRST_ACQUIRED; number < ACCEL_IL_MAX_REGISTERS; number++) {
		run = is_available(&code->temporaries[number]) ? run + 1 : 0;
		if (run == count) {
			mark_held(code, number + 1 - count, count, names);
			return code_leave(code, 0);
		}
	}
	return code_leave_sticky(code, fail_exhausted("temporaries"));
}

const char *accel_il_acquire(struct accel_il *code)
{
	const char *name;

	acquire(code, 1, &name);
	return name;
}

int accel_il_acquire_matrix(struct accel_il *code, const char *rows[IL_LANES])
{
	return rows ? acquire(code, IL_LANES, rows) : fail_null(rows);
}

static int release(struct accel_il *code, const char *name)
{
	struct reg reg;

	if (!name)
		return fail(EINVAL, "the name of the register to release is NULL");
	if (scan_whole_register(name, &reg) || reg.file != FILE_TEMPORARY ||
	    code->temporaries[reg.number].state != REGISTER_HELD)
		return fail(EINVAL,
			    "after instruction %zu: cannot release %.40s, which is not held",
			    code->count, name);
	code->temporaries[reg.number].state = REGISTER_RELEASED;
	return 0;
}

int accel_il_release(struct accel_il *code, const char *name)
{
	return code_enter(code) ?: code_leave_sticky(code, release(code, name));
}

void literal_define(struct accel_il *code, struct reg reg, const uint32_t *lanes)
{
	struct literal *literal = &code->literals[reg.number];

	literal->name = reg_name(reg);
	memcpy(literal->lanes, lanes, sizeof(literal->lanes));
}

int literal_intern(struct accel_il *code, const uint32_t *lanes, struct reg *reg)
{
	for (uint16_t number = ACCEL_IL_FIRST_ACQUIRED; number < ACCEL_IL_MAX_REGISTERS; number++) {
		const struct literal *literal = &code->literals[number];

		*reg = (struct reg){ FILE_LITERAL, number };
		if (!literal->name.text[0])
			literal_define(code, *reg, lanes);
		if (!memcmp(literal->lanes, lanes, sizeof(literal->lanes)))
			return 0;
	}
	return fail_exhausted("literals");
}

const char *accel_il_literal_int(struct accel_il *code, uint32_t x, uint32_t y, uint32_t z,
				 uint32_t w)
{
	const uint32_t lanes[] = { x, y, z, w };
	struct reg reg;

	if (code_enter(code) || code_leave_sticky(code, literal_intern(code, lanes, &reg)))
		return NO_NAME;
	return code->literals[reg.number].name.text;
}

static uint32_t bits_of(float real)
{
	return (union lane_value){ .real = real }.bits;
}

const char *accel_il_literal_float(struct accel_il *code, float x, float y, float z, float w)
{
	return accel_il_literal_int(code, bits_of(x), bits_of(y), bits_of(z), bits_of(w));
}
