// SPDX-License-Identifier: MIT
#include "data/element.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "rvaccel_image.h"

struct type {
	const char *name;
	uint8_t size;
	uint16_t image_type;
	/* An integer's range. */
	int64_t least;
	uint64_t most;
};

static const struct type types[] = {
	[ACCEL_TYPE_U8] = { "u8", 1, RVACCEL_IMAGE_U8, 0, UINT8_MAX },
	[ACCEL_TYPE_I8] = { "i8", 1, RVACCEL_IMAGE_I8, INT8_MIN, INT8_MAX },
	[ACCEL_TYPE_U16] = { "u16", 2, RVACCEL_IMAGE_U16, 0, UINT16_MAX },
	[ACCEL_TYPE_I16] = { "i16", 2, RVACCEL_IMAGE_I16, INT16_MIN, INT16_MAX },
	[ACCEL_TYPE_U32] = { "u32", 4, RVACCEL_IMAGE_U32, 0, UINT32_MAX },
	[ACCEL_TYPE_I32] = { "i32", 4, RVACCEL_IMAGE_I32, INT32_MIN, INT32_MAX },
	[ACCEL_TYPE_U64] = { "u64", 8, 0, 0, UINT64_MAX },
	[ACCEL_TYPE_I64] = { "i64", 8, 0, INT64_MIN, INT64_MAX },
	[ACCEL_TYPE_F32] = { "f32", 4, RVACCEL_IMAGE_F32, 0, 0 },
	[ACCEL_TYPE_F64] = { "f64", 8, 0, 0, 0 },
};

size_t accel_type_size(enum accel_type type)
{
	return (size_t)type < ACCEL_COUNT(types) ? types[type].size : 0;
}

int element_check(uint32_t type, uint32_t components)
{
	if (!accel_type_size(type))
		return fail(EINVAL, "there is no element type %d", (int)type);
	if (components != 1 && components != 2 && components != 4)
		return fail(EINVAL, "an element has 1, 2 or 4 components, not %u", components);
	return 0;
}

const char *element_type_name(enum accel_type type)
{
	return types[type].name;
}

uint16_t element_image_type(enum accel_type type)
{
	return types[type].image_type;
}

static uint64_t saturate(double value, const struct type *type)
{
	if (isnan(value))
		return 0;
	if (value <= (double)type->least)
		return type->least;
	if (value >= (double)type->most)
		return type->most;
	return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

void element_convert(const struct accel_element *value, enum accel_type type, uint32_t components,
		     uint8_t bytes[MAX_ELEMENT_SIZE])
{
	for (uint32_t i = 0; i < components; i++) {
		/* Little-endian, so a narrow integer is the start of the wide one. */
		union {
			double f64;
			float f32;
			uint64_t integer;
		} component = { value->components[i] };

		if (type == ACCEL_TYPE_F32)
			component.f32 = (float)value->components[i];
		else if (type != ACCEL_TYPE_F64)
			component.integer = saturate(value->components[i], &types[type]);
		memcpy(bytes + i * types[type].size, &component, types[type].size);
	}
}
