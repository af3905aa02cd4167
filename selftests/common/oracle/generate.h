/* SPDX-License-Identifier: MIT */
/* Seeded random instructions, programs and operands. */
#ifndef GENERATE_H
#define GENERATE_H

#include "isa/decode.h"
#include "machine.h"

struct program {
	uint8_t code[ORACLE_CODE_SIZE]; /* the rest is zero, which is illegal */
	size_t size;
	size_t main; /* the first jump's target, after the functions */
	struct rv_hart hart;
	bool is_profiled; /* interpreted once before it is translated */
};

struct row {
	const char *name;
	uint32_t match;
};

extern const struct row rows[RV_OP_COUNT];

static inline uint32_t fixed_bits(enum rv_opcode opcode)
{
	return rv_formats[rv_opcodes[opcode].format].mask;
}

uint32_t below(GRand *rand, uint32_t limit);
void program_append(struct program *program, uint32_t bits);
/* The lr that reserves what an sc stores to. */
uint32_t reserving_for(uint32_t sc);
uint32_t random_encoding(GRand *rand, enum rv_opcode opcode);

/* Fills the registers with values that favour the edges, the floats mostly of the given size. */
void random_hart(GRand *rand, struct rv_hart *hart, unsigned int float_size);
/* An aligned address in the data. */
uint64_t random_pointer(GRand *rand);

/* A program with loops, calls, recursion and jump tables that ends, perhaps in a fault. */
void random_program(GRand *rand, struct program *program, bool exact_fflags);

/* A loop like that over a grid's threads, whose index may wrap and whose stores may hit its stack. */
void random_thread_loop(GRand *rand, struct program *program);

#endif
