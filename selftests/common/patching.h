/* SPDX-License-Identifier: MIT */
/* For tests that change a program's bytes. */
#ifndef SELFTESTS_PATCHING_H
#define SELFTESTS_PATCHING_H

#include <elf.h>
#include <string.h>
#include <zlib.h>

#include "rvaccel_program.h"

/* The data of the first note of a type. Its header ends with the type, and its owner follows. */
static inline void *find_note(uint8_t *file, size_t size, uint32_t type)
{
	const struct {
		uint32_t type;
		char owner[sizeof(RVACCEL_NOTE_OWNER)];
	} key = { type, RVACCEL_NOTE_OWNER };

	return (uint8_t *)memmem(file, size, &key, sizeof(key)) + sizeof(key);
}

static inline uint32_t add_notes_to_sum(uint32_t sum, const uint8_t *notes, const uint8_t *end)
{
	while (notes < end) {
		const Elf64_Nhdr *header = (const void *)notes;
		const uint8_t *data = notes + sizeof(*header) + sizeof(RVACCEL_NOTE_OWNER);

		if (header->n_type != RVACCEL_NOTE_CHECKSUM)
			sum = crc32(crc32(sum, notes, sizeof(*header)), data, header->n_descsz);
		notes = data + (header->n_descsz + 3) / 4 * 4;
	}
	return sum;
}

/* Works out the checksum as the format's description says, as another compiler would. */
static inline void update_checksum(uint8_t *file, size_t size)
{
	const Elf64_Ehdr *header = (Elf64_Ehdr *)file;
	const Elf64_Phdr *segments = (void *)(file + header->e_phoff);
	const Elf64_Shdr *sections = (void *)(file + header->e_shoff);
	uint32_t sum = 0;

	for (const Elf64_Phdr *s = segments; s < segments + header->e_phnum; s++) {
		const uint64_t fields[] = { s->p_type,	s->p_vaddr, s->p_filesz,
					    s->p_memsz, s->p_flags, s->p_align };

		if (s->p_type == PT_LOAD && s->p_memsz)
			sum = crc32(crc32(sum, (void *)fields, 48), file + s->p_offset,
				    s->p_filesz);
		else if (s->p_type == PT_TLS && s->p_filesz)
			sum = crc32(sum, (void *)fields, 24);
	}
	for (const Elf64_Shdr *s = sections; s < sections + header->e_shnum; s++) {
		const uint8_t *bytes = file + s->sh_offset;

		if (s->sh_type == SHT_RELA && s->sh_flags & SHF_ALLOC)
			sum = crc32(sum, bytes, s->sh_size);
		else if (s->sh_type == SHT_NOTE)
			sum = add_notes_to_sum(sum, bytes, bytes + s->sh_size);
	}
	memcpy(find_note(file, size, RVACCEL_NOTE_CHECKSUM), &sum, sizeof(sum));
}

#endif
