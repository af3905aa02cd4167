/* SPDX-License-Identifier: MIT */
/*
 * accel-cc runs clang on each source and reads the kernels' signatures from the objects' debugging
 * information. It writes their entry stubs itself, links with lld, and adds the notes, from the
 * linked code. That is one process a source, and one more.
 *
 * A run is short and any error ends it, so memory is not freed.
 */
#ifndef ACCEL_CC_H
#define ACCEL_CC_H

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "rvaccel_isa.h"
#include "rvaccel_program.h"

#define ALIGN_UP(value, alignment) (((value) + (alignment) - 1) / (alignment) * (alignment))

/* Bytes in a register of either kind. */
#define REGISTER_SIZE 8

/* system.c */

G_NORETURN void fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A path in a directory that goes away when the run ends. */
char *temporary_path(const char *name);
GByteArray *read_file(const char *path);
/* Leaves either the whole new file or what was there before. */
void write_file(const char *path, const void *data, size_t size);
bool run(GStrvBuilder *command, bool verbose);

/* options.c */

enum language {
	LANGUAGE_OBJECT,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_ASSEMBLY
};

struct input {
	const char *path;
	enum language language;
	const char *named_language; /* by -x, or NULL */
};

struct options {
	GArray *inputs;
	const char *output;
	const char *stop_flag; /* -c, -S, -E or the like; NULL to link */
	const char *embed_name; /* NULL unless embedding */
	GPtrArray *compiler_flags;
	GPtrArray *linker_flags;
	const char *c_standard;
	const char *cxx_standard;
	const char *dependency_file; /* set only when linking: otherwise clang sees to it */
	bool names_dependency_target;
	bool keep_debug;
	bool verbose;
};

void parse_options(int argc, char **argv, struct options *options);

/* elf.c */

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
	const char *name; /* as the user knows it */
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
/* A copy of the file, in which a section that is not loaded has other contents. */
GByteArray *elf_file_replace_section(const struct elf_file *file, const Elf64_Shdr *section,
				     const GByteArray *contents);
/* The cursor starts as NULL, and so may the debugging information be. */
bool next_unit(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *unit);
void elf_file_place_vmem_variables(struct elf_file *linked);
/* Past the last child, these return a DIE whose addr is NULL. */
Dwarf_Die first_child(Dwarf_Die *parent);
Dwarf_Die next_child(Dwarf_Die *child);

/* archives.c */

/* Every path that an -l could name, in every -L, and the files that -Wl names by themselves. */
char **linker_inputs(const struct options *options);
/* Fails if one of those is large, and is neither an object nor an archive. */
void check_linker_inputs(const struct options *options);
/* Opens the members that lld's --why-extract reported, but for the runtime's and the C library's. */
GPtrArray *extracted_members(const char *report);

/* extensions.c */

/* The extensions in a string such as "rv64gcv" that the cores lack, as a list; or NULL. */
char *lacking_extensions(const char *architecture);
/* Fails if the program needs any, naming the first of the objects that does. */
void check_extensions(const struct elf_file *linked, const GPtrArray *objects);

/* instructions.c */

/* Fails if the code has an instruction that the cores lack, naming its function. */
void check_instructions(const struct elf_file *linked);

/* names.c */

struct declarations {
	/* The DIE of each function and variable, by symbol: the abstract one, if there are copies. */
	GHashTable *definitions;
	GHashTable *prefixes; /* such as "outer::Class::", by a DIE's addr */
};

struct declarations read_declarations(struct elf_file *object);
/* With its namespaces and classes, unless it has C linkage, which ignores them. */
char *source_name(const struct declarations *declarations, Dwarf_Die *definition);
/* Adds each variable's name in the source, by its symbol. */
void name_variables(const struct declarations *declarations, GHashTable *names);

/* writer.c */

struct section {
	const char *name;
	uint32_t type;
	uint64_t flags;
	GByteArray *bytes;
};

/* An object in the making. Its symbols and relocations are all in its first section. */
struct writer;

struct writer *writer_new(uint16_t machine, uint32_t flags);
void writer_add_section(struct writer *writer, struct section section);
void writer_define(struct writer *writer, const char *name, unsigned int type, uint64_t offset,
		   uint64_t size);
/* The symbol is global, or NULL for a relocation that has none. */
void writer_relocate(struct writer *writer, uint64_t offset, uint32_t type, const char *symbol,
		     int64_t addend);
GByteArray *writer_finish(struct writer *writer);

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
/* These fill in all but the name and offset. They return NULL, or why the type will not do. */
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

/* Each stub's symbol is the kernel's with one of these. */
#define CALL_STUB ".call"
#define ENTRY_STUB ".entry"
#define GRID_ENTRY_STUB ".grid"
#define ROW_STUB ".row"

void write_kernel_stubs(struct writer *writer, GByteArray *code, const struct kernel *kernel);

/* code.c */

struct code;

struct code *analyse_code(const struct elf_file *program);
bool code_reads_fp_flags(const struct code *code);
bool code_prints(const struct code *code);
bool code_prints_from(struct code *code, uint64_t entry);
/* Says that the function's indirect calls, or those to it, are accounted for in another way. */
void code_ignore_pointers(struct code *code, uint64_t address);
uint64_t code_stack_size(struct code *code, uint64_t entry);
bool code_reaches(struct code *code, uint64_t entry, uint64_t address);

/* lines.c */

/* The note's data, for the code that came from the objects. */
GByteArray *make_line_note(struct elf_file *linked, const GPtrArray *objects);

/* notes.c */

struct program {
	GPtrArray *objects; /* without the archives */
	GPtrArray *kernels;
	GHashTable *variable_names; /* by symbol */
	bool keeps_debug;
	GByteArray *lines; /* the line note's data, once it is known */
	uint32_t flags;
	uint32_t vmem_size;
};

/* Gives the notes a section in the linked file. What they say is known only after linking. */
struct section placeholder_for_notes(void);
/* The finished program: the linked file, with its notes and their checksum. */
GByteArray *add_notes(const struct program *program, const struct elf_file *linked);

/* compile.c and link.c */

char *runtime_path(const char *name);
/* Asks clang where it looks for headers, or would if they existed. False if it does not say. */
bool add_header_directories(const struct options *options, GPtrArray *directories);
/* Writes what the stop flag asks for, where the options say. */
void compile_only(const struct options *options, const struct input *input);
/* Returns the object's path, and appends to the dependencies if the options ask for them. */
char *compile_object(const struct options *options, const struct input *input,
		     GString *dependencies);
/* The objects correspond to the options' inputs. */
GByteArray *link_program(const struct options *options, char **objects);

/* main.c */

/* Returns an object's path for each input. */
char **compile_inputs(const struct options *options, GString *dependencies);

/* library.c */

bool is_called_by_library(int argc, char **argv);
void build_for_library(char **argv);

/* embed.c */

GByteArray *embed_as_object(const char *name, const GByteArray *program);
GByteArray *embed_as_source(const char *name, const GByteArray *program);

#endif
