// SPDX-License-Identifier: MIT
/* Replaces the parts of picolibc that assume its own unsigned char. A program's is signed. */
#include <limits.h>
#include <locale.h>

#include "directive.h"

/* picolibc's classes of characters. */
enum {
	UPPER = 0x01,
	LOWER = 0x02,
	DIGIT = 0x04,
	SPACE = 0x08,
	PUNCTUATION = 0x10,
	CONTROL = 0x20,
	HEX = 0x40,
	BLANK = 0x80
};

#define AT(letter) ((letter) - SCHAR_MIN)

/*
 * With a signed char, <ctype.h> uses this table, which starts at -128. picolibc 1.8 has only
 * _ctype_, which starts at -1, so its functions would read out of bounds for a negative char.
 */
REPLACEABLE const unsigned char _ctype_b[AT(UCHAR_MAX) + 1] = {
	[AT('\0')... AT('\b')] = CONTROL,
	[AT('\t')... AT('\r')] = CONTROL | SPACE,
	[AT('\r' + 1)... AT(' ' - 1)] = CONTROL,
	[AT(' ')] = SPACE | BLANK,
	[AT('!')... AT('/')] = PUNCTUATION,
	[AT('0')... AT('9')] = DIGIT,
	[AT(':')... AT('@')] = PUNCTUATION,
	[AT('A')... AT('F')] = UPPER | HEX,
	[AT('G')... AT('Z')] = UPPER,
	[AT('[')... AT('`')] = PUNCTUATION,
	[AT('a')... AT('f')] = LOWER | HEX,
	[AT('g')... AT('z')] = LOWER,
	[AT('{')... AT('~')] = PUNCTUATION,
	[AT('~' + 1)] = CONTROL,
};
__asm__(".weak _ctype_\n.set _ctype_, _ctype_b + 127");

/* CHAR_MAX means that the locale has no such value. */
REPLACEABLE struct lconv *localeconv(void)
{
	static struct lconv c_locale = {
		.decimal_point = ".",
		.thousands_sep = "",
		.grouping = "",
		.int_curr_symbol = "",
		.currency_symbol = "",
		.mon_decimal_point = "",
		.mon_thousands_sep = "",
		.mon_grouping = "",
		.positive_sign = "",
		.negative_sign = "",
		.int_frac_digits = CHAR_MAX,
		.frac_digits = CHAR_MAX,
		.p_cs_precedes = CHAR_MAX,
		.p_sep_by_space = CHAR_MAX,
		.n_cs_precedes = CHAR_MAX,
		.n_sep_by_space = CHAR_MAX,
		.p_sign_posn = CHAR_MAX,
		.n_sign_posn = CHAR_MAX,
		.int_p_cs_precedes = CHAR_MAX,
		.int_p_sep_by_space = CHAR_MAX,
		.int_n_cs_precedes = CHAR_MAX,
		.int_n_sep_by_space = CHAR_MAX,
		.int_p_sign_posn = CHAR_MAX,
		.int_n_sign_posn = CHAR_MAX,
	};

	return &c_locale;
}
