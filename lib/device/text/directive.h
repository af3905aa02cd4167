/* SPDX-License-Identifier: MIT */
/* What the directives of printf() and scanf() have in common. */
#ifndef DIRECTIVE_H
#define DIRECTIVE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* A program may define any of the C library's functions itself. */
#define REPLACEABLE __attribute__((weak))

/* The C locale has no wide character beyond this. */
#define MAX_ASCII 0x7f

/* As in glibc, ll, L and q are one modifier, which means long long or long double. */
enum length {
	LENGTH_NONE,
	LENGTH_CHAR,
	LENGTH_SHORT,
	LENGTH_LONG,
	LENGTH_LONG_LONG
};

static inline bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

static inline char lower_case(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static inline bool is_real_conversion(char letter)
{
	letter = lower_case(letter);
	return letter == 'a' || letter == 'e' || letter == 'f' || letter == 'g';
}

/* For a conversion of characters. */
static inline bool is_wide(enum length length, char conversion)
{
	return length >= LENGTH_LONG || conversion == 'C' || conversion == 'S';
}

/* Zero if there are no digits. A number above INT_MAX gives an unspecified one above INT_MAX. */
static inline int64_t read_count(const char **format)
{
	int64_t count = 0;

	for (; is_digit(**format); ++*format)
		if (count <= INT_MAX)
			count = count * 10 + **format - '0';
	return count;
}

/* The N of "N$", or zero. */
static inline int64_t read_position(const char **format)
{
	const char *rest = *format;
	const int64_t position = read_count(&rest);

	if (!position || *rest != '$')
		return 0;
	*format = rest + 1;
	return position;
}

static inline enum length read_length(const char **format)
{
	const char letter = **format;

	if ((letter == 'h' || letter == 'l') && (*format)[1] == letter) {
		*format += 2;
		return letter == 'h' ? LENGTH_CHAR : LENGTH_LONG_LONG;
	}
	switch (letter) {
	case 'h':
		++*format;
		return LENGTH_SHORT;
	case 'l':
	case 'j':
	case 't':
	case 'z':
	case 'Z':
		++*format;
		return LENGTH_LONG;
	case 'L':
	case 'q':
		++*format;
		return LENGTH_LONG_LONG;
	default:
		return LENGTH_NONE;
	}
}

static inline void store_integer(void *place, enum length length, uint64_t value)
{
	if (length == LENGTH_CHAR)
		*(uint8_t *)place = value;
	else if (length == LENGTH_SHORT)
		*(uint16_t *)place = value;
	else if (length == LENGTH_NONE)
		*(uint32_t *)place = value;
	else
		*(uint64_t *)place = value;
}

#endif
