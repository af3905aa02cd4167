// SPDX-License-Identifier: MIT
/* Recording what an instruction declares, and checking that the registers it uses are valid. */
#include "code.h"

#define WRITABLE_FILES (BIT(FILE_TEMPORARY) | BIT(FILE_OUTPUT) | BIT(FILE_GLOBAL) | BIT(FILE_ARRAY))
#define READABLE_FILES (~BIT(FILE_SHARED))
#define INDEX_FILES                                                                        \
	(BIT(FILE_TEMPORARY) | BIT(FILE_LITERAL) | BIT(FILE_ADDRESS) | BIT(FILE_COUNTER) | \
	 BIT(FILE_POSITION) | BIT(FILE_THREAD))

bool input_has_rows(const struct instruction *declaration)
{
	return declaration->fields[FIELD_TYPE] == TYPE_2D;
}

bool input_is_in_texels(const struct instruction *declaration)
{
	return !has_field(declaration, FIELD_TYPE) || declaration->fields[FIELD_UNNORM];
}

enum format input_format(const struct instruction *declaration, enum lane lane)
{
	const enum field_id own = FIELD_FORMAT_X + lane;

	return declaration->fields[has_field(declaration, own) ? own : FIELD_FORMAT];
}

bool is_declared(const struct accel_il *code, struct reg reg)
{
	if (reg.file == FILE_LITERAL)
		return code->literals[reg.number].name.text[0];
	return code->declared[reg.file][reg.number].instruction;
}

static void record(struct accel_il *code, struct reg reg)
{
	struct declared *declared = &code->declared[reg.file][reg.number];

	declared->reg = reg;
	declared->instruction = code->count + 1;
	if (BIT(reg.file) & BOUND_FILES) {
		declared->slot = code->slot_count++;
		code->slots[declared->slot] = declared;
	}
}

static int check_size(struct accel_il *code, const struct operand *operand)
{
	if (operand->index.file || !operand->number)
		return fail(EINVAL, "the size of %s must be a number above zero",
			    reg_name(operand->reg).text);
	if (operand->number > ACCEL_IL_MAX_ELEMENTS)
		return fail(E2BIG, "%s can have at most %d elements", reg_name(operand->reg).text,
			    ACCEL_IL_MAX_ELEMENTS);
	if (operand->reg.file == FILE_ARRAY)
		code->array_elements += operand->number;
	if (code->array_elements > ACCEL_IL_MAX_ELEMENTS)
		return fail(E2BIG, "the indexed arrays can have at most %d elements in all",
			    ACCEL_IL_MAX_ELEMENTS);
	return 0;
}

static int declare(struct accel_il *code, const struct instruction *instruction)
{
	const struct operand *operands = instruction->operands;
	struct reg reg = operands[0].reg;
	uint32_t lanes[IL_LANES];

	if (has_field(instruction, FIELD_ID))
		reg = (struct reg){ FILE_INPUT, instruction->fields[FIELD_ID] };
	else if (!(BIT(reg.file) & instruction->opcode->files))
		return fail(EINVAL, "%s cannot declare %s", instruction->opcode->name,
			    reg_name(reg).text);
	if (is_declared(code, reg))
		return fail(EINVAL, "%s is declared already", reg_name(reg).text);

	if (reg.file == FILE_LITERAL) {
		for (int lane = 0; lane < IL_LANES; lane++)
			lanes[lane] = operands[1 + lane].number;
		literal_define(code, reg, lanes);
		return 0;
	}
	record(code, reg);
	return BIT(reg.file) & INDEXED_FILES ? check_size(code, operands) : 0;
}

static int declare_group(struct accel_il *code, const struct instruction *instruction)
{
	const int64_t width = instruction->operands[0].number;
	const int64_t height = instruction->operands[1].number;

	if (code->group_is_fixed)
		return fail(EINVAL, "the size of a group is declared or used already");
	if (width < 1 || height < 1 || width * height > ACCEL_MAX_BLOCK_THREADS)
		return fail(width < 1 || height < 1 ? EINVAL : E2BIG,
			    "a group has from 1 to %d threads", ACCEL_MAX_BLOCK_THREADS);
	code->group = ACCEL_2D(width, height);
	code->group_is_fixed = true;
	return 0;
}

static int declare_lds(struct accel_il *code, int32_t lanes)
{
	if (code->lds_is_fixed)
		return fail(EINVAL, "the size of shared memory is declared or used already");
	if (lanes < IL_LANES || lanes > MAX_LDS_LANES || lanes % IL_LANES)
		return fail(lanes > MAX_LDS_LANES ? E2BIG : EINVAL,
			    "a thread's shared memory is a multiple of %d lanes, up to %d",
			    IL_LANES, MAX_LDS_LANES);
	code->lds_lanes = lanes;
	code->lds_is_fixed = true;
	return 0;
}

static int use_group(struct accel_il *code, const struct instruction *instruction)
{
	const unsigned int offset = instruction->fields[FIELD_LDS_OFFSET];

	if (offset % IL_LANES || offset >= code->lds_lanes)
		return fail(EINVAL,
			    "the offset %u is not a multiple of %d below the thread's %u lanes",
			    offset, IL_LANES, code->lds_lanes);
	code->uses_groups = code->group_is_fixed = true;
	code->lds_is_fixed |= instruction->opcode->result != 0;
	return 0;
}

static int use_temporary(struct accel_il *code, struct reg reg, enum operand_kind kind)
{
	struct temporary *temporary = &code->temporaries[reg.number];

	if (temporary->state == REGISTER_RELEASED)
		return fail(EINVAL, "%s has been released", temporary->name.text);
	if (temporary->state == REGISTER_FREE)
		temporary->state = REGISTER_NAMED;
	if (kind != OPERAND_BITS)
		temporary->float_bias += kind == OPERAND_FLOAT ? 1 : -1;
	return 0;
}

static int use(struct accel_il *code, struct reg reg, enum operand_kind kind)
{
	if (files[reg.file].declaration && !is_declared(code, reg))
		return fail(EINVAL, "%s is not declared: it needs %s", reg_name(reg).text,
			    files[reg.file].declaration);
	if (BIT(reg.file) & (INDEXED_FILES | BIT(FILE_INPUT)))
		code->accesses++;
	if (reg.file == FILE_GLOBAL && !is_declared(code, reg))
		record(code, reg);
	if (reg.file == FILE_THREAD)
		code->uses_groups = code->group_is_fixed = true;
	return reg.file == FILE_TEMPORARY ? use_temporary(code, reg, kind) : 0;
}

static int use_index(struct accel_il *code, const struct operand *operand)
{
	int32_t size;

	if (operand->index.file && !(BIT(operand->index.file) & INDEX_FILES))
		return fail(EINVAL, "%s cannot be an index", reg_name(operand->index).text);
	if (operand->index.file)
		return use(code, operand->index, OPERAND_INTEGER);
	if (operand->reg.file == FILE_GLOBAL)
		return 0;
	size = declaration_of(code, operand->reg)->operands[0].number;
	if (operand->number >= size)
		return fail(EINVAL, "the index %d is outside the %d elements of %s",
			    operand->number, size, reg_name(operand->reg).text);
	return 0;
}

static int use_matrix(struct accel_il *code, struct reg reg)
{
	const struct temporary *first;
	int ret = 0;

	if (reg.file != FILE_TEMPORARY || reg.number + IL_LANES > ACCEL_IL_MAX_REGISTERS)
		return fail(EINVAL, "%s is not the first of four temporaries", reg_name(reg).text);
	first = &code->temporaries[reg.number];
	for (int row = 0; !ret && row < IL_LANES; row++) {
		const bool is_held = first[row].state == REGISTER_HELD;

		ret = use(code, (struct reg){ FILE_TEMPORARY, reg.number + row }, OPERAND_BITS);
		if (!ret && (is_held ? first[row].acquired_with != reg.number :
				       first->state == REGISTER_HELD))
			ret = fail(EINVAL, "%s and the next three were not acquired as a matrix",
				   reg_name(reg).text);
	}
	return ret;
}

static int use_operand(struct accel_il *code, const struct opcode *opcode, enum operand_kind kind,
		       const struct operand *operand)
{
	const bool writes = kind == OPERAND_DESTINATION;
	const uint32_t allowed = writes ? opcode->files ?: WRITABLE_FILES : READABLE_FILES;
	int ret;

	if (!(BIT(operand->reg.file) & allowed))
		return fail(EINVAL, "%s cannot %s %s", opcode->name, writes ? "write" : "read",
			    reg_name(operand->reg).text);
	if (opcode->role == ROLE_TRANSPOSE)
		return use_matrix(code, operand->reg);
	/* A float result may be a plain move of bits, so it does not count as a float use. */
	if (writes)
		kind = opcode->result == OPERAND_FLOAT ? OPERAND_BITS : opcode->result;
	ret = use(code, operand->reg, kind);
	if (!ret && BIT(operand->reg.file) & INDEXED_FILES)
		ret = use_index(code, operand);
	return ret;
}

int check_registers(struct accel_il *code, const struct instruction *instruction)
{
	const struct opcode *opcode = instruction->opcode;
	int ret = 0;

	if (opcode->role == ROLE_DECLARE)
		return declare(code, instruction);
	if (opcode->role == ROLE_GROUP_SIZE)
		return declare_group(code, instruction);
	if (opcode->role == ROLE_LDS_SIZE)
		return declare_lds(code, instruction->operands[0].number);

	if (opcode->role == ROLE_GROUP)
		ret = use_group(code, instruction);
	if (has_field(instruction, FIELD_RESOURCE))
		ret = use(code, (struct reg){ FILE_INPUT, instruction->fields[FIELD_RESOURCE] },
			  OPERAND_BITS);
	for (size_t i = 0; !ret && opcode->signature[i]; i++) {
		if (opcode->signature[i] != OPERAND_NUMBER)
			ret = use_operand(code, opcode, opcode->signature[i],
					  &instruction->operands[i]);
	}
	return ret;
}
