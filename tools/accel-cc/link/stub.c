// SPDX-License-Identifier: MIT
/*
 * A kernel's stubs. One moves each argument from the block to where the lp64d calling convention
 * puts it, and calls the kernel. Another runs that for a row of a block's threads. The two entries
 * run a group or a grid, and exit. The code is written directly, since assembling it would take
 * another run of clang.
 */
#include <accel/state.h>

#include "kernels.h"
#include "riscv.h"

#define ARGUMENT_REGISTERS 8
#define IMMEDIATE_LIMIT 2048
#define FUNCT3_UNSIGNED 4

/* Every thread copies its arguments, so blocks up to this size are copied without a call. */
#define INLINE_COPY_LIMIT 256
/* Bytes from a grid entry's auipc to its end: that, an addi, a fixed jump and the exit. */
#define GRID_ENTRY_TAIL (5 * sizeof(uint32_t))

/* What the stub keeps in its temporary registers. */
enum {
	BLOCK = T0,
	VALUE = T1,
	NEXT_SLOT = T2,
	SCRATCH = T3
};

/* One register's or stack slot's worth of an argument. */
struct piece {
	enum {
		TO_INTEGER,
		TO_FLOAT,
		TO_STACK
	} place;
	uint32_t index; /* of the register or slot */
	uint32_t offset; /* in the block */
	uint32_t size; /* zero for the address of the offset, rather than what is there */
	bool sign_extend;
};

struct call {
	GArray *pieces;
	unsigned int integers, floats, slots;
	bool takes_address;
};

struct stub {
	struct writer *writer;
	GByteArray *code;
	uint32_t start;
	unsigned int block; /* the register that points to the arguments */
	int32_t bias; /* of that, so that immediates reach all of a large block */
};

static void assign_integer(struct call *call, struct piece piece)
{
	piece.place = call->integers < ARGUMENT_REGISTERS ? TO_INTEGER : TO_STACK;
	piece.index = piece.place == TO_INTEGER ? call->integers++ : call->slots++;
	g_array_append_val(call->pieces, piece);
}

/* The floating-point convention applies only if all of the argument fits in registers. */
static bool assign_fields(struct call *call, const struct param *param)
{
	unsigned int floats = 0;

	for (unsigned int i = 0; i < param->field_count; i++)
		floats += param->fields[i].is_float;
	if (!floats || call->floats + floats > ARGUMENT_REGISTERS ||
	    call->integers + param->field_count - floats > ARGUMENT_REGISTERS)
		return false;

	for (unsigned int i = 0; i < param->field_count; i++) {
		const struct field *field = &param->fields[i];
		struct piece piece = {
			.place = field->is_float ? TO_FLOAT : TO_INTEGER,
			.index = field->is_float ? call->floats++ : call->integers++,
			.offset = param->offset + field->offset,
			.size = field->size,
		};

		g_array_append_val(call->pieces, piece);
	}
	return true;
}

static void assign(struct call *call, const struct param *param)
{
	if (assign_fields(call, param))
		return;
	if (param->needs_address || param->size > 2 * REGISTER_SIZE) {
		call->takes_address = true;
		assign_integer(call, (struct piece){ .offset = param->offset });
		return;
	}
	if (param->alignment == STACK_ALIGNMENT && param->size)
		call->slots = ALIGN_UP(call->slots, STACK_ALIGNMENT / REGISTER_SIZE);
	for (uint32_t done = 0; done < param->size; done += REGISTER_SIZE) {
		struct piece piece = {
			.offset = param->offset + done,
			.size = MIN(param->size - done, REGISTER_SIZE),
			/* 32-bit integers are sign-extended even if they are unsigned. */
			.sign_extend = param->is_signed || param->size == sizeof(uint32_t),
		};

		assign_integer(call, piece);
	}
}

static unsigned int load_width(uint32_t size)
{
	return g_bit_nth_msf(size, -1);
}

static void emit(struct stub *stub, uint32_t instruction)
{
	g_byte_array_append(stub->code, (const guint8 *)&instruction, sizeof(instruction));
}

static void emit_i(struct stub *stub, unsigned int opcode, unsigned int funct3, unsigned int rd,
		   unsigned int rs1, int32_t immediate)
{
	emit(stub, (uint32_t)immediate << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode);
}

static void emit_r(struct stub *stub, unsigned int opcode, unsigned int funct3, unsigned int funct7,
		   unsigned int rd, unsigned int rs1, unsigned int rs2)
{
	emit_i(stub, opcode, funct3, rd, rs1, funct7 << 5 | rs2);
}

static void emit_addi(struct stub *stub, unsigned int rd, unsigned int rs1, int32_t immediate)
{
	emit_i(stub, OP_IMM, FUNCT3_ADD, rd, rs1, immediate);
}

static void emit_constant(struct stub *stub, unsigned int rd, int32_t value)
{
	uint32_t upper = (value + IMMEDIATE_LIMIT) & -(2 * IMMEDIATE_LIMIT);

	emit(stub, upper | rd << 7 | OP_LUI);
	emit_addi(stub, rd, rd, value - upper);
}

static void emit_load_register(struct stub *stub, unsigned int rd, unsigned int base,
			       int32_t offset)
{
	emit_i(stub, OP_LOAD, load_width(REGISTER_SIZE), rd, base, offset);
}

static void emit_store_register(struct stub *stub, unsigned int rs, unsigned int base,
				uint32_t offset)
{
	emit_r(stub, OP_STORE, load_width(REGISTER_SIZE), offset / 32 % 128, offset % 32, base, rs);
}

/* The linker leaves this one two instructions long. */
static void emit_fixed_jump(struct stub *stub, unsigned int link, const char *symbol)
{
	writer_relocate(stub->writer, stub->code->len, R_RISCV_CALL_PLT, symbol, 0);
	emit(stub, SCRATCH << 7 | OP_AUIPC);
	emit_i(stub, OP_JALR, 0, link, SCRATCH, 0);
}

static void emit_jump(struct stub *stub, unsigned int link, const char *symbol)
{
	uint32_t offset = stub->code->len;

	emit_fixed_jump(stub, link, symbol);
	writer_relocate(stub->writer, offset, R_RISCV_RELAX, NULL, 0);
}

static void emit_reserve(struct stub *stub, uint32_t size)
{
	emit_constant(stub, SCRATCH, ALIGN_UP(size, STACK_ALIGNMENT));
	emit_r(stub, OP_REG, FUNCT3_ADD, FUNCT7_SUB, SP, SP, SCRATCH);
}

/* The block is read-only and shared, but a kernel may change an argument passed by address. */
static void emit_block_copy(struct stub *stub, const struct kernel *kernel)
{
	emit_reserve(stub, kernel->args_size);
	emit_constant(stub, SCRATCH, -(int32_t)kernel->args_alignment);
	emit_r(stub, OP_REG, FUNCT3_AND, 0, SP, SP, SCRATCH);
	emit_addi(stub, A1, A0, 0);
	emit_addi(stub, A0, SP, 0);
	if (kernel->args_size > INLINE_COPY_LIMIT) {
		emit_constant(stub, A2, kernel->args_size);
		emit_jump(stub, RA, "memcpy");
		return;
	}
	for (uint32_t offset = 0; offset < kernel->args_size; offset += REGISTER_SIZE) {
		emit_load_register(stub, VALUE, A1, offset);
		emit_store_register(stub, VALUE, A0, offset);
	}
}

static void emit_load(struct stub *stub, unsigned int rd, const struct piece *piece)
{
	int32_t offset = piece->offset - stub->bias;
	bool zero_extend = !piece->sign_extend && piece->size < REGISTER_SIZE;

	if (!piece->size) {
		emit_addi(stub, rd, stub->block, offset);
	} else if (!(piece->size & (piece->size - 1))) {
		emit_i(stub, OP_LOAD, load_width(piece->size) | (zero_extend ? FUNCT3_UNSIGNED : 0),
		       rd, stub->block, offset);
	} else {
		/* Byte by byte, since a wider load could run off the end of the block. */
		emit_addi(stub, rd, ZERO, 0);
		for (uint32_t i = piece->size; i--;) {
			emit_i(stub, OP_IMM, FUNCT3_SLL, rd, rd, 8);
			emit_i(stub, OP_LOAD, FUNCT3_UNSIGNED, SCRATCH, stub->block, offset + i);
			emit_r(stub, OP_REG, FUNCT3_OR, 0, rd, rd, SCRATCH);
		}
	}
}

static void emit_float_load(struct stub *stub, unsigned int rd, const struct piece *piece)
{
	if (piece->size >= sizeof(float)) {
		emit_i(stub, OP_LOAD_FP, load_width(piece->size), rd, stub->block,
		       piece->offset - stub->bias);
		return;
	}
	/* No instruction loads a half, which travels with all the bits above it set. */
	emit_load(stub, VALUE, piece);
	emit_constant(stub, SCRATCH, -(UINT16_MAX + 1));
	emit_r(stub, OP_REG, FUNCT3_OR, 0, VALUE, VALUE, SCRATCH);
	emit_r(stub, OP_FP, 0, FUNCT7_FMV_W_X, rd, VALUE, 0);
}

static void emit_pieces(struct stub *stub, const struct call *call)
{
	uint32_t slot = 0;

	if (call->slots) {
		emit_reserve(stub, call->slots * REGISTER_SIZE);
		emit_addi(stub, NEXT_SLOT, SP, 0);
	}
	for (guint i = 0; i < call->pieces->len; i++) {
		const struct piece *piece = &g_array_index(call->pieces, struct piece, i);

		switch (piece->place) {
		case TO_INTEGER:
			emit_load(stub, A0 + piece->index, piece);
			break;
		case TO_FLOAT:
			emit_float_load(stub, A0 + piece->index, piece);
			break;
		case TO_STACK:
			emit_addi(stub, NEXT_SLOT, NEXT_SLOT,
				  (piece->index - slot) * REGISTER_SIZE);
			slot = piece->index;
			emit_load(stub, VALUE, piece);
			emit_store_register(stub, VALUE, NEXT_SLOT, 0);
			break;
		}
	}
}

static void emit_unpacking(struct stub *stub, const struct kernel *kernel, const struct call *call)
{
	if (call->takes_address)
		emit_block_copy(stub, kernel);
	emit_addi(stub, BLOCK, A0, 0);
	for (; stub->bias + IMMEDIATE_LIMIT < (int32_t)kernel->args_size;
	     stub->bias += IMMEDIATE_LIMIT / 2)
		emit_addi(stub, BLOCK, BLOCK, IMMEDIATE_LIMIT / 2);
	emit_pieces(stub, call);
}

/* A function of the argument block. Where it can, it ends in a jump, which is translated as one. */
static void emit_kernel_call(struct stub *stub, const struct kernel *kernel,
			     const struct call *call)
{
	if (!call->takes_address && !call->slots) {
		emit_unpacking(stub, kernel, call);
		emit_jump(stub, ZERO, kernel->symbol);
		return;
	}

	emit_addi(stub, SP, SP, -STACK_ALIGNMENT);
	emit_store_register(stub, RA, SP, 0);
	emit_store_register(stub, S0, SP, REGISTER_SIZE);
	emit_addi(stub, S0, SP, 0);
	emit_unpacking(stub, kernel, call);
	emit_jump(stub, RA, kernel->symbol);
	emit_addi(stub, SP, S0, 0);
	emit_load_register(stub, RA, SP, 0);
	emit_load_register(stub, S0, SP, REGISTER_SIZE);
	emit_addi(stub, SP, SP, STACK_ALIGNMENT);
	emit_i(stub, OP_JALR, 0, ZERO, RA, 0);
}

/* What the row stub keeps in saved registers. It takes them from the last, as compilers do not. */
enum {
	X = S11,
	TOP = S10,
	ARGS = S9,
	LAST_KEPT_ARGUMENT = S8,
	MAX_KEPT_ARGUMENTS = S8 - S2 + 1
};

/* From the top of a stack. */
#define THREAD_MEMBER(member) \
	((int32_t)offsetof(struct __accel_thread, member) - __ACCEL_THREAD_SIZE)

/* As the kernel finds its thread, so that the translator sees one place. The constant is negative. */
static void emit_find_top(struct stub *stub)
{
	G_STATIC_ASSERT(RVACCEL_STACK_TOP > INT32_MAX &&
			!(RVACCEL_STACK_TOP % (2 * IMMEDIATE_LIMIT)));

	emit_i(stub, OP_IMM, FUNCT3_SRL, TOP, SP, __ACCEL_STACK_SHIFT);
	emit_addi(stub, TOP, TOP, 1);
	emit_i(stub, OP_IMM, FUNCT3_SLL, TOP, TOP, __ACCEL_STACK_SHIFT);
	emit(stub, RVACCEL_STACK_TOP | RA << 7 | OP_LUI);
	emit_r(stub, OP_REG, FUNCT3_ADD, 0, TOP, TOP, RA);
}

/* How many integer arguments the row stub keeps, or -1 if it leaves all to the call stub. */
static int count_kept(const struct kernel *kernel, const struct call *call)
{
	if (call->takes_address || call->slots || kernel->args_size > IMMEDIATE_LIMIT)
		return -1;
	return (int)MIN(call->integers, MAX_KEPT_ARGUMENTS);
}

static bool is_kept(const struct piece *piece, int kept)
{
	return piece->place == TO_INTEGER && (int)piece->index < kept;
}

static void emit_row_arguments(struct stub *stub, const struct call *call, int kept)
{
	for (guint i = 0; i < call->pieces->len; i++) {
		const struct piece *piece = &g_array_index(call->pieces, struct piece, i);

		if (is_kept(piece, kept))
			emit_addi(stub, A0 + piece->index, LAST_KEPT_ARGUMENT - piece->index, 0);
		else if (piece->place == TO_INTEGER)
			emit_load(stub, A0 + piece->index, piece);
		else
			emit_float_load(stub, A0 + piece->index, piece);
	}
}

static void emit_row_loop(struct stub *stub, const struct kernel *kernel, const struct call *call,
			  const char *call_stub)
{
	const int kept = count_kept(kernel, call);
	uint32_t loop;

	stub->block = ARGS;
	stub->bias = 0;
	for (guint i = 0; i < call->pieces->len; i++) {
		const struct piece *piece = &g_array_index(call->pieces, struct piece, i);

		if (is_kept(piece, kept))
			emit_load(stub, LAST_KEPT_ARGUMENT - piece->index, piece);
	}

	loop = stub->code->len - stub->start;
	emit_find_top(stub);
	emit_store_register(stub, X, TOP, THREAD_MEMBER(index[0]));
	if (kept < 0)
		emit_addi(stub, A0, ARGS, 0);
	else
		emit_row_arguments(stub, call, kept);
	emit_jump(stub, RA, kept < 0 ? call_stub : kernel->symbol);
	emit_addi(stub, X, X, 1);
	emit_addi(stub, GP, GP, 1);
	/* The call overwrites ra, so translated code need not store this. */
	emit_load_register(stub, RA, TOP, THREAD_MEMBER(row_end));
	/* Only the linker knows the distance, since it may shorten the call. */
	writer_relocate(stub->writer, stub->code->len, R_RISCV_BRANCH,
			g_strconcat(kernel->symbol, ROW_STUB, NULL), loop);
	emit_r(stub, OP_BRANCH, FUNCT3_BLTU, 0, 0, X, RA);
}

/*
 * The runtime's kernel_row. Each kernel has its own, so that the translator finds a loop with one
 * direct call, and can inline it. A small kernel leaves the saved registers alone.
 */
static void emit_row(struct stub *stub, const struct kernel *kernel, const struct call *call,
		     const char *call_stub)
{
	const int32_t first = ARGS - MAX(count_kept(kernel, call), 0), saved = X - first + 1;
	const int32_t frame = ALIGN_UP((saved + 1) * REGISTER_SIZE, STACK_ALIGNMENT);

	emit_addi(stub, SP, SP, -frame);
	for (int32_t i = 0; i <= saved; i++)
		emit_store_register(stub, i < saved ? first + i : RA, SP, i * REGISTER_SIZE);
	emit_addi(stub, ARGS, A0, 0);
	emit_addi(stub, X, A1, 0);

	emit_row_loop(stub, kernel, call, call_stub);

	for (int32_t i = 0; i <= saved; i++)
		emit_load_register(stub, i < saved ? first + i : RA, SP, i * REGISTER_SIZE);
	emit_addi(stub, SP, SP, frame);
	emit_i(stub, OP_JALR, 0, ZERO, RA, 0);
}

static void emit_exit(struct stub *stub)
{
	emit_r(stub, RVACCEL_OPCODE_CUSTOM, 0, RVACCEL_INSN_EXIT, ZERO, ZERO, ZERO);
}

/* Names all the code since the last definition. */
static char *define(struct stub *stub, const struct kernel *kernel, const char *suffix)
{
	char *symbol = g_strconcat(kernel->symbol, suffix, NULL);

	writer_define(stub->writer, symbol, STT_FUNC, stub->start, stub->code->len - stub->start);
	stub->start = stub->code->len;
	return symbol;
}

void write_kernel_stubs(struct writer *writer, GByteArray *code, const struct kernel *kernel)
{
	struct stub stub = { .writer = writer, .code = code, .start = code->len, .block = BLOCK };
	struct call call = { .pieces = g_array_new(false, false, sizeof(struct piece)) };
	const char *call_stub;

	for (guint i = 0; i < kernel->params->len; i++)
		assign(&call, &g_array_index(kernel->params, struct param, i));
	emit_kernel_call(&stub, kernel, &call);
	call_stub = define(&stub, kernel, CALL_STUB);

	/* The runtime gets the argument block, the row stub that follows this one, and the grid. */
	emit_constant(&stub, A2, ALIGN_UP(kernel->args_size, sizeof(uint64_t)));
	emit_r(&stub, OP_REG, FUNCT3_ADD, 0, A2, A2, A0);
	emit(&stub, A1 << 7 | OP_AUIPC);
	emit_addi(&stub, A1, A1, GRID_ENTRY_TAIL);
	emit_fixed_jump(&stub, RA, "__accel_enter_grid");
	emit_exit(&stub);
	define(&stub, kernel, GRID_ENTRY_STUB);

	emit_row(&stub, kernel, &call, call_stub);
	define(&stub, kernel, ROW_STUB);

	emit_jump(&stub, RA, "__accel_enter_group");
	emit_jump(&stub, RA, call_stub);
	emit_exit(&stub);
	define(&stub, kernel, ENTRY_STUB);
}
