// SPDX-License-Identifier: MIT
/*
 * From text to a real number, rounded once in the core's mode however many digits it has. A decimal
 * is estimated from below to nearly 128 bits, and then compared with the exact digits of the
 * numbers around the estimate.
 */
#include "digits.h"
#include "parse.h"

#define WIDE_BITS 128
/* Far beyond every format, in either base, and yet small enough to estimate with an int. */
#define EXPONENT_LIMIT 100000

/* As it is written: 0.DDD... * base^point * 10^exponent, or 2^exponent if the base is 16. */
struct numeral {
	const char *first, *end; /* the digits that are not leading or trailing zeroes */
	int64_t point, exponent;
};

/* significand * 2^exponent, where the significand's top bit is set. */
struct wide {
	uint128 significand;
	int exponent;
};

/* A magnitude of units * 2^exponent and, if sticky, less than a unit more. */
struct truncated {
	uint128 units;
	int exponent;
	bool sticky;
};

static bool read_digits(struct cursor *cursor, unsigned int base, struct numeral *numeral)
{
	bool has_point = false, has_digit = false;

	*numeral = (struct numeral){ 0 };
	for (;; advance(cursor)) {
		const char letter = peek(cursor);

		if (letter == '.' && !has_point) {
			has_point = true;
			continue;
		}
		if (digit_value(letter) >= base)
			return has_digit;
		has_digit = true;
		if (letter != '0') {
			numeral->first = numeral->first ?: cursor->at;
			numeral->end = cursor->at + 1;
		}
		if (numeral->first && !has_point)
			numeral->point++;
		else if (!numeral->first && has_point)
			numeral->point--;
	}
}

static bool read_exponent(struct cursor *cursor, const char *mark, struct numeral *numeral)
{
	const uint64_t most = INT64_MAX / 2;
	struct cursor rest = *cursor;
	struct integer integer;
	bool negative;

	if (!accept(&rest, mark))
		return false;
	negative = accept_sign(&rest);
	if (!parse_integer(&rest, 10, &integer))
		return false;
	numeral->exponent = integer.magnitude < most ? integer.magnitude : most;
	if (negative)
		numeral->exponent = -numeral->exponent;
	*cursor = rest;
	return true;
}

static int limit_exponent(int64_t exponent)
{
	return exponent > EXPONENT_LIMIT  ? EXPONENT_LIMIT :
	       exponent < -EXPONENT_LIMIT ? -EXPONENT_LIMIT :
					    (int)exponent;
}

/* Reads as many digits as fit. Returns how many, and sets has_more if any were left over. */
static int leading_digits(const struct numeral *numeral, unsigned int base, uint128 *value,
			  bool *has_more)
{
	const char *letter = numeral->first;
	int count = 0;

	for (*value = 0; letter < numeral->end && *value < bit(WIDE_BITS - 4); letter++) {
		if (*letter != '.') {
			*value = *value * base + digit_value(*letter);
			count++;
		}
	}
	*has_more = letter < numeral->end;
	return count;
}

static struct wide normalise(uint128 value, int exponent)
{
	const int shift = __builtin_clzg(value);

	return (struct wide){ value << shift, exponent - shift };
}

/* Rounds down. */
static struct wide multiply(struct wide a, struct wide b)
{
	const uint128 a_high = a.significand >> 64, a_low = (uint64_t)a.significand;
	const uint128 b_high = b.significand >> 64, b_low = (uint64_t)b.significand;

	return normalise(a_high * b_high + (a_high * b_low >> 64) + (a_low * b_high >> 64),
			 a.exponent + b.exponent + WIDE_BITS);
}

static struct wide times_power_of_ten(struct wide value, int power)
{
	const struct wide tenth = { ~(uint128)0 / 5 * 4, -WIDE_BITS - 3 };
	struct wide factor = power < 0 ? tenth : normalise(10, 0);

	for (unsigned int rest = power < 0 ? -power : power; rest; rest >>= 1) {
		if (rest & 1)
			value = multiply(value, factor);
		factor = multiply(factor, factor);
	}
	return value;
}

/* Keeps the format's bits and two more, which are enough to round and to detect underflow. */
static struct truncated truncate(struct wide value, struct real_format format)
{
	const int least = real_least_exponent(format) - 2;
	int shift = WIDE_BITS - (format.fraction_bits + 3);

	if (value.exponent + shift < least)
		shift = least - value.exponent;
	if (shift >= WIDE_BITS)
		return (struct truncated){ 0, least, true };
	return (struct truncated){ value.significand >> shift, value.exponent + shift,
				   value.significand & (bit(shift) - 1) };
}

/* The sign of the decimal numeral minus units * 2^exponent. */
static int compare(const struct numeral *numeral, uint128 units, int exponent)
{
	const int point = limit_exponent(numeral->point + numeral->exponent);
	struct digits digits;

	if (!units)
		return 1;
	__accel_digits_start(&digits, units, exponent);
	if (point != digits.point)
		return point - digits.point;
	for (const char *letter = numeral->first; letter < numeral->end; letter++) {
		if (*letter != '.') {
			const int difference = *letter - '0' - (int)__accel_digits_next(&digits);

			if (difference)
				return difference;
		}
	}
	return digits_are_done(&digits) ? 0 : -1;
}

static struct truncated evaluate_decimal(const struct numeral *numeral, struct real_format format)
{
	struct truncated value;
	struct wide estimate;
	uint128 leading;
	bool has_more;
	const int count = leading_digits(numeral, 10, &leading, &has_more);

	estimate = times_power_of_ten(normalise(leading, 0),
				      limit_exponent(numeral->point + numeral->exponent - count));
	value = truncate(estimate, format);
	if (estimate.exponent + WIDE_BITS > format.max_exponent)
		return value;
	while (compare(numeral, value.units + 1, value.exponent) >= 0)
		value.units++;
	value.sticky = compare(numeral, value.units, value.exponent);
	return value;
}

static struct truncated evaluate_hexadecimal(const struct numeral *numeral,
					     struct real_format format)
{
	struct truncated value;
	uint128 leading;
	bool has_more;
	const int count = leading_digits(numeral, 16, &leading, &has_more);
	const int exponent = limit_exponent(4 * (numeral->point - count) + numeral->exponent);

	value = truncate(normalise(leading, exponent), format);
	value.sticky |= has_more;
	return value;
}

static uint128 round_off(struct truncated value, int bits, bool negative)
{
	const uint128 half = bit(bits - 1);

	return (value.units >> bits) + rounds_up(negative, value.units & bit(bits),
						 value.units & half,
						 value.sticky || value.units & (half - 1));
}

static uint128 pack(struct truncated value, bool negative, struct real_format format,
		    bool *out_of_range)
{
	const uint128 implicit = bit(format.fraction_bits), infinity = real_infinity(format);
	int above_least;
	uint128 bits;

	/* The estimate was just below a power of two that the number reaches. */
	if (value.units >= implicit << 3)
		value = (struct truncated){ value.units >> 1, value.exponent + 1,
					    value.sticky || value.units & 1 };
	above_least = value.exponent + 2 - real_least_exponent(format);
	/* The implicit bit, and any carry from rounding, add to the exponent's field. */
	bits = above_least >= 2 * format.max_exponent ?
		       infinity :
		       above_least * implicit + round_off(value, 2, negative);
	if (bits >= infinity) {
		*out_of_range = true;
		return rounds_up(negative, true, true, true) ? infinity : infinity - 1;
	}
	/* Underflow: inexact, and still below the normal numbers if rounded to full precision. */
	*out_of_range = (value.sticky || value.units & 3) &&
			round_off(value, 1, negative) < implicit << 1;
	return bits;
}

/*
 * What may follow "nan": letters and digits in brackets, which are the payload if they form a
 * number.
 */
static uint64_t read_payload(struct cursor *cursor)
{
	struct cursor rest = *cursor, number;
	struct integer integer;

	if (!accept(&rest, "("))
		return 0;
	number = rest;
	while (digit_value(peek(&rest)) != NOT_A_DIGIT || peek(&rest) == '_')
		advance(&rest);
	if (!accept(&rest, ")"))
		return 0;
	*cursor = rest;
	parse_integer(&number, 0, &integer);
	return peek(&number) == ')' ? integer.magnitude : 0;
}

static bool parse_finite(struct cursor *cursor, bool negative, struct real_format format,
			 struct parsed_real *parsed)
{
	struct cursor rest = *cursor;
	struct numeral numeral;

	if (accept(&rest, "0x")) {
		parsed->is_hexadecimal = read_digits(&rest, 16, &numeral);
		parsed->is_cut_short = !parsed->is_hexadecimal;
	}
	if (parsed->is_hexadecimal)
		*cursor = rest;
	else if (!read_digits(cursor, 10, &numeral))
		return false;
	parsed->may_take_exponent =
		!read_exponent(cursor, parsed->is_hexadecimal ? "p" : "e", &numeral);
	if (numeral.first)
		parsed->value.bits = pack(parsed->is_hexadecimal ?
						  evaluate_hexadecimal(&numeral, format) :
						  evaluate_decimal(&numeral, format),
					  negative, format, &parsed->out_of_range);
	return true;
}

bool __accel_parse_real(struct cursor *cursor, struct real_format format,
			struct parsed_real *parsed)
{
	const uint128 quiet = bit(format.fraction_bits - 1);
	struct cursor rest = *cursor;
	const bool negative = accept_sign(&rest);

	*parsed = (struct parsed_real){ 0 };
	if (accept(&rest, "inf")) {
		parsed->is_cut_short = !accept(&rest, "inity") && lower_case(peek(&rest)) == 'i';
		parsed->value.bits = real_infinity(format);
	} else if (accept(&rest, "nan")) {
		parsed->value.bits = real_infinity(format) | quiet |
				     (read_payload(&rest) & (quiet - 1));
	} else if (!parse_finite(&rest, negative, format, parsed)) {
		return false;
	}
	if (negative)
		parsed->value.bits |= real_sign_bit(format);
	*cursor = rest;
	return true;
}
