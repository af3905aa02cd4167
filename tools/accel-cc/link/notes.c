// SPDX-License-Identifier: MIT
/* Writing the notes in which a program describes itself. */
#include "../../../lib/checksum/checksum.h"
#include "notes.h"

#define NOTE_ALIGNMENT 4

static void append_note(GByteArray *notes, uint32_t type, const void *data, size_t size)
{
	Elf64_Nhdr header = { sizeof(RVACCEL_NOTE_OWNER), size, type };

	append_aligned(notes, NOTE_ALIGNMENT, &header, sizeof(header));
	append_aligned(notes, NOTE_ALIGNMENT, RVACCEL_NOTE_OWNER, sizeof(RVACCEL_NOTE_OWNER));
	append_aligned(notes, NOTE_ALIGNMENT, data, size);
	append_aligned(notes, NOTE_ALIGNMENT, NULL, 0);
}

static void append_kernel_note(GByteArray *notes, const struct kernel *kernel)
{
	/* The name of its file comes last, and is no part of the note. */
	memcpy(kernel->data->data, &kernel->note, sizeof(kernel->note));
	append_note(notes, RVACCEL_NOTE_KERNEL, kernel->data->data, kernel->record.file);
}

static void append_variable_note(GByteArray *notes, const struct elf_file *linked,
				 GHashTable *names)
{
	struct rvaccel_variable_note header = { .header_size = sizeof(header),
						.variable_size = sizeof(struct rvaccel_variable) };
	GByteArray *data = g_byte_array_new();
	size_t offset = sizeof(header);

	for (size_t i = 0; i < linked->symbol_count; i++)
		header.variable_count += is_variable(&linked->symbols[i]);
	g_byte_array_set_size(data, offset + header.variable_count * header.variable_size);
	memcpy(data->data, &header, sizeof(header));
	for (size_t i = 0; i < linked->symbol_count; i++) {
		const struct symbol *symbol = &linked->symbols[i];
		const char *name = g_hash_table_lookup(names, symbol->name);
		struct rvaccel_variable variable = {
			.address = symbol->value,
			.size = symbol->size,
			.flags = (symbol->type == STT_TLS ? RVACCEL_VARIABLE_VMEM : 0) |
				 (symbol->binding == STB_LOCAL ? RVACCEL_VARIABLE_STATIC : 0),
		};

		if (!is_variable(symbol))
			continue;
		variable.name = variable.symbol = append_string(data, symbol->name);
		if (name && !g_str_equal(name, symbol->name))
			variable.name = append_string(data, name);
		memcpy(data->data + offset, &variable, sizeof(variable));
		offset += sizeof(variable);
	}
	append_note(notes, RVACCEL_NOTE_VARIABLES, data->data, data->len);
}

static GByteArray *make_notes(const struct program *program, const struct elf_file *linked)
{
	const struct rvaccel_program_note note = {
		.version = RVACCEL_PROGRAM_VERSION,
		.flags = program->flags,
		.isa = RVACCEL_ISA_RV64GC,
	};
	GByteArray *notes = g_byte_array_new();

	append_note(notes, RVACCEL_NOTE_PROGRAM, &note, sizeof(note));
	for (guint i = 0; i < program->kernels->len; i++)
		append_kernel_note(notes, program->kernels->pdata[i]);
	append_variable_note(notes, linked, program->variable_names);
	if (program->lines)
		append_note(notes, RVACCEL_NOTE_LINES, program->lines->data, program->lines->len);
	return notes;
}

GByteArray *add_notes(const struct program *program, const struct elf_file *linked)
{
	const Elf64_Shdr *section = elf_file_find_section(linked, NOTE_SECTION);
	GByteArray *notes = make_notes(program, linked), *unchecked;
	struct rvaccel_checksum_note checksum;

	/* The records name the sources, which must not affect the program. */
	memset(elf_file_contents(linked, section), 0, section->sh_size);
	unchecked = elf_file_replace_section(linked, section, notes);
	checksum.crc = program_checksum(elf_memory((char *)unchecked->data, unchecked->len));
	append_note(notes, RVACCEL_NOTE_CHECKSUM, &checksum, sizeof(checksum));
	return elf_file_replace_section(linked, section, notes);
}
