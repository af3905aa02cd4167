// SPDX-License-Identifier: MIT
#include "scan.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"

void scan_space(const char **text)
{
	*text += strspn(*text, " \t");
}

bool scan_char(const char **text, char character)
{
	const char *next = *text;

	scan_space(&next);
	if (*next != character)
		return false;
	*text = next + 1;
	return true;
}

int scan_fail(const char *text, const char *expected)
{
	scan_space(&text);
	if (!*text)
		return fail(EINVAL, "expected %s at the end", expected);
	return fail(EINVAL, "expected %s at '%.20s'", expected, text);
}

int scan_expect(const char **text, char character)
{
	const char quoted[] = { '\'', character, '\'', '\0' };

	return scan_char(text, character) ? 0 : scan_fail(*text, quoted);
}

bool scan_word(const char **text, const char *word)
{
	const size_t length = strlen(word);

	if (strncmp(*text, word, length) != 0 || isalnum((unsigned char)(*text)[length]))
		return false;
	*text += length;
	return true;
}

/* Where the number at the start of the text ends, or the start if there is none. */
static const char *number_end(const char *text)
{
	char *end;

	(void)strtod(text, &end);
	return end;
}

bool scan_is_number(const char *text)
{
	return number_end(text) != text;
}

static bool is_hexadecimal(const char *text)
{
	return !strncasecmp(text + (*text == '-' || *text == '+'), "0x", 2);
}

/* Never octal. Says whether the whole number is spelled as an integer. */
static bool read_integer(const char *text, int64_t *value)
{
	char *end;

	*value = strtoll(text, &end, is_hexadecimal(text) ? 16 : 10);
	return end != text && end == number_end(text);
}

int scan_integer(const char **text, int64_t minimum, int64_t maximum, int32_t *value)
{
	const char *end;
	int64_t wide;

	scan_space(text);
	if (!read_integer(*text, &wide))
		return scan_fail(*text, "an integer");
	end = number_end(*text);
	if (wide < minimum || wide > maximum)
		return fail(EINVAL, "%.*s is not from %" PRId64 " to %" PRId64, (int)(end - *text),
			    *text, minimum, maximum);
	*value = (int32_t)wide;
	*text = end;
	return 0;
}

static int finish_real(const char **text, const char *end, bool overflowed)
{
	if (end == *text)
		return scan_fail(*text, "a number");
	if (overflowed)
		return fail(EINVAL, "%.*s is too large", (int)(end - *text), *text);
	*text = end;
	return 0;
}

int scan_lane(const char **text, enum operand_kind kind, uint32_t *bits)
{
	union lane_value value;
	int64_t integer;
	char *end;

	scan_space(text);
	if (kind == OPERAND_INTEGER ||
	    (read_integer(*text, &integer) && (kind == OPERAND_BITS || is_hexadecimal(*text))))
		return scan_integer(text, INT32_MIN, UINT32_MAX, (int32_t *)bits);
	errno = 0;
	value.real = strtof(*text, &end);
	*bits = value.bits;
	return finish_real(text, end, errno == ERANGE && isinf(value.real));
}

int scan_double(const char **text, double *value)
{
	char *end;

	scan_space(text);
	errno = 0;
	*value = strtod(*text, &end);
	return finish_real(text, end, errno == ERANGE && isinf(*value));
}

int scan_register(const char **text, struct reg *reg)
{
	const char *start = *text + strspn(*text, " \t"), *digits = start, *end;

	while (isalpha((unsigned char)*digits))
		digits++;
	for (end = digits; isalnum((unsigned char)*end);)
		end++;
	if (digits == start)
		return scan_fail(start, "a register");

	for (unsigned int id = FILE_NONE + 1; id < FILE_COUNT; id++) {
		const struct file *file = &files[id];
		char *number_end;
		unsigned long number = 0;

		if (strlen(file->name) != (size_t)(digits - start) ||
		    strncmp(file->name, start, digits - start) != 0 ||
		    (end > digits) != (file->count > 0))
			continue;
		if (file->count) {
			number = strtoul(digits, &number_end, 10);
			if (number_end != end)
				break;
			if (number >= file->count)
				return fail(file->count > 1 ? E2BIG : EINVAL,
					    "there is no %.*s: the last is %s%u",
					    (int)(end - start), start, file->name, file->count - 1);
		}
		*reg = (struct reg){ id, number };
		*text = end;
		return 0;
	}
	return fail(EINVAL, "there is no register '%.*s'", (int)(end - start), start);
}

int scan_whole_register(const char *text, struct reg *reg)
{
	return scan_register(&text, reg) ?: *text ? scan_fail(text, "only a register") : 0;
}
