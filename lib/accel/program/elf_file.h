/* SPDX-License-Identifier: MIT */
/* A program's ELF file, checked against rvaccel_program.h. None of this touches a device. */
#ifndef ACCEL_PROGRAM_ELF_FILE_H
#define ACCEL_PROGRAM_ELF_FILE_H

#include <libelf.h>

#include "base/error.h"
#include "driver/memory.h"
#include "rvaccel_program.h"

#define ELF_FILE_MAX_SIZE (UINT64_C(1) << 30)
#define ELF_FILE_MAX_SEGMENTS 16

struct kernel_param {
	const char *name;
	uint32_t kind;
	uint32_t offset;
	uint32_t size;
};

struct accel_kernel {
	struct accel_program *program;
	const char *name;
	const char *symbol;
	const char *long_doubles; /* the note's list, which may be unaligned */
	struct rvaccel_kernel_note note;
	struct kernel_param *params;
	_Atomic(enum accel_cache_preference) cache_preference;
};

struct variable {
	const char *name; /* in its source */
	const char *symbol;
	uint64_t address; /* or its offset in VMEM */
	uint64_t size;
	bool in_vmem;
	bool is_static;
};

/* Its names and tables point into bytes. Addresses are those of the file, from zero. */
struct elf_file {
	char *name; /* for error messages */
	char *bytes;
	size_t byte_count;
	Elf *libelf;

	uint64_t size;
	uint64_t alignment;
	size_t segment_count;
	struct segment segments[ELF_FILE_MAX_SEGMENTS];
	const Elf64_Phdr *headers[ELF_FILE_MAX_SEGMENTS];
	uint64_t vmem_data;
	uint64_t vmem_data_size;

	struct rvaccel_program_note note;
	struct accel_kernel *kernels;
	size_t kernel_count;
	struct variable *variables;
	size_t variable_count;
	struct rvaccel_checksum_note checksum;
	bool has_checksum;

	const Elf64_Sym *symbols;
	size_t symbol_count;
	size_t symbol_names; /* the section */

	const char *lines; /* the line note's data, unchecked */
	size_t lines_size;
};

/* Checks what the first bytes of a file can show, given all of them up to an ELF header's size. */
int elf_file_check_start(const struct elf_file *elf, const void *start, size_t size);
/* Checks the bytes and fills in the rest. Whatever the result, elf_file_fini() frees all. */
int elf_file_parse(struct elf_file *elf);
void elf_file_fini(struct elf_file *elf);
/* Writes the program, relocated for base, into elf->size bytes of zeroes. */
int elf_file_write(const struct elf_file *elf, uint8_t *destination, uint64_t base);

/* Whether a range lies within one segment that allows access. */
bool elf_file_allows(const struct elf_file *elf, uint64_t address, uint64_t size, uint32_t access);
const char *elf_file_symbol_name(const struct elf_file *elf, const Elf64_Sym *symbol);
/* The function that holds an address, or NULL. */
const char *elf_file_find_function(const struct elf_file *elf, uint64_t address);

/* In variables.c: takes the variables from the symbols, for a program that has no note of them. */
int elf_file_list_variable_symbols(struct elf_file *elf);
int elf_file_find_variable(const struct elf_file *elf, const char *name, bool in_vmem,
			   const struct variable **variable);
/* The name, offset and size of the variable at an offset in VMEM, or NULL. */
const char *elf_file_find_vmem_variable(const struct elf_file *elf, uint64_t offset,
					uint64_t *start, uint64_t *size);

/* In lines.c: the source file and line of an address, or NULL. */
const char *elf_file_find_line(const struct elf_file *elf, uint64_t address, uint32_t *line);

/* In notes.c: reads one SHT_NOTE section. */
int elf_file_read_notes(struct elf_file *elf, Elf_Data *data);

#define fail_elf(elf, format, ...) fail(ENOEXEC, "%s " format, (elf)->name, ##__VA_ARGS__)

#endif
