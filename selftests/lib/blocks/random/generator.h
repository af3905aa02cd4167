/* SPDX-License-Identifier: MIT */
/*
 * The generator's state. A scope says what code may do at its place, which is what keeps the
 * kernels free of races and deadlocks.
 */
#ifndef RANDOM_GENERATOR_H
#define RANDOM_GENERATOR_H

#include "process.h"
#include "program.h"

/* Each kernel has only some of these, since the compiler may treat simpler kernels differently. */
enum feature {
	BLOCK_WAITS = 1 << 0,
	WARP_WAITS = 1 << 1,
	ACTIVE_MASKS = 1 << 2,
	VOLATILES = 1 << 3,
	EARLY_RETURNS = 1 << 4,
	HELPERS = 1 << 5,
	YIELDS = 1 << 6,
	/* One kind of wait, anywhere. Threads meet at whichever call each has reached. */
	SCATTERED_WAITS = 1 << 7,
};

/* What a thread may do with a shared array. */
enum access {
	NO_ACCESS,
	OWN_WORD,
	READ_ANY,
	LOCKSTEP, /* anything, within the warp's words */
};

struct generator {
	GRand *random;
	unsigned int features;
	enum operation scattered_wait;
	int statements_left;
	const char *name, *shared_arrays[SHARED_ARRAYS];
	GPtrArray *helpers;
	unsigned int helper_names;
	GString *source; /* the functions that are finished */
};

/* A function that is being written. */
struct body {
	struct function function;
	GString *text;
	unsigned int variables;
	const struct expression *hash; /* of the values that the thread has computed */
};

struct variable {
	const struct expression *expression;
	const struct type *type;
	enum level level;
	bool is_read_only; /* to random statements */
	const struct variable *previous;
};

/* A jump is allowed under conditions of at most its limit's level. */
#define NO_JUMP (-1)

struct scope {
	struct generator *generator;
	struct body *body;
	const struct variable *variables;
	enum level control; /* the threads that come here together, unless they have returned */
	const struct expression *mask; /* the lanes that come here, or NULL if that is not known */
	bool in_lockstep; /* whether the active mask is specified */
	bool forbids_ending; /* whether the thread must not return from the kernel here */
	enum access access[SHARED_ARRAYS];
	int break_limit, continue_limit, return_limit;
	unsigned int break_label, continue_label;
	unsigned int indent, loops, calls;
};

static inline unsigned int below(const struct scope *scope, unsigned int limit)
{
	return g_rand_int_range(scope->generator->random, 0, limit);
}

static inline bool one_in(const struct scope *scope, unsigned int count)
{
	return !below(scope, count);
}

static inline bool has(const struct scope *scope, enum feature feature)
{
	return scope->generator->features & feature;
}

/* expressions.c */
const struct expression *constant(uint32_t value);
const struct expression *builtin(enum term term);
const struct expression *binary(enum term term, const struct expression *a,
				const struct expression *b);
/* The same value, written differently in C. */
const struct expression *spelled(const struct expression *expression, const char *text);
const struct expression *new_variable(const struct scope *scope);
const struct expression *element(const struct scope *scope, enum storage array,
				 const struct expression *index);
/* An index that the thread may read, given its access. */
const struct expression *random_index(const struct scope *scope, enum storage array,
				      enum level level);
const struct expression *random_value(const struct scope *scope, enum level level);
const struct expression *random_below(const struct scope *scope, enum level level, uint32_t limit);
const struct expression *random_condition(const struct scope *scope, enum level level);

/* statements.c */
/* The heading ends with the opening brace, and any lines that need no instructions. */
const struct function *generate_function(struct scope scope, const char *name, const char *heading);

#endif
