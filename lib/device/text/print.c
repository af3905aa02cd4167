// SPDX-License-Identifier: MIT
/* Reading a format and its arguments, and the conversions other than those of real numbers. */
#include "print.h"

#include <string.h>

/* Where a directive's arguments are: a position that counts from one, or one of these. */
enum {
	NO_ARGUMENT = -1,
	NEXT_ARGUMENT = 0
};

struct positions {
	int64_t value, width, precision;
};

struct arguments {
	const char *format;
	va_list first, next;
};

static bool read_flag(char letter, struct directive *directive)
{
	if (letter == '-')
		directive->left = true;
	else if (letter == '#')
		directive->alternative = true;
	else if (letter == '0')
		directive->zero_pads = true;
	else if (letter == '+' || letter == ' ')
		directive->positive_sign = directive->positive_sign == '+' ? '+' : letter;
	else /* The C locale has no grouping, and no digits of its own. */
		return letter == '\'' || letter == 'I';
	return true;
}

static int64_t read_amount(const char **format, int64_t *position)
{
	if (**format != '*')
		return read_count(format);
	++*format;
	*position = read_position(format);
	return 0;
}

/* Starts after the %, and returns the address of the conversion's letter. */
static const char *read_directive(const char *format, struct directive *directive,
				  struct positions *positions)
{
	*directive = (struct directive){ .precision = NO_PRECISION };
	*positions = (struct positions){ read_position(&format), NO_ARGUMENT, NO_ARGUMENT };
	while (read_flag(*format, directive))
		format++;
	directive->width = read_amount(&format, &positions->width);
	if (*format == '.') {
		format++;
		directive->precision = read_amount(&format, &positions->precision);
	}
	directive->length = read_length(&format);
	directive->conversion = *format;
	return format;
}

static bool takes_long_double(const struct directive *directive)
{
	return directive->length == LENGTH_LONG_LONG && is_real_conversion(directive->conversion);
}

/* The first position from @start on that holds a long double. */
static int64_t find_long_double(const char *format, int64_t start)
{
	int64_t found = INT64_MAX;

	while ((format = strchr(format, '%'))) {
		struct directive directive;
		struct positions positions;

		format = read_directive(format + 1, &directive, &positions);
		format += *format != '\0';
		if (takes_long_double(&directive) && positions.value >= start &&
		    positions.value < found)
			found = positions.value;
	}
	return found;
}

/* Every variadic argument but a long double travels as one integer word, even a double. */
static uint128 take_next(va_list *list, bool is_long_double)
{
	if (is_long_double)
		return (union real_bits){ .as_long_double = va_arg(*list, long double) }.bits;
	return va_arg(*list, uint64_t);
}

static uint128 take(struct arguments *arguments, int64_t position, bool is_long_double)
{
	int64_t long_double_at = 0;
	uint128 value;
	va_list list;

	if (position == NEXT_ARGUMENT)
		return take_next(&arguments->next, is_long_double);
	va_copy(list, arguments->first);
	for (int64_t skipped = 1; skipped < position; skipped++) {
		if (long_double_at < skipped)
			long_double_at = find_long_double(arguments->format, skipped);
		take_next(&list, long_double_at == skipped);
	}
	value = take_next(&list, is_long_double);
	va_end(list);
	return value;
}

static void take_amounts(struct arguments *arguments, const struct positions *positions,
			 struct directive *directive)
{
	if (positions->width != NO_ARGUMENT) {
		const int64_t width = (int)take(arguments, positions->width, false);

		directive->left |= width < 0;
		directive->width = width < 0 ? -width : width;
	}
	if (positions->precision != NO_ARGUMENT) {
		const int precision = (int)take(arguments, positions->precision, false);

		directive->precision = precision < 0 ? NO_PRECISION : precision;
	}
}

static void print_digits(struct output *output, struct directive *directive, char sign,
			 const char *prefix, uint64_t value, unsigned int base)
{
	char buffer[sizeof(value) * CHAR_BIT], *const end = buffer + sizeof(buffer);
	const char *digits = __accel_format_digits(end, value, base, is_upper_case(directive));
	const int64_t least = directive->precision == NO_PRECISION ? 1 : directive->precision;
	int64_t zeroes = least > end - digits ? least - (end - digits) : 0, padding;

	if (base == 8 && directive->alternative && !zeroes)
		zeroes = 1;
	directive->zero_pads &= directive->precision == NO_PRECISION;
	padding = __accel_start_field(output, directive, sign, prefix, zeroes + (end - digits));
	__accel_put_repeated(output, '0', zeroes);
	__accel_put(output, digits, end - digits);
	__accel_put_repeated(output, ' ', padding);
}

/* How many of a word's top bits an integer of this length does not use. */
static int unused_bits(enum length length)
{
	return length == LENGTH_CHAR ? 56 : length == LENGTH_SHORT ? 48 : length ? 0 : 32;
}

static void print_signed(struct output *output, struct directive *directive, uint64_t word)
{
	const int unused = unused_bits(directive->length);
	const int64_t value = (int64_t)(word << unused) >> unused;

	print_digits(output, directive, value < 0 ? '-' : directive->positive_sign, "",
		     value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
}

static void print_unsigned(struct output *output, struct directive *directive, uint64_t word)
{
	const uint64_t value = word & UINT64_MAX >> unused_bits(directive->length);
	const char kind = lower_case(directive->conversion);
	const bool has_prefix = directive->alternative && value && (kind == 'x' || kind == 'b');
	const char prefix[] = { '0', directive->conversion, '\0' };
	const unsigned int base = kind == 'x' ? 16 : kind == 'u' ? 10 : kind == 'o' ? 8 : 2;

	print_digits(output, directive, '\0', has_prefix ? prefix : "", value, base);
}

static void print_text(struct output *output, struct directive *directive, const char *text,
		       size_t size)
{
	int64_t padding;

	directive->zero_pads = false;
	padding = __accel_start_field(output, directive, '\0', "", size);
	__accel_put(output, text, size);
	__accel_put_repeated(output, ' ', padding);
}

static void print_pointer(struct output *output, struct directive *directive, uintptr_t address)
{
	if (address)
		print_digits(output, directive, directive->positive_sign, "0x", address, 16);
	else
		print_text(output, directive, "(nil)", strlen("(nil)"));
}

static bool print_wide_string(struct output *output, struct directive *directive,
			      const uint32_t *text, size_t limit)
{
	int64_t padding;
	size_t size = 0;

	for (; size < limit && text[size]; size++)
		if (text[size] > MAX_ASCII)
			return false;
	directive->zero_pads = false;
	padding = __accel_start_field(output, directive, '\0', "", size);
	for (size_t i = 0; i < size; i++)
		put_letter(output, text[i]);
	__accel_put_repeated(output, ' ', padding);
	return true;
}

static bool print_string(struct output *output, struct directive *directive, const void *string)
{
	const size_t limit = directive->precision == NO_PRECISION ? SIZE_MAX : directive->precision;
	const char *text = string ?: limit < strlen("(null)") ? "" : "(null)";
	size_t size = 0;

	if (string && is_wide(directive->length, directive->conversion))
		return print_wide_string(output, directive, string, limit);
	while (size < limit && text[size])
		size++;
	print_text(output, directive, text, size);
	return true;
}

/* Fails for a wide character that the C locale cannot encode. */
static bool convert(struct output *output, struct directive *directive, uint128 value)
{
	switch (directive->conversion) {
	case 'd':
	case 'i':
		print_signed(output, directive, value);
		return true;
	case 'c':
	case 'C':
		if (is_wide(directive->length, directive->conversion) &&
		    (uint32_t)value > MAX_ASCII)
			return false;
		print_text(output, directive, &(char){ value }, 1);
		return true;
	case 's':
	case 'S':
		return print_string(output, directive, (const void *)(uintptr_t)value);
	case 'p':
		print_pointer(output, directive, value);
		return true;
	case 'n':
		store_integer((void *)(uintptr_t)value, directive->length, output->total);
		return true;
	default:
		if (is_real_conversion(directive->conversion))
			__accel_print_real(output, directive, value);
		else
			print_unsigned(output, directive, value);
		return true;
	}
}

/* Starts at a %. Returns the rest of the format, or NULL after a failure. */
static const char *print_directive(struct output *output, const char *start,
				   struct arguments *arguments)
{
	struct directive directive;
	struct positions positions;
	const char *end = read_directive(start + 1, &directive, &positions) + 1;

	take_amounts(arguments, &positions, &directive);
	if (!directive.conversion || directive.width > INT_MAX || directive.precision > INT_MAX)
		return NULL;
	if (directive.conversion == '%')
		put_letter(output, '%');
	else if (!strchr("dsfuxgecpiXEGFaAobBnCS", directive.conversion))
		__accel_put(output, start, end - start);
	else if (!convert(output, &directive,
			  take(arguments, positions.value, takes_long_double(&directive))))
		return NULL;
	return end;
}

int __accel_print(struct output *output, const char *format, va_list list)
{
	struct arguments arguments = { .format = format };

	va_copy(arguments.first, list);
	va_copy(arguments.next, list);
	while (format && *format) {
		if (*format == '%')
			format = print_directive(output, format, &arguments);
		else
			put_letter(output, *format++);
	}
	va_end(arguments.next);
	va_end(arguments.first);
	return format && output->total <= INT_MAX ? (int)output->total : -1;
}
