// SPDX-License-Identifier: MIT
/* A whole stream as device C: a thread's state, the functions, and the kernel around them. */
#include <string.h>

#include "code.h"
#include "prelude.h"

#define BLOCK_INSTRUCTIONS 256

static void put_memories(FILE *out, const struct accel_il *code)
{
	fprintf(out, "struct arguments { struct il_binding bindings[%u]; };\n",
		code->slot_count ?: 1);
	if (code->uses_groups)
		fprintf(out,
			"enum { GROUP_THREADS = %zu, LDS_SLOTS = %u };\n"
			"ACCEL_SHARED uint4 shared[GROUP_THREADS * LDS_SLOTS];\n",
			code->group.x * code->group.y, code->lds_lanes / IL_LANES);

	/* Kept out of struct thread, or indexing would force all the registers into memory. */
	fputs("struct arrays {\n", out);
	for (struct reg reg = { FILE_ARRAY, 0 }; reg.number < ACCEL_IL_MAX_BINDINGS; reg.number++) {
		if (is_declared(code, reg))
			fprintf(out, "\tuint4 %s[%d];\n", reg_name(reg).text,
				declaration_of(code, reg)->operands[0].number);
	}
	fputs("};\n", out);
}

static void put_thread(FILE *out, const struct accel_il *code)
{
	fputs("struct thread {\n"
	      "\tconst struct il_binding *bindings;\n"
	      "\tstruct arrays *arrays;\n"
	      "\tuint4 vaTid, vTid, a0;\n",
	      out);
	for (struct reg reg = { FILE_OUTPUT, 0 }; reg.number < ACCEL_IL_MAX_BINDINGS;
	     reg.number++) {
		const struct reg_name name = reg_name(reg);

		if (is_declared(code, reg))
			fprintf(out, "\tuint4 %s;\n\tunsigned int %s_written;\n", name.text,
				name.text);
	}
	for (unsigned int number = 0; number < ACCEL_IL_MAX_REGISTERS; number++) {
		if (code->temporaries[number].state != REGISTER_FREE)
			fprintf(out, "\t%s r%u;\n", temporary_type(code, number), number);
	}
	fputs("};\n", out);
}

/* Writes either the instructions inside functions, or those of the main code. */
static void put_instructions(FILE *out, const struct accel_il *code, bool of_functions)
{
	bool in_function = false;

	for (size_t number = 1; number <= code->count; number++) {
		const struct opcode *opcode = instruction_at(code, number)->opcode;

		in_function |= opcode->role == ROLE_FUNC;
		if (in_function == of_functions) {
			const size_t end = opcode->role == ROLE_LOOP ?
						   lower_versioned_loop(out, code, number) :
						   0;

			if (end)
				number = end;
			else
				lower_line(out, code, number);
			if (opcode->result && number % BLOCK_INSTRUCTIONS == 0)
				fputs("\tIL_SPLIT_BLOCK();\n", out);
		}
		in_function &= opcode->role != ROLE_ENDFUNC;
	}
}

/*
 * The main code is in the kernel itself. Behind a pointer, registers would stay in memory for long
 * enough that the compiler turned some floats into integers.
 */
static void put_kernel(FILE *out, const struct accel_il *code)
{
	fputs("ACCEL_KERNEL void " KERNEL_NAME "(const struct arguments arguments)\n"
	      "{\n"
	      "\tconst struct accel_dim3 at = accel_global_index(), in = accel_thread_index();\n"
	      "\tstruct arrays arrays = {};\n"
	      "\tstruct thread t[1] = { { arguments.bindings, &arrays, { at.x, at.y, 0, 0 },\n"
	      "\t\t\t\t { in.x, in.y, 0, accel_thread_rank() } } };\n"
	      "\n",
	      out);
	put_instructions(out, code, false);
	fputs("end:;\n", out);
	for (unsigned int slot = 0; slot < code->slot_count; slot++) {
		const struct reg reg = code->slots[slot]->reg;

		if (reg.file == FILE_OUTPUT)
			fprintf(out,
				"\til_write(&t->bindings[%u], il_element_at(&t->bindings[%u], at.x, "
				"at.y), t->o%u, t->o%u_written);\n",
				slot, slot, reg.number, reg.number);
	}
	fputs("}\n", out);
}

int lower(struct accel_il *code)
{
	size_t size;
	FILE *out;
	int ret;

	if (code->source)
		return 0;
	ret = check_complete(code);
	if (ret)
		return ret;
	out = open_memstream(&code->source, &size);
	if (!out)
		return fail_memory();

	fprintf(out, "#define IL_ACCESSES %u\n%s", code->accesses, PRELUDE);
	put_memories(out, code);
	put_thread(out, code);
	for (int number = 0; number < ACCEL_IL_MAX_FUNCTIONS; number++) {
		if (code->functions[number].defined_by)
			fprintf(out, "static void function%d(struct thread *t);\n", number);
	}
	put_instructions(out, code, true);
	put_kernel(out, code);
	fputs("#pragma clang attribute pop\n", out);
	return close_memstream(out, &code->source);
}

static int copy_source(const struct accel_il *code, char **source)
{
	*source = strdup(code->source);
	return *source ? 0 : fail_memory();
}

int accel_il_lower(struct accel_il *code, char **source)
{
	if (!source)
		return fail_null(source);
	return code_enter(code) ?: code_leave(code, lower(code) ?: copy_source(code, source));
}
