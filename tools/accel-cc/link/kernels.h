/* SPDX-License-Identifier: MIT */
/* What the records in a linked program say of its kernels and variables. */
#ifndef ACCEL_CC_KERNELS_H
#define ACCEL_CC_KERNELS_H

#include "elf_file.h"
#include "records.h"

struct kernel {
	struct kernel_record record;
	struct rvaccel_kernel_note note;
	GByteArray *data; /* of the note, whose header is out of date */
	const char *name, *symbol, *file;
};

/* Adds the kernels to one, and each variable's name in its source to the other, by symbol. */
void read_records(const struct elf_file *linked, GPtrArray *kernels, GHashTable *variable_names);

#endif
