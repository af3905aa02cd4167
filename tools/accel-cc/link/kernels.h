/* SPDX-License-Identifier: MIT */
/* What an object's debugging information says of its kernels, and the stubs that call them. */
#ifndef ACCEL_CC_KERNELS_H
#define ACCEL_CC_KERNELS_H

#include "elf_writer.h"
#include "rvaccel_isa.h"
#include "rvaccel_program.h"

#define ALIGN_UP(value, alignment) (((value) + (alignment) - 1) / (alignment) * (alignment))

/* Bytes in an integer or a floating-point register. */
#define REGISTER_SIZE 8

/* names.c */

struct declarations {
	/* Each function's and variable's DIE by symbol; the abstract DIE if it is inlined. */
	GHashTable *definitions;
	GHashTable *prefixes; /* such as "outer::Class::", by a DIE's addr */
};

struct declarations read_declarations(struct elf_file *object);
/* The name with its namespaces and classes, or the plain name if it has C linkage. */
char *source_name(const struct declarations *declarations, Dwarf_Die *definition);
/* Adds each variable's name in the source, by its symbol. */
void name_variables(const struct declarations *declarations, GHashTable *names);

/* types.c */

/* A scalar within a parameter. */
struct field {
	uint32_t offset;
	uint32_t size;
	bool is_float;
};

struct param {
	const char *name;
	enum rvaccel_param_kind kind;
	bool is_signed;
	uint64_t size;
	uint64_t alignment;
	uint32_t offset; /* in the argument block */
	/* C++ objects that cannot be copied as bytes never travel in registers. */
	bool needs_address;
	/* If it may travel in floating-point registers, its one or two scalars. */
	unsigned int field_count;
	struct field fields[2];
};

bool is_record(Dwarf_Die *type);
/* Fills in and returns @type, or returns NULL if the DIE has none. */
Dwarf_Die *type_of(Dwarf_Die *die, Dwarf_Die *type);
/* These fill in all but the name and offset. They return NULL, or why the type is refused. */
const char *describe_type(Dwarf_Die *declared, struct param *param);
const char *describe_assembly_type(const char *type, struct param *param);

/* kernels.c */

struct kernel {
	const char *name;
	const char *symbol;
	const char *file;
	bool weak; /* a template's instance or an inline function, which many objects may hold */
	GArray *params;
	uint32_t args_size;
	uint32_t args_alignment;
	uint64_t entry, grid_entry;
	uint32_t stack_size;
	uint32_t flags;
};

void find_kernels(const struct elf_file *object, const struct declarations *declarations,
		  GPtrArray *kernels);

/* stub.c */

/* A stub's symbol is the kernel's symbol with one of these suffixes. */
#define CALL_STUB ".call"
#define ENTRY_STUB ".entry"
#define GRID_ENTRY_STUB ".grid"
#define ROW_STUB ".row"

void write_kernel_stubs(struct writer *writer, GByteArray *code, const struct kernel *kernel);

#endif
