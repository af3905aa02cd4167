// SPDX-License-Identifier: MIT
/* Random programs, in the shapes that the translator treats specially. */
#include "generate.h"

/* Random instructions write none of these, nor ra and sp. WALKER moves, and may leave the data. */
enum {
	DEPTH = 6,
	STRIDE = 7,
	BASE = 8,
	WALKER = 9,
	SCRATCH = 30,
	FUEL = 31
};

#define PIECES 24
#define FUNCTIONS 5
#define RUNGS 8
/* Random accesses seldom reach the return address at its top. */
#define FRAME 128

static uint32_t encode(enum rv_opcode opcode, uint32_t rd, uint32_t rs1, uint32_t last)
{
	return rows[opcode].match | rd << 7 | rs1 << 15 | last << 20;
}

static uint32_t branch_offset(uint32_t offset)
{
	return (offset >> 12 & 1) << 31 | (offset >> 5 & 63) << 25 | (offset >> 1 & 15) << 8 |
	       (offset >> 11 & 1) << 7;
}

static uint32_t jump_offset(uint32_t offset)
{
	return (offset >> 20 & 1) << 31 | (offset >> 1 & 1023) << 21 | (offset >> 11 & 1) << 20 |
	       (offset >> 12 & 255) << 12;
}

static uint32_t encode_store(enum rv_opcode opcode, uint32_t value, uint32_t base, uint32_t offset)
{
	return encode(opcode, offset & 31, base, value) | offset >> 5 << 25;
}

static void add_jump(struct program *program, uint32_t link, size_t target)
{
	program_append(program,
		       encode(RV_OP_JAL, link, 0, 0) | jump_offset(target - program->size));
}

static uint32_t with_register(uint32_t bits, unsigned int shift, uint32_t reg)
{
	return (bits & ~(31U << shift)) | reg << shift;
}

/* Few registers, so that instructions depend on one another. */
static uint32_t random_register(GRand *rand)
{
	return below(rand, 16) ? 10 + below(rand, 8) : 0;
}

static uint32_t with_random_registers(GRand *rand, enum rv_opcode opcode)
{
	const struct rv_format_info *format = &rv_formats[rv_opcodes[opcode].format];
	const enum rv_bank banks[] = { format->rd, format->rs1, format->rs2, format->rs3 };
	static const unsigned int shifts[] = { 7, 15, 20, 27 };
	uint32_t bits = random_encoding(rand, opcode);

	for (size_t i = 0; i < G_N_ELEMENTS(banks); i++)
		if (banks[i] != RV_BANK_NONE)
			bits = with_register(bits, shifts[i], random_register(rand));
	if (format->immediate == RV_IMM_RM)
		bits = (bits & ~0x7000) | (below(rand, 3) ? RV_DYNAMIC : below(rand, 5)) << 12;
	return bits;
}

static void add_access(GRand *rand, struct program *program, uint32_t bits, bool aligned)
{
	static const uint32_t bases[] = { RV_SP, BASE, WALKER, WALKER, SCRATCH };
	uint32_t base = aligned ? SCRATCH : bases[below(rand, G_N_ELEMENTS(bases))];

	if (base == SCRATCH && !aligned && below(rand, 3) == 0) {
		/* An index that moves with the loop. */
		program_append(program, encode(RV_OP_SLLI, SCRATCH, FUEL, below(rand, 4)));
		program_append(program, encode(below(rand, 2) ? RV_OP_ADD : RV_OP_SUB, SCRATCH,
					       BASE, SCRATCH));
	} else if (base == SCRATCH && !aligned && below(rand, 3) == 0) {
		/* An index that is invariant in the loop. */
		program_append(program, encode(RV_OP_ANDI, SCRATCH, STRIDE, 0x3f));
		program_append(program, encode(RV_OP_ADD, SCRATCH, SCRATCH, WALKER));
	} else if (base == SCRATCH) {
		program_append(program, encode(RV_OP_ANDI, SCRATCH, random_register(rand),
					       aligned ? 0x78 : 0x7f));
		program_append(program, encode(RV_OP_ADD, SCRATCH, SCRATCH, BASE));
	}
	/* Short offsets make accesses share a check. */
	if (!aligned && below(rand, 4))
		bits &= 0x03ffffff;
	bits = with_register(bits, 15, base);
	if (rv_insn_operation(rv_decode(bits)) == RV_SC)
		program_append(program, reserving_for(bits));
	program_append(program, bits);
}

static void add_compressed(GRand *rand, struct program *program)
{
	for (;;) {
		uint32_t bits = below(rand, 0x10000);
		struct rv_insn insn = rv_decode(bits);
		enum rv_operation operation = rv_insn_operation(insn);
		bool accesses = operation == RV_LOAD || operation == RV_STORE;

		if (insn.length != 2 || (insn.rd && (insn.rd <= WALKER || insn.rd >= SCRATCH)))
			continue;
		if (accesses ? insn.rs1 <= WALKER : operation >= RV_ADD || operation == RV_LUI) {
			program_append(program, bits);
			return;
		}
	}
}

static void add_constant_load(GRand *rand, struct program *program)
{
	static const enum rv_opcode loads[] = { RV_OP_LB, RV_OP_LHU, RV_OP_LW,
						RV_OP_LD, RV_OP_FLW, RV_OP_FLD };

	program_append(program, encode(RV_OP_AUIPC, SCRATCH, 0, 0));
	program_append(program, encode(loads[below(rand, G_N_ELEMENTS(loads))],
				       random_register(rand), SCRATCH, below(rand, 64)));
}

static void add_instruction(GRand *rand, struct program *program)
{
	enum rv_opcode opcode = RV_OP_FIRST + below(rand, RV_OP_COUNT - RV_OP_FIRST);
	uint32_t bits = with_random_registers(rand, opcode);

	switch (rv_opcodes[opcode].operation) {
	case RV_BREAK:
	case RV_CUSTOM:
		add_constant_load(rand, program);
		break;
	case RV_JAL:
	case RV_JALR:
		program_append(program, encode(RV_OP_ADD, WALKER, WALKER, STRIDE));
		break;
	case RV_ANY_BRANCH:
		program_append(program, encode(RV_OP_ADDI, WALKER, WALKER, below(rand, 200) - 40));
		break;
	case RV_LOAD:
	case RV_LOADU:
	case RV_STORE:
		add_access(rand, program, bits, false);
		break;
	case RV_LR:
	case RV_SC:
	case RV_ANY_AMO:
		add_access(rand, program, bits, true);
		break;
	case RV_ANY_CSR:
		if (below(rand, 8) == 0) /* fsrmi */
			program_append(program, encode(RV_OP_CSRRWI, random_register(rand),
						       below(rand, 5), 2));
		else if (program->hart.exact_fflags) /* on fflags */
			program_append(program, (bits & 0xfffff) | 1 << 20);
		break;
	default:
		program_append(program, bits);
	}
}

/* With one operand twice, as in a move. */
static void add_float(GRand *rand, struct program *program, enum rv_opcode opcode)
{
	uint32_t operand = random_register(rand);

	program_append(program, encode(opcode, random_register(rand), operand, operand));
}

static void add_run(GRand *rand, struct program *program)
{
	static const enum rv_opcode common[] = { RV_OP_LD, RV_OP_SW, RV_OP_FLW, RV_OP_FSW,
						 RV_OP_FSD };
	static const enum rv_opcode floats[] = { RV_OP_FADD_S, RV_OP_FMUL_D, RV_OP_FSGNJ_S };

	for (uint32_t count = below(rand, 10); count; count--) {
		uint32_t kind = below(rand, 8);

		if (kind == 0)
			add_compressed(rand, program);
		else if (kind == 2)
			add_float(rand, program, floats[below(rand, G_N_ELEMENTS(floats))]);
		else if (kind == 1)
			add_access(rand, program,
				   with_random_registers(rand,
							 common[below(rand, G_N_ELEMENTS(common))]),
				   false);
		else
			add_instruction(rand, program);
	}
}

static void patch(struct program *program, size_t at, uint32_t bits)
{
	uint32_t word;

	memcpy(&word, program->code + at, sizeof(word));
	word |= bits;
	memcpy(program->code + at, &word, sizeof(word));
}

/* Returns where it is, for end_skip(). */
static size_t start_skip(struct program *program, uint32_t branch)
{
	program_append(program, branch & ~branch_offset(~0U));
	return program->size - 4;
}

static void end_skip(struct program *program, size_t at)
{
	patch(program, at, branch_offset(program->size - at));
}

static uint32_t random_branch(GRand *rand)
{
	return with_random_registers(rand, RV_OP_BEQ + below(rand, 6));
}

/* Branches back while fuel lasts, but falls through on every eighth iteration. */
static void add_back_edge(struct program *program, size_t target)
{
	program_append(program, encode(RV_OP_ADDI, FUEL, FUEL, -1));
	program_append(program, encode(RV_OP_ANDI, SCRATCH, FUEL, 0x807));
	program_append(program,
		       encode(RV_OP_BLT, 0, 0, SCRATCH) | branch_offset(target - program->size));
}

static void add_choice(GRand *rand, struct program *program)
{
	size_t skip = start_skip(program, random_branch(rand));

	add_run(rand, program);
	end_skip(program, skip);
}

/* Runs some of a row of instructions, from one that the fuel chooses. */
static void add_jump_table(GRand *rand, struct program *program)
{
	program_append(program, encode(RV_OP_ANDI, SCRATCH, FUEL, RUNGS - 1));
	program_append(program, encode(RV_OP_SLLI, SCRATCH, SCRATCH, 2));
	program_append(program, encode(RV_OP_AUIPC, RV_T0, 0, 0));
	program_append(program, encode(RV_OP_ADD, SCRATCH, SCRATCH, RV_T0));
	program_append(program, encode(RV_OP_JALR, 0, SCRATCH, 12 + below(rand, 2)));
	for (unsigned int rung = 0; rung < RUNGS; rung++)
		program_append(program,
			       with_random_registers(rand, rung % 2 ? RV_OP_XORI : RV_OP_FSGNJN_S));
}

/* Directly, by a constant pointer, or by one that the fuel chooses. */
static void add_call(GRand *rand, struct program *program, const size_t *functions,
		     unsigned int count)
{
	uint32_t callee = functions[below(rand, count)], other = functions[below(rand, count)];
	uint32_t kind = below(rand, 4);

	if (kind < 2) {
		add_jump(program, RV_RA, callee);
	} else if (kind == 2 || program->size > 2000) {
		program_append(program, encode(RV_OP_AUIPC, SCRATCH, 0, 0) |
						(program->size - callee > 2048 ? 0xfffff000 : 0));
		program_append(program,
			       encode(RV_OP_JALR, RV_RA, SCRATCH, callee - (program->size - 4)));
	} else {
		size_t here = program->size;

		program_append(program, encode(RV_OP_AUIPC, RV_RA, 0, 0));
		program_append(program, encode(RV_OP_ANDI, SCRATCH, FUEL, 1));
		program_append(program, encode(RV_OP_BEQ, 0, SCRATCH, 0) | branch_offset(8));
		program_append(program, encode(RV_OP_ADDI, RV_RA, RV_RA, other - callee));
		program_append(program, encode(RV_OP_JALR, RV_RA, RV_RA, callee - here));
	}
	/* A callee may return past this. */
	program_append(program, with_random_registers(rand, RV_OP_ADDI));
}

/* The new function may call itself, and the functions before it. */
static void add_function(GRand *rand, struct program *program, const size_t *functions,
			 unsigned int index)
{
	size_t skip;

	add_run(rand, program);
	switch (below(rand, index ? 5 : 3)) {
	case 0:
		break;
	case 1:
		add_choice(rand, program);
		break;
	case 2:
		add_back_edge(program, functions[index]);
		break;
	default:
		program_append(program, encode(RV_OP_ADDI, RV_SP, RV_SP, -FRAME));
		program_append(program, encode_store(RV_OP_SD, RV_RA, RV_SP, FRAME - 8));
		program_append(program, encode(RV_OP_ADDI, DEPTH, DEPTH, -1));
		skip = start_skip(program, encode(RV_OP_BLT, 0, DEPTH, 0));
		add_call(rand, program, functions + index - 1, 2);
		add_run(rand, program);
		add_call(rand, program, functions, index + 1);
		end_skip(program, skip);
		program_append(program, encode(RV_OP_ADDI, DEPTH, DEPTH, 1));
		program_append(program, encode(RV_OP_LD, RV_RA, RV_SP, FRAME - 8));
		program_append(program, encode(RV_OP_ADDI, RV_SP, RV_SP, FRAME));
	}
	program_append(program, encode(RV_OP_JALR, 0, RV_RA, below(rand, 8) ? 0 : 4));
}

/* A jump that leads ahead to the start of a piece. */
struct forward {
	size_t at;
	unsigned int piece;
	bool indirect;
};

static struct forward add_ending(GRand *rand, struct program *program, const size_t *functions,
				 const size_t *starts, unsigned int piece)
{
	struct forward forward = { .piece = piece + 1 + below(rand, 3) };
	uint32_t kind = below(rand, 12);

	if (kind < 4) {
		add_back_edge(program,
			      starts[piece - below(rand, MIN(kind ? 2 : piece, piece) + 1)]);
	} else if (kind < 6) {
		forward.at = start_skip(program, random_branch(rand));
	} else if (kind < 8) {
		add_choice(rand, program);
	} else if (kind < 10) {
		add_call(rand, program, functions, FUNCTIONS);
	} else if (kind == 10) {
		add_jump_table(rand, program);
	} else {
		program_append(program, encode(RV_OP_AUIPC, SCRATCH, 0, 0));
		forward.indirect = true;
		forward.at = program->size;
		program_append(program, encode(RV_OP_JALR, 0, SCRATCH, 0));
	}
	return forward;
}

void random_program(GRand *rand, struct program *program, bool exact_fflags)
{
	size_t starts[PIECES + 1], functions[FUNCTIONS];
	struct forward forwards[PIECES];

	*program = (struct program){ 0 };
	random_hart(rand, &program->hart, below(rand, 2) ? 4 : 8);
	program->is_profiled = below(rand, 4);
	program->hart.exact_fflags = exact_fflags;
	program->hart.x[RV_SP] = random_pointer(rand);
	program->hart.x[BASE] = DATA_ADDRESS + RVACCEL_PAGE_SIZE - 8 * below(rand, 16);
	program->hart.x[WALKER] = random_pointer(rand);
	program->hart.x[STRIDE] = below(rand, 200) - 100ULL;
	program->hart.x[DEPTH] = 2;
	program->hart.x[FUEL] = 200;

	program_append(program, encode(RV_OP_BEQ, 0, 0, 0));
	for (unsigned int index = 0; index < FUNCTIONS; index++) {
		functions[index] = program->size;
		add_function(rand, program, functions, index);
	}
	end_skip(program, 0);
	program->main = program->size;

	for (unsigned int piece = 0; piece < PIECES; piece++) {
		starts[piece] = program->size;
		add_run(rand, program);
		forwards[piece] = add_ending(rand, program, functions, starts, piece);
	}
	starts[PIECES] = program->size;
	program_append(program, INSN_EXIT);

	for (const struct forward *jump = forwards; jump < forwards + PIECES; jump++) {
		uint32_t distance = starts[MIN(jump->piece, PIECES)] - jump->at;

		if (jump->at)
			patch(program, jump->at,
			      jump->indirect ? (distance + 4) << 20 : branch_offset(distance));
	}
}

/* A loop over threads keeps these on its stack. */
enum {
	SLOT_X = 0,
	SLOT_ORIGIN = 8,
	SLOT_BOUND = 16
};

enum {
	INDEX = A0,
	ORIGIN,
	BOUND,
	PLACE,
	LOADED,
	SUM
};

static const enum rv_opcode index_opcodes[] = { RV_OP_ADD, RV_OP_ADD, RV_OP_ADDW, RV_OP_SUBW };

/* Sets INDEX from the stack, and PLACE to a multiple of it. */
static void add_index(struct program *program, enum rv_opcode opcode, uint32_t form, uint32_t scale)
{
	program_append(program, encode(RV_OP_LD, INDEX, RV_SP, SLOT_ORIGIN));
	program_append(program, encode(RV_OP_LD, LOADED, RV_SP, SLOT_X));
	program_append(program, encode(opcode, INDEX, INDEX, LOADED));
	switch (form) {
	case 0:
		program_append(program, encode(RV_OP_SLLI, PLACE, INDEX, 32));
		program_append(program, encode(RV_OP_SRLI, PLACE, PLACE, 32 - scale));
		break;
	case 1:
		program_append(program, encode(RV_OP_SLLIW, PLACE, INDEX, scale));
		break;
	default:
		program_append(program, encode(RV_OP_SLLI, PLACE, INDEX, scale));
	}
}

static void add_guarded_update(GRand *rand, struct program *program)
{
	static const enum rv_opcode tests[] = { RV_OP_BEQ, RV_OP_BNE,  RV_OP_BLT,
						RV_OP_BGE, RV_OP_BLTU, RV_OP_BGEU };
	static const enum rv_opcode stores[] = { RV_OP_SB, RV_OP_SW, RV_OP_SD };
	const bool swapped = below(rand, 2);
	size_t test;

	program_append(program, encode(RV_OP_LD, LOADED, RV_SP, SLOT_BOUND));
	test = program->size;
	program_append(program, encode(tests[below(rand, G_N_ELEMENTS(tests))], 0,
				       swapped ? LOADED : INDEX, swapped ? INDEX : LOADED));
	program_append(program, encode(RV_OP_ADD, PLACE, PLACE, BASE));
	program_append(program, encode(RV_OP_LD, LOADED, PLACE, 0));
	program_append(program, encode(RV_OP_ADDI, LOADED, LOADED, 1));
	program_append(program,
		       encode_store(stores[below(rand, G_N_ELEMENTS(stores))], LOADED, PLACE, 0));
	if (!below(rand, 8))
		program_append(program, encode_store(RV_OP_SB, FUEL, RV_SP, below(rand, 32)));
	end_skip(program, test);
}

void random_thread_loop(GRand *rand, struct program *program)
{
	static const int64_t edges[] = { 0,	     1000,	INT32_MAX, INT32_MIN,
					 UINT32_MAX, INT64_MAX, 1 << 29 };
	static const enum rv_opcode endings[] = { RV_OP_BNE, RV_OP_BLT, RV_OP_BLTU };
	const enum rv_opcode opcode = index_opcodes[below(rand, G_N_ELEMENTS(index_opcodes))];
	const uint32_t form = below(rand, 4), scale = below(rand, 4);
	uint64_t *x = program->hart.x;
	size_t loop;

	*program = (struct program){ 0 };
	random_hart(rand, &program->hart, 4);
	x[RV_SP] = DATA_ADDRESS + RVACCEL_PAGE_SIZE - 8 * below(rand, 16);
	x[BASE] = x[RV_SP] + below(rand, 400) - 200;
	x[WALKER] = 0;
	x[ORIGIN] = edges[below(rand, G_N_ELEMENTS(edges))] + (below(rand, 60) - 30ULL);
	x[BOUND] = x[ORIGIN] + below(rand, 80) - 40;
	if (opcode != RV_OP_ADD)
		x[BOUND] = rv_sign_extend(x[BOUND], 32);
	x[FUEL] = 48;

	/* The first thread's access is at BASE. */
	program_append(program, encode_store(RV_OP_SD, WALKER, RV_SP, SLOT_X));
	program_append(program, encode_store(RV_OP_SD, ORIGIN, RV_SP, SLOT_ORIGIN));
	program_append(program, encode_store(RV_OP_SD, BOUND, RV_SP, SLOT_BOUND));
	add_index(program, opcode, form, scale);
	program_append(program, encode(RV_OP_SUB, BASE, BASE, PLACE));

	loop = program->size;
	program_append(program, encode_store(RV_OP_SD, WALKER, RV_SP, SLOT_X));
	add_index(program, opcode, form, scale);
	add_guarded_update(rand, program);
	program_append(program, encode(RV_OP_ADD, SUM, SUM, INDEX));
	program_append(program, encode(RV_OP_ADDI, WALKER, WALKER, (below(rand, 7) - 3) & 0xfff));
	program_append(program, encode(RV_OP_ADDI, FUEL, FUEL, 0xfff - below(rand, 3)));
	program_append(program, encode(endings[below(rand, G_N_ELEMENTS(endings))], 0, 0, FUEL) |
					branch_offset(loop - program->size));
	program_append(program, INSN_EXIT);
}
