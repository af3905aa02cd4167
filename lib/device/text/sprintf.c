// SPDX-License-Identifier: MIT
/* Printing into memory. */
#include <stdio.h>

#include "print.h"

static int print_string(char *text, size_t size, const char *format, va_list arguments)
{
	struct output output = { .buffer = text, .capacity = size ? size - 1 : 0 };
	const int result = __accel_print(&output, format, arguments);

	if (size)
		text[output.used] = '\0';
	return result;
}

REPLACEABLE int vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
	return print_string(text, size, format, arguments);
}

REPLACEABLE int vsprintf(char *text, const char *format, va_list arguments)
{
	return print_string(text, SIZE_MAX, format, arguments);
}

REPLACEABLE int snprintf(char *text, size_t size, const char *format, ...)
{
	va_list arguments;
	int result;

	va_start(arguments, format);
	result = print_string(text, size, format, arguments);
	va_end(arguments);
	return result;
}

REPLACEABLE int sprintf(char *text, const char *format, ...)
{
	va_list arguments;
	int result;

	va_start(arguments, format);
	result = print_string(text, SIZE_MAX, format, arguments);
	va_end(arguments);
	return result;
}

/* The format is a %, perhaps a precision, and a conversion. */
static int print_one_real(char *text, size_t size, const char *format, enum length length,
			  union real_bits value)
{
	struct output output = { .buffer = text, .capacity = size ? size - 1 : 0 };
	struct directive directive = { .precision = NO_PRECISION, .length = length };

	if (*++format == '.') {
		format++;
		directive.precision = read_count(&format);
	}
	directive.conversion = *format;
	__accel_print_real(&output, &directive, value.bits);
	if (size)
		text[output.used] = '\0';
	return output.total <= INT_MAX ? (int)output.total : -1;
}

REPLACEABLE int strfromd(char *text, size_t size, const char *format, double value)
{
	return print_one_real(text, size, format, LENGTH_NONE,
			      (union real_bits){ .as_double = value });
}

REPLACEABLE int strfromf(char *text, size_t size, const char *format, float value)
{
	/* RISC-V's conversion drops the sign of a NaN. */
	return strfromd(text, size, format,
			__builtin_copysign(value, __builtin_signbit(value) ? -1 : 1));
}

REPLACEABLE int strfroml(char *text, size_t size, const char *format, long double value)
{
	return print_one_real(text, size, format, LENGTH_LONG_LONG,
			      (union real_bits){ .as_long_double = value });
}
