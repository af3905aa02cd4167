// SPDX-License-Identifier: MIT
#include "json.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

struct json_object *json_from_members(const struct json_member *members)
{
	struct json_object *object = json_object_new_object();

	for (; members->key; members++)
		json_object_object_add(object, members->key, members->value);
	return object;
}

struct json_object *json_text(const char *text)
{
	return text ? json_object_new_string(text) : NULL;
}

struct json_object *json_real(const char *format, double value)
{
	g_autofree char *text = g_strdup_printf(format, value);

	return isfinite(value) ? json_object_new_double_s(value, text) : NULL;
}

/* json-c copies bytes above '~' unchecked, and a process's name could drive a terminal with them. */
void json_print(struct json_object *value)
{
	const int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
	g_autofree char *text = g_utf8_make_valid(json_object_to_json_string_ext(value, flags), -1);
	g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, NULL, NULL);

	for (const gunichar2 *unit = units; *unit; unit++)
		printf(*unit > '~' ? "\\u%04x" : "%c", *unit);
	putchar('\n');
	json_object_put(value);
}
