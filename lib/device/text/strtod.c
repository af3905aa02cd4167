// SPDX-License-Identifier: MIT
/* picolibc's atof() and strtod_l() call these. */
#include <errno.h>
#include <stdlib.h>

#include "parse.h"

static union real_bits convert(const char *text, char **end, struct real_format format)
{
	struct cursor cursor = { text, SIZE_MAX };
	struct parsed_real parsed;

	while (is_space(peek(&cursor)))
		advance(&cursor);
	if (__accel_parse_real(&cursor, format, &parsed))
		text = cursor.at;
	if (end)
		*end = (char *)text;
	if (parsed.out_of_range)
		errno = ERANGE;
	return parsed.value;
}

REPLACEABLE float strtof(const char *text, char **end)
{
	return convert(text, end, FLOAT_FORMAT).as_float;
}

REPLACEABLE double strtod(const char *text, char **end)
{
	return convert(text, end, DOUBLE_FORMAT).as_double;
}

REPLACEABLE long double strtold(const char *text, char **end)
{
	return convert(text, end, LONG_DOUBLE_FORMAT).as_long_double;
}
