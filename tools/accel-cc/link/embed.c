// SPDX-License-Identifier: MIT
/* --embed: a program as a struct rvaccel_embedded_program in the host's own binary. */
#include "elf_writer.h"
#include "link.h"
#include "rvaccel_program.h"

#define BYTES_A_LINE 16

/* This program's own ELF header, from the linker: the object is for the same machine. */
extern const Elf64_Ehdr __ehdr_start;

GByteArray *embed_as_object(const char *name, const GByteArray *program)
{
	struct writer *writer = writer_new(__ehdr_start.e_machine, __ehdr_start.e_flags);
	struct rvaccel_embedded_program header = { .size = program->len };
	GByteArray *data = g_byte_array_new();

	g_byte_array_append(data, (const guint8 *)&header, sizeof(header));
	g_byte_array_append(data, program->data, program->len);
	writer_add_section(writer, (struct section){ ".rodata", SHT_PROGBITS, SHF_ALLOC, data });
	/* Without this, the host's linker makes the stack executable. */
	writer_add_section(writer, (struct section){ ".note.GNU-stack", SHT_PROGBITS, 0,
						     g_byte_array_new() });
	writer_define(writer, name, STT_OBJECT, 0, data->len);
	return writer_finish(writer);
}

GByteArray *embed_as_source(const char *name, const GByteArray *program)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text,
			"/* Made by accel-cc --embed. */\n"
			"#include <stdint.h>\n\n"
			"const struct {\n"
			"\tuint64_t size;\n"
			"\tunsigned char elf[%u];\n"
			"} %s __attribute__((aligned(8))) = { %u, {",
			program->len, name, program->len);
	for (guint i = 0; i < program->len; i++)
		g_string_append_printf(text, "%s%u,", i % BYTES_A_LINE ? " " : "\n\t",
				       program->data[i]);
	g_string_append(text, "\n} };\n");
	return g_bytes_unref_to_array(g_string_free_to_bytes(text));
}
