/* SPDX-License-Identifier: MIT */
/* Writes JSON to standard output: printable ASCII, with each outermost value on a line. */
#ifndef ACCELCTL_JSON_H
#define ACCELCTL_JSON_H

#include <stdbool.h>
#include <stdint.h>

/* Starts as zeroes. */
struct json {
	unsigned int depth;
	bool needs_comma;
};

/* The key is NULL except within an object. */
void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_null(struct json *json, const char *key);
void json_boolean(struct json *json, const char *key, bool value);
void json_integer(struct json *json, const char *key, uint64_t value);
/* What is not finite is null. */
void json_real(struct json *json, const char *key, double value, int decimals);
/* NULL is null. Each byte that is not UTF-8 becomes U+FFFD. */
void json_string(struct json *json, const char *key, const char *text);

#endif
