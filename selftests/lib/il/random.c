// SPDX-License-Identifier: MIT
/* Seeded instructions with random swizzles, modifiers and masks, against an evaluator in C. */
#include <math.h>

#include "cases.h"

#define SEED 1
#define INSTRUCTIONS 160

enum operation {
	MOV,
	ADD,
	SUB,
	MUL,
	DIV,
	MAD,
	DP3,
	FLR,
	OPERATION_COUNT
};

static const struct {
	const char *name;
	unsigned int sources;
} operations[] = {
	[MOV] = { "mov", 1 }, [ADD] = { "add", 2 }, [SUB] = { "sub", 2 }, [MUL] = { "mul", 2 },
	[DIV] = { "div", 2 }, [MAD] = { "mad", 3 }, [DP3] = { "dp3", 2 }, [FLR] = { "flr", 1 },
};

static const struct {
	const char *name;
	float factor;
} shifts[] = { { "", 1 },	{ "_x2", 2 },	  { "_x4", 4 },	    { "_x8", 8 },
	       { "_d2", 0.5f }, { "_d4", 0.25f }, { "_d8", 0.125f } };

static GRand *generator;

static unsigned int below(unsigned int limit)
{
	return g_rand_int_range(generator, 0, limit);
}

static float random_float(void)
{
	static const float edges[] = { 0.0f, -0.0f, 0.5f, 1.0f, -1.0f, INFINITY, NAN, 0x1p-140f };

	return below(8) ? g_rand_double_range(generator, -2, 2) : edges[below(ACCEL_COUNT(edges))];
}

/* Sometimes adds a modifier to either end of the text, as its place there does not matter. */
static bool maybe(GString *modifiers, const char *name)
{
	if (below(4))
		return false;
	g_string_insert(modifiers, below(2) ? 0 : -1, name);
	return true;
}

static void modify(GString *modifiers, float v[LANES])
{
	const unsigned int divisor = 1 + below(LANES - 1), negated = 1 + below(15);
	g_autofree char *divcomp = g_strdup_printf("_divcomp(%c)", "xyzw"[divisor]);
	g_autofree char *neg = g_strdup_printf("_neg(%s%s%s%s)", negated & 1 ? "x" : "",
					       negated & 2 ? "y" : "", negated & 4 ? "z" : "",
					       negated & 8 ? "w" : "");

	if (maybe(modifiers, "_invert"))
		for (int i = 0; i < LANES; i++)
			v[i] = 1 - v[i];
	if (maybe(modifiers, "_bias"))
		for (int i = 0; i < LANES; i++)
			v[i] -= 0.5f;
	if (maybe(modifiers, "_x2"))
		for (int i = 0; i < LANES; i++)
			v[i] *= 2;
	if (below(2) && maybe(modifiers, "_sign"))
		for (int i = 0; i < LANES; i++)
			v[i] = (v[i] > 0) - (v[i] < 0);
	if (maybe(modifiers, divcomp))
		for (unsigned int i = 0; i < divisor; i++)
			v[i] /= v[divisor];
	if (maybe(modifiers, "_abs"))
		for (int i = 0; i < LANES; i++)
			v[i] = fabsf(v[i]);
	if (maybe(modifiers, neg))
		for (int i = 0; i < LANES; i++)
			v[i] = negated >> i & 1 ? -v[i] : v[i];
}

/* Adds a source to the code. Gives what the instruction sees, and returns what the register holds. */
static char *add_source(GString *code, unsigned int number, float seen[LANES])
{
	g_autoptr(GString) modifiers = g_string_new("");
	const unsigned int length = 1 + below(LANES);
	float picks[] = { 0, 0, 0, 0, 0, 1 };
	char swizzle[LANES + 2] = ".";

	for (int i = 0; i < LANES; i++)
		picks[i] = random_float();
	for (unsigned int i = 0, pick = 0; i < LANES; i++) {
		if (i < length) {
			pick = below(4) ? below(LANES) : below(ACCEL_COUNT(picks));
			swizzle[1 + i] = "xyzw01"[pick];
		}
		seen[i] = picks[pick];
	}
	modify(modifiers, seen);
	g_string_insert(modifiers, below(2) ? 0 : -1, swizzle);
	g_string_append_printf(code, ", r%u%s", number, modifiers->str);
	return g_strdup_printf("%a %a %a %a", picks[0], picks[1], picks[2], picks[3]);
}

static float evaluate(enum operation operation, float sources[][LANES], unsigned int lane)
{
	const float *a = sources[0], *b = sources[1], *c = sources[2];

	switch (operation) {
	case ADD:
		return a[lane] + b[lane];
	case SUB:
		return a[lane] - b[lane];
	case MUL:
		return a[lane] * b[lane];
	case DIV:
		return a[lane] / b[lane];
	case MAD:
		return fmaf(a[lane], b[lane], c[lane]);
	case DP3:
		return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
	case FLR:
		return floorf(a[lane]);
	default:
		return a[lane];
	}
}

static struct il_case random_case(void)
{
	const enum operation operation = below(OPERATION_COUNT);
	const unsigned int shift = below(ACCEL_COUNT(shifts));
	const bool saturate = !below(4);
	GString *code = g_string_new(operations[operation].name), *expected = g_string_new("");
	float sources[CASE_SOURCES][LANES] = { 0 };
	struct il_case test = { 0 };
	char mask[LANES + 1] = "";

	for (int i = 0; i < LANES; i++)
		mask[i] = below(4) ? "xyzw"[i] : "_01"[below(3)];
	g_string_append_printf(code, "%s%s r0.%s", shifts[shift].name, saturate ? "_sat" : "",
			       mask);
	for (unsigned int i = 0; i < operations[operation].sources; i++)
		test.sources[i] = add_source(code, 1 + i, sources[i]);

	for (int i = 0; i < LANES; i++) {
		float result = evaluate(operation, sources, i) * shifts[shift].factor;

		if (saturate)
			result = result > 0 ? fminf(result, 1) : 0;
		if (mask[i] == '_')
			g_string_append(expected, "_ ");
		else if (g_ascii_isdigit(mask[i]))
			g_string_append_printf(expected, "%c.0 ", mask[i]);
		else if (isnan(result))
			g_string_append(expected, "nan ");
		else
			g_string_append_printf(expected, "%s%a ", saturate ? "=" : "", result);
	}
	test.code = g_string_free(code, false);
	test.expected = g_strchomp(g_string_free(expected, false));
	return test;
}

int main(void)
{
	GArray *cases = g_array_new(false, false, sizeof(struct il_case));
	struct accel_device *device;
	struct accel_il *code;

	generator = g_rand_new_with_seed(SEED);
	for (int i = 0; i < INSTRUCTIONS; i++) {
		const struct il_case test = random_case();

		g_array_append_val(cases, test);
	}

	ACCEL_CHECK(accel_device_open(NULL, &device));
	ACCEL_CHECK(accel_il_create(&code));
	cases_run(code, device, cases);
}
