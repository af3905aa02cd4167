// SPDX-License-Identifier: MIT
/* Reading a program's line note. It is read only to explain a fault, so loading does not check it. */
#include <string.h>

#include "program/elf_file.h"

const char *elf_file_find_line(const struct elf_file *elf, uint64_t address, uint32_t *line)
{
	struct rvaccel_line found = { 0 };
	struct rvaccel_line_note header;
	uint64_t names, name;

	if (elf->lines_size < sizeof(header))
		return NULL;
	memcpy(&header, elf->lines, sizeof(header));
	names = header.header_size + (uint64_t)header.line_count * header.line_size;
	if (header.line_size < sizeof(found) || names > elf->lines_size)
		return NULL;

	for (uint64_t offset = header.header_size; offset < names; offset += header.line_size) {
		struct rvaccel_line entry;

		memcpy(&entry, elf->lines + offset, sizeof(entry));
		if (entry.address > address)
			break;
		found = entry;
	}
	name = names + found.file;
	if (!found.line || name >= elf->lines_size ||
	    !memchr(elf->lines + name, '\0', elf->lines_size - name))
		return NULL;
	*line = found.line;
	return elf->lines + name;
}
