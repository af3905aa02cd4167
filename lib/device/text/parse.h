/* SPDX-License-Identifier: MIT */
/* Reading numbers from text, for strtod() and sscanf(). */
#ifndef PARSE_H
#define PARSE_H

#include <stddef.h>

#include "directive.h"
#include "real.h"

#define NOT_A_DIGIT 36

/* Text that ends at a NUL, or after @left bytes. */
struct cursor {
	const char *at;
	size_t left;
};

struct integer {
	uint64_t magnitude; /* UINT64_MAX after an overflow */
	bool overflowed;
};

struct parsed_real {
	union real_bits value;
	bool out_of_range;
	bool is_hexadecimal;
	bool is_cut_short; /* an incomplete "0x1" or "infinity" follows the number */
	bool may_take_exponent; /* it has digits, and no exponent yet */
};

static inline char peek(const struct cursor *cursor)
{
	return cursor->left ? *cursor->at : '\0';
}

static inline void advance(struct cursor *cursor)
{
	cursor->at++;
	cursor->left--;
}

static inline bool is_space(char letter)
{
	return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static inline unsigned int digit_value(char letter)
{
	letter = lower_case(letter);
	if (is_digit(letter))
		return letter - '0';
	return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : NOT_A_DIGIT;
}

/* Consumes the lower-case word if the text starts with it, ignoring case. */
static inline bool accept(struct cursor *cursor, const char *word)
{
	struct cursor rest = *cursor;

	for (; *word; word++, advance(&rest))
		if (lower_case(peek(&rest)) != *word)
			return false;
	*cursor = rest;
	return true;
}

/* Consumes an optional sign. Returns whether it was a minus. */
static inline bool accept_sign(struct cursor *cursor)
{
	return !accept(cursor, "+") && accept(cursor, "-");
}

/* Base zero is chosen by the prefix, as in C. Returns false if there is no digit. */
static inline bool parse_integer(struct cursor *cursor, unsigned int base, struct integer *integer)
{
	const char *start = cursor->at;

	if ((!base || base == 16) && accept(cursor, "0x"))
		base = 16;
	else if (!base)
		base = peek(cursor) == '0' ? 8 : 10;
	*integer = (struct integer){ 0 };
	for (; digit_value(peek(cursor)) < base; advance(cursor)) {
		const uint128 next = (uint128)integer->magnitude * base + digit_value(peek(cursor));

		integer->overflowed |= next > UINT64_MAX;
		integer->magnitude = integer->overflowed ? UINT64_MAX : (uint64_t)next;
	}
	return cursor->at != start;
}

/* Consumes the longest number that the text starts with. Returns false if there is none. */
bool __accel_parse_real(struct cursor *cursor, struct real_format format,
			struct parsed_real *parsed);

#endif
