/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_ELF_FILE_H
#define ACCEL_CC_ELF_FILE_H

#include <elfutils/libdw.h>

#include "system.h"

struct symbol {
	const char *name;
	uint64_t value;
	uint64_t size;
	unsigned int type; /* STT_ */
	unsigned int binding; /* STB_ */
	unsigned int section;
};

static inline bool is_variable(const struct symbol *symbol)
{
	return symbol->type == STT_OBJECT || symbol->type == STT_TLS;
}

struct elf_file {
	const char *name; /* for messages */
	GByteArray *bytes;
	Elf *elf;
	struct symbol *symbols;
	size_t symbol_count;
};

bool is_riscv_file(Elf *elf);
struct elf_file *elf_file_new(GByteArray *bytes, const char *name);
/* Returns NULL if the file is an archive. */
struct elf_file *elf_file_open(const char *path, const char *name);
const char *elf_file_section_name(const struct elf_file *file, size_t index);
const Elf64_Shdr *elf_file_find_section(const struct elf_file *file, const char *name);
uint8_t *elf_file_contents(const struct elf_file *file, const Elf64_Shdr *section);
/* Returns NULL if an object has no debugging information. */
Dwarf *elf_file_dwarf(struct elf_file *file);
/* Returns a copy of the file with new contents for a section, which must not be loaded. */
GByteArray *elf_file_replace_section(const struct elf_file *file, const Elf64_Shdr *section,
				     const GByteArray *contents);
/* Iterates over compilation units. The cursor starts as NULL. A NULL dwarf has no units. */
bool next_unit(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *unit);
void elf_file_place_vmem_variables(struct elf_file *linked);
/* Past the last child, these return a DIE whose addr is NULL. */
Dwarf_Die first_child(Dwarf_Die *parent);
Dwarf_Die next_child(Dwarf_Die *child);

/* Pads the array with zeroes to the alignment, then appends the data. Returns the data's offset. */
uint64_t append_aligned(GByteArray *array, size_t alignment, const void *data, size_t size);
uint64_t append_string(GByteArray *array, const char *text);

#endif
