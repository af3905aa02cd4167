// SPDX-License-Identifier: MIT
/* Reading a program's line note. Only a fault does, so nothing checks it beforehand. */
#include <string.h>

#include "image.h"

const char *image_find_line(const struct image *image, uint64_t address, uint32_t *line)
{
	struct rvaccel_line found = { 0 };
	struct rvaccel_line_note header;
	uint64_t names, name;

	if (image->lines_size < sizeof(header))
		return NULL;
	memcpy(&header, image->lines, sizeof(header));
	names = header.header_size + (uint64_t)header.line_count * header.line_size;
	if (header.line_size < sizeof(found) || names > image->lines_size)
		return NULL;

	for (uint64_t offset = header.header_size; offset < names; offset += header.line_size) {
		struct rvaccel_line entry;

		memcpy(&entry, image->lines + offset, sizeof(entry));
		if (entry.address > address)
			break;
		found = entry;
	}
	name = names + found.file;
	if (!found.line || name >= image->lines_size ||
	    !memchr(image->lines + name, '\0', image->lines_size - name))
		return NULL;
	*line = found.line;
	return image->lines + name;
}
