/* SPDX-License-Identifier: MIT */
/* Prints a crash dump, which may be damaged or hostile. */
#ifndef ACCELCTL_DECODE_H
#define ACCELCTL_DECODE_H

#include <stdbool.h>
#include <stdio.h>

#define DUMP_ERROR_SIZE 160

bool dump_has_magic(const void *bytes, size_t size);
/* Prints what can be decoded, in ASCII. If anything cannot, returns false and the first error. */
bool dump_decode(const void *bytes, size_t size, FILE *out, char error[DUMP_ERROR_SIZE]);

#endif
