// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "picture.h"

/* Compression runs on the guest's slow CPU, where a higher level would dominate the run time. */
#define COMPRESSION_LEVEL 1

struct file {
	const char *path;
	FILE *stream;
	char *draft; /* the temporary file that will replace the path, if any */
};

static void *allocated(void *pointer)
{
	if (!pointer)
		errx(EXIT_FAILURE, "out of memory");
	return pointer;
}

size_t picture_bytes(struct size size)
{
	return (size_t)size.width * size.height * sizeof(struct pixel);
}

struct picture picture_alloc(struct size size)
{
	return (struct picture){ size, allocated(malloc(picture_bytes(size))) };
}

static png_bytep row_of(struct picture picture, size_t y)
{
	return (png_bytep)(picture.pixels + y * picture.size.width);
}

/* libpng warns of harmless things, such as a colour profile that it dislikes. */
static void ignore_warning(png_structp png, const char *message)
{
}

static _Noreturn void read_failed(png_structp png, const char *message)
{
	const struct file *file = png_get_error_ptr(png);

	if (feof(file->stream))
		errx(EXIT_FAILURE, "%s is cut short", file->path);
	errx(EXIT_FAILURE, "%s is damaged: %s", file->path, message);
}

struct picture picture_read(const char *path)
{
	struct file file = { .path = path, .stream = fopen(path, "rb") };
	png_byte signature[8] = { 0 };
	struct picture picture;
	struct size size;
	png_structp png;
	png_infop info;
	int passes;

	if (!file.stream ||
	    (!fread(signature, sizeof(signature), 1, file.stream) && ferror(file.stream)))
		err(EXIT_FAILURE, "cannot read %s", path);
	if (png_sig_cmp(signature, 0, sizeof(signature)))
		errx(EXIT_FAILURE, "%s is not a PNG file", path);

	png = allocated(
		png_create_read_struct(PNG_LIBPNG_VER_STRING, &file, read_failed, ignore_warning));
	info = allocated(png_create_info_struct(png));
	png_init_io(png, file.stream);
	png_set_sig_bytes(png, sizeof(signature));
	png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
	png_read_info(png, info);
	size = (struct size){ png_get_image_width(png, info), png_get_image_height(png, info) };
	if ((uint64_t)size.width * size.height > MAX_MEGAPIXELS * 1000000)
		errx(EXIT_FAILURE, "%s has %u x %u pixels; the limit is %d megapixels", path,
		     size.width, size.height, MAX_MEGAPIXELS);

	png_set_expand(png);
	png_set_scale_16(png);
	png_set_gray_to_rgb(png);
	png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
	passes = png_set_interlace_handling(png);
	png_read_update_info(png, info);

	picture = picture_alloc(size);
	while (passes--)
		for (size_t y = 0; y < size.height; y++)
			png_read_row(png, row_of(picture, y), NULL);
	png_read_end(png, NULL);
	png_destroy_read_struct(&png, &info, NULL);
	fclose(file.stream);
	return picture;
}

/* A special file such as /dev/null is written in place, not replaced. */
static bool is_special(const char *path)
{
	struct stat status;

	return !stat(path, &status) && !S_ISREG(status.st_mode);
}

static char *follow_links(const char *path)
{
	return allocated(realpath(path, NULL) ?: strdup(path));
}

void picture_check_writable(const char *path)
{
	char *target = follow_links(path);
	struct stat status;

	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		errx(EXIT_FAILURE, "cannot write %s: %s", path, strerror(EISDIR));
	if ((access(path, W_OK) && errno != ENOENT) ||
	    (!is_special(path) && access(dirname(target), W_OK)))
		err(EXIT_FAILURE, "cannot write %s", path);
	free(target);
}

static _Noreturn void abandon(const struct file *file)
{
	warn("cannot write %s", file->path);
	if (file->draft)
		unlink(file->draft);
	exit(EXIT_FAILURE);
}

/* Only the system can fail a write, so errno says more than libpng's message. */
static _Noreturn void write_failed(png_structp png, const char *message)
{
	abandon(png_get_error_ptr(png));
}

static bool is_opaque(struct picture picture)
{
	for (size_t i = 0; i < (size_t)picture.size.width * picture.size.height; i++)
		if (picture.pixels[i].alpha != UINT8_MAX)
			return false;
	return true;
}

static void encode(struct picture picture, struct file *file)
{
	png_structp png = allocated(
		png_create_write_struct(PNG_LIBPNG_VER_STRING, file, write_failed, ignore_warning));
	png_infop info = allocated(png_create_info_struct(png));
	bool opaque = is_opaque(picture);

	png_init_io(png, file->stream);
	png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
	png_set_compression_level(png, COMPRESSION_LEVEL);
	png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
	png_set_IHDR(png, info, picture.size.width, picture.size.height, 8,
		     opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
		     PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
	png_write_info(png, info);
	if (opaque)
		png_set_filler(png, 0, PNG_FILLER_AFTER);
	for (size_t y = 0; y < picture.size.height; y++)
		png_write_row(png, row_of(picture, y));
	png_write_end(png, NULL);
	png_destroy_write_struct(&png, &info);
}

void picture_write(struct picture picture, const char *path)
{
	static char buffer[1 << 18]; /* each write to the host's files is slow */
	struct file file = { .path = path };
	char *target = follow_links(path);

	if (!is_special(path) && asprintf(&file.draft, "%s.%d.part", target, getpid()) < 0)
		allocated(NULL);
	file.stream = fopen(file.draft ?: path, "wb");
	if (!file.stream)
		abandon(&file);
	setvbuf(file.stream, buffer, _IOFBF, sizeof(buffer));
	encode(picture, &file);
	if (fclose(file.stream) || (file.draft && rename(file.draft, target)))
		abandon(&file);
	free(file.draft);
	free(target);
}
