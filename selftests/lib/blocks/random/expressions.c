// SPDX-License-Identifier: MIT
/* Random expressions, whose values are the same among the threads of a given level. */
#include "generator.h"

static const struct expression *keep(struct expression expression)
{
	return g_memdup2(&expression, sizeof(expression));
}

const struct expression *constant(uint32_t value)
{
	return keep((struct expression){ CONSTANT, value, .text = FORMAT("%uu", value) });
}

const struct expression *builtin(enum term term)
{
	static const char *const names[] = {
		[ARGUMENT] = "scalar",	[BLOCK] = "BLOCK",	[THREADS] = "THREADS",
		[WARP] = "WARP",	[RANK] = "RANK",	[LANE] = "LANE",
		[INDEX_X] = "INDEX(x)", [INDEX_Y] = "INDEX(y)", [INDEX_Z] = "INDEX(z)",
	};

	return keep((struct expression){ term, .text = names[term] });
}

const struct expression *binary(enum term term, const struct expression *a,
				const struct expression *b)
{
	static const char *const signs[] = {
		[ADD] = "+",   [SUBTRACT] = "-", [MULTIPLY] = "*",     [XOR] = "^",  [OR] = "|",
		[AND] = "&",   [DIVIDE] = "/",	 [REMAINDER] = "%",    [LESS] = "<", [EQUAL] = "==",
		[BOTH] = "&&", [EITHER] = "||",	 [SHIFT_RIGHT] = ">>",
	};

	return keep(
		(struct expression){ term, .operands = { a, b },
				     .text = FORMAT("(%s %s %s)", a->text, signs[term], b->text) });
}

const struct expression *spelled(const struct expression *expression, const char *text)
{
	struct expression copy = *expression;

	copy.text = text;
	return keep(copy);
}

const struct expression *new_variable(const struct scope *scope)
{
	const unsigned int index = scope->body->variables++;

	g_assert(index < MAX_VARIABLES);
	return keep((struct expression){ VARIABLE, index, .text = FORMAT("v%u", index) });
}

const struct expression *element(const struct scope *scope, enum storage array,
				 const struct expression *index)
{
	static const char *const names[] = { [INPUT] = "input",
					     [OUTPUT] = "output",
					     [OWN] = "own",
					     [OUTER] = "outer",
					     [POINTED] = "pointed" };
	const char *name = array < SHARED_ARRAYS ? scope->generator->shared_arrays[array] :
						   names[array];

	return keep((struct expression){ ELEMENT,
					 array,
					 { index },
					 FORMAT("%s[%s]", name, index->text) });
}

const struct expression *random_index(const struct scope *scope, enum storage array,
				      enum level level)
{
	if (array >= SHARED_ARRAYS)
		return random_below(scope, level, array == INPUT ? INPUT_WORDS : PRIVATE_WORDS);
	if (scope->access[array] == OWN_WORD)
		return builtin(RANK);
	if (array == BLOCK_ARRAY)
		return binary(REMAINDER, random_value(scope, level), builtin(THREADS));
	return binary(ADD, binary(MULTIPLY, builtin(WARP), constant(ACCEL_WARP_SIZE)),
		      random_below(scope, level, ACCEL_WARP_SIZE));
}

static bool can_read(const struct scope *scope, enum storage array, enum level level)
{
	if (array >= SHARED_ARRAYS)
		return array == INPUT || (array != OUTPUT && level == OF_THREAD);
	if (scope->access[array] <= OWN_WORD)
		return scope->access[array] == OWN_WORD && level == OF_THREAD;
	return array == BLOCK_ARRAY || level >= OF_WARP;
}

static const struct expression *random_leaf(const struct scope *scope, enum level level)
{
	static const enum term first[] = { ARGUMENT, WARP, RANK, ADD };

	if (!one_in(scope, 3))
		for (const struct variable *v = scope->variables; v; v = v->previous)
			if (v->level <= level && one_in(scope, v->level == level ? 3 : 6))
				return v->expression;
	if (level == OF_THREAD && !one_in(scope, 3))
		return builtin(one_in(scope, 2) ? RANK : LANE);
	return builtin(first[level] + below(scope, first[level + 1] - first[level]));
}

/* Never a constant, so that clang keeps every branch of the source. */
const struct expression *random_value(const struct scope *scope, enum level level)
{
	const unsigned int kind = below(scope, 24);
	const enum storage array = below(scope, one_in(scope, 2) ? SHARED_ARRAYS : POINTED + 1);
	const struct expression *a, *b, *c;

	if (kind < 5 && can_read(scope, array, level))
		return element(scope, array, random_index(scope, array, below(scope, level + 1)));
	if (kind < 17)
		return random_leaf(scope, level);
	a = random_value(scope, level);
	if (kind < 20)
		return binary(ADD + below(scope, XOR - ADD + 1), a, constant(1 + below(scope, 99)));
	if (kind < 21) {
		b = constant(1 + below(scope, 5));
		return binary(DIVIDE + below(scope, SHIFT_RIGHT - DIVIDE + 1), a, b);
	}
	b = random_value(scope, below(scope, level + 1));
	if (kind < 23)
		return binary(ADD + below(scope, AND - ADD + 1), a, b);
	c = random_condition(scope, level);
	return keep(
		(struct expression){ CHOICE, .operands = { c, a, b },
				     .text = FORMAT("(%s ? %s : %s)", c->text, a->text, b->text) });
}

const struct expression *random_below(const struct scope *scope, enum level level, uint32_t limit)
{
	return binary(REMAINDER, random_value(scope, level), constant(limit));
}

const struct expression *random_condition(const struct scope *scope, enum level level)
{
	const uint32_t limit = one_in(scope, 4) ? ACCEL_WARP_SIZE : 2 + below(scope, 4);
	const struct expression *a, *b;

	if (one_in(scope, 8)) {
		a = random_condition(scope, level);
		b = random_condition(scope, below(scope, level + 1));
		return binary(one_in(scope, 2) ? BOTH : EITHER, a, b);
	}
	/* Loops treat a comparison with the thread's index specially. */
	if (level == OF_THREAD && one_in(scope, 4)) {
		a = builtin(one_in(scope, 2) ? RANK : INDEX_X);
		a = binary(MULTIPLY, a, constant(one_in(scope, 4) ? -1U : 1 + below(scope, 2)));
		b = random_below(scope, OF_BLOCK, 9);
		a = binary(one_in(scope, 2) ? ADD : SUBTRACT, a, b);
		b = random_below(scope, OF_BLOCK, 48);
		return one_in(scope, 3) ? binary(LESS, b, a) :
					  binary(one_in(scope, 4) ? EQUAL : LESS, a, b);
	}
	a = random_below(scope, level, limit);
	b = constant(1 + below(scope, limit - 1));
	return binary(one_in(scope, 3) ? EQUAL : LESS, a, b);
}
