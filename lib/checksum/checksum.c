// SPDX-License-Identifier: MIT
#include "checksum.h"

#include <zlib.h>

/* zlib starts again if it is given NULL, which is the data of an empty section. */
static uint32_t add(uint32_t sum, const void *data, size_t size)
{
	return size ? (uint32_t)crc32_z(sum, data, size) : sum;
}

static uint32_t add_segment(uint32_t sum, const Elf64_Phdr *header, const char *file)
{
	const uint64_t fields[] = { header->p_type,  header->p_vaddr, header->p_filesz,
				    header->p_memsz, header->p_flags, header->p_align };

	if (is_loaded_segment(header))
		return add(add(sum, fields, sizeof(fields)), file + header->p_offset,
			   header->p_filesz);
	return is_vmem_data(header) ? add(sum, fields, 3 * sizeof(*fields)) : sum;
}

static uint32_t add_notes(uint32_t sum, Elf_Data *data)
{
	const char *bytes = data->d_buf;
	size_t offset = 0, owner, contents;
	GElf_Nhdr header;

	while ((offset = gelf_getnote(data, offset, &header, &owner, &contents)))
		if (is_own_note(&header, bytes + owner) && header.n_type != RVACCEL_NOTE_CHECKSUM)
			sum = add(add(sum, &header, sizeof(header)), bytes + contents,
				  header.n_descsz);
	return sum;
}

uint32_t program_checksum(Elf *elf)
{
	const Elf64_Phdr *segments = elf64_getphdr(elf);
	const char *file = elf_rawfile(elf, NULL);
	size_t count = 0;
	uint32_t sum = 0;

	elf_getphdrnum(elf, &count);
	for (size_t i = 0; i < count; i++)
		sum = add_segment(sum, &segments[i], file);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);

		if (holds_relocations(header))
			sum = add(sum, file + header->sh_offset, header->sh_size);
		else if (header->sh_type == SHT_NOTE)
			sum = add_notes(sum, elf_getdata(section, NULL));
	}
	return sum;
}
