// SPDX-License-Identifier: MIT
#include "json.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void print_string(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree gunichar2 *units = g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);

	putchar('"');
	for (const gunichar2 *unit = units; *unit; unit++) {
		if (*unit == '"' || *unit == '\\')
			printf("\\%c", *unit);
		else if (*unit < ' ' || *unit > '~')
			printf("\\u%04x", *unit);
		else
			putchar(*unit);
	}
	putchar('"');
}

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		fputs(", ", stdout);
	json->needs_comma = true;
	if (key) {
		print_string(key);
		fputs(": ", stdout);
	}
}

static void begin_container(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	putchar(bracket);
	json->depth++;
	json->needs_comma = false;
}

static void end_container(struct json *json, char bracket)
{
	putchar(bracket);
	json->needs_comma = --json->depth > 0;
	if (!json->depth)
		putchar('\n');
}

void json_begin_object(struct json *json, const char *key)
{
	begin_container(json, key, '{');
}

void json_end_object(struct json *json)
{
	end_container(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin_container(json, key, '[');
}

void json_end_array(struct json *json)
{
	end_container(json, ']');
}

void json_null(struct json *json, const char *key)
{
	begin_value(json, key);
	fputs("null", stdout);
}

void json_boolean(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs(value ? "true" : "false", stdout);
}

void json_integer(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	printf("%" PRIu64, value);
}

void json_real(struct json *json, const char *key, double value, int decimals)
{
	if (!isfinite(value)) {
		json_null(json, key);
		return;
	}
	begin_value(json, key);
	printf("%.*f", decimals, value);
}

void json_string(struct json *json, const char *key, const char *text)
{
	if (!text) {
		json_null(json, key);
		return;
	}
	begin_value(json, key);
	print_string(text);
}
