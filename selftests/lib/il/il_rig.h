/* SPDX-License-Identifier: MIT */
/* What the suite's programs share: an open device and an empty instruction stream. */
#ifndef SELFTESTS_IL_RIG_H
#define SELFTESTS_IL_RIG_H

#include <accel-il.h>
#include <glib.h>

#include "rig.h"
#include "cases.h"

#define FILL_BYTE 0xa5
#define FILL 0xa5a5a5a5U

#define IL_FIXTURE(name)                                           \
	FIXTURE(name)                                              \
	{                                                          \
		struct accel_device *device;                       \
		struct accel_il *code;                             \
	};                                                         \
	FIXTURE_SETUP(name)                                        \
	{                                                          \
		ASSERT_OK(accel_device_open(NULL, &self->device)); \
		ASSERT_OK(accel_il_create(&self->code));           \
	}                                                          \
	FIXTURE_TEARDOWN(name)                                     \
	{                                                          \
		accel_il_free(self->code);                         \
		accel_device_close(self->device);                  \
	}                                                          \
	struct image

#define EXPECT_LANES(lanes, x, y, z, w)                                                        \
	do {                                                                                   \
		const uint32_t *seen = lanes, wanted[] = { x, y, z, w };                       \
		ASSERT_EQ(0, memcmp(seen, wanted, sizeof(wanted)))                             \
		TH_LOG("%s is %#x %#x %#x %#x, not %#x %#x %#x %#x", #lanes, seen[0], seen[1], \
		       seen[2], seen[3], wanted[0], wanted[1], wanted[2], wanted[3]);          \
	} while (0)

typedef struct accel_il code_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(code_t, accel_il_free)

static inline struct accel_il *code_new(void)
{
	struct accel_il *code;

	ASSERT_OK(accel_il_create(&code));
	return code;
}

/* Remote memory. */
struct image {
	struct accel_buffer *buffer;
	void *data;
};

/* Every byte, padding included, starts as FILL_BYTE. */
static inline struct image image_alloc(struct accel_device *device, enum accel_type type,
				       uint32_t components, size_t width, size_t height)
{
	struct image image;

	ACCEL_CHECK(accel_il_alloc_remote(device, type, components, width, height, &image.buffer,
					  &image.data));
	memset(image.data, FILL_BYTE, accel_buffer_size(image.buffer));
	return image;
}

/* Binds a new image whose elements are four 32-bit lanes. */
static inline struct image image_bind(struct accel_il *code, const char *name,
				      struct accel_device *device, size_t width, size_t height)
{
	const struct image image = image_alloc(device, ACCEL_TYPE_U32, LANES, width, height);

	ACCEL_CHECK(accel_il_bind(code, name, image.buffer));
	return image;
}

static inline uint32_t *image_at(struct image image, size_t x, size_t y)
{
	return (uint32_t *)image.data + (x + y * accel_buffer_pitch(image.buffer)) * LANES;
}

static inline uint32_t float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* With no cache and nowhere for clang to write, any later build fails. */
static inline void forbid_builds(void)
{
	setenv("ACCEL_KERNEL_CACHE_MIB", "0", 1);
	setenv("TMPDIR", "/proc/none", 1);
}

static inline bool error_names_instruction(unsigned int number)
{
	g_autofree char *pattern = g_strdup_printf("\\binstruction %u\\b", number);

	return g_regex_match_simple(pattern, accel_last_error(), 0, 0);
}

#endif
