/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_NOTES_H
#define ACCEL_CC_NOTES_H

#include "kernels.h"
#include "rvaccel_isa.h"

struct program {
	GPtrArray *objects; /* without the archives */
	GPtrArray *kernels;
	GHashTable *variable_names; /* by symbol */
	GByteArray *lines; /* the line note's data, once it is known */
	uint32_t flags;
};

/* The finished program: the linked file, with its notes and their checksum. */
GByteArray *add_notes(const struct program *program, const struct elf_file *linked);
/* lines.c: the line note's data, for the code that came from the objects. */
GByteArray *make_line_note(struct elf_file *linked, const GPtrArray *objects);

#endif
