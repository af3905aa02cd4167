// SPDX-License-Identifier: MIT
/*
 * The conversions behind _Float16 and __bf16, which GCC 12's libgcc lacks. Each rounds once, to
 * nearest whatever the rounding mode, and turns any NaN into the canonical one.
 */
#include <math.h>
#include <stdint.h>

/* A 16-bit format is named by the width of its fraction. */
enum {
	HALF_FRACTION = 10,
	BFLOAT_FRACTION = 7,
	DOUBLE_FRACTION = 52,
	DOUBLE_BIAS = 1023,
	SIGN = 0x8000,
};

#define INFINITE(fraction) (SIGN - (1 << (fraction)))
#define QUIET_NAN(fraction) (INFINITE(fraction) | 1 << ((fraction) - 1))
#define BIAS(fraction) (INFINITE(fraction) >> ((fraction) + 1))

union single {
	uint32_t bits;
	float value;
};

union wide {
	uint64_t bits;
	double value;
};

/*
 * A 16-bit number travels in the low half of a float's register. This file avoids the 16-bit types,
 * since even to choose between two __bf16 values the compiler calls __truncsfbf2().
 */
static float in_register(uint16_t bits)
{
	return (union single){ .bits = 0xffff0000 | bits }.value;
}

/* 2^exponent, for an exponent in the range of normal doubles. */
static double power_of_two(int exponent)
{
	return (union wide){ .bits = (uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION }.value;
}

float __extendhfsf2(float half)
{
	uint16_t bits = (union single){ .value = half }.bits;
	int exponent = (bits & INFINITE(HALF_FRACTION)) >> HALF_FRACTION;
	int significand = bits & ((1 << HALF_FRACTION) - 1);
	float magnitude;

	if ((bits & INFINITE(HALF_FRACTION)) == INFINITE(HALF_FRACTION)) {
		magnitude = significand ? NAN : INFINITY;
	} else {
		if (exponent) {
			significand += 1 << HALF_FRACTION;
			exponent--;
		}
		magnitude = significand *
			    power_of_two(exponent + 1 - BIAS(HALF_FRACTION) - HALF_FRACTION);
	}
	return bits & SIGN ? -magnitude : magnitude;
}

/* Rounds to nearest, and a tie to even. */
static uint64_t shift_and_round(uint64_t value, int shift)
{
	return (value + (UINT64_C(1) << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

static inline float narrow(double value, int fraction)
{
	const uint64_t bits = (union wide){ .value = fabs(value) }.bits;
	const uint64_t implicit_bit = UINT64_C(1) << DOUBLE_FRACTION;
	const uint64_t significand = implicit_bit | (bits & (implicit_bit - 1));
	const int exponent = (int)(bits >> DOUBLE_FRACTION) - DOUBLE_BIAS;
	const int min_exponent = 1 - BIAS(fraction), shift = DOUBLE_FRACTION - fraction;
	uint16_t result = signbit(value) ? SIGN : 0;

	if (isnan(value))
		result = QUIET_NAN(fraction);
	else if (exponent > BIAS(fraction))
		result |= INFINITE(fraction);
	else if (exponent >= min_exponent)
		/* The implicit bit, and any carry from rounding, add to the exponent's field. */
		result |= ((exponent - min_exponent) << fraction) +
			  shift_and_round(significand, shift);
	else if (exponent >= min_exponent - fraction - 1)
		result |= shift_and_round(significand, shift + min_exponent - exponent);
	return in_register(result);
}

/* The last bit records that others were lost, so that a second rounding is as good as one. */
static double round_to_odd(long double value)
{
	union wide result = { .value = (double)value };

	if (!isnan(result.value) && result.value != value)
		result.bits = (result.bits - (fabs(result.value) > __builtin_fabsl(value))) | 1;
	return result.value;
}

float __truncsfhf2(float value)
{
	return narrow(value, HALF_FRACTION);
}

float __truncdfhf2(double value)
{
	return narrow(value, HALF_FRACTION);
}

float __trunctfhf2(long double value)
{
	return narrow(round_to_odd(value), HALF_FRACTION);
}

/* Arithmetic ends with this one. A __bf16 is the upper half of a float. */
float __truncsfbf2(float value)
{
	if (isnan(value))
		return in_register(QUIET_NAN(BFLOAT_FRACTION));
	return in_register(shift_and_round((union single){ .value = value }.bits, 16));
}

float __truncdfbf2(double value)
{
	return narrow(value, BFLOAT_FRACTION);
}

float __trunctfbf2(long double value)
{
	return narrow(round_to_odd(value), BFLOAT_FRACTION);
}
