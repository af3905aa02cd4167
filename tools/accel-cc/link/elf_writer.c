// SPDX-License-Identifier: MIT
/* Writing a small relocatable object for the host, with one symbol. */
#include "elf_writer.h"

#define SECTION_ALIGNMENT 8

/* The caller's sections follow the tables. */
enum {
	STRINGS = 1,
	SYMBOLS,
	FIRST_SECTION
};

struct writer {
	uint16_t machine;
	uint32_t flags;
	GArray *sections;
};

#define APPEND(array, value) g_byte_array_append(array, (const guint8 *)&(value), sizeof(value))

static GByteArray *table(struct writer *writer, unsigned int index)
{
	return g_array_index(writer->sections, struct section, index).bytes;
}

static void add_symbol(struct writer *writer, const char *name, Elf64_Sym symbol)
{
	symbol.st_name = append_string(table(writer, STRINGS), name);
	APPEND(table(writer, SYMBOLS), symbol);
}

struct writer *writer_new(uint16_t machine, uint32_t flags)
{
	struct writer *writer = g_new(struct writer, 1);

	writer->machine = machine;
	writer->flags = flags;
	writer->sections = g_array_new(false, true, sizeof(struct section));
	g_array_set_size(writer->sections, 1);
	writer_add_section(writer,
			   (struct section){ ".strtab", SHT_STRTAB, 0, g_byte_array_new() });
	writer_add_section(writer,
			   (struct section){ ".symtab", SHT_SYMTAB, 0, g_byte_array_new() });
	add_symbol(writer, "", (Elf64_Sym){ 0 });
	return writer;
}

void writer_add_section(struct writer *writer, struct section section)
{
	g_array_append_val(writer->sections, section);
}

void writer_define(struct writer *writer, const char *name, unsigned int type, uint64_t offset,
		   uint64_t size)
{
	Elf64_Sym symbol = {
		.st_info = ELF64_ST_INFO(STB_GLOBAL, type),
		.st_shndx = FIRST_SECTION,
		.st_value = offset,
		.st_size = size,
	};

	add_symbol(writer, name, symbol);
}

GByteArray *writer_finish(struct writer *writer)
{
	const struct section *sections = &g_array_index(writer->sections, struct section, 0);
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_REL,
		.e_machine = writer->machine,
		.e_version = EV_CURRENT,
		.e_flags = writer->flags,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = writer->sections->len,
		.e_shstrndx = STRINGS,
	};
	Elf64_Shdr *headers = g_new0(Elf64_Shdr, header.e_shnum);
	GByteArray *file = g_byte_array_new();

	for (unsigned int i = STRINGS; i < header.e_shnum; i++)
		headers[i].sh_name = append_string(table(writer, STRINGS), sections[i].name);

	APPEND(file, header);
	for (unsigned int i = STRINGS; i < header.e_shnum; i++) {
		const GByteArray *bytes = sections[i].bytes;

		headers[i].sh_type = sections[i].type;
		headers[i].sh_flags = sections[i].flags;
		headers[i].sh_offset =
			append_aligned(file, SECTION_ALIGNMENT, bytes->data, bytes->len);
		headers[i].sh_size = bytes->len;
		headers[i].sh_addralign = SECTION_ALIGNMENT;
	}
	headers[SYMBOLS].sh_entsize = sizeof(Elf64_Sym);
	headers[SYMBOLS].sh_link = STRINGS;
	headers[SYMBOLS].sh_info = 1; /* the first global symbol */

	header.e_shoff =
		append_aligned(file, SECTION_ALIGNMENT, headers, header.e_shnum * sizeof(*headers));
	memcpy(file->data, &header, sizeof(header));
	g_free(headers);
	return file;
}
