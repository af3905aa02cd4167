// SPDX-License-Identifier: MIT
#include <gelf.h>

#include "kernels.h"

static G_NORETURN void fail_foreign(void)
{
	fail("the section %s is reserved for accel-cc; compile each object again, with this one",
	     NOTE_SECTION);
}

static const char *string_at(const GByteArray *data, size_t offset)
{
	if (offset >= data->len || !memchr(data->data + offset, '\0', data->len - offset))
		fail_foreign();
	return (const char *)data->data + offset;
}

static struct kernel *read_kernel(GByteArray *data)
{
	struct kernel *kernel = g_new(struct kernel, 1);

	if (data->len < sizeof(kernel->record) + sizeof(kernel->note))
		fail_foreign();
	memcpy(&kernel->record, data->data, sizeof(kernel->record));
	kernel->data = g_byte_array_remove_range(data, 0, sizeof(kernel->record));
	memcpy(&kernel->note, data->data, sizeof(kernel->note));
	kernel->name = string_at(data, kernel->note.name);
	kernel->symbol = string_at(data, kernel->note.symbol);
	kernel->file = string_at(data, kernel->record.file);
	return kernel;
}

static void add_kernel(GPtrArray *kernels, GHashTable *by_name, struct kernel *kernel)
{
	const struct kernel *other = g_hash_table_lookup(by_name, kernel->name);

	if (!other) {
		g_hash_table_insert(by_name, (char *)kernel->name, kernel);
		g_ptr_array_add(kernels, kernel);
	} else if (!(other->record.is_weak || kernel->record.is_weak) ||
		   !g_str_equal(other->symbol, kernel->symbol)) {
		fail("two kernels are named %s, in %s and in %s", kernel->name, other->file,
		     kernel->file);
	} else {
		g_free(kernel);
	}
}

void read_records(const struct elf_file *linked, GPtrArray *kernels, GHashTable *variable_names)
{
	const Elf64_Shdr *section = elf_file_find_section(linked, NOTE_SECTION);
	GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
	Elf_Data *notes;

	if (!section)
		return;
	notes = elf_getdata_rawchunk(linked->elf, section->sh_offset, section->sh_size, ELF_T_NHDR);
	if (!notes || section->sh_flags & SHF_ALLOC)
		fail_foreign();
	for (size_t offset = 0, owner, start; offset < notes->d_size;) {
		const char *bytes = notes->d_buf, *symbol;
		GByteArray *data;
		GElf_Nhdr header;

		offset = gelf_getnote(notes, offset, &header, &owner, &start);
		if (!offset || header.n_namesz != sizeof(RECORD_OWNER) ||
		    memcmp(bytes + owner, RECORD_OWNER, sizeof(RECORD_OWNER)) != 0)
			fail_foreign();
		data = g_byte_array_append(g_byte_array_new(), (const guint8 *)bytes + start,
					   header.n_descsz);
		if (header.n_type == RECORD_KERNEL) {
			add_kernel(kernels, by_name, read_kernel(data));
		} else if (header.n_type == RECORD_VARIABLE) {
			symbol = string_at(data, 0);
			g_hash_table_insert(variable_names, (char *)symbol,
					    (char *)string_at(data, strlen(symbol) + 1));
		} else {
			fail_foreign();
		}
	}
}
