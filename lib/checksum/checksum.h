/* SPDX-License-Identifier: MIT */
/* A program's checksum, as rvaccel_program.h defines it. accel-cc compiles this too. */
#ifndef ACCEL_CHECKSUM_H
#define ACCEL_CHECKSUM_H

#include <gelf.h>
#include <stdbool.h>
#include <string.h>

#include "rvaccel_program.h"

static inline bool is_loaded_segment(const Elf64_Phdr *header)
{
	return header->p_type == PT_LOAD && header->p_memsz;
}

static inline bool is_vmem_data(const Elf64_Phdr *header)
{
	return header->p_type == PT_TLS && header->p_filesz;
}

static inline bool holds_relocations(const Elf64_Shdr *header)
{
	return header->sh_type == SHT_RELA && header->sh_flags & SHF_ALLOC;
}

static inline bool is_own_note(const GElf_Nhdr *header, const char *owner)
{
	return header->n_namesz == sizeof(RVACCEL_NOTE_OWNER) &&
	       !memcmp(owner, RVACCEL_NOTE_OWNER, sizeof(RVACCEL_NOTE_OWNER));
}

/* The file is in memory, and its segments, relocations and notes are known to lie within it. */
uint32_t program_checksum(Elf *elf);

#endif
