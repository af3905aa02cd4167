// SPDX-License-Identifier: MIT
#include "image.h"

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

static int fail_libelf(const struct image *image)
{
	return fail_image(image, "is damaged: %s", elf_errmsg(-1));
}

static int check_within_file(const struct image *image, uint64_t offset, uint64_t size,
			     const char *what)
{
	if (!range_fits(offset, size, image->byte_count))
		return fail_image(image, "is truncated: its %zu bytes do not hold all of %s",
				  image->byte_count, what);
	return 0;
}

int image_check_start(const struct image *image, const void *start, size_t size)
{
	Elf64_Ehdr header;

	if (size < SELFMAG || memcmp(start, ELFMAG, SELFMAG) != 0)
		return fail_image(image, "is not an ELF file; accel-cc compiles programs");
	if (size < sizeof(header))
		return fail_image(image,
				  "is truncated: its %zu bytes do not hold all of the ELF header",
				  size);
	memcpy(&header, start, sizeof(header));
	if (header.e_machine != EM_RISCV)
		return fail_image(
			image,
			"is not RISC-V code: its ELF machine is %u; compile it with accel-cc",
			header.e_machine);
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return fail_image(image, "is not 64-bit little-endian code");
	if (header.e_type != ET_DYN)
		return fail_image(
			image,
			"is not a position-independent executable: its ELF type is %u; link it with accel-cc",
			header.e_type);
	return 0;
}

/* libelf takes a table that is cut off for one that is absent, so the header is read by hand. */
static int check_header(const struct image *image)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)image->bytes;
	int ret = image_check_start(image, image->bytes, image->byte_count);

	if (ret)
		return ret;
	if (header->e_phoff % sizeof(uint64_t) || header->e_shoff % sizeof(uint64_t))
		return fail_image(image, "is damaged: its headers are misaligned");
	ret = check_within_file(image, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr),
				"the program headers");
	return ret   ?:
		       check_within_file(image, header->e_shoff,
					 header->e_shnum * sizeof(Elf64_Shdr),
					 "the section headers");
}

static int add_segment(struct image *image, const Elf64_Phdr *header)
{
	uint64_t start = header->p_vaddr & ~(uint64_t)(RVACCEL_PAGE_SIZE - 1);
	int ret = check_within_file(image, header->p_offset, header->p_filesz, "a segment");

	if (ret)
		return ret;
	if (image->segment_count == IMAGE_MAX_SEGMENTS)
		return fail_image(image, "has more than %d segments", IMAGE_MAX_SEGMENTS);
	if (!range_fits(header->p_vaddr, header->p_memsz, INT64_MAX) || start < image->size ||
	    header->p_filesz > header->p_memsz || !powerof2(header->p_align) ||
	    header->p_align > IMAGE_MAX_SIZE)
		return fail_image(image,
				  "is damaged: its segment at %#" PRIx64
				  " is malformed or out of order",
				  header->p_vaddr);
	if (header->p_flags & PF_W && header->p_flags & PF_X)
		return fail_image(image, "has a segment that is both writable and executable");

	image->size = page_align(header->p_vaddr + header->p_memsz);
	image->alignment = MAX(image->alignment, header->p_align);
	image->headers[image->segment_count] = header;
	image->segments[image->segment_count++] = (struct segment){
		.offset = start,
		.size = image->size - start,
		.access = RVACCEL_ACCESS_READ |
			  (header->p_flags & PF_W ? RVACCEL_ACCESS_WRITE : 0) |
			  (header->p_flags & PF_X ? RVACCEL_ACCESS_EXECUTE : 0),
	};
	return 0;
}

static int read_segments(struct image *image)
{
	const Elf64_Phdr *headers = elf64_getphdr(image->elf);
	size_t count;

	if (!headers || elf_getphdrnum(image->elf, &count))
		return fail_libelf(image);
	image->alignment = RVACCEL_PAGE_SIZE;
	for (const Elf64_Phdr *header = headers; header < headers + count; header++) {
		if (is_loaded_segment(header)) {
			int ret = add_segment(image, header);

			if (ret)
				return ret;
		} else if (is_vmem_data(header)) {
			image->vmem_data = header->p_vaddr;
			image->vmem_data_size = header->p_filesz;
		}
	}
	if (image->vmem_data_size &&
	    !image_allows(image, image->vmem_data, image->vmem_data_size, RVACCEL_ACCESS_READ))
		return fail_image(image, "is damaged: its VMEM data is in no segment");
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
static int check_section_sizes(const struct image *image)
{
	size_t unread = image->byte_count;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);

		if (!header)
			return fail_libelf(image);
		if (!is_read(header))
			continue;
		if (header->sh_size > unread ||
		    !range_fits(header->sh_offset, header->sh_size, image->byte_count))
			return fail_image(image,
					  "is damaged: its sections overlap or run past its end");
		unread -= header->sh_size;
	}
	return 0;
}

static int read_section(struct image *image, Elf_Scn *section)
{
	const Elf64_Shdr *header = elf64_getshdr(section);
	Elf_Data *data;

	if (holds_packed_relocations(header))
		return fail_image(image,
				  "has packed relocations; link it without --pack-dyn-relocs");
	if (!is_read(header))
		return 0;
	data = elf_getdata(section, NULL);
	if (!data)
		return fail_libelf(image);
	if (header->sh_type == SHT_NOTE)
		return image_read_notes(image, data);
	if (data->d_type == ELF_T_SYM) {
		image->symbols = data->d_buf;
		image->symbol_count = data->d_size / sizeof(Elf64_Sym);
		image->symbol_names = header->sh_link;
	}
	return 0;
}

const char *image_symbol_name(const struct image *image, const Elf64_Sym *symbol)
{
	return elf_strptr(image->elf, image->symbol_names, symbol->st_name) ?: "";
}

static int check_sum(const struct image *image)
{
	if (!image->has_checksum)
		return image->note.version > 1 ?
			       fail_image(image, "is damaged: it has no checksum") :
			       0;
	if (program_checksum(image->elf) != image->checksum.crc)
		return fail_image(image, "is damaged: it does not match its checksum");
	return 0;
}

int image_parse(struct image *image)
{
	Elf_Scn *section = NULL;
	int ret = check_header(image);

	if (ret)
		return ret;
	image->elf = elf_memory(image->bytes, image->byte_count);
	if (!image->elf)
		return fail_libelf(image);
	ret = read_segments(image) ?: check_section_sizes(image);
	while (!ret && (section = elf_nextscn(image->elf, section)))
		ret = read_section(image, section);
	if (ret)
		return ret;
	if (!image->note.version)
		return fail_image(
			image,
			"has no program note: it was not built by accel-cc, or is damaged, or its notes were stripped");
	if (!image->segment_count)
		return fail_image(image, "is damaged: it has nothing to load");
	ret = check_sum(image);
	if (ret)
		return ret;
	if (image->size > IMAGE_MAX_SIZE)
		return fail(EFBIG, "%s takes more than %" PRIu64 " bytes of memory", image->name,
			    IMAGE_MAX_SIZE);
	/* libelf loads a string table on first use, which must not happen in two threads. */
	if (image->symbol_count)
		image_symbol_name(image, image->symbols);
	return image->variables ? 0 : image_list_variable_symbols(image);
}

void image_fini(struct image *image)
{
	for (size_t i = 0; i < image->kernel_count; i++)
		free(image->kernels[i].params);
	free(image->kernels);
	free(image->variables);
	elf_end(image->elf);
	free(image->bytes);
	free(image->name);
}

bool image_allows(const struct image *image, uint64_t address, uint64_t size, uint32_t access)
{
	for (size_t i = 0; i < image->segment_count; i++) {
		const struct segment *segment = &image->segments[i];

		if (segment->access & access &&
		    range_fits(address - segment->offset, size, segment->size))
			return true;
	}
	return false;
}

static int relocate(const struct image *image, Elf_Scn *section, uint8_t *destination,
		    uint64_t base)
{
	const Elf_Data *data = elf_getdata(section, NULL);

	if (!data || data->d_type != ELF_T_RELA)
		return fail_image(image, "is damaged: its relocations cannot be read");
	for (size_t i = 0; i < data->d_size / sizeof(Elf64_Rela); i++) {
		const Elf64_Rela *relocation = (const Elf64_Rela *)data->d_buf + i;
		uint32_t type = ELF64_R_TYPE(relocation->r_info);
		uint64_t value = base + relocation->r_addend;

		if (type == R_RISCV_NONE)
			continue;
		if (type != R_RISCV_RELATIVE)
			return fail_image(
				image,
				"has a relocation of type %u; only R_RISCV_RELATIVE can be loaded",
				type);
		if (!range_fits(relocation->r_offset, sizeof(value), image->size))
			return fail_image(image,
					  "is damaged: it has a relocation at %#" PRIx64
					  ", outside it",
					  relocation->r_offset);
		memcpy(destination + relocation->r_offset, &value, sizeof(value));
	}
	return 0;
}

int image_write(const struct image *image, uint8_t *destination, uint64_t base)
{
	Elf_Scn *section = NULL;
	int ret = 0;

	for (size_t i = 0; i < image->segment_count; i++) {
		const Elf64_Phdr *header = image->headers[i];

		memcpy(destination + header->p_vaddr, image->bytes + header->p_offset,
		       header->p_filesz);
	}
	while (!ret && (section = elf_nextscn(image->elf, section))) {
		const Elf64_Shdr *header = elf64_getshdr(section);

		if (holds_relocations(header))
			ret = relocate(image, section, destination, base);
	}
	return ret;
}

const char *image_find_function(const struct image *image, uint64_t address)
{
	for (size_t i = 0; i < image->symbol_count; i++) {
		const Elf64_Sym *symbol = &image->symbols[i];

		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    address - symbol->st_value < symbol->st_size)
			return image_symbol_name(image, symbol);
	}
	return NULL;
}
