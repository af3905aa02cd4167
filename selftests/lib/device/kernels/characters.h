/* SPDX-License-Identifier: MIT */
/* What depends on the sign of plain char. The cores and the host both work it out. */
#ifndef CHARACTERS_H
#define CHARACTERS_H

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdint.h>
#include <string.h>

enum {
	CHARACTER_FACTS = 20
};

static inline void describe_character(char letter, int64_t *facts)
{
	const char text[] = { letter, '\0' };
	const int64_t all[CHARACTER_FACTS] = {
		letter,
		letter >> 1,
		CHAR_MIN,
		CHAR_MAX,
		'\xe9',
		localeconv()->frac_digits == CHAR_MAX,
		!isalnum(letter),
		!isalpha(letter),
		!iscntrl(letter),
		!isdigit(letter),
		!isgraph(letter),
		!islower(letter),
		!isprint(letter),
		!ispunct(letter),
		!isspace(letter),
		!isxdigit(letter),
		!(isupper)(letter),
		(char)toupper(letter),
		strcmp(text, "a") > 0,
		!strchr("caf\xe9", letter),
	};

	memcpy(facts, all, sizeof(all));
}

#endif
