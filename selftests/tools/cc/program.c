// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <gelf.h>

#include "program.h"

static Elf *open_elf(const char *path)
{
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(open(path, O_RDONLY), ELF_C_READ, NULL);
	g_assert(elf);
	return elf;
}

/* Aligned copies of the data of our notes of one type. */
static GPtrArray *read_notes(const char *path, uint32_t type)
{
	GPtrArray *notes = g_ptr_array_new();
	Elf *elf = open_elf(path);

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *data = elf_getdata(section, NULL);
		size_t offset = 0, owner, start;
		GElf_Nhdr note;

		while (elf64_getshdr(section)->sh_type == SHT_NOTE &&
		       (offset = gelf_getnote(data, offset, &note, &owner, &start))) {
			const char *bytes = data->d_buf;

			if (note.n_type == type && g_str_equal(bytes + owner, "rvaccel"))
				g_ptr_array_add(notes, g_memdup2(bytes + start, note.n_descsz));
		}
	}
	return notes;
}

struct rvaccel_program_note program_note(const char *path)
{
	GPtrArray *notes = read_notes(path, RVACCEL_NOTE_PROGRAM);

	g_assert(notes->len == 1);
	return *(struct rvaccel_program_note *)notes->pdata[0];
}

struct rvaccel_kernel_note kernel_note(const char *path, const char *name)
{
	GPtrArray *notes = read_notes(path, RVACCEL_NOTE_KERNEL);

	for (guint i = 0; i < notes->len; i++) {
		const struct rvaccel_kernel_note *note = notes->pdata[i];

		if (g_str_equal((const char *)note + note->name, name))
			return *note;
	}
	return (struct rvaccel_kernel_note){ 0 };
}

static char *signature(const char *data)
{
	static const char *const kinds[] = { "BYTES", "POINTER", "SIGNED", "UNSIGNED",
					     "FLOAT", "CHAR",	 "INTEGER" };
	const struct rvaccel_kernel_note *note = (const void *)data;
	GString *text = g_string_new(data + note->name);

	g_string_append_c(text, '(');
	for (uint32_t i = 0; i < note->param_count; i++) {
		const struct rvaccel_param_note *param =
			(const void *)(data + note->header_size + i * note->param_size);

		g_string_append_printf(text, "%s%s %s@%u+%u", i ? ", " : "", kinds[param->kind],
				       data + param->name, param->offset, param->size);
	}
	return g_string_append(text, ")\n")->str;
}

char *signatures(const char *path)
{
	GPtrArray *notes = read_notes(path, RVACCEL_NOTE_KERNEL);
	GString *text = g_string_new(NULL);
	GSList *lines = NULL;

	for (guint i = 0; i < notes->len; i++)
		lines = g_slist_insert_sorted(lines, signature(notes->pdata[i]),
					      (GCompareFunc)g_strcmp0);
	for (; lines; lines = lines->next)
		g_string_append(text, lines->data);
	return text->str;
}

uint64_t symbol_address(const char *path, const char *name)
{
	Elf *elf = open_elf(path);

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		GElf_Sym symbol;

		for (int i = 0; header->sh_type == SHT_SYMTAB &&
				gelf_getsym(elf_getdata(section, NULL), i, &symbol);
		     i++)
			if (g_str_equal(elf_strptr(elf, header->sh_link, symbol.st_name), name))
				return symbol.st_value;
	}
	return 0;
}

uint32_t segment_flags(const char *path, uint64_t address)
{
	Elf *elf = open_elf(path);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
			return segment.p_flags;
	return 0;
}

bool has_section(const char *path, const char *name)
{
	Elf *elf = open_elf(path);
	size_t names;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (g_str_equal(elf_strptr(elf, names, elf64_getshdr(section)->sh_name), name))
			return true;
	return false;
}
