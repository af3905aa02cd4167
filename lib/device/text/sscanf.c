// SPDX-License-Identifier: MIT
/* Scanning a string, as glibc does in the C locale. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "parse.h"

enum outcome {
	MATCHED,
	MISMATCHED,
	TEXT_ENDED
};

struct directive {
	void *place; /* NULL if the result is not wanted */
	size_t width; /* zero for none */
	enum length length;
	char conversion;
	const char *set, *set_end; /* between the brackets of %[ */
};

struct scan {
	const char *start, *text, *format;
	va_list first, next;
	int assigned;
};

static void *take_destination(struct scan *scan, int64_t position)
{
	void *place = NULL;
	va_list list;

	if (!position)
		return va_arg(scan->next, void *);
	va_copy(list, scan->first);
	while (position--)
		place = va_arg(list, void *);
	va_end(list);
	return place;
}

/* Starts after the %. Returns false if the directive is malformed. */
static bool read_directive(struct scan *scan, struct directive *directive)
{
	const char *format = scan->format;
	const int64_t position = read_position(&format);
	bool is_wanted = true;

	for (; *format == '*' || *format == '\'' || *format == 'I'; format++)
		is_wanted &= *format != '*';
	directive->width = read_count(&format);
	directive->length = read_length(&format);
	directive->conversion = *format;
	if (!*format || !(is_real_conversion(*format) || strchr("diuoxXpcsCS[n%", *format)))
		return false;
	if (*format == '[') {
		/* The first member may be a bracket. */
		directive->set = ++format;
		format += *format == '^';
		if (!*format || !(format = strchr(format + 1, ']')))
			return false;
		directive->set_end = format;
	}
	scan->format = format + 1;
	directive->place = is_wanted && *format != '%' ? take_destination(scan, position) : NULL;
	return true;
}

static bool scan_integer(struct cursor *field, const struct directive *directive)
{
	const char kind = lower_case(directive->conversion);
	const unsigned int base = kind == 'i'		     ? 0 :
				  kind == 'o'		     ? 8 :
				  kind == 'd' || kind == 'u' ? 10 :
							       16;
	const bool is_null = kind == 'p' && accept(field, "(nil)");
	const bool negative = !is_null && accept_sign(field);
	struct integer integer = { 0 };
	uint64_t value;

	if (!is_null && !parse_integer(field, base, &integer))
		return false;
	/* It saturates at 64 bits, whatever the length. */
	if ((kind == 'd' || kind == 'i') && integer.magnitude > INT64_MAX)
		value = negative ? INT64_MIN : INT64_MAX;
	else
		value = negative && !integer.overflowed ? -integer.magnitude : integer.magnitude;
	if (directive->place)
		store_integer(directive->place, kind == 'p' ? LENGTH_LONG : directive->length,
			      value);
	return true;
}

static bool scan_real(struct cursor *field, const struct directive *directive)
{
	const enum length length = directive->length;
	const struct real_format format = length == LENGTH_LONG_LONG ? LONG_DOUBLE_FORMAT :
					  length == LENGTH_LONG	     ? DOUBLE_FORMAT :
								       FLOAT_FORMAT;
	struct parsed_real parsed;

	/* Unlike strtod(), scanf() does not back up over an incomplete number. */
	if (!__accel_parse_real(field, format, &parsed) || parsed.is_cut_short)
		return false;
	if (parsed.may_take_exponent && accept(field, parsed.is_hexadecimal ? "p" : "e"))
		accept_sign(field);
	if (!directive->place)
		return true;
	if (length == LENGTH_LONG_LONG)
		*(long double *)directive->place = parsed.value.as_long_double;
	else if (length == LENGTH_LONG)
		*(double *)directive->place = parsed.value.as_double;
	else
		*(float *)directive->place = parsed.value.as_float;
	return true;
}

static bool is_in_set(const struct directive *directive, unsigned char letter)
{
	const bool inverted = *directive->set == '^';
	const unsigned char *first = (const unsigned char *)directive->set + inverted;
	const unsigned char *end = (const unsigned char *)directive->set_end;

	for (const unsigned char *member = first; member < end; member++) {
		const bool is_range = *member == '-' && member > first && member + 1 < end &&
				      member[-1] <= member[1];

		if (is_range ? letter >= member[-1] && letter <= member[1] : letter == *member)
			return !inverted;
	}
	return inverted;
}

static void store_letter(const struct directive *directive, size_t index, unsigned char letter)
{
	if (!directive->place)
		return;
	if (is_wide(directive->length, directive->conversion))
		((wchar_t *)directive->place)[index] = letter;
	else
		((unsigned char *)directive->place)[index] = letter;
}

static bool scan_letters(struct cursor *field, const struct directive *directive)
{
	const char kind = lower_case(directive->conversion);
	size_t count = 0;

	if (kind == 'c' && !directive->width)
		field->left = 1;
	for (char letter; (letter = peek(field)); advance(field)) {
		if (kind == 's' ? is_space(letter) : kind == '[' && !is_in_set(directive, letter))
			break;
		if (is_wide(directive->length, directive->conversion) &&
		    (unsigned char)letter > MAX_ASCII)
			return false;
		store_letter(directive, count++, letter);
	}
	if (count && kind != 'c')
		store_letter(directive, count, '\0');
	return count;
}

static void skip_spaces(struct scan *scan)
{
	while (is_space(*scan->text))
		scan->text++;
}

static enum outcome scan_literal(struct scan *scan, char letter)
{
	if (*scan->text != letter)
		return *scan->text ? MISMATCHED : TEXT_ENDED;
	scan->text++;
	return MATCHED;
}

static enum outcome scan_directive(struct scan *scan)
{
	struct directive directive;
	struct cursor field;
	bool matched;
	char kind;

	if (!read_directive(scan, &directive))
		return MISMATCHED;
	kind = lower_case(directive.conversion);
	if (kind == 'n') {
		if (directive.place)
			store_integer(directive.place, directive.length, scan->text - scan->start);
		return MATCHED;
	}
	if (kind != 'c' && kind != '[')
		skip_spaces(scan);
	if (kind == '%')
		return scan_literal(scan, '%');
	if (!*scan->text)
		return TEXT_ENDED;

	field = (struct cursor){ scan->text, directive.width ?: SIZE_MAX };
	if (kind == 'c' || kind == 's' || kind == '[')
		matched = scan_letters(&field, &directive);
	else if (is_real_conversion(kind))
		matched = scan_real(&field, &directive);
	else
		matched = scan_integer(&field, &directive);
	scan->text = field.at;
	scan->assigned += matched && directive.place;
	return matched ? MATCHED : MISMATCHED;
}

static int scan_string(const char *text, const char *format, va_list arguments)
{
	struct scan scan = { .start = text, .text = text, .format = format };
	enum outcome outcome = MATCHED;

	va_copy(scan.first, arguments);
	va_copy(scan.next, arguments);
	while (outcome == MATCHED && *scan.format) {
		const char letter = *scan.format++;

		if (is_space(letter))
			skip_spaces(&scan);
		else
			outcome = letter == '%' ? scan_directive(&scan) :
						  scan_literal(&scan, letter);
	}
	va_end(scan.next);
	va_end(scan.first);
	return outcome == TEXT_ENDED && !scan.assigned ? EOF : scan.assigned;
}

REPLACEABLE int vsscanf(const char *text, const char *format, va_list arguments)
{
	return scan_string(text, format, arguments);
}

REPLACEABLE int sscanf(const char *text, const char *format, ...)
{
	va_list arguments;
	int result;

	va_start(arguments, format);
	result = scan_string(text, format, arguments);
	va_end(arguments);
	return result;
}
