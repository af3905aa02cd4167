// SPDX-License-Identifier: MIT
#include "generate.h"

#include "softfloat.h"

/* Random instructions write none of these, nor ra and sp. WALKER moves, and may leave the data. */
enum {
	BASE = 8,
	WALKER = 9,
	SCRATCH = 30,
	FUEL = 31
};

#define PIECES 24

const struct row rows[RV_OP_COUNT] = {
#define INSN(name, match, format, ...) [RV_OP_##name] = { #name, match },
#include "isa.def"
};

static uint32_t below(GRand *rand, uint32_t limit)
{
	return g_rand_int_range(rand, 0, (int32_t)limit);
}

static uint64_t random_bits(GRand *rand)
{
	uint64_t high = g_rand_int(rand);

	return high << 32 | g_rand_int(rand);
}

static uint64_t random_integer(GRand *rand)
{
	static const unsigned int edges[] = { 0, 5, 24, 31, 31, 32, 53, 63, 63 };
	uint64_t value;

	switch (below(rand, 4)) {
	case 0:
		return below(rand, 3) - 1ULL;
	case 1:
		value = (1ULL << edges[below(rand, G_N_ELEMENTS(edges))]) + below(rand, 3) - 1;
		break;
	default:
		value = random_bits(rand);
		value >>= below(rand, 64);
	}
	return below(rand, 2) ? value : -value;
}

static uint64_t random_float(GRand *rand, unsigned int size)
{
	const unsigned int width = rv_float_fraction_bits(size);
	const uint64_t top = rv_float_infinity(size) >> width, one = top / 2;
	const uint64_t exponents[] = {
		0,
		0,
		1,
		top - 1,
		top,
		top,
		one - 1,
		one,
		one,
		one + 1,
		one - width - 1,
		one + width,
		one + 30,
		one + 31,
		one + 32,
		one + 62,
		one + 63,
		one + 64,
		one - 127,
		one - 126,
		one + 127,
		one / 2,
		below(rand, top),
		one + below(rand, 12),
	};
	const uint64_t bits = random_bits(rand);
	const uint64_t fractions[] = { 0,
				       0,
				       1,
				       UINT64_MAX,
				       UINT64_MAX << below(rand, width),
				       1ULL << below(rand, width),
				       bits,
				       bits << below(rand, width) };
	uint64_t value = exponents[below(rand, G_N_ELEMENTS(exponents))] << width;

	value |= rv_zero_extend(fractions[below(rand, G_N_ELEMENTS(fractions))], width);
	value |= below(rand, 2) ? rv_float_sign(size) : 0;
	return size == 4 && below(rand, 20) ? value | RV_NAN_BOX : value;
}

void random_hart(GRand *rand, struct rv_hart *hart, unsigned int float_size)
{
	*hart = (struct rv_hart){ .pc = CODE_ADDRESS };
	for (unsigned int reg = 0; reg < 32; reg++) {
		hart->x[reg] = reg ? random_integer(rand) : 0;
		hart->f[reg] = random_float(rand, below(rand, 16) ? float_size : 12 - float_size);
	}
}

uint64_t random_pointer(GRand *rand)
{
	return DATA_ADDRESS + 2048 + 8 * below(rand, 512);
}

uint32_t random_encoding(GRand *rand, enum rv_opcode opcode)
{
	return rows[opcode].match | (g_rand_int(rand) & ~fixed_bits(opcode));
}

uint32_t reserving_for(uint32_t sc)
{
	return (rows[RV_OP_LR_W].match & ~0x7000) | (sc & 0xff000);
}

void program_append(struct program *program, uint32_t bits)
{
	g_assert_cmpuint(program->size + 4, <=, sizeof(program->code));
	memcpy(program->code + program->size, &bits, rv_insn_length(bits));
	program->size += rv_insn_length(bits);
}

static uint32_t encode(enum rv_opcode opcode, uint32_t rd, uint32_t rs1, uint32_t last)
{
	return rows[opcode].match | rd << 7 | rs1 << 15 | last << 20;
}

static uint32_t branch_offset(uint32_t offset)
{
	return (offset >> 12 & 1) << 31 | (offset >> 5 & 63) << 25 | (offset >> 1 & 15) << 8 |
	       (offset >> 11 & 1) << 7;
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

	if (base == SCRATCH) {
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

static void add_instruction(GRand *rand, struct program *program)
{
	enum rv_opcode opcode = RV_OP_FIRST + below(rand, RV_OP_COUNT - RV_OP_FIRST);
	uint32_t bits = with_random_registers(rand, opcode);

	switch (rv_opcodes[opcode].operation) {
	case RV_BREAK:
	case RV_CUSTOM:
	case RV_JAL:
	case RV_JALR:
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

static void add_run(GRand *rand, struct program *program)
{
	static const enum rv_opcode common[] = { RV_OP_LD, RV_OP_SW, RV_OP_FLW, RV_OP_FSW,
						 RV_OP_FSD };

	for (uint32_t count = below(rand, 10); count; count--) {
		uint32_t kind = below(rand, 8);

		if (kind == 0)
			add_compressed(rand, program);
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

/* A jump that leads ahead to the start of a piece. */
struct forward {
	size_t at;
	unsigned int piece;
	bool indirect;
};

static struct forward add_ending(GRand *rand, struct program *program, const size_t *starts,
				 unsigned int piece)
{
	struct forward forward = { .piece = piece + 1 + below(rand, 3) };
	uint32_t kind = below(rand, 8);

	if (kind < 3) {
		size_t target = starts[kind ? piece : below(rand, piece + 1)];

		/* Loops while fuel lasts, and is let out at every eighth turn. */
		program_append(program, encode(RV_OP_ADDI, FUEL, FUEL, -1));
		program_append(program, encode(RV_OP_ANDI, SCRATCH, FUEL, 0x807));
		program_append(program, encode(RV_OP_BLT, 0, 0, SCRATCH) |
						branch_offset(target - program->size));
	} else if (kind < 6) {
		forward.at = program->size;
		program_append(program, with_random_registers(rand, RV_OP_BEQ + below(rand, 6)) &
						~branch_offset(~0U));
	} else {
		/* A jump ahead, or a call of the subroutine. */
		uint32_t here = program->size;

		program_append(program, encode(RV_OP_AUIPC, SCRATCH, 0, 0));
		forward.indirect = kind == 6;
		forward.at = forward.indirect ? program->size : 0;
		program_append(program, forward.indirect ?
						encode(RV_OP_JALR, 0, SCRATCH, 0) :
						encode(RV_OP_JALR, RV_RA, SCRATCH, 4 - here));
	}
	return forward;
}

void random_program(GRand *rand, struct program *program, bool exact_fflags)
{
	struct forward forwards[PIECES];
	size_t starts[PIECES + 1];

	*program = (struct program){ 0 };
	random_hart(rand, &program->hart, below(rand, 2) ? 4 : 8);
	program->hart.exact_fflags = exact_fflags;
	program->hart.x[RV_SP] = random_pointer(rand);
	program->hart.x[BASE] = DATA_ADDRESS + RVACCEL_PAGE_SIZE - 8 * below(rand, 16);
	program->hart.x[WALKER] = random_pointer(rand);
	program->hart.x[FUEL] = 200;

	/* A subroutine at offset 4, and a branch over it. */
	program_append(program, encode(RV_OP_BEQ, 0, 0, 0));
	add_run(rand, program);
	program_append(program, encode(RV_OP_JALR, 0, RV_RA, 0));
	patch(program, 0, branch_offset(program->size));

	for (unsigned int piece = 0; piece < PIECES; piece++) {
		starts[piece] = program->size;
		add_run(rand, program);
		forwards[piece] = add_ending(rand, program, starts, piece);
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
