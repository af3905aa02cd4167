// SPDX-License-Identifier: MIT
/* Buffers as images. */
#include "base/sized.h"
#include "data/buffer.h"
#include "data/element.h"
#include "driver/hooks.h"

/* The axes of the tensor that holds an image. */
enum image_axis {
	AXIS_DEPTH,
	AXIS_HEIGHT,
	AXIS_PITCH,
	AXIS_COMPONENTS,
	IMAGE_RANK,
};

static bool suits_image(struct accel_dim3 extent)
{
	return extent.x && extent.x <= ACCEL_MAX_IMAGE_EXTENT && extent.y &&
	       extent.y <= ACCEL_MAX_IMAGE_EXTENT && extent.z && extent.z <= ACCEL_MAX_IMAGE_EXTENT;
}

static int read_layout(struct accel_layout *chosen, const struct accel_layout *layout)
{
	const struct accel_dim3 *extent = &chosen->extent;
	int ret = options_read(chosen, layout, 0, "accel_layout") ?:
			  element_check(chosen->type, chosen->components);

	if (ret)
		return ret;
	if (!suits_image(*extent))
		return fail(
			EINVAL,
			"an image has from 1 to %d elements along each axis, not %zu x %zu x %zu",
			ACCEL_MAX_IMAGE_EXTENT, extent->x, extent->y, extent->z);
	if (!chosen->pitch)
		chosen->pitch = align_up(extent->x, ACCEL_PITCH_ALIGNMENT);
	if (chosen->pitch < extent->x)
		return fail(EINVAL, "the pitch %zu is less than the width %zu", chosen->pitch,
			    extent->x);
	return 0;
}

int accel_buffer_alloc_image(struct accel_device *device, const struct accel_layout *layout,
			     enum accel_memory memory, const struct accel_buffer_options *options,
			     struct accel_buffer **buffer)
{
	TRACE_CALL(accel_buffer_alloc_image, device, layout, memory, options, buffer);
	struct accel_layout chosen;
	size_t shape[IMAGE_RANK];
	int ret = clear_output(buffer) ?: null_check(layout) ?: read_layout(&chosen, layout);

	if (ret)
		return ret;
	shape[AXIS_DEPTH] = chosen.extent.z;
	shape[AXIS_HEIGHT] = chosen.extent.y;
	shape[AXIS_PITCH] = chosen.pitch;
	shape[AXIS_COMPONENTS] = chosen.components;
	ret = accel_buffer_alloc_tensor(device, chosen.type, shape, IMAGE_RANK, memory, options,
					buffer);
	if (ret == -EOVERFLOW)
		return fail(EOVERFLOW, "the size of %zu slices of %zu rows of pitch %zu overflows",
			    chosen.extent.z, chosen.extent.y, chosen.pitch);
	if (!ret)
		(*buffer)->image_width = chosen.extent.x;
	return ret;
}

struct accel_layout buffer_layout(const struct accel_buffer *buffer)
{
	struct accel_layout layout = accel_layout_make(buffer->type, 1, ACCEL_1D(1));
	size_t rank = buffer->rank;

	if (buffer->image_width)
		layout.components = buffer->shape[--rank];
	layout.pitch = rank ? buffer->shape[--rank] : 1;
	layout.extent.x = buffer->image_width ?: layout.pitch;
	if (rank)
		layout.extent.y = buffer->shape[--rank];
	for (size_t axis = 0; axis < rank; axis++)
		layout.extent.z *= buffer->shape[axis];
	return layout;
}

int accel_buffer_get_layout(const struct accel_buffer *buffer, struct accel_layout *layout)
{
	struct accel_layout ours;
	int ret = object_check(buffer) ?: null_check(layout);

	if (ret)
		return ret;
	ours = buffer_layout(buffer);
	return sized_write(layout, &ours, sizeof(ours), "accel_layout");
}

size_t accel_buffer_pitch(const struct accel_buffer *buffer)
{
	return buffer_layout(buffer).pitch;
}

int image_describe(const struct accel_buffer *buffer, struct accel_image *image)
{
	const struct accel_layout layout = buffer_layout(buffer);
	const struct accel_dim3 extent = layout.extent;
	const uint64_t row_pitch = layout.pitch * layout.components * accel_type_size(layout.type);

	if (!element_image_type(layout.type))
		return fail(
			EINVAL,
			"was given a buffer of %s, but an image's components have at most 32 bits",
			element_type_name(layout.type));
	if (!suits_image(extent))
		return fail(
			EINVAL,
			"was given a buffer of %zu x %zu x %zu elements, but an image has from 1 to %d along each axis",
			extent.x, extent.y, extent.z, ACCEL_MAX_IMAGE_EXTENT);
	*image = (struct accel_image){
		.version = RVACCEL_IMAGE_VERSION,
		.type = element_image_type(layout.type),
		.components = layout.components,
		.address = accel_buffer_address(buffer),
		.row_pitch = row_pitch,
		.slice_pitch = row_pitch * extent.y,
		.width = extent.x,
		.height = extent.y,
		.depth = extent.z,
	};
	return 0;
}
