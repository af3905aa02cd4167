// SPDX-License-Identifier: MIT
#include "softfloat.h"

/* Where sums and quotients put the leading bit: room for a carry above, and a product below. */
#define WORKING_TOP 125

enum kind {
	FINITE,
	INFINITE,
	NOT_A_NUMBER
};

/* If finite, significand * 2^exponent. Bits lost below the significand are ORed into its last. */
struct number {
	enum kind kind;
	bool negative;
	int exponent;
	__uint128_t significand;
};

static int bias(unsigned int size)
{
	return size == 4 ? 127 : 1023;
}

static bool is_zero(struct number n)
{
	return n.kind == FINITE && !n.significand;
}

static int top_bit(__uint128_t value)
{
	uint64_t high = value >> 64;

	return high ? 127 - __builtin_clzll(high) : 63 - __builtin_clzll((uint64_t)value);
}

static struct number normalise(struct number n, int top)
{
	int shift = top - top_bit(n.significand);

	n.significand <<= shift;
	n.exponent -= shift;
	return n;
}

static struct number invalid(struct rv_float_env *env)
{
	env->flags |= RV_INVALID;
	return (struct number){ .kind = NOT_A_NUMBER };
}

static struct number unpack_sized(struct rv_float_env *env, unsigned int size, uint64_t bits)
{
	int fraction_bits = (int)rv_float_fraction_bits(size);
	uint64_t magnitude = rv_float_magnitude(size, bits);
	int biased = (int)(magnitude >> fraction_bits);
	struct number n = { .negative = bits & rv_float_sign(size) };

	if (rv_float_is_signalling(size, bits))
		return invalid(env);
	if (magnitude >= rv_float_infinity(size)) {
		n.kind = rv_float_is_nan(size, bits) ? NOT_A_NUMBER : INFINITE;
		return n;
	}
	n.significand = rv_zero_extend(bits, fraction_bits) | (uint64_t)!!biased << fraction_bits;
	n.exponent = (biased ? biased : 1) - bias(size) - fraction_bits;
	return n;
}

static struct number unpack(struct rv_float_env *env, uint64_t bits)
{
	return unpack_sized(env, env->size, bits);
}

static bool rounds_outward(enum rv_rounding rounding, bool negative)
{
	return rounding == (negative ? RV_RDN : RV_RUP);
}

/* The significand without its last `shift` bits, rounded. */
static __uint128_t round_off(struct number n, int shift, enum rv_rounding rounding, bool *inexact)
{
	__uint128_t kept, lost, half;

	*inexact = false;
	if (shift <= 0)
		return n.significand << -shift;
	if (shift > 127) {
		n.significand = !!n.significand;
		shift = 2;
	}
	kept = n.significand >> shift;
	lost = n.significand - (kept << shift);
	half = (__uint128_t)1 << (shift - 1);
	*inexact = lost;
	if (rounding == RV_RNE)
		return kept + (lost > half || (lost == half && (kept & 1)));
	if (rounding == RV_RMM)
		return kept + (lost >= half);
	return kept + (lost && rounds_outward(rounding, n.negative));
}

static uint64_t pack(struct rv_float_env *env, struct number n)
{
	int fraction_bits = (int)rv_float_fraction_bits(env->size);
	uint64_t sign = n.negative ? rv_float_sign(env->size) : 0;
	uint64_t infinity = rv_float_infinity(env->size);
	__uint128_t rounded;
	int shift, biased;
	bool inexact;

	if (n.kind == NOT_A_NUMBER)
		return rv_float_canonical_nan(env->size);
	if (n.kind == INFINITE)
		return sign | infinity;
	if (!n.significand)
		return sign;

	shift = top_bit(n.significand) - fraction_bits;
	biased = n.exponent + top_bit(n.significand) + bias(env->size);
	rounded = round_off(n, shift, env->rounding, &inexact);
	if (biased < 1) {
		/* Tininess is judged after rounding, as if the exponent had no bound. */
		bool tiny = biased < 0 || !(rounded >> (fraction_bits + 1));

		rounded = round_off(n, shift + 1 - biased, env->rounding, &inexact);
		if (tiny && inexact)
			env->flags |= RV_UNDERFLOW;
	} else {
		/* The leading bit, and any carry out of it, add to the exponent. */
		rounded += (__uint128_t)(biased - 1) << fraction_bits;
	}
	if (rounded >= infinity) {
		bool to_infinity = env->rounding == RV_RNE || env->rounding == RV_RMM ||
				   rounds_outward(env->rounding, n.negative);

		env->flags |= RV_OVERFLOW | RV_INEXACT;
		return sign | (to_infinity ? infinity : infinity - 1);
	}
	if (inexact)
		env->flags |= RV_INEXACT;
	return sign | (uint64_t)rounded;
}

static struct number add_nonzero(struct number a, struct number b)
{
	struct number large = normalise(a, WORKING_TOP), small = normalise(b, WORKING_TOP);
	__uint128_t aligned = 1;
	int shift;

	if (large.exponent < small.exponent ||
	    (large.exponent == small.exponent && large.significand < small.significand)) {
		struct number swapped = large;

		large = small;
		small = swapped;
	}
	shift = large.exponent - small.exponent;
	if (shift <= WORKING_TOP) {
		aligned = small.significand >> shift;
		aligned |= aligned << shift != small.significand;
	}
	large.significand += a.negative == b.negative ? aligned : -aligned;
	return large;
}

static struct number add(struct rv_float_env *env, struct number a, struct number b)
{
	struct number sum;

	if (a.kind == INFINITE && b.kind == INFINITE && a.negative != b.negative)
		return invalid(env);
	if (a.kind != FINITE || b.kind != FINITE)
		return a.kind > b.kind ? a : b;
	if (is_zero(a) || is_zero(b))
		sum = is_zero(a) ? b : a;
	else
		sum = add_nonzero(a, b);
	if (is_zero(sum) && a.negative != b.negative)
		sum.negative = env->rounding == RV_RDN;
	return sum;
}

static struct number multiply(struct rv_float_env *env, struct number a, struct number b)
{
	if ((a.kind == INFINITE && is_zero(b)) || (b.kind == INFINITE && is_zero(a)))
		return invalid(env);
	return (struct number){
		.kind = a.kind > b.kind ? a.kind : b.kind,
		.negative = a.negative != b.negative,
		.exponent = a.exponent + b.exponent,
		.significand = a.significand * b.significand,
	};
}

static struct number divide(struct rv_float_env *env, struct number a, struct number b)
{
	struct number quotient = { .negative = a.negative != b.negative };

	if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER)
		return (struct number){ .kind = NOT_A_NUMBER };
	if ((a.kind == INFINITE && b.kind == INFINITE) || (is_zero(a) && is_zero(b)))
		return invalid(env);
	if (a.kind == INFINITE || is_zero(b)) {
		if (a.kind == FINITE)
			env->flags |= RV_DIVIDE_BY_ZERO;
		quotient.kind = INFINITE;
	} else if (b.kind == FINITE && !is_zero(a)) {
		a = normalise(a, WORKING_TOP);
		quotient.exponent = a.exponent - b.exponent;
		quotient.significand = a.significand / b.significand;
		quotient.significand |= quotient.significand * b.significand != a.significand;
	}
	return quotient;
}

static struct number square_root(struct rv_float_env *env, struct number a)
{
	uint64_t root = 0;

	if (a.kind == NOT_A_NUMBER || is_zero(a))
		return a;
	if (a.negative)
		return invalid(env);
	if (a.kind == INFINITE)
		return a;

	a = normalise(a, WORKING_TOP);
	if (a.exponent & 1)
		a = normalise(a, WORKING_TOP + 1);
	for (uint64_t bit = 1ULL << 63; bit; bit >>= 1)
		if ((__uint128_t)(root | bit) * (root | bit) <= a.significand)
			root |= bit;
	a.significand = root | ((__uint128_t)root * root != a.significand);
	a.exponent /= 2;
	return a;
}

uint64_t rv_soft_arithmetic(struct rv_float_env *env, enum rv_operation operation, uint64_t a,
			    uint64_t b, uint64_t c)
{
	const struct number x = unpack(env, a);

	switch (operation) {
	case RV_FADD:
		return pack(env, add(env, x, unpack(env, b)));
	case RV_FSUB:
		return pack(env, add(env, x, unpack(env, b ^ rv_float_sign(env->size))));
	case RV_FMUL:
		return pack(env, multiply(env, x, unpack(env, b)));
	case RV_FDIV:
		return pack(env, divide(env, x, unpack(env, b)));
	case RV_FSQRT:
		return pack(env, square_root(env, x));
	default:
		return pack(env, add(env, multiply(env, x, unpack(env, b)), unpack(env, c)));
	}
}

uint64_t rv_soft_resize(struct rv_float_env *env, uint64_t a)
{
	return pack(env, unpack_sized(env, env->size == 4 ? 8 : 4, a));
}

uint64_t rv_soft_from_integer(struct rv_float_env *env, uint64_t value, bool is_signed)
{
	struct number n = { .negative = is_signed && (int64_t)value < 0 };

	n.significand = n.negative ? -value : value;
	return pack(env, n);
}

uint64_t rv_soft_to_integer(struct rv_float_env *env, uint64_t a, unsigned int bits, bool is_signed)
{
	struct number n = unpack(env, a);
	bool negative = n.negative && n.kind != NOT_A_NUMBER;
	uint64_t limit = UINT64_MAX >> (64 - bits + is_signed);

	if (negative)
		limit = is_signed ? limit + 1 : 0;
	if (n.kind == FINITE && n.exponent < 64) {
		bool inexact;
		__uint128_t magnitude = round_off(n, -n.exponent, env->rounding, &inexact);

		if (magnitude <= limit) {
			if (inexact)
				env->flags |= RV_INEXACT;
			return (uint64_t)(negative ? -magnitude : magnitude);
		}
	}
	env->flags |= RV_INVALID;
	return negative ? -limit : limit;
}
