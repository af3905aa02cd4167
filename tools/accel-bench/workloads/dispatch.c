// SPDX-License-Identifier: MIT
/* Indirect jumps and indirect calls. */
#include <string.h>

#include "workloads.h"

#define STACK_DEPTH 16
#define SHAPES 1024

enum opcode {
	PUSH,
	LOAD,
	STORE,
	ADD,
	SUBTRACT,
	MULTIPLY,
	AND,
	SHIFT,
	JUMP,
	JUMP_IF_ZERO,
	HALT
};
enum variable {
	START,
	VALUE,
	STEPS,
	VARIABLES
};

/* Where the program's jumps go. */
enum label {
	NEXT_START = 0,
	NEXT_STEP = 8,
	EVEN = 41,
	FINISHED = 50,
	END = 59
};

/* Counts the Collatz steps of every number from START down. */
/* clang-format off */
static const uint8_t collatz[] = {
	[NEXT_START] = LOAD, START, JUMP_IF_ZERO, END, LOAD, START, STORE, VALUE,
	[NEXT_STEP] = LOAD, VALUE, PUSH, 1, SUBTRACT, JUMP_IF_ZERO, FINISHED,
		LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS,
		LOAD, VALUE, PUSH, 1, AND, JUMP_IF_ZERO, EVEN,
		LOAD, VALUE, PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, VALUE, JUMP, NEXT_STEP,
	[EVEN] = LOAD, VALUE, PUSH, 1, SHIFT, STORE, VALUE, JUMP, NEXT_STEP,
	[FINISHED] = LOAD, START, PUSH, 1, SUBTRACT, STORE, START, JUMP, NEXT_START,
	[END] = HALT,
};
/* clang-format on */

static void interpret(const uint8_t *code, uint64_t *variables)
{
	uint64_t stack[STACK_DEPTH] = { 0 };
	size_t pc = 0, top = 0;

	for (;;) {
		switch (code[pc++]) {
		case PUSH:
			stack[++top] = code[pc++];
			break;
		case LOAD:
			stack[++top] = variables[code[pc++]];
			break;
		case STORE:
			variables[code[pc++]] = stack[top--];
			break;
		case ADD:
			top--;
			stack[top] += stack[top + 1];
			break;
		case SUBTRACT:
			top--;
			stack[top] -= stack[top + 1];
			break;
		case MULTIPLY:
			top--;
			stack[top] *= stack[top + 1];
			break;
		case AND:
			top--;
			stack[top] &= stack[top + 1];
			break;
		case SHIFT:
			top--;
			stack[top] >>= stack[top + 1] % 64;
			break;
		case JUMP:
			pc = code[pc];
			break;
		case JUMP_IF_ZERO:
			pc = stack[top--] ? pc + 1 : code[pc];
			break;
		default:
			return;
		}
	}
}

double workload_bytecode(void *memory, uint64_t rounds)
{
	uint64_t variables[VARIABLES] = { 0 };

	memcpy(memory, collatz, sizeof(collatz));
	for (uint64_t round = 0; round < rounds; round++) {
		variables[START] = 300 + round % 16;
		interpret(memory, variables);
	}
	return exact_checksum(variables[STEPS]);
}

struct shape {
	const struct shape_class *class;
	uint32_t width, height;
};

struct shape_class {
	uint32_t (*area)(const struct shape *shape);
	void (*resize)(struct shape *shape, uint32_t amount);
};

static uint32_t rectangle_area(const struct shape *shape)
{
	return shape->width * shape->height;
}

static uint32_t triangle_area(const struct shape *shape)
{
	return shape->width * shape->height / 2;
}

static uint32_t ellipse_area(const struct shape *shape)
{
	return shape->width * shape->height * 355 / (4 * 113);
}

static uint32_t frame_area(const struct shape *shape)
{
	return 2 * (shape->width + shape->height);
}

static void widen(struct shape *shape, uint32_t amount)
{
	shape->width = (shape->width + amount) % 1024;
}

static void heighten(struct shape *shape, uint32_t amount)
{
	shape->height = (shape->height + amount) % 1024;
}

static void turn(struct shape *shape, uint32_t amount)
{
	const uint32_t width = shape->width;

	shape->width = shape->height;
	shape->height = (width ^ amount) % 1024;
}

/* Calls the methods of objects of mixed classes. */
double workload_calls(void *memory, uint64_t rounds)
{
	static const struct shape_class classes[] = {
		{ rectangle_area, widen },
		{ triangle_area, heighten },
		{ ellipse_area, turn },
		{ frame_area, widen },
	};
	struct shape *shapes = memory;
	uint64_t seed = 13, checksum = 0;

	for (int i = 0; i < SHAPES; i++) {
		shapes[i].class =
			&classes[next_random(&seed) % (sizeof(classes) / sizeof(*classes))];
		shapes[i].width = next_random(&seed) % 1024;
		shapes[i].height = next_random(&seed) % 1024;
	}
	for (uint64_t round = 0; round < rounds; round++) {
		for (struct shape *shape = shapes; shape < shapes + SHAPES; shape++) {
			shape->class->resize(shape, (uint32_t)round);
			checksum = add_to_checksum(checksum, shape->class->area(shape));
		}
	}
	return exact_checksum(checksum);
}
