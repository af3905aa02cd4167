// SPDX-License-Identifier: MIT
#include "program/elf_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "checksum.h"

/* Other ways to store relocations, which older elf.h files lack. */
#define SECTION_RELR 19
#define SECTION_ANDROID_REL 0x60000001
#define SECTION_ANDROID_RELA 0x60000002
#define SECTION_ANDROID_RELR 0x6fffff00

static __attribute__((constructor)) void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static int fail_libelf(const struct elf_file *elf)
{
	return fail_elf(elf, "is damaged: %s", elf_errmsg(-1));
}

static int check_within_file(const struct elf_file *elf, uint64_t offset, uint64_t size,
			     const char *what)
{
	if (!range_fits(offset, size, elf->byte_count))
		return fail_elf(elf, "is truncated: its %zu bytes do not hold all of %s",
				elf->byte_count, what);
	return 0;
}

int elf_file_check_start(const struct elf_file *elf, const void *start, size_t size)
{
	Elf64_Ehdr header;

	if (size < SELFMAG || memcmp(start, ELFMAG, SELFMAG) != 0)
		return fail_elf(elf, "is not an ELF file; accel-cc compiles programs");
	if (size < sizeof(header))
		return fail_elf(elf,
				"is truncated: its %zu bytes do not hold all of the ELF header",
				size);
	memcpy(&header, start, sizeof(header));
	if (header.e_machine != EM_RISCV)
		return fail_elf(
			elf, "is not RISC-V code: its ELF machine is %u; compile it with accel-cc",
			header.e_machine);
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return fail_elf(elf, "is not 64-bit little-endian code");
	if (header.e_type != ET_DYN)
		return fail_elf(
			elf,
			"is not a position-independent executable: its ELF type is %u; link it with accel-cc",
			header.e_type);
	return 0;
}

/* libelf takes a table that is cut off for one that is absent, so the header is read by hand. */
static int check_header(const struct elf_file *elf)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)elf->bytes;
	int ret = elf_file_check_start(elf, elf->bytes, elf->byte_count);

	if (ret)
		return ret;
	if (header->e_phoff % sizeof(uint64_t) || header->e_shoff % sizeof(uint64_t))
		return fail_elf(elf, "is damaged: its headers are misaligned");
	ret = check_within_file(elf, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr),
				"the program headers");
	return ret   ?:
		       check_within_file(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr),
					 "the section headers");
}

static int add_segment(struct elf_file *elf, const Elf64_Phdr *header)
{
	uint64_t start = header->p_vaddr & ~(uint64_t)(RVACCEL_PAGE_SIZE - 1);
	int ret = check_within_file(elf, header->p_offset, header->p_filesz, "a segment");

	if (ret)
		return ret;
	if (elf->segment_count == ELF_FILE_MAX_SEGMENTS)
		return fail_elf(elf, "has more than %d segments", ELF_FILE_MAX_SEGMENTS);
	if (!range_fits(header->p_vaddr, header->p_memsz, INT64_MAX) || start < elf->size ||
	    header->p_filesz > header->p_memsz || !powerof2(header->p_align) ||
	    header->p_align > ELF_FILE_MAX_SIZE)
		return fail_elf(elf,
				"is damaged: its segment at %#" PRIx64
				" is malformed or out of order",
				header->p_vaddr);
	if (header->p_flags & PF_W && header->p_flags & PF_X)
		return fail_elf(elf, "has a segment that is both writable and executable");

	elf->size = page_align(header->p_vaddr + header->p_memsz);
	elf->alignment = MAX(elf->alignment, header->p_align);
	elf->headers[elf->segment_count] = header;
	elf->segments[elf->segment_count++] = (struct segment){
		.offset = start,
		.size = elf->size - start,
		.access = RVACCEL_ACCESS_READ |
			  (header->p_flags & PF_W ? RVACCEL_ACCESS_WRITE : 0) |
			  (header->p_flags & PF_X ? RVACCEL_ACCESS_EXECUTE : 0),
	};
	return 0;
}

static int read_segments(struct elf_file *elf)
{
	const Elf64_Phdr *headers = elf64_getphdr(elf->libelf);
	size_t count;

	if (!headers || elf_getphdrnum(elf->libelf, &count))
		return fail_libelf(elf);
	elf->alignment = RVACCEL_PAGE_SIZE;
	for (const Elf64_Phdr *header = headers; header < headers + count; header++) {
		if (is_loaded_segment(header)) {
			int ret = add_segment(elf, header);

			if (ret)
				return ret;
		} else if (is_vmem_data(header)) {
			elf->vmem_data = header->p_vaddr;
			elf->vmem_data_size = header->p_filesz;
		}
	}
	if (elf->vmem_data_size &&
	    !elf_file_allows(elf, elf->vmem_data, elf->vmem_data_size, RVACCEL_ACCESS_READ))
		return fail_elf(elf, "is damaged: its VMEM data is in no segment");
	return 0;
}

static bool holds_packed_relocations(const Elf64_Shdr *header)
{
	const uint32_t type = header->sh_type;

	return header->sh_flags & SHF_ALLOC &&
	       (type == SHT_REL || type == SECTION_RELR || type == SECTION_ANDROID_REL ||
		type == SECTION_ANDROID_RELA || type == SECTION_ANDROID_RELR);
}

static bool is_read(const Elf64_Shdr *header)
{
	return header->sh_type == SHT_NOTE || header->sh_type == SHT_SYMTAB ||
	       header->sh_type == SHT_RELA;
}

/* Sections that named the same bytes again and again would multiply the work. */
static int check_section_sizes(const struct elf_file *elf)
{
	size_t unread = elf->byte_count;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->libelf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);

		if (!header)
			return fail_libelf(elf);
		if (!is_read(header))
			continue;
		if (header->sh_size > unread ||
		    !range_fits(header->sh_offset, header->sh_size, elf->byte_count))
			return fail_elf(elf,
					"is damaged: its sections overlap or run past its end");
		unread -= header->sh_size;
	}
	return 0;
}

static int read_section(struct elf_file *elf, Elf_Scn *section)
{
	const Elf64_Shdr *header = elf64_getshdr(section);
	Elf_Data *data;

	if (holds_packed_relocations(header))
		return fail_elf(elf, "has packed relocations; link it without --pack-dyn-relocs");
	if (!is_read(header))
		return 0;
	data = elf_getdata(section, NULL);
	if (!data)
		return fail_libelf(elf);
	if (header->sh_type == SHT_NOTE)
		return elf_file_read_notes(elf, data);
	if (data->d_type == ELF_T_SYM) {
		elf->symbols = data->d_buf;
		elf->symbol_count = data->d_size / sizeof(Elf64_Sym);
		elf->symbol_names = header->sh_link;
	}
	return 0;
}

const char *elf_file_symbol_name(const struct elf_file *elf, const Elf64_Sym *symbol)
{
	return elf_strptr(elf->libelf, elf->symbol_names, symbol->st_name) ?: "";
}

static int check_sum(const struct elf_file *elf)
{
	if (!elf->has_checksum)
		return elf->note.version > 1 ? fail_elf(elf, "is damaged: it has no checksum") : 0;
	if (program_checksum(elf->libelf) != elf->checksum.crc)
		return fail_elf(elf, "is damaged: it does not match its checksum");
	return 0;
}

int elf_file_parse(struct elf_file *elf)
{
	Elf_Scn *section = NULL;
	int ret = check_header(elf);

	if (ret)
		return ret;
	elf->libelf = elf_memory(elf->bytes, elf->byte_count);
	if (!elf->libelf)
		return fail_libelf(elf);
	ret = read_segments(elf) ?: check_section_sizes(elf);
	while (!ret && (section = elf_nextscn(elf->libelf, section)))
		ret = read_section(elf, section);
	if (ret)
		return ret;
	if (!elf->note.version)
		return fail_elf(
			elf,
			"has no program note: it was not built by accel-cc, or is damaged, or its notes were stripped");
	if (!elf->segment_count)
		return fail_elf(elf, "is damaged: it has nothing to load");
	ret = check_sum(elf);
	if (ret)
		return ret;
	if (elf->size > ELF_FILE_MAX_SIZE)
		return fail(EFBIG, "%s takes more than %" PRIu64 " bytes of memory", elf->name,
			    ELF_FILE_MAX_SIZE);
	/* libelf loads a string table on first use, which must not happen in two threads. */
	if (elf->symbol_count)
		elf_file_symbol_name(elf, elf->symbols);
	return elf->variables ? 0 : elf_file_list_variable_symbols(elf);
}

void elf_file_fini(struct elf_file *elf)
{
	for (size_t i = 0; i < elf->kernel_count; i++)
		free(elf->kernels[i].params);
	free(elf->kernels);
	free(elf->variables);
	elf_end(elf->libelf);
	free(elf->bytes);
	free(elf->name);
}

bool elf_file_allows(const struct elf_file *elf, uint64_t address, uint64_t size, uint32_t access)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct segment *segment = &elf->segments[i];

		if (segment->access & access &&
		    range_fits(address - segment->offset, size, segment->size))
			return true;
	}
	return false;
}

static int relocate(const struct elf_file *elf, Elf_Scn *section, uint8_t *destination,
		    uint64_t base)
{
	const Elf_Data *data = elf_getdata(section, NULL);

	if (!data || data->d_type != ELF_T_RELA)
		return fail_elf(elf, "is damaged: its relocations cannot be read");
	for (size_t i = 0; i < data->d_size / sizeof(Elf64_Rela); i++) {
		const Elf64_Rela *relocation = (const Elf64_Rela *)data->d_buf + i;
		uint32_t type = ELF64_R_TYPE(relocation->r_info);
		uint64_t value = base + relocation->r_addend;

		if (type == R_RISCV_NONE)
			continue;
		if (type != R_RISCV_RELATIVE)
			return fail_elf(
				elf,
				"has a relocation of type %u; only R_RISCV_RELATIVE can be loaded",
				type);
		if (!range_fits(relocation->r_offset, sizeof(value), elf->size))
			return fail_elf(elf,
					"is damaged: it has a relocation at %#" PRIx64
					", outside it",
					relocation->r_offset);
		memcpy(destination + relocation->r_offset, &value, sizeof(value));
	}
	return 0;
}

int elf_file_write(const struct elf_file *elf, uint8_t *destination, uint64_t base)
{
	Elf_Scn *section = NULL;
	int ret = 0;

	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *header = elf->headers[i];

		memcpy(destination + header->p_vaddr, elf->bytes + header->p_offset,
		       header->p_filesz);
	}
	while (!ret && (section = elf_nextscn(elf->libelf, section))) {
		const Elf64_Shdr *header = elf64_getshdr(section);

		if (holds_relocations(header))
			ret = relocate(elf, section, destination, base);
	}
	return ret;
}

const char *elf_file_find_function(const struct elf_file *elf, uint64_t address)
{
	for (size_t i = 0; i < elf->symbol_count; i++) {
		const Elf64_Sym *symbol = &elf->symbols[i];

		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    address - symbol->st_value < symbol->st_size)
			return elf_file_symbol_name(elf, symbol);
	}
	return NULL;
}
