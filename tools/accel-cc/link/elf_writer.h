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

/* An object file being built. Its symbols are all in its first section. */
struct writer;

struct writer *writer_new(uint16_t machine, uint32_t flags);
void writer_add_section(struct writer *writer, struct section section);
void writer_define(struct writer *writer, const char *name, unsigned int type, uint64_t offset,
		   uint64_t size);
GByteArray *writer_finish(struct writer *writer);

#endif
