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
	uint16_t acquired_with; /* while held: the first register of the set acquired together */
	int float_bias; /* uses as floats, minus other uses */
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
	/*
	 * The stream holds no reference: each run looks the buffer up again, in case it is freed.
	 */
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
	/* Numbers are parsed and printed in the C locale, whatever the caller's. */
	locale_t c_locale, callers_locale;
	int error;
	char error_message[1024];

	struct instruction *instructions;
	size_t count, capacity;
	char *source; /* the lowered C, or NULL until it is needed */

	struct temporary temporaries[ACCEL_IL_MAX_REGISTERS];
	struct literal literals[ACCEL_IL_MAX_REGISTERS];
	struct declared declared[FILE_COUNT][ACCEL_IL_MAX_BINDINGS];
	const struct declared *slots[MAX_SLOTS];
	unsigned int slot_count, array_elements;
	unsigned int accesses; /* how many operands access a buffer or an array */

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
/* Takes the lock. Fails, without the lock, if code is NULL or has a sticky error. */
int code_enter(struct accel_il *code);
/*
 * Both drop the lock and return the result, which code_leave_sticky() also makes the sticky error.
 */
int code_leave(struct accel_il *code, int result);
int code_leave_sticky(struct accel_il *code, int result);
/* Closes a FILE from open_memstream(), and frees its text if any of it is missing. */
int close_memstream(FILE *file, char **text);

/* registers.c */
int literal_intern(struct accel_il *code, const uint32_t *lanes, struct reg *reg);
void literal_define(struct accel_il *code, struct reg reg, const uint32_t *lanes);

/* parse.c */
int parse_instruction(struct accel_il *code, const char *text, struct instruction *instruction);

/* parse_operand.c. An immediate gets a literal register. */
int parse_operand(struct accel_il *code, const char **text, enum operand_kind kind,
		  struct operand *operand);

/* check_registers.c. Records what a new instruction declares, and checks what it uses. */
int check_registers(struct accel_il *code, const struct instruction *instruction);
bool is_declared(const struct accel_il *code, struct reg reg);
/* The input's shape and formats. */
bool input_has_rows(const struct instruction *declaration);
bool input_is_in_texels(const struct instruction *declaration);
enum format input_format(const struct instruction *declaration, enum lane lane);

/* check_flow.c */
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
size_t lower_versioned_loop(FILE *out, const struct accel_il *code, size_t first);

/* bind.c */
int describe_binding(const struct accel_il *code, const struct declared *memory,
		     struct accel_device *device, struct il_binding *binding);

#endif
