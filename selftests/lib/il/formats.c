// SPDX-License-Identifier: MIT
/* Every format and type of memory, through one stream that is rebound and never rebuilt. */
#include <math.h>

#include "il_rig.h"

#define WIDTH 5
#define HEIGHT 2
#define PITCH ACCEL_PITCH_ALIGNMENT
#define TYPE_COUNT (ACCEL_TYPE_F64 + 1)

enum format {
	UNKNOWN,
	FLOAT,
	UINT,
	SINT,
	UNORM,
	SNORM
};

/* Input N is copied to output N. */
static const struct input {
	const char *fields;
	enum format lanes[LANES];
	unsigned int type_count;
	enum accel_type types[3];
} inputs[] = {
	{ "_fmt(float)", { FLOAT, FLOAT, FLOAT, FLOAT }, 1, { ACCEL_TYPE_F32 } },
	{ "_fmt(uint)",
	  { UINT, UINT, UINT, UINT },
	  3,
	  { ACCEL_TYPE_U8, ACCEL_TYPE_U16, ACCEL_TYPE_U32 } },
	{ "_fmt(sint)",
	  { SINT, SINT, SINT, SINT },
	  3,
	  { ACCEL_TYPE_I8, ACCEL_TYPE_I16, ACCEL_TYPE_I32 } },
	{ "_fmt(unorm)", { UNORM, UNORM, UNORM, UNORM }, 2, { ACCEL_TYPE_U8, ACCEL_TYPE_U16 } },
	{ "_fmt(snorm)", { SNORM, SNORM, SNORM, SNORM }, 2, { ACCEL_TYPE_I8, ACCEL_TYPE_I16 } },
	{ "_fmtx(uint)_fmt(unorm)_fmtw(uint)",
	  { UINT, UNORM, UNORM, UINT },
	  2,
	  { ACCEL_TYPE_U8, ACCEL_TYPE_U16 } },
	{ "_fmtx(unorm)_fmty(snorm)_fmtz(sint)_fmtw(unknown)",
	  { UNORM, SNORM, SINT, UNKNOWN },
	  2,
	  { ACCEL_TYPE_U8, ACCEL_TYPE_U16 } },
};

/* Memories of any type. Those that are read go to o10, o11 and o12, and i11 to those written. */
static const char untyped[] = "dcl_resource_id(10)_type(2d)_fmt(unknown)\n"
			      "dcl_input i11\n"
			      "dcl_input v0\n"
			      "dcl_cb cb0[69]\n"
			      "dcl_output o10\n"
			      "dcl_output o11\n"
			      "dcl_output o12\n"
			      "dcl_output o13\n"
			      "imad r0, vaTid.y, 64, vaTid.x\n"
			      "mov o10, i10\n"
			      "mov o11, cb0[r0]\n"
			      "mov o12, g[r0]\n"
			      "mov o13, i11\n"
			      "mov g[r0].xw, i11\n";
static const enum format unknown[LANES];

struct memory {
	struct image image;
	enum accel_type type;
	unsigned int components;
	size_t size;
};

IL_FIXTURE(formats);

/* Each component takes in turn 0, 1, all ones, the sign bit, the greatest signed value and noise. */
static struct memory bind_memory(struct accel_il *code, const char *name,
				 struct accel_device *device, enum accel_type type,
				 unsigned int components)
{
	const struct memory memory = { image_alloc(device, type, components, WIDTH, HEIGHT), type,
				       components, accel_type_size(type) };
	const uint64_t sign = UINT64_C(1) << (8 * memory.size - 1);
	const uint64_t values[] = { 0, 1, -1, sign, sign - 1, 0x0123456789abcdef, sign + 1 };

	for (size_t i = 0; i < PITCH * HEIGHT * components; i++)
		memcpy(memory.image.data + i * memory.size, &values[i % ACCEL_COUNT(values)],
		       memory.size);
	ACCEL_CHECK(accel_il_bind(code, name, memory.image.buffer));
	return memory;
}

static size_t lane_size(const struct memory *memory)
{
	return MIN(memory->size, sizeof(uint32_t));
}

/* NULL if the memory lacks that lane. */
static uint8_t *lane_at(const struct memory *memory, size_t x, size_t y, unsigned int lane)
{
	const size_t element = memory->size * memory->components, offset = lane * lane_size(memory);

	return offset < element ? memory->image.data + (x + y * PITCH) * element + offset : NULL;
}

static uint32_t expected_lane(const struct memory *memory, size_t x, size_t y, unsigned int lane,
			      enum format format)
{
	const uint8_t *bytes = lane_at(memory, x, y, lane);
	const bool narrow = memory->size == 1;
	uint32_t zero_extended = 0;
	int32_t sign_extended;

	if (!bytes && (lane < 3 || format == UNKNOWN))
		return 0;
	if (!bytes)
		return format == UINT || format == SINT ? 1 : float_bits(1);

	memcpy(&zero_extended, bytes, lane_size(memory));
	if (memory->size >= sizeof(uint32_t))
		return zero_extended;
	sign_extended = narrow ? (int8_t)zero_extended : (int16_t)zero_extended;

	switch (format) {
	case UNORM:
		return float_bits(zero_extended / (narrow ? 255.0f : 65535.0f));
	case SNORM:
		return float_bits(fmaxf(sign_extended / (narrow ? 127.0f : 32767.0f), -1));
	case UINT:
		return zero_extended;
	case SINT:
		return sign_extended;
	default:
		if (memory->type == ACCEL_TYPE_I8 || memory->type == ACCEL_TYPE_I16)
			return sign_extended;
		return zero_extended;
	}
}

static void expect_read(const char *what, struct image output, const struct memory *memory,
			const enum format formats[LANES])
{
	for (size_t y = 0; y < HEIGHT; y++)
		for (size_t x = 0; x < WIDTH; x++)
			for (unsigned int lane = 0; lane < LANES; lane++) {
				ASSERT_EQ(expected_lane(memory, x, y, lane, formats[lane]),
					  image_at(output, x, y)[lane])
				TH_LOG("%s: type %d, %u components, lane %u of (%zu, %zu)", what,
				       memory->type, memory->components, lane, x, y);
			}
}

/* The lanes in the mask hold the low bits of the values, and all else is as in the original. */
static void expect_written(const struct memory *memory, const struct memory *original,
			   struct image values, const char *mask)
{
	for (size_t y = 0; y < HEIGHT; y++)
		for (size_t x = 0; x < PITCH; x++)
			for (unsigned int lane = 0; lane < LANES && lane_at(memory, x, y, lane);
			     lane++) {
				const void *wanted = x < WIDTH && mask[lane] != '_' ?
							     (void *)&image_at(values, x, y)[lane] :
							     lane_at(original, x, y, lane);

				ASSERT_EQ(0, memcmp(wanted, lane_at(memory, x, y, lane),
						    lane_size(memory)))
				TH_LOG("%s: type %d, %u components, lane %u of (%zu, %zu)", mask,
				       memory->type, memory->components, lane, x, y);
			}
}

static void check_round(struct accel_il *code, struct accel_device *device, enum accel_type type,
			unsigned int components)
{
	const struct memory input = bind_memory(code, "i10", device, type, components);
	const struct memory constants = bind_memory(code, "cb0", device, type, components);
	const struct memory global = bind_memory(code, "g", device, type, components);
	const struct memory output = bind_memory(code, "o13", device, type, components);
	const struct image from_input = image_bind(code, "o10", device, WIDTH, HEIGHT);
	const struct image from_constants = image_bind(code, "o11", device, WIDTH, HEIGHT);
	const struct image from_global = image_bind(code, "o12", device, WIDTH, HEIGHT);
	const struct image values = image_bind(code, "i11", device, WIDTH, HEIGHT);
	g_autofree void *noise = random_bytes(accel_buffer_size(values.buffer), type);
	struct memory memories[ACCEL_COUNT(inputs)];
	struct image outputs[ACCEL_COUNT(inputs)];

	memcpy(values.data, noise, accel_buffer_size(values.buffer));
	for (size_t i = 0; i < ACCEL_COUNT(inputs); i++) {
		g_autofree char *name = g_strdup_printf("i%zu", i);

		memories[i] = bind_memory(code, name, device,
					  inputs[i].types[type % inputs[i].type_count], components);
		name[0] = 'o';
		outputs[i] = image_bind(code, name, device, WIDTH, HEIGHT);
	}

	ASSERT_OK(accel_il_run(code, device, ACCEL_IL_DOMAIN(0, 0, WIDTH, HEIGHT)));

	for (size_t i = 0; i < ACCEL_COUNT(inputs); i++)
		expect_read(inputs[i].fields, outputs[i], &memories[i], inputs[i].lanes);
	expect_read("i10", from_input, &input, unknown);
	expect_read("cb0", from_constants, &constants, unknown);
	/* The input holds what the written memories held at first. */
	expect_read("g", from_global, &input, unknown);
	expect_written(&output, &input, values, "xyzw");
	expect_written(&global, &input, values, "x__w");
}

TEST_F(formats, every_type_and_component_count_with_one_build)
{
	ASSERT_OK(accel_il_emit(self->code, "%s", untyped));
	for (size_t i = 0; i < ACCEL_COUNT(inputs); i++)
		ASSERT_OK(accel_il_emit(self->code,
					"dcl_resource_id(%zu)_type(2d, unnorm)%s\n"
					"dcl_output o%zu\n"
					"sample_resource(%zu) o%zu, v0",
					i, inputs[i].fields, i, i, i));

	for (enum accel_type type = 0; type < TYPE_COUNT; type++)
		for (unsigned int components = 1; components <= LANES; components *= 2) {
			if (components * accel_type_size(type) > LANES * sizeof(uint32_t))
				continue;
			check_round(self->code, self->device, type, components);
			forbid_builds();
		}
}

TEST_HARNESS_MAIN
