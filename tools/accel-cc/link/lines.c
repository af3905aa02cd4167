// SPDX-License-Identifier: MIT
/* The line note: where in the user's own source each instruction comes from. */
#include <dwarf.h>

#include "notes.h"

#define INSTRUCTION_ALIGNMENT 2

struct table {
	struct rvaccel_line *slots; /* one for each place that an instruction can start */
	uint64_t count;
	GString *names;
	GHashTable *offsets; /* of the names */
	const char *device_headers;
};

static void assign(struct table *table, uint64_t start, uint64_t end, const char *file,
		   uint32_t line)
{
	void *offset;

	if (!file || !line)
		return;
	if (!g_hash_table_lookup_extended(table->offsets, file, NULL, &offset)) {
		offset = GSIZE_TO_POINTER(table->names->len);
		g_hash_table_insert(table->offsets, (char *)file, offset);
		g_string_append_len(table->names, file, (gssize)strlen(file) + 1);
	}
	for (uint64_t slot = start / INSTRUCTION_ALIGNMENT;
	     slot < MIN(end / INSTRUCTION_ALIGNMENT, table->count); slot++)
		table->slots[slot] =
			(struct rvaccel_line){ .line = line, .file = GPOINTER_TO_SIZE(offset) };
}

static void assign_rows(struct table *table, Dwarf_Die *unit)
{
	const char *file = NULL;
	Dwarf_Lines *rows;
	size_t count;
	int line = 0;

	if (dwarf_getsrclines(unit, &rows, &count))
		return;
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr start = 0, end = 0;
		bool ends_sequence = false;
		int own_line = 0;

		dwarf_lineendsequence(row, &ends_sequence);
		dwarf_lineaddr(row, &start);
		dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
		dwarf_lineno(row, &own_line);
		/* Code merged from several lines has line 0, and takes the previous row's line. */
		if (own_line || ends_sequence) {
			line = ends_sequence ? 0 : own_line;
			file = dwarf_linesrc(row, NULL, NULL);
		}
		assign(table, start, end, file, line);
	}
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value);
	return value;
}

static bool is_inlined_intrinsic(const struct table *table, Dwarf_Die *die, Dwarf_Files *files)
{
	const char *file = dwarf_filesrc(files, number_of(die, DW_AT_decl_file), NULL, NULL);

	return dwarf_tag(die) == DW_TAG_inlined_subroutine && file &&
	       g_str_has_prefix(g_canonicalize_filename(file, NULL), table->device_headers);
}

/* A fault in one of the device headers' functions belongs to the line that called it. */
static void assign_calls(struct table *table, Dwarf_Die *parent, Dwarf_Files *files)
{
	for (Dwarf_Die die = first_child(parent); die.addr; die = next_child(&die)) {
		Dwarf_Addr base, start, end;

		/* A function that the linker dropped is left at zero. */
		if (!dwarf_lowpc(&die, &start) && !start)
			continue;
		if (!is_inlined_intrinsic(table, &die, files)) {
			assign_calls(table, &die, files);
			continue;
		}
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;)
			assign(table, start, end,
			       dwarf_filesrc(files, number_of(&die, DW_AT_call_file), NULL, NULL),
			       number_of(&die, DW_AT_call_line));
	}
}

/* The runtime's lines and the C library's would tell a user nothing. */
static GHashTable *own_units(const GPtrArray *objects)
{
	GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
	Dwarf_Die unit;

	for (guint i = 0; i < objects->len; i++) {
		Dwarf *dwarf = elf_file_dwarf(objects->pdata[i]);

		for (Dwarf_CU *cursor = NULL; next_unit(dwarf, &cursor, &unit);)
			g_hash_table_add(names, (char *)(dwarf_diename(&unit) ?: ""));
	}
	return names;
}

static uint64_t code_end(const struct elf_file *linked)
{
	const Elf64_Phdr *segments = elf64_getphdr(linked->elf);
	uint64_t end = 0;

	for (size_t i = 0; i < elf64_getehdr(linked->elf)->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X)
			end = MAX(end, segments[i].p_vaddr + segments[i].p_memsz);
	return end;
}

static GByteArray *encode(const struct table *table)
{
	struct rvaccel_line_note header = { sizeof(header), sizeof(struct rvaccel_line), 0 };
	GByteArray *data = g_byte_array_set_size(g_byte_array_new(), sizeof(header));
	struct rvaccel_line last = { 0 };

	for (uint64_t slot = 0; slot <= table->count; slot++) {
		if (table->slots[slot].line == last.line && table->slots[slot].file == last.file)
			continue;
		last = table->slots[slot];
		last.address = slot * INSTRUCTION_ALIGNMENT;
		g_byte_array_append(data, (const guint8 *)&last, sizeof(last));
		header.line_count++;
	}
	memcpy(data->data, &header, sizeof(header));
	return g_byte_array_append(data, (const guint8 *)table->names->str, table->names->len);
}

GByteArray *make_line_note(struct elf_file *linked, const GPtrArray *objects)
{
	struct table table = { .count = code_end(linked) / INSTRUCTION_ALIGNMENT,
			       .names = g_string_new(NULL),
			       .offsets = g_hash_table_new(g_str_hash, g_str_equal),
			       .device_headers = runtime_path("include") };
	GHashTable *own = own_units(objects);
	Dwarf *dwarf = elf_file_dwarf(linked);
	Dwarf_Files *files;
	GByteArray *note;
	Dwarf_Die unit;

	/* The extra slot ends the last line's range. */
	table.slots = g_new0(struct rvaccel_line, table.count + 1);
	for (Dwarf_CU *cursor = NULL; next_unit(dwarf, &cursor, &unit);) {
		if (!g_hash_table_contains(own, dwarf_diename(&unit) ?: "") ||
		    dwarf_getsrcfiles(&unit, &files, NULL))
			continue;
		assign_rows(&table, &unit);
		assign_calls(&table, &unit, files);
	}
	note = encode(&table);
	g_free(table.slots);
	return note;
}
