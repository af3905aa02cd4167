/* SPDX-License-Identifier: MIT */
/* Pictures in memory and in PNG files. Any failure ends the program with a message. */
#ifndef PICTURE_H
#define PICTURE_H

#include <stddef.h>

#include "filter.h"

#define MAX_MEGAPIXELS 64

struct picture {
	struct size size;
	struct pixel *pixels;
};

size_t picture_bytes(struct size size);
struct picture picture_alloc(struct size size);
struct picture picture_read(const char *path);
/* Fails early, before any work is done, if picture_write() would fail on the path. */
void picture_check_writable(const char *path);
/* Leaves either the whole new file or what was there before. */
void picture_write(struct picture picture, const char *path);

#endif
