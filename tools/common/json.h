/* SPDX-License-Identifier: MIT */
/* The tools' JSON output, on json-c, where a NULL value is null. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include <json-c/json.h>

struct json_member {
	const char *key;
	struct json_object *value;
};

/* Makes an object from { KEY, VALUE } pairs, and takes ownership of the values. */
#define JSON_OBJECT(...) json_from_members((const struct json_member[]){ __VA_ARGS__, { 0 } })
struct json_object *json_from_members(const struct json_member *members);

/* Gives null for NULL. */
struct json_object *json_text(const char *text);
/* Takes a printf format. Gives null for NaN and the infinities, which JSON lacks. */
struct json_object *json_real(const char *format, double value);

/* Prints a line of ASCII on stdout, and frees the value. A byte that is not UTF-8 becomes U+FFFD. */
void json_print(struct json_object *value);

#endif
