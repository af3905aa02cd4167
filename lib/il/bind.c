// SPDX-License-Identifier: MIT
/* Binding buffers, and checking them against their declarations when a run needs them. */
#include <inttypes.h>

#include "code.h"
#include "scan.h"

#define NARROW_UNSIGNED (BIT(ACCEL_TYPE_U8) | BIT(ACCEL_TYPE_U16))
#define NARROW_SIGNED (BIT(ACCEL_TYPE_I8) | BIT(ACCEL_TYPE_I16))
#define NARROW (NARROW_UNSIGNED | NARROW_SIGNED)
#define WORDS (BIT(ACCEL_TYPE_U32) | BIT(ACCEL_TYPE_I32) | BIT(ACCEL_TYPE_F32))
#define ANY_TYPE UINT32_MAX

static const struct format_rule {
	uint32_t suits; /* the buffer types that the format is meant for */
	uint32_t fits; /* the types that it can read, if another lane's format suits */
	enum il_widening widening;
	uint32_t missing_w;
} format_rules[] = {
	[FORMAT_UNKNOWN] = { ANY_TYPE, ANY_TYPE, IL_UNSIGNED, 0 },
	[FORMAT_FLOAT] = { BIT(ACCEL_TYPE_F32), WORDS, IL_UNSIGNED, IL_FLOAT_ONE },
	[FORMAT_UINT] = { NARROW_UNSIGNED | BIT(ACCEL_TYPE_U32), NARROW | WORDS, IL_UNSIGNED, 1 },
	[FORMAT_SINT] = { NARROW_SIGNED | BIT(ACCEL_TYPE_I32), NARROW | WORDS, IL_SIGNED, 1 },
	[FORMAT_UNORM] = { NARROW_UNSIGNED, NARROW, IL_UNORM, IL_FLOAT_ONE },
	[FORMAT_SNORM] = { NARROW_SIGNED, NARROW, IL_SNORM, IL_FLOAT_ONE },
};

static int bind(struct accel_il *code, const char *name, const struct accel_buffer *buffer)
{
	struct declared *memory;
	struct reg reg;

	if (!name)
		return fail(EINVAL, "the name to bind is NULL");
	if (scan_whole_register(name, &reg) || !(BIT(reg.file) & BOUND_FILES))
		return fail(EINVAL,
			    "cannot bind '%.40s': the names are g, and i, o or cb with 0 to %d",
			    name, ACCEL_IL_MAX_BINDINGS - 1);
	memory = &code->declared[reg.file][reg.number];
	memory->buffer_address = buffer ? accel_buffer_address(buffer) : 0;
	memory->buffer_id = buffer ? accel_buffer_id(buffer) : 0;
	return 0;
}

int accel_il_bind(struct accel_il *code, const char *name, const struct accel_buffer *buffer)
{
	return code_enter(code) ?: code_leave_sticky(code, bind(code, name, buffer));
}

static int find_layout(const struct declared *memory, struct accel_device *device,
		       struct accel_layout *layout)
{
	struct accel_buffer *buffer;
	int ret;

	if (!memory->buffer_id)
		return fail(ENOENT, "no buffer is bound to it");
	ret = accel_buffer_find(device, memory->buffer_address, &buffer, NULL);
	if (ret == -ENOENT || (!ret && accel_buffer_id(buffer) != memory->buffer_id))
		return fail(ENOENT, "its buffer has been freed, is empty, or is another handle's");
	return ret ?: accel_buffer_get_layout(buffer, layout);
}

static int set_shape(struct il_binding *binding, const struct accel_layout *layout)
{
	const size_t size = accel_type_size(layout->type);

	binding->component_size = size > sizeof(uint32_t) ? sizeof(uint32_t) : size;
	binding->components = layout->components * size / binding->component_size;
	if (binding->components > IL_LANES)
		return fail(EINVAL,
			    "its buffer's %u components of %zu bytes need more than %d lanes",
			    layout->components, size, IL_LANES);
	if (layout->extent.z > 1)
		return fail(EINVAL, "its buffer has three dimensions");
	binding->pitch = layout->pitch;
	binding->count = layout->pitch * layout->extent.y;
	/* No coordinate reaches further. */
	binding->width = layout->extent.x < INT32_MAX ? layout->extent.x : INT32_MAX;
	binding->height = layout->extent.y < INT32_MAX ? layout->extent.y : INT32_MAX;
	return 0;
}

static int fail_format(enum format format, enum accel_type type)
{
	const bool is_float = type == ACCEL_TYPE_F32 || type == ACCEL_TYPE_F64;
	const bool is_signed = BIT(type) &
			       (NARROW_SIGNED | BIT(ACCEL_TYPE_I32) | BIT(ACCEL_TYPE_I64));

	return fail(EINVAL, "the format %s does not suit its buffer's type, %c%zu",
		    fields[FIELD_FORMAT].choices[format],
		    is_float  ? 'F' :
		    is_signed ? 'I' :
				'U',
		    8 * accel_type_size(type));
}

/* Only inputs have formats. For other declarations, every lane is FORMAT_UNKNOWN. */
static int set_formats(struct il_binding *binding, const struct instruction *declaration,
		       enum accel_type type)
{
	bool suited = false;

	for (int lane = 0; lane < binding->components; lane++) {
		const enum format format = input_format(declaration, lane);

		if (!(format_rules[format].fits & BIT(type)))
			return fail_format(format, type);
		suited |= (format_rules[format].suits & BIT(type)) != 0;
		binding->widening[lane] = format == FORMAT_UNKNOWN && BIT(type) & NARROW_SIGNED ?
						  IL_SIGNED :
						  format_rules[format].widening;
	}
	binding->missing_w = format_rules[input_format(declaration, LANE_W)].missing_w;
	return suited ? 0 : fail_format(input_format(declaration, LANE_X), type);
}

int describe_binding(const struct accel_il *code, const struct declared *memory,
		     struct accel_device *device, struct il_binding *binding)
{
	const struct instruction *declaration = instruction_at(code, memory->instruction);
	struct accel_layout layout = { .size = sizeof(layout) };
	int ret = find_layout(memory, device, &layout);

	if (!ret)
		ret = set_shape(binding, &layout) ?: set_formats(binding, declaration, layout.type);
	if (ret)
		return ret;

	if (memory->reg.file == FILE_CONSTANT) {
		const uint64_t size = declaration->operands[0].number;
		const uint64_t usable = binding->count - (layout.pitch - layout.extent.x);

		if (usable < size)
			return fail(EINVAL, "its buffer has %" PRIu64 " elements, not %" PRIu64,
				    usable, size);
		binding->count = size;
	}
	if (!input_has_rows(declaration))
		binding->height = 1;
	if (binding->components == IL_LANES && binding->component_size == sizeof(uint32_t))
		binding->plain_count = binding->count;
	binding->address = memory->buffer_address;
	return 0;
}
