/* SPDX-License-Identifier: MIT */
/* IEEE 754's binary formats, taken apart with integer arithmetic so that no flag is raised. */
#ifndef REAL_H
#define REAL_H

#include <float.h>
#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 uint128;

struct real_format {
	int fraction_bits;
	int max_exponent; /* as in DBL_MAX_EXP */
};

#define FLOAT_FORMAT ((struct real_format){ FLT_MANT_DIG - 1, FLT_MAX_EXP })
#define DOUBLE_FORMAT ((struct real_format){ DBL_MANT_DIG - 1, DBL_MAX_EXP })
#define LONG_DOUBLE_FORMAT ((struct real_format){ LDBL_MANT_DIG - 1, LDBL_MAX_EXP })

union real_bits {
	uint128 bits;
	float as_float;
	double as_double;
	long double as_long_double;
};

enum real_kind {
	REAL_FINITE,
	REAL_INFINITE,
	REAL_NAN
};

/* A finite number is significand * 2^exponent. */
struct real {
	uint128 significand;
	int exponent;
	enum real_kind kind;
	bool negative;
};

static inline uint128 bit(int number)
{
	return (uint128)1 << number;
}

static inline uint128 real_sign_bit(struct real_format format)
{
	return bit(format.fraction_bits) * 2 * format.max_exponent;
}

static inline uint128 real_infinity(struct real_format format)
{
	return real_sign_bit(format) - bit(format.fraction_bits);
}

/* The smallest subnormal number is two to this power. */
static inline int real_least_exponent(struct real_format format)
{
	return 2 - format.max_exponent - format.fraction_bits;
}

static inline struct real real_unpack(uint128 bits, struct real_format format)
{
	const uint128 magnitude = bits & (real_sign_bit(format) - 1);
	const int field = (int)(magnitude >> format.fraction_bits);
	const int above_least = field ? field - 1 : 0;

	return (struct real){
		.significand = magnitude - ((uint128)above_least << format.fraction_bits),
		.exponent = real_least_exponent(format) + above_least,
		.kind = magnitude < real_infinity(format) ? REAL_FINITE :
			magnitude > real_infinity(format) ? REAL_NAN :
							    REAL_INFINITE,
		.negative = bits & real_sign_bit(format),
	};
}

/*
 * Whether the core's rounding mode takes a magnitude up to the next unit. @half means that the
 * dropped part is at least half a unit, and @sticky that it is neither zero nor exactly half.
 */
static inline bool rounds_up(bool negative, bool odd, bool half, bool sticky)
{
	enum {
		NEAREST_EVEN,
		TOWARDS_ZERO,
		DOWNWARDS,
		UPWARDS,
		NEAREST_AWAY
	} mode;

	__asm__ volatile("frrm %0" : "=r"(mode));
	if (mode == NEAREST_EVEN)
		return half && (odd || sticky);
	if (mode == NEAREST_AWAY)
		return half;
	return mode == (negative ? DOWNWARDS : UPWARDS) && (half || sticky);
}

#endif
