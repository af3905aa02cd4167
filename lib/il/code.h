/* SPDX-License-Identifier: MIT */
/* An instruction stream. All of it is guarded by its lock, which code_enter() takes. */
#ifndef IL_CODE_H
#define IL_CODE_H

#include <errno.h>
#include <locale.h>
#include <pthread.h>

#include "instruction.h"

#define fail(code, ...) (accel_set_last_error(__VA_ARGS__), -(code))
#define fail_memory() fail(ENOMEM, "the host is out of memory")
#define fail_null(name) fail(EINVAL, "%s: '%s' is NULL", __func__, #name)

/* The inputs, the outputs, the constant buffers and g. */
#define MAX_SLOTS (3 * ACCEL_IL_MAX_BINDINGS + 1)

enum register_state {
	REGISTER_FREE,
	REGISTER_NAMED,
	REGISTER_HELD,
	REGISTER_RELEASED
};

struct temporary {
	struct reg_name name;
	enum register_state state;
	uint16_t acquired_with; /* while held: the first of those that were acquired together */
	int float_bias; /* uses as floats, less other uses */
};

struct literal {
	struct reg_name name; /* empty unless it is declared */
	uint32_t lanes[IL_LANES];
};

/* A register that instructions declare, or a caller binds. */
struct declared {
	struct reg reg;
	size_t instruction; /* the number of its declaration, or of g's first use; zero for none */
	unsigned int slot; /* among the kernel's bindings */
	/* Neither is a reference: a run finds the buffer again, if it still exists. */
	uint64_t buffer_address, buffer_id;
};

struct block {
	enum role role;
	size_t opened_by;
};

struct function {
	size_t defined_by, first_called_by;
	bool calls[ACCEL_IL_MAX_FUNCTIONS];
};

struct accel_il {
	pthread_mutex_t lock;
	/* Numbers in the text have points, whatever the caller's locale. */
	locale_t c_locale, callers_locale;
	int error;
	char error_message[1024];

	struct instruction *instructions;
	size_t count, capacity;
	char *source; /* what they lower to, or NULL until that is needed */

	struct temporary temporaries[ACCEL_IL_MAX_REGISTERS];
	struct literal literals[ACCEL_IL_MAX_REGISTERS];
	struct declared declared[FILE_COUNT][ACCEL_IL_MAX_BINDINGS];
	const struct declared *slots[MAX_SLOTS];
	unsigned int slot_count, array_elements;
	unsigned int accesses; /* to memories and arrays, in the text */

	struct accel_dim3 group;
	unsigned int lds_lanes;
	bool group_is_fixed, lds_is_fixed, uses_groups;

	struct block blocks[ACCEL_IL_MAX_NESTING];
	unsigned int depth;
	struct function functions[ACCEL_IL_MAX_FUNCTIONS];
};

/* Instructions are numbered from one. */
static inline const struct instruction *instruction_at(const struct accel_il *code, size_t number)
{
	return &code->instructions[number - 1];
}

static inline const struct instruction *declaration_of(const struct accel_il *code, struct reg reg)
{
	return instruction_at(code, code->declared[reg.file][reg.number].instruction);
}

/* code.c */
void code_lock(struct accel_il *code);
/* Takes the lock, unless it returns an error: the one that stuck, or that code is NULL. */
int code_enter(struct accel_il *code);
/* Both drop the lock and return the result, which the second makes stick. */
int code_leave(struct accel_il *code, int result);
int code_leave_sticking(struct accel_il *code, int result);
/* Closes a stream from open_memstream(), and frees its text if any of it is missing. */
int finish_text(FILE *file, char **text);

/* registers.c */
int literal_for(struct accel_il *code, const uint32_t *lanes, struct reg *reg);
void literal_define(struct accel_il *code, struct reg reg, const uint32_t *lanes);

/* parse.c */
int parse_instruction(struct accel_il *code, const char *text, struct instruction *instruction);

/* declarations.c: each is for the instruction that is about to be added. */
int check_registers(struct accel_il *code, const struct instruction *instruction);
bool is_declared(const struct accel_il *code, struct reg reg);
/* The input's shape and formats. */
bool input_has_rows(const struct instruction *declaration);
bool input_is_in_texels(const struct instruction *declaration);
enum format input_format(const struct instruction *declaration, enum lane lane);

/* flow.c */
int check_flow(struct accel_il *code, struct instruction *instruction);
int check_complete(const struct accel_il *code);

/* print.c */
void print_instruction(FILE *out, const struct instruction *instruction);

/* lower.c: sets code->source. */
#define KERNEL_NAME "instruction_stream"
int lower(struct accel_il *code);

/* lower_instruction.c */
void lower_line(FILE *out, const struct accel_il *code, size_t number);
void lower_value(FILE *out, const struct accel_il *code, const struct instruction *instruction);
void lower_binding(FILE *out, const struct accel_il *code, struct reg reg);
const char *temporary_type(const struct accel_il *code, unsigned int number);

/* lower_loop.c */

/* An access to element aL + offset of a bound memory. */
struct counted_access {
	struct reg memory;
	int32_t offset;
};

bool find_counted_element(const struct operand *operand, struct counted_access *access);
bool find_counted_load(const struct accel_il *code, const struct instruction *instruction,
		       struct counted_access *access);
/* Lowers a whole loop and returns its endloop's number, or else does nothing and returns zero. */
size_t lower_loop_twice(FILE *out, const struct accel_il *code, size_t first);

/* bind.c */
int describe_binding(const struct accel_il *code, const struct declared *memory,
		     struct accel_device *device, struct il_binding *binding);

#endif
