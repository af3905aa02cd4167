/* SPDX-License-Identifier: MIT */
/* A random kernel, both as C for accel-cc and as instructions for the reference interpreter. */
#ifndef RANDOM_PROGRAM_H
#define RANDOM_PROGRAM_H

#include <accel.h>
#include <glib.h>
#include <stdbool.h>

#define INPUT_WORDS 64
#define PRIVATE_WORDS 8
#define MAX_VARIABLES 256
#define MAX_CALL_DEPTH 3
#define SWITCH_VALUES 5

/* The threads among which a value, or the way through the code, is the same. */
enum level {
	OF_BLOCK,
	OF_WARP,
	OF_THREAD,
};

enum storage {
	/* These have a word for each thread of the block. They differ in what orders accesses. */
	BLOCK_ARRAY, /* block barriers */
	WARP_ARRAY, /* warp barriers */
	LANE_ARRAY, /* lockstep alone: it is volatile */
	SHARED_ARRAYS,

	INPUT = SHARED_ARRAYS,
	OUTPUT, /* the thread's one word of results */
	OWN, /* the function's private array */
	OUTER, /* the caller's, or in a kernel the struct that it was passed by value */
	POINTED, /* one of those two, through a pointer variable */
};

enum term {
	CONSTANT,
	VARIABLE,
	ELEMENT,

	ARGUMENT,
	BLOCK,
	THREADS,
	WARP,
	RANK,
	LANE,
	INDEX_X,
	INDEX_Y,
	INDEX_Z,

	ADD,
	SUBTRACT,
	MULTIPLY,
	XOR,
	OR,
	AND,
	DIVIDE,
	REMAINDER,
	SHIFT_RIGHT,
	LESS,
	EQUAL,
	BOTH,
	EITHER,
	CHOICE,
};

/* Has the type uint32_t, and no side effects. */
struct expression {
	enum term term;
	uint32_t number; /* a constant's value, a variable's index, or an element's array */
	const struct expression *operands[3];
	const char *text;
};

enum operation {
	ASSIGN,
	ATOMIC_ADD,
	POINT, /* at OWN if the value is true, or else at OUTER */
	JUMP,
	JUMP_UNLESS,
	SWITCH, /* to the label that is the value above the first */
	CALL, /* the value and the operand become the callee's first variables */
	RETURN,
	ACTIVE_MASK,

	BLOCK_BARRIER,
	BLOCK_COUNT,
	BLOCK_AND,
	BLOCK_OR,

	WARP_BARRIER,
	BALLOT,
	ANY,
	ALL,
	SHUFFLE,
	SHUFFLE_UP,
	SHUFFLE_DOWN,
	SHUFFLE_XOR,
};

struct instruction {
	enum operation operation;
	const struct expression *result, *value, *operand, *mask;
	unsigned int label, width;
	const struct function *callee;
};

/* The instructions are in the order of the source, and a loop's only jump back is its last. */
struct function {
	const char *name;
	GArray *instructions;
	GArray *labels; /* for each label, the index of an instruction */
};

struct kernel {
	const struct function *function;
	const char *source; /* with its helpers, but without the macros that a file begins with */
};

/* What a kernel is passed, besides its output and the global memory for shared arrays. */
struct arguments {
	uint32_t input[INPUT_WORDS];
	uint32_t by_value[PRIVATE_WORDS];
	uint32_t scalar;
};

struct kernel generate_kernel(uint32_t seed);
/* A whole source file, with the kernels of consecutive seeds. */
char *generate_file(uint32_t first_seed, uint32_t count);

/* Fills in the output of one block, which has a word for each rank. Only @extent threads exist. */
void interpret_block(const struct kernel *kernel, const struct arguments *arguments, uint32_t block,
		     struct accel_dim3 size, struct accel_dim3 extent, uint32_t *output);

#endif
