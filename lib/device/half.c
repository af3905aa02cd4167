// SPDX-License-Identifier: MIT
/* The conversions behind _Float16, which GCC 12's libgcc lacks. They round to nearest. */
#include <math.h>
#include <stdint.h>

enum {
	FRACTION_BITS = 10,
	MIN_EXPONENT = -14,
	SIGN = 0x8000,
	INFINITE = 0x7c00,
	QUIET_NAN = 0x7e00,
};

union half {
	_Float16 value;
	uint16_t bits;
};

/* 2^exponent, for an exponent in the range of normal doubles. */
static double power_of_two(int exponent)
{
	union {
		uint64_t bits;
		double value;
	} power = { (uint64_t)(exponent + 1023) << 52 };

	return power.value;
}

float __extendhfsf2(_Float16 value)
{
	uint16_t bits = (union half){ .value = value }.bits;
	int exponent = (bits & INFINITE) >> FRACTION_BITS;
	int significand = bits & ((1 << FRACTION_BITS) - 1);
	float magnitude;

	if ((bits & INFINITE) == INFINITE) {
		magnitude = significand ? NAN : INFINITY;
	} else {
		if (exponent) {
			significand += 1 << FRACTION_BITS;
			exponent--;
		}
		magnitude = significand * power_of_two(exponent + MIN_EXPONENT - FRACTION_BITS);
	}
	return bits & SIGN ? -magnitude : magnitude;
}

_Float16 __truncdfhf2(double value)
{
	double magnitude = fabs(value);
	union half result = { .bits = signbit(value) ? SIGN : 0 };

	if (isnan(value)) {
		result.bits = QUIET_NAN;
	} else if (magnitude >= 65536) {
		result.bits |= INFINITE;
	} else {
		int exponent = ilogb(fmax(magnitude, power_of_two(MIN_EXPONENT)));
		double units = magnitude * power_of_two(FRACTION_BITS - exponent);

		/* The implicit bit, and any carry from rounding, add to the exponent's field. */
		result.bits |= ((exponent - MIN_EXPONENT) << FRACTION_BITS) +
			       (int)__builtin_roundeven(units);
	}
	return result.value;
}

_Float16 __truncsfhf2(float value)
{
	return __truncdfhf2(value);
}
