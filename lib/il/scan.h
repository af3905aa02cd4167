/* SPDX-License-Identifier: MIT */
/* The lexer of an instruction's text. Each function moves `*text` past what it takes. */
#ifndef IL_SCAN_H
#define IL_SCAN_H

#include "instruction.h"

void scan_space(const char **text);
/* Takes the character, and any space before it, if it is next. */
bool scan_char(const char **text, char character);
int scan_expect(const char **text, char character);
/* Takes the word if it is next, and whole. An underscore ends a word. */
bool scan_word(const char **text, const char *word);
/* Fails, saying what should have come before the text. */
int scan_fail(const char *text, const char *expected);

bool scan_is_number(const char *text);
int scan_integer(const char **text, int64_t minimum, int64_t maximum, int32_t *value);
/* A number for one lane of a source of that kind, which is not a double. */
int scan_lane(const char **text, enum operand_kind kind, uint32_t *bits);
int scan_double(const char **text, double *value);

int scan_register(const char **text, struct reg *reg);
int scan_whole_register(const char *text, struct reg *reg);

#endif
