// SPDX-License-Identifier: MIT
/* ecvt(), fcvt() and gcvt(). Each core has its own buffers for ecvt() and fcvt(). */
#include <stdio.h>

#include "digits.h"
#include "directive.h"

/* glibc gives no more digits than identify a double. */
static int limit_digits(int count)
{
	return count < DBL_DECIMAL_DIG ? count : DBL_DECIMAL_DIG;
}

static int convert(double value, int count, enum decimal_places places, int *point, int *negative,
		   char *text, size_t size)
{
	const struct real real =
		real_unpack((union real_bits){ .as_double = value }.bits, DOUBLE_FORMAT);
	struct decimal decimal;

	*point = *negative = 0;
	if (real.kind != REAL_FINITE)
		return (size_t)snprintf(text, size, "%f", value) < size ? 0 : -1;
	count = count < 0 && places == SIGNIFICANT_DIGITS ? 0 : limit_digits(count);
	__accel_decimal_round(&decimal, &real, count, places);
	*negative = real.negative;
	*point = decimal.point;
	if (places == DIGITS_AFTER_POINT) {
		/* What rounds to zero has only leading zeroes, which are left out. */
		if (count > 0 && real.significand && !decimal.count)
			*point = -count;
		count = (count < 0 ? 0 : count) + *point;
	}
	if ((size_t)count >= size)
		return -1;
	for (int i = 0; i < count; i++)
		text[i] = __accel_decimal_next(&decimal);
	text[count] = '\0';
	return 0;
}

REPLACEABLE int ecvt_r(double value, int count, int *point, int *negative, char *text, size_t size)
{
	return convert(value, count, SIGNIFICANT_DIGITS, point, negative, text, size);
}

REPLACEABLE int fcvt_r(double value, int count, int *point, int *negative, char *text, size_t size)
{
	return convert(value, count, DIGITS_AFTER_POINT, point, negative, text, size);
}

REPLACEABLE char *ecvt(double value, int count, int *point, int *negative)
{
	static __thread char text[DBL_DECIMAL_DIG + 1];

	convert(value, count, SIGNIFICANT_DIGITS, point, negative, text, sizeof(text));
	return text;
}

REPLACEABLE char *fcvt(double value, int count, int *point, int *negative)
{
	static __thread char text[DBL_MAX_10_EXP + 1 + DBL_DECIMAL_DIG + 1];

	convert(value, count, DIGITS_AFTER_POINT, point, negative, text, sizeof(text));
	return text;
}

REPLACEABLE char *gcvt(double value, int count, char *text)
{
	sprintf(text, "%.*g", limit_digits(count), value);
	return text;
}
