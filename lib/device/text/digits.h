/* SPDX-License-Identifier: MIT */
/* The exact decimal digits of a binary number, one at a time. Printing and parsing both use them. */
#ifndef DIGITS_H
#define DIGITS_H

#include "real.h"

#define CHUNK_DIGITS 9

/* The number is 0.DDD... * 10^point, and its first digit is not zero. Zero's point is 1. */
struct digits {
	int point;
	uint32_t chunk; /* the next digits, from its ninth place down */
	unsigned int chunk_digits;
	/* Ranges of limbs, least significant first. The whole part is decimal, in chunks. */
	unsigned int whole_low, whole_top;
	/* The fraction is binary. Its limbs from top to end are zero, and are not stored. */
	unsigned int fraction_low, fraction_top, fraction_end;
	/* Sized for the largest whole part, which needs more limbs than the longest fraction. */
	uint32_t limbs[LDBL_MAX_10_EXP / CHUNK_DIGITS + 2];
};

/* For significand * 2^exponent, which has the range of a long double and at most two more bits. */
void __accel_digits_start(struct digits *digits, uint128 significand, int exponent);
unsigned int __accel_digits_next(struct digits *digits);

/* Whether only zeroes remain. */
static inline bool digits_are_done(const struct digits *digits)
{
	return !digits->chunk && digits->whole_top <= digits->whole_low &&
	       digits->fraction_top == digits->fraction_low;
}

/* A number's digits after rounding, which may have moved the point. */
struct decimal {
	int point;
	int count; /* digits, up to the last that is not zero */
	int taken;
	bool rounded_up;
	bool is_power_of_ten; /* by a carry out of the first digit */
	struct digits exact;
};

enum decimal_places {
	SIGNIFICANT_DIGITS,
	DIGITS_AFTER_POINT
};

void __accel_decimal_round(struct decimal *decimal, const struct real *real, int64_t count,
			   enum decimal_places places);
/* Gives '0' once the digits have run out. */
char __accel_decimal_next(struct decimal *decimal);

#endif
