// SPDX-License-Identifier: MIT
/* The demo as a user runs it, against the filter's definition worked out here in doubles. */
#include <kselftest_harness.h>
#include <math.h>
#include <png.h>

#include "process.h"

enum {
	RADIUS = 16,
	DEVIATION = 4,
	ALPHA = 3,
	CHANNELS = 4,
	CHECKED_PIXELS = 60
};

struct kind {
	int width, height, type, depth;
	bool interlaced, has_transparency_chunk;
};

struct image {
	int width, height;
	uint8_t (*pixels)[CHANNELS];
};

/* Blocks, so that there are both flat areas and edges. */
static unsigned int sample_at(const struct kind *kind, int x, int y, int channel)
{
	uint32_t hash = (x / 11 * 7919 + y / 7 * 104729 + channel * 31 + 5) * 2654435761U;

	return hash >> (32 - kind->depth);
}

static png_color palette_entry(unsigned int index)
{
	return (png_color){ index * 53, index * 101, 255 - index * 17 };
}

static int samples_in(const struct kind *kind)
{
	return (kind->type & PNG_COLOR_MASK_COLOR && kind->type != PNG_COLOR_TYPE_PALETTE ? 3 : 1) +
	       !!(kind->type & PNG_COLOR_MASK_ALPHA);
}

/* What the PNG specification says the pixel means, from 0 to 255. Index 0 is the transparent one. */
static double value_at(const struct kind *kind, int x, int y, int channel)
{
	double scale = 255.0 / ((1 << kind->depth) - 1);
	unsigned int first = sample_at(kind, x, y, 0);
	png_color entry = palette_entry(first);

	if (channel == ALPHA && kind->type & PNG_COLOR_MASK_ALPHA)
		return round(scale * sample_at(kind, x, y, samples_in(kind) - 1));
	if (channel == ALPHA)
		return kind->has_transparency_chunk && !first ? 0 : 255;
	if (kind->type == PNG_COLOR_TYPE_PALETTE)
		return (uint8_t[]){ entry.red, entry.green, entry.blue }[channel];
	return round(scale *
		     sample_at(kind, x, y, kind->type & PNG_COLOR_MASK_COLOR ? channel : 0));
}

static double blurred_at(const struct kind *kind, int x, int y, int channel)
{
	double weights[2 * RADIUS + 1], total = 0, sum = 0;

	for (int i = -RADIUS; i <= RADIUS; i++)
		total += weights[RADIUS + i] = exp(-0.5 * i * i / (DEVIATION * DEVIATION));
	for (int j = 0; j <= 2 * RADIUS; j++) {
		for (int i = 0; i <= 2 * RADIUS; i++) {
			int u = CLAMP(x + i - RADIUS, 0, kind->width - 1);
			int v = CLAMP(y + j - RADIUS, 0, kind->height - 1);
			double opacity = value_at(kind, u, v, ALPHA) / 255;

			sum += weights[i] * weights[j] *
			       (value_at(kind, u, v, channel) * opacity + 128 * (1 - opacity));
		}
	}
	return sum / (total * total);
}

static double filtered_at(const struct kind *kind, int x, int y, int channel)
{
	double across = 0, down = 0;

	for (int j = -1; j <= 1; j++) {
		for (int i = -1; i <= 1; i++) {
			double value = blurred_at(kind, x + i, y + j, channel);

			across += i * (j ? 1 : 2) * value;
			down += j * (i ? 1 : 2) * value;
		}
	}
	return fmin(0.7 * blurred_at(kind, x, y, channel) + 2 * hypot(across, down), 255);
}

/* With no rows, the file ends where the pixels would begin. */
static void write_png(const char *path, const struct kind *kind, bool with_rows)
{
	png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
	png_infop info = png_create_info_struct(png);
	FILE *file = fopen(path, "wb");
	png_color palette[256];

	png_init_io(png, file);
	png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
	png_set_IHDR(png, info, kind->width, kind->height, kind->depth, kind->type,
		     kind->interlaced, 0, 0);
	for (int i = 0; i < 256; i++)
		palette[i] = palette_entry(i);
	if (kind->type == PNG_COLOR_TYPE_PALETTE)
		png_set_PLTE(png, info, palette, 1 << kind->depth);
	if (kind->has_transparency_chunk)
		png_set_tRNS(png, info, &(png_byte){ 0 }, 1, &(png_color_16){ 0 });
	png_write_info(png, info);
	png_set_packing(png);

	for (int pass = with_rows ? png_set_interlace_handling(png) : 0; pass; pass--) {
		for (int y = 0; y < kind->height; y++) {
			png_bytep row = g_malloc_n(kind->width, 2 * CHANNELS), next = row;

			for (int i = 0; i < kind->width * samples_in(kind); i++) {
				unsigned int sample = sample_at(kind, i / samples_in(kind), y,
								i % samples_in(kind));

				if (kind->depth == 16)
					*next++ = sample >> 8;
				*next++ = sample;
			}
			png_write_row(png, row);
			g_free(row);
		}
	}
	if (with_rows)
		png_write_end(png, NULL);
	else
		png_write_chunk(png, (png_const_bytep) "IDAT", NULL, 0);
	fclose(file);
}

static struct image read_png(const char *path)
{
	png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
	png_infop info = png_create_info_struct(png);
	struct image image;

	png_init_io(png, fopen(path, "rb"));
	png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
	png_read_info(png, info);
	png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
	image.width = png_get_image_width(png, info);
	image.height = png_get_image_height(png, info);
	image.pixels = g_malloc_n(image.width * image.height, CHANNELS);
	for (int y = 0; y < image.height; y++)
		png_read_row(png, image.pixels[y * image.width], NULL);
	png_read_end(png, NULL);
	return image;
}

DIRECTORY_FIXTURE(picture);

FIXTURE_VARIANT(picture)
{
	struct kind kind;
};

#define KIND(name, ...)                    \
	FIXTURE_VARIANT_ADD(picture, name) \
	{                                  \
		{                          \
			__VA_ARGS__        \
		}                          \
	}
#define SLOW_KIND(name, ...) SLOW_VARIANT(name) KIND(name, __VA_ARGS__)

KIND(colour, 333, 150, PNG_COLOR_TYPE_RGB, 8);
KIND(alpha, 65, 129, PNG_COLOR_TYPE_RGBA, 8);
SLOW_KIND(deep_alpha, 64, 64, PNG_COLOR_TYPE_RGBA, 16);
SLOW_KIND(grey, 70, 30, PNG_COLOR_TYPE_GRAY, 16);
SLOW_KIND(grey_alpha, 70, 30, PNG_COLOR_TYPE_GRAY_ALPHA, 8);
SLOW_KIND(black_and_white, 67, 30, PNG_COLOR_TYPE_GRAY, 1);
SLOW_KIND(palette, 70, 30, PNG_COLOR_TYPE_PALETTE, 8);
KIND(transparent_palette, 70, 30, PNG_COLOR_TYPE_PALETTE, 2, .has_transparency_chunk = true);
KIND(interlaced, 75, 67, PNG_COLOR_TYPE_RGB, 8, .interlaced = true);
SLOW_KIND(one_pixel, 1, 1, PNG_COLOR_TYPE_RGB, 8);
SLOW_KIND(wide, 70001, 1, PNG_COLOR_TYPE_GRAY, 8);
SLOW_KIND(tall, 1, 3001, PNG_COLOR_TYPE_GRAY, 8);

TEST_F(picture, is_filtered)
{
	const struct kind *kind = &variant->kind;
	int count = kind->width * kind->height;
	GRand *random = g_rand_new_with_seed(1);
	struct result result;
	struct image out;

	write_png("my picture.png", kind, true);
	result = process_run(ARGV(DEMO, "my picture.png", "my result.png"));
	ASSERT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.out, " 100%\n");
	out = read_png("my result.png");
	ASSERT_EQ(kind->width, out.width);
	ASSERT_EQ(kind->height, out.height);

	/* Two corners and a sample of the rest: the definition is slow to evaluate in a guest. */
	for (int i = 0; i < MIN(count, CHECKED_PIXELS); i++) {
		int index = i < 2 ? i * (count - 1) : g_rand_int_range(random, 0, count);
		int x = index % kind->width, y = index / kind->width, channel = i % 3;
		double expected = filtered_at(kind, x, y, channel);

		ASSERT_EQ((int)value_at(kind, x, y, ALPHA), out.pixels[index][ALPHA]);
		ASSERT_TRUE(fabs(out.pixels[index][channel] - expected) < 0.51)
		TH_LOG("(%d, %d) has %d, not %f", x, y, out.pixels[index][channel], expected);
	}
}

SETUP_FIXTURE(demo)
{
	enter_new_directory();
	write_png("good.png", &(struct kind){ 200, 100, PNG_COLOR_TYPE_RGB, 8 }, true);
	write_file("demo.png", "earlier");
}

#define EXPECT_REFUSED(message, ...)                                             \
	do {                                                                     \
		EXPECT_FAILED(1, message, process_run(ARGV(DEMO, __VA_ARGS__))); \
		EXPECT_STREQ("earlier", read_file("demo.png"));                  \
	} while (0)

TEST_F_SLOW(demo, draws_its_own_picture_and_runs_translated)
{
	struct result result = process_run(ARGV(DEMO));
	unsigned int lit = 0, symmetric = 0, probes = 0;
	struct image out;

	ASSERT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.out, "agree on all 2560 x 1600 pixels");
	EXPECT_TRUE(g_regex_match_simple(
		"device: [0-9.]+ s .* [1-9][0-9]+\\.[0-9]% .* translated\nCPU: +[0-9.]+ s .*\nspeed-up: ",
		result.out, 0, 0))
	TH_LOG("%s", result.out);

	/* A Julia set looks the same after half a turn. */
	out = read_png("demo.png");
	for (int y = 20; y < out.height - 20; y += 13) {
		for (int x = 20; x < out.width - 20; x += 13, probes++) {
			int here = out.pixels[y * out.width + x][1];
			int opposite = out.pixels[(out.height - y + 1) * out.width - x][1];

			lit += here > 128;
			symmetric += abs(here - opposite) <= 1;
		}
	}
	EXPECT_EQ(probes, symmetric);
	EXPECT_GT(lit, probes / 10);
	EXPECT_LT(lit, probes * 9 / 10);
}

TEST_F(demo, refuses_what_is_not_a_png)
{
	write_file("text.png", "This is not a picture.");
	write_file("empty.png", "");
	EXPECT_REFUSED("text.png is not a PNG file", "text.png");
	EXPECT_REFUSED("empty.png is not a PNG file", "empty.png");
	EXPECT_REFUSED("cannot read gone.png: No such file", "gone.png");
	EXPECT_REFUSED("cannot read .: Is a directory", ".");
}

TEST_F(demo, refuses_a_damaged_png)
{
	char *bytes;
	size_t size;

	ASSERT_TRUE(g_file_get_contents("good.png", &bytes, &size, NULL));
	ASSERT_TRUE(g_file_set_contents("half.png", bytes, size / 2, NULL));
	EXPECT_REFUSED("half.png is cut short", "half.png");
	bytes[size / 2] ^= 0x55;
	ASSERT_TRUE(g_file_set_contents("flipped.png", bytes, size, NULL));
	EXPECT_REFUSED("flipped.png is damaged", "flipped.png");
}

TEST_F(demo, refuses_an_oversized_png)
{
	write_png("huge.png", &(struct kind){ 2000000, 1000000, PNG_COLOR_TYPE_RGB, 8 }, false);
	EXPECT_REFUSED("2000000 x 1000000 pixels; the limit is 64 megapixels", "huge.png");
}

TEST_F(demo, refuses_an_output_that_it_cannot_or_must_not_write)
{
	EXPECT_REFUSED("cannot write gone/out.png: No such file", "good.png", "gone/out.png");
	EXPECT_REFUSED("cannot write .: Is a directory", "good.png", ".");
	EXPECT_REFUSED("cannot write /dev/full: No space", "good.png", "/dev/full");
	EXPECT_REFUSED("would overwrite the input good.png", "good.png", "./good.png");
	EXPECT_REFUSED("would overwrite the input demo.png", "demo.png");
}

TEST_HARNESS_MAIN
