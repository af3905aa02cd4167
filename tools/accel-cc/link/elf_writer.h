/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_ELF_WRITER_H
#define ACCEL_CC_ELF_WRITER_H

#include "elf_file.h"

struct section {
	const char *name;
	uint32_t type;
	uint64_t flags;
	GByteArray *bytes;
};

/* An object file being built. Its symbols and relocations are all in its first section. */
struct writer;

struct writer *writer_new(uint16_t machine, uint32_t flags);
void writer_add_section(struct writer *writer, struct section section);
void writer_define(struct writer *writer, const char *name, unsigned int type, uint64_t offset,
		   uint64_t size);
/* The symbol is global, or NULL for a relocation that has none. */
void writer_relocate(struct writer *writer, uint64_t offset, uint32_t type, const char *symbol,
		     int64_t addend);
GByteArray *writer_finish(struct writer *writer);

#endif
