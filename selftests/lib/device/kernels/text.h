/* SPDX-License-Identifier: MIT */
/* Conversions between numbers and text, which the cores do with their library and the host with glibc. */
#ifndef TEXT_H
#define TEXT_H

#include <errno.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* IEEE's binary128, which is not the host's long double. */
#ifdef __ACCEL_DEVICE__
typedef long double quad;
#define strfrom_quad strfroml
#define strto_quad strtold
#else
typedef _Float128 quad;
#define strfrom_quad strfromf128
#define strto_quad strtof128
#endif

enum operation {
	PRINT_INTEGER,
	PRINT_DOUBLE,
	PRINT_LONG_DOUBLE,
	PRINT_STRING,
	PRINT_WIDE_STRING,
	PRINT_MIXED,
	PRINT_COUNT,
	FROM_FLOAT,
	FROM_DOUBLE,
	FROM_QUAD,
	TO_FLOAT,
	TO_DOUBLE,
	TO_QUAD,
	DIGITS_E,
	DIGITS_F,
	DIGITS_G,
	SCAN,
	SCAN_LONG_DOUBLE,
};

enum {
	TEXT_SIZE = 1200,
	SCAN_PLACES = 4,
	SCAN_PLACE_SIZE = TEXT_SIZE / SCAN_PLACES / 16 * 16,
	ROUNDING_MODES = 4
};

struct result {
	union {
		char text[TEXT_SIZE];
		quad as_quad;
		double as_double;
		float as_float;
	};
	int returned, error, extra[2];
};

struct conversion {
	enum operation operation;
	unsigned int rounding;
	uint32_t size; /* of the room for the text */
	int stars[2];
	char format[64], input[TEXT_SIZE];
	int64_t integer;
	double real;
	quad wide;
	struct result result;
};

/* Every format has the stars' values, the value, and one more argument to show where that ended. */
#define PRINT(value) snprintf(out->text, c->size, c->format, c->stars[0], c->stars[1], value, 77)

static inline int convert_as_asked(const struct conversion *c, struct result *out)
{
	char *end, *const place = out->text;
	long double scanned = 0;
	int count;

	switch (c->operation) {
	case PRINT_INTEGER:
		return PRINT(c->integer);
	case PRINT_DOUBLE:
		return PRINT(c->real);
	case PRINT_LONG_DOUBLE:
		return PRINT((long double)c->wide);
	case PRINT_STRING:
		return PRINT(c->integer ? c->input : NULL);
	case PRINT_WIDE_STRING:
		return PRINT(c->integer ? L"wide text" : NULL);
	case PRINT_MIXED:
		return sprintf(out->text, c->format, c->stars[0], (long double)c->wide, c->real,
			       c->input, -(long double)c->wide, c->integer, (long double)c->real);
	case PRINT_COUNT:
		return PRINT(out->extra);
	case FROM_FLOAT:
		return strfromf(out->text, c->size, c->format, (float)c->real);
	case FROM_DOUBLE:
		return strfromd(out->text, c->size, c->format, c->real);
	case FROM_QUAD:
		return strfrom_quad(out->text, c->size, c->format, c->wide);
	case TO_FLOAT:
		out->as_float = strtof(c->input, &end);
		break;
	case TO_DOUBLE:
		out->as_double = strtod(c->input, &end);
		break;
	case TO_QUAD:
		out->as_quad = strto_quad(c->input, &end);
		break;
	case DIGITS_E:
		return stpcpy(place, ecvt(c->real, c->stars[0], out->extra, out->extra + 1)) -
		       place;
	case DIGITS_F:
		return stpcpy(place, fcvt(c->real, c->stars[0], out->extra, out->extra + 1)) -
		       place;
	case DIGITS_G:
		return strlen(gcvt(c->real, c->stars[0], place));
	case SCAN:
		return sscanf(c->input, c->format, place, place + SCAN_PLACE_SIZE,
			      place + 2 * SCAN_PLACE_SIZE, place + 3 * SCAN_PLACE_SIZE);
	default:
		count = sscanf(c->input, c->format, &scanned, out->extra);
		out->as_quad = scanned;
		return count;
	}
	out->error = errno;
	return end - c->input;
}

static inline void convert(const struct conversion *c, struct result *out)
{
	static const int modes[ROUNDING_MODES] = { FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
						   FE_UPWARD };

	memset(out, '~', sizeof(*out));
	errno = 0;
	fesetround(modes[c->rounding]);
	out->returned = convert_as_asked(c, out);
	fesetround(FE_TONEAREST);
}

#endif
