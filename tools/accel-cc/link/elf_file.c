// SPDX-License-Identifier: MIT
/* Reading objects and the linked program. */
#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#include "elf_file.h"
#include "rvaccel_isa.h"

static G_NORETURN void fail_damaged(const struct elf_file *file)
{
	fail("%s is damaged or cut short", file->name);
}

static const Elf64_Shdr *section_header(const struct elf_file *file, size_t index)
{
	const Elf64_Shdr *header = elf64_getshdr(elf_getscn(file->elf, index));

	if (!header)
		fail_damaged(file);
	return header;
}

uint8_t *elf_file_contents(const struct elf_file *file, const Elf64_Shdr *section)
{
	if (section->sh_offset > file->bytes->len ||
	    section->sh_size > file->bytes->len - section->sh_offset)
		fail_damaged(file);
	return file->bytes->data + section->sh_offset;
}

const char *elf_file_section_name(const struct elf_file *file, size_t index)
{
	const Elf64_Shdr *header = elf64_getshdr(elf_getscn(file->elf, index));
	size_t names;

	if (!header || elf_getshdrstrndx(file->elf, &names))
		return "";
	return elf_strptr(file->elf, names, header->sh_name) ?: "";
}

const Elf64_Shdr *elf_file_find_section(const struct elf_file *file, const char *name)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (g_str_equal(elf_file_section_name(file, elf_ndxscn(section)), name))
			return elf64_getshdr(section);
	return NULL;
}

static void read_symbols(struct elf_file *file)
{
	const Elf64_Shdr *table = elf_file_find_section(file, ".symtab");
	const uint8_t *entries;

	if (!table)
		fail("%s has no symbol table: it is stripped, damaged or cut short", file->name);
	entries = elf_file_contents(file, table);
	file->symbol_count = table->sh_size / sizeof(Elf64_Sym);
	file->symbols = g_new(struct symbol, file->symbol_count);
	for (size_t i = 0; i < file->symbol_count; i++) {
		Elf64_Sym entry;

		memcpy(&entry, entries + i * sizeof(entry), sizeof(entry));
		file->symbols[i] = (struct symbol){
			.name = elf_strptr(file->elf, table->sh_link, entry.st_name) ?: "",
			.value = entry.st_value,
			.size = entry.st_size,
			.type = ELF64_ST_TYPE(entry.st_info),
			.binding = ELF64_ST_BIND(entry.st_info),
			.section = entry.st_shndx,
		};
	}
}

bool is_riscv_file(Elf *elf)
{
	const Elf64_Ehdr *header = elf64_getehdr(elf);

	return header && header->e_machine == EM_RISCV;
}

struct elf_file *elf_file_new(GByteArray *bytes, const char *name)
{
	struct elf_file *file = g_new(struct elf_file, 1);

	*file = (struct elf_file){ .name = name,
				   .bytes = bytes,
				   .elf = elf_memory((char *)bytes->data, bytes->len) };
	if (!is_riscv_file(file->elf))
		fail_damaged(file);
	read_symbols(file);
	return file;
}

/* Checks the header before reading the whole file, which may be huge if it is not an object. */
struct elf_file *elf_file_open(const char *path, const char *name)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool is_archive;
	Elf *elf;

	if (fd < 0)
		fail_errno("cannot read %s", name);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	is_archive = elf_kind(elf) == ELF_K_AR;
	if (!is_archive && !is_riscv_file(elf))
		fail("%s is not a 64-bit RISC-V object; make objects with accel-cc -c", name);
	elf_end(elf);
	close(fd);
	return is_archive ? NULL : elf_file_new(read_file(path), name);
}

uint64_t append_aligned(GByteArray *array, size_t alignment, const void *data, size_t size)
{
	while (array->len % alignment)
		g_byte_array_append(array, &(guint8){ 0 }, 1);
	return g_byte_array_append(array, data, size)->len - size;
}

uint64_t append_string(GByteArray *array, const char *text)
{
	return append_aligned(array, 1, text, strlen(text) + 1);
}

/* lld puts the section headers last. The new contents go there, and the headers after them. */
GByteArray *elf_file_replace_section(const struct elf_file *file, const Elf64_Shdr *section,
				     const GByteArray *contents)
{
	Elf64_Ehdr header = *elf64_getehdr(file->elf);
	const Elf64_Off offset = header.e_shoff;
	GByteArray *copy = g_byte_array_new();

	g_byte_array_append(copy, file->bytes->data, offset);
	g_byte_array_append(copy, contents->data, contents->len);
	header.e_shoff = append_aligned(copy, sizeof(Elf64_Off), NULL, 0);
	memcpy(copy->data, &header, sizeof(header));
	for (size_t i = 0; i < header.e_shnum; i++) {
		Elf64_Shdr entry = *section_header(file, i);

		if (section_header(file, i) == section) {
			entry.sh_offset = offset;
			entry.sh_size = contents->len;
		}
		g_byte_array_append(copy, (const guint8 *)&entry, sizeof(entry));
	}
	return copy;
}

/*
 * Resolves the references between debugging sections. References to code are skipped, since linker
 * relaxation may still move it. libdwfl would refuse relocation types that it does not know.
 */
static void relocate(struct elf_file *file, const Elf64_Shdr *table)
{
	const Elf64_Shdr *target = section_header(file, table->sh_info);
	const uint8_t *entries = elf_file_contents(file, table);
	uint8_t *contents = elf_file_contents(file, target);

	for (size_t i = 0; i < table->sh_size / sizeof(Elf64_Rela); i++) {
		Elf64_Rela entry;
		uint64_t value;
		size_t size;

		memcpy(&entry, entries + i * sizeof(entry), sizeof(entry));
		if (ELF64_R_TYPE(entry.r_info) == R_RISCV_32)
			size = sizeof(uint32_t);
		else if (ELF64_R_TYPE(entry.r_info) == R_RISCV_64)
			size = sizeof(uint64_t);
		else
			continue;
		if (ELF64_R_SYM(entry.r_info) >= file->symbol_count || target->sh_size < size ||
		    entry.r_offset > target->sh_size - size)
			fail_damaged(file);
		value = file->symbols[ELF64_R_SYM(entry.r_info)].value + entry.r_addend;
		memcpy(contents + entry.r_offset, &value, size);
	}
}

Dwarf *elf_file_dwarf(struct elf_file *file)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		size_t index = elf_ndxscn(section);

		if (g_str_has_prefix(elf_file_section_name(file, index), ".rela.debug_"))
			relocate(file, section_header(file, index));
	}
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

bool next_unit(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *unit)
{
	return dwarf && !dwarf_get_units(dwarf, *cursor, cursor, NULL, NULL, unit, NULL);
}

Dwarf_Die first_child(Dwarf_Die *parent)
{
	Dwarf_Die child;

	return dwarf_child(parent, &child) ? (Dwarf_Die){ 0 } : child;
}

Dwarf_Die next_child(Dwarf_Die *child)
{
	Dwarf_Die next;

	return dwarf_siblingof(child, &next) ? (Dwarf_Die){ 0 } : next;
}

/* Rewrites "const8u OFFSET; push_tls_address" in place as "const8u ADDRESS; nop". */
static void place_in_vmem(Dwarf_Attribute *location)
{
	Dwarf_Block block;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_formblock(location, &block) || dwarf_getlocation(location, &ops, &count))
		return;
	for (size_t i = 1; i < count; i++) {
		const uint64_t address = RVACCEL_APERTURE_VMEM + ops[i - 1].number;

		if (ops[i - 1].atom != DW_OP_const8u ||
		    (ops[i].atom != DW_OP_GNU_push_tls_address &&
		     ops[i].atom != DW_OP_form_tls_address))
			continue;
		memcpy(block.data + ops[i - 1].offset + 1, &address, sizeof(address));
		block.data[ops[i].offset] = DW_OP_nop;
	}
}

/* GDB finds thread-local data only under an operating system, but VMEM has a fixed address. */
void elf_file_place_vmem_variables(struct elf_file *linked)
{
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Dwarf_Die));
	Dwarf *dwarf = elf_file_dwarf(linked);
	Dwarf_Die die;

	for (Dwarf_CU *cursor = NULL; next_unit(dwarf, &cursor, &die);)
		g_array_append_val(pending, die);
	for (guint i = 0; i < pending->len; i++) {
		Dwarf_Attribute location;

		die = g_array_index(pending, Dwarf_Die, i);
		if (dwarf_tag(&die) == DW_TAG_variable &&
		    dwarf_attr(&die, DW_AT_location, &location))
			place_in_vmem(&location);
		for (die = first_child(&die); die.addr; die = next_child(&die))
			g_array_append_val(pending, die);
	}
}
