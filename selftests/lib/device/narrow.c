// SPDX-License-Identifier: MIT
/*
 * _Float16 and __bf16. The expected values come from the formats' definition: a table of their
 * numbers, and the points halfway between.
 */
#include <math.h>

#include "rig.h"

#define SIGN 0x8000
#define PATTERNS 0x10000
#define OPERATIONS 10000

typedef unsigned __int128 slot;

struct format {
	const char *name;
	int fraction_bits, bias;
};

static const struct format half = { "half", 10, 15 }, bfloat = { "bfloat", 7, 127 };

static const struct type {
	const char *name;
	int bits;
	bool is_real, is_signed;
} types[] = {
	{ "float", 32, true, true },	      { "double", 64, true, true },
	{ "quad", 128, true, true },	      { "int32_t", 32, false, true },
	{ "uint32_t", 32, false, false },     { "int64_t", 64, false, true },
	{ "uint64_t", 64, false, false },     { "__int128_t", 128, false, true },
	{ "__uint128_t", 128, false, false },
};

/* The format under test. Its last magnitude is the power of two that infinity stands in for. */
static const struct format *format;
static double magnitudes[SIGN];
static unsigned int infinite;

/* A batch of inputs, which are in the rig's memory too, and what each should give. */
static slot inputs[PATTERNS], expected[PATTERNS];
static uint32_t count;

static double magnitude_of(const struct format *of, unsigned int bits)
{
	const int exponent = bits >> of->fraction_bits;
	const double fraction = ldexp(bits % (1 << of->fraction_bits), -of->fraction_bits);

	return exponent ? ldexp(1 + fraction, exponent - of->bias) : ldexp(fraction, 1 - of->bias);
}

static unsigned int infinity_of(const struct format *of)
{
	return (2 * of->bias + 1) << of->fraction_bits;
}

static double value_of(const struct format *of, unsigned int bits)
{
	const unsigned int rest = bits % SIGN;
	const double magnitude = rest < infinity_of(of)	 ? magnitude_of(of, rest) :
				 rest == infinity_of(of) ? INFINITY :
							   NAN;

	return bits & SIGN ? -magnitude : magnitude;
}

static unsigned int nearest(double value)
{
	unsigned int below = 0, above = infinite;
	double middle;

	if (isnan(value))
		return infinite | 1 << (format->fraction_bits - 1);
	while (above - below > 1)
		*(fabs(value) < magnitudes[(below + above) / 2] ? &above : &below) =
			(below + above) / 2;
	middle = (magnitudes[below] + magnitudes[above]) / 2;
	return (signbit(value) ? SIGN : 0) |
	       (fabs(value) > middle || (fabs(value) == middle && below % 2) ? above : below);
}

/* Whether the type has the value, once it is truncated for an integer type. */
static bool fits(const struct type *type, double value)
{
	return type->is_real || (fabs(value) < ldexp(1, type->bits - type->is_signed) &&
				 (type->is_signed || !signbit(value)));
}

/* The value in the type, moved away from zero by a number of the type's least steps. */
static slot encode(const struct type *type, double value, int steps)
{
	union {
		slot bits;
		float single;
		double value;
		_Float128 quad;
	} result = { 0 };

	if (!type->is_real) {
		result.bits = (slot)fabs(value) + steps;
		return (value < 0 ? -result.bits : result.bits) & (~(slot)0 >> (128 - type->bits));
	}
	if (type->bits == 32)
		result.single = value;
	else if (type->bits == 64)
		result.value = value;
	else
		result.quad = value;
	return result.bits + steps;
}

static void add(slot input, slot result)
{
	inputs[count] = input;
	expected[count++] = result;
}

static void check_batch(const char *operation, const char *type)
{
	const char *kernel = g_strconcat(format->name, operation, type, NULL);
	const slot *results = rig.memory;

	memcpy(rig.memory, inputs, count * sizeof(slot));
	ASSERT_OK(RUN(kernel, ACCEL_ARG_U32(count)));
	for (uint32_t i = 0; i < count; i++) {
		ASSERT_TRUE(results[i] == expected[i])
		TH_LOG("%s of %016lx%016lx ends in %lx, not %lx", kernel,
		       (uint64_t)(inputs[i] >> 64), (uint64_t)inputs[i], (uint64_t)results[i],
		       (uint64_t)expected[i]);
	}
	count = 0;
}

RIG_FIXTURE(narrow);

FIXTURE_VARIANT(narrow)
{
	const struct format *format, *other;
};

FIXTURE_VARIANT_ADD(narrow, half){ &half, &bfloat };
FIXTURE_VARIANT_ADD(narrow, bfloat){ &bfloat, &half };

FIXTURE_SETUP(narrow)
{
	ASSERT_OK(rig_open(KERNELS "/narrow.elf"));
	rig.grid_threads = 1;
	format = variant->format;
	infinite = infinity_of(format);
	for (unsigned int bits = 0; bits <= infinite; bits++)
		magnitudes[bits] = magnitude_of(format, bits);
}

/* The least step to either side of a tie is what a second rounding would lose. */
static void add_ties(const struct type *type, unsigned int below, unsigned int sign)
{
	const double middle = (magnitudes[below] + magnitudes[below + 1]) / (sign ? -2 : 2);

	if (!fits(type, middle) || (!type->is_real && middle != trunc(middle)))
		return;
	add(encode(type, middle, -1), sign | below);
	add(encode(type, middle, 0), sign | (below + below % 2));
	add(encode(type, middle, 1), sign | (below + 1));
}

TEST_F(narrow, narrowing_rounds_once)
{
	static const double special[] = { 0,   -0.0,	 1,	   77,	      -200,
					  1e9, 0x1p-149, INFINITY, -INFINITY, NAN };

	for (const struct type *type = types; type < types + G_N_ELEMENTS(types); type++) {
		for (size_t i = 0; i < G_N_ELEMENTS(special); i++)
			if (fits(type, special[i]) && (type->is_real || fabs(special[i]) >= 1))
				add(encode(type, special[i], 0), nearest(special[i]));
		if (type->is_real && type->bits > 32) {
			/* The type's least and greatest numbers, and a NaN with only its last bit. */
			add(encode(type, 0, 1), 0);
			add(encode(type, -INFINITY, -1), SIGN | infinite);
			add(encode(type, INFINITY, 1), nearest(NAN));
		}
		for (unsigned int below = 0; below < infinite; below++) {
			add_ties(type, below, below % 3 ? 0 : SIGN);
			if (count > PATTERNS - 3)
				check_batch("_from_", type->name);
		}
		check_batch("_from_", type->name);
	}
}

TEST_F(narrow, widening_is_exact)
{
	for (const struct type *type = types; type < types + G_N_ELEMENTS(types); type++) {
		for (unsigned int bits = 0; bits < PATTERNS; bits += 3) {
			const double value = value_of(format, bits);

			if (!isnan(value) && fits(type, value))
				add(bits, encode(type, value, 0));
		}
		check_batch("_to_", type->name);
	}
}

TEST_F(narrow, the_other_format_converts)
{
	for (unsigned int bits = 0; bits < PATTERNS; bits++)
		add(bits, nearest(value_of(variant->other, bits)));
	check_batch("_from_", "other");
}

/* A double has over twice the precision, so its own rounding cannot change these results. */
TEST_F(narrow, arithmetic_rounds_once)
{
	static const char *const names[] = { "add", "subtract", "multiply", "divide" };
	GRand *random = g_rand_new_with_seed(1);

	for (size_t operation = 0; operation < G_N_ELEMENTS(names); operation++) {
		for (int i = 0; i < OPERATIONS; i++) {
			const uint32_t pair = g_rand_int(random);
			const double a = value_of(format, pair % PATTERNS);
			const double b = value_of(format, pair / PATTERNS);

			add(pair, nearest((double[]){ a + b, a - b, a * b, a / b }[operation]));
		}
		check_batch("_", names[operation]);
	}
}

TEST_HARNESS_MAIN
