// SPDX-License-Identifier: MIT
/* The conversions %f, %e, %g and %a. Each rounds the exact value once, in the core's mode. */
#include "digits.h"
#include "print.h"

#define DEFAULT_PRECISION 6
/* %g writes anything below ten to this power with an exponent. */
#define LEAST_PLAIN_EXPONENT (-4)
#define HEX_DIGIT_BITS 4

struct exponent {
	char buffer[sizeof("p-16494")];
	const char *text;
	int size;
};

static void format_exponent(struct exponent *exponent, char letter, int value, int least_digits)
{
	char *const end = exponent->buffer + sizeof(exponent->buffer);
	char *text = __accel_format_digits(end, value < 0 ? -value : value, 10, false);

	while (end - text < least_digits)
		*--text = '0';
	*--text = value < 0 ? '-' : '+';
	*--text = letter;
	exponent->text = text;
	exponent->size = end - text;
}

static void put_decimal_digits(struct output *output, struct decimal *decimal, int64_t count)
{
	for (; count > 0 && decimal->taken < decimal->count; count--)
		put_letter(output, __accel_decimal_next(decimal));
	__accel_put_repeated(output, '0', count);
}

/* Writes the digits with @precision of them after the point, and with an exponent or without. */
static void print_rounded(struct output *output, const struct directive *directive, char sign,
			  struct decimal *decimal, int64_t precision, bool has_exponent)
{
	const int point = has_exponent ? 1 : decimal->point;
	const bool has_point = precision || directive->alternative;
	const int64_t zeroes = point >= 0 ? 0 : -point < precision ? -point : precision;
	struct exponent exponent = { 0 };
	int64_t padding;

	if (has_exponent)
		format_exponent(&exponent, is_upper_case(directive) ? 'E' : 'e', decimal->point - 1,
				2);
	padding = __accel_start_field(output, directive, sign, "",
				      (point > 0 ? point : 1) + has_point + precision +
					      exponent.size);
	if (point > 0)
		put_decimal_digits(output, decimal, point);
	else
		put_letter(output, '0');
	if (has_point)
		put_letter(output, '.');
	__accel_put_repeated(output, '0', zeroes);
	put_decimal_digits(output, decimal, precision - zeroes);
	__accel_put(output, exponent.text, exponent.size);
	__accel_put_repeated(output, ' ', padding);
}

static void print_decimal(struct output *output, const struct directive *directive, char sign,
			  const struct real *real)
{
	const char style = lower_case(directive->conversion);
	int64_t precision = directive->precision == NO_PRECISION ? DEFAULT_PRECISION :
								   directive->precision;
	bool has_exponent = style == 'e';
	struct decimal decimal;

	if (style == 'f') {
		__accel_decimal_round(&decimal, real, precision, DIGITS_AFTER_POINT);
	} else if (style == 'e') {
		__accel_decimal_round(&decimal, real, precision + 1, SIGNIFICANT_DIGITS);
	} else {
		const int64_t significant = precision ?: 1;

		__accel_decimal_round(&decimal, real, significant, SIGNIFICANT_DIGITS);
		has_exponent = decimal.point > significant ||
			       decimal.point - 1 < LEAST_PLAIN_EXPONENT;
		precision = (directive->alternative ? significant : decimal.count) -
			    (has_exponent ? 1 : decimal.point);
		/* Unlike C, glibc's # adds no zeroes if rounding alone caused the exponent. */
		if (precision < 0 || (has_exponent && decimal.exact.point == significant))
			precision = 0;
	}
	print_rounded(output, directive, sign, &decimal, precision, has_exponent);
}

/* The digit before the point is the implicit bit, to which rounding may add one. */
static void print_hexadecimal(struct output *output, const struct directive *directive, char sign,
			      const struct real *real, struct real_format format)
{
	const bool upper = is_upper_case(directive);
	int places = format.fraction_bits / HEX_DIGIT_BITS;
	int64_t precision = directive->precision, padding;
	uint128 value = real->significand;
	struct exponent exponent;
	bool has_point;

	format_exponent(&exponent, upper ? 'P' : 'p',
			value ? real->exponent + format.fraction_bits : 0, 1);
	if (precision == NO_PRECISION) {
		for (; places && !(value & 0xf); places--)
			value >>= HEX_DIGIT_BITS;
		precision = places;
	} else if (precision < places) {
		const int dropped = (places - precision) * HEX_DIGIT_BITS;
		const uint128 half = bit(dropped - 1);

		value = (value >> dropped) + rounds_up(real->negative, value & bit(dropped),
						       value & half, value & (half - 1));
		places = precision;
	}

	has_point = precision || directive->alternative;
	padding = __accel_start_field(output, directive, sign, upper ? "0X" : "0x",
				      1 + has_point + precision + exponent.size);
	for (int place = places; place >= 0; place--) {
		put_letter(output, digit_letter(value >> place * HEX_DIGIT_BITS & 0xf, upper));
		if (place == places && has_point)
			put_letter(output, '.');
	}
	__accel_put_repeated(output, '0', precision - places);
	__accel_put(output, exponent.text, exponent.size);
	__accel_put_repeated(output, ' ', padding);
}

static void print_not_finite(struct output *output, struct directive directive, char sign,
			     enum real_kind kind)
{
	static const char names[2][2][sizeof("inf")] = { { "inf", "INF" }, { "nan", "NAN" } };

	directive.zero_pads = false;
	__accel_put_repeated(output, ' ',
			     __accel_start_field(output, &directive, sign,
						 names[kind == REAL_NAN][is_upper_case(&directive)],
						 0));
}

void __accel_print_real(struct output *output, const struct directive *directive, uint128 bits)
{
	const struct real_format format =
		directive->length == LENGTH_LONG_LONG ? LONG_DOUBLE_FORMAT : DOUBLE_FORMAT;
	const struct real real = real_unpack(bits, format);
	const char sign = real.negative ? '-' : directive->positive_sign;

	if (real.kind != REAL_FINITE)
		print_not_finite(output, *directive, sign, real.kind);
	else if (lower_case(directive->conversion) == 'a')
		print_hexadecimal(output, directive, sign, &real, format);
	else
		print_decimal(output, directive, sign, &real);
}
