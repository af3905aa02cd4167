/* SPDX-License-Identifier: MIT */
/* The formatter behind printf() and its family. Its text is glibc's, in the C locale. */
#ifndef PRINT_H
#define PRINT_H

#include <stdarg.h>
#include <stddef.h>

#include "directive.h"
#include "real.h"

struct output {
	char *buffer;
	size_t capacity, used;
	size_t total; /* including what did not fit */
	/* Empties a full buffer. If this is NULL, further text is only counted. */
	void (*flush)(struct output *output);
};

#define NO_PRECISION (-1)

struct directive {
	int64_t width, precision;
	enum length length;
	char conversion;
	char positive_sign; /* '+', ' ' or NUL */
	bool left, alternative, zero_pads;
};

/* print.c */

/* Returns the length of the whole text, or -1. The caller does the final flush. */
int __accel_print(struct output *output, const char *format, va_list arguments);

/* output.c */

void __accel_put(struct output *output, const char *text, size_t size);
void __accel_put_repeated(struct output *output, char letter, int64_t count);
/*
 * Writes all that comes before a field's body: padding, the sign unless that is NUL, and the prefix.
 * Returns how many spaces must follow the body.
 */
int64_t __accel_start_field(struct output *output, const struct directive *directive, char sign,
			    const char *prefix, int64_t body_size);
/* Writes a number's digits backwards from @end, and returns their start. Zero has no digits. */
char *__accel_format_digits(char *end, uint64_t value, unsigned int base, bool upper);

/* print_real.c */

void __accel_print_real(struct output *output, const struct directive *directive, uint128 bits);

static inline void put_letter(struct output *output, char letter)
{
	if (output->used == output->capacity && output->flush)
		output->flush(output);
	if (output->used < output->capacity)
		output->buffer[output->used++] = letter;
	output->total++;
}

static inline char digit_letter(unsigned int digit, bool upper)
{
	return digit < 10 ? '0' + digit : (upper ? 'A' : 'a') + digit - 10;
}

static inline bool is_upper_case(const struct directive *directive)
{
	return directive->conversion != lower_case(directive->conversion);
}

#endif
