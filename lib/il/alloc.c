// SPDX-License-Identifier: MIT
/* Local and remote memory, which are libaccel's pitched buffers. */
#include <accel-il.h>

static int alloc(struct accel_device *device, enum accel_type type, uint32_t components,
		 struct accel_dim3 extent, enum accel_memory memory, struct accel_buffer **buffer)
{
	const struct accel_layout layout = accel_layout_make(type, components, extent);

	return accel_buffer_alloc_image(device, &layout, memory, NULL, buffer);
}

int accel_il_alloc_local(struct accel_device *device, enum accel_type type, uint32_t components,
			 size_t width, size_t height, struct accel_buffer **buffer)
{
	return alloc(device, type, components, ACCEL_2D(width, height), ACCEL_MEM_DEVICE, buffer);
}

int accel_il_alloc_remote(struct accel_device *device, enum accel_type type, uint32_t components,
			  size_t width, size_t height, struct accel_buffer **buffer, void **data)
{
	int ret = alloc(device, type, components, ACCEL_2D(width, height), ACCEL_MEM_HOST, buffer);

	if (ret || !data)
		return ret;
	ret = accel_buffer_map(*buffer, data);
	if (ret) {
		accel_buffer_free(*buffer);
		*buffer = NULL;
	}
	return ret;
}
