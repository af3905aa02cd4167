/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Images and pitched buffers
 *
 * An image and a pitched buffer are the same thing: a buffer with a layout. A kernel takes it as a
 * pointer, with ACCEL_ARG_BUFFER(), or as the struct accel_image of <accel/image.h>, with
 * ACCEL_ARG_IMAGE(). Element (x, y, z) has the index x + pitch * (y + height * z).
 *
 * Every other buffer has a packed layout with one component. A tensor's last axis is x, the one
 * before is y, and the rest together are z.
 */

#define ACCEL_MAX_IMAGE_EXTENT 2147483647
/* By default, a pitch is the width rounded up to a multiple of this. */
#define ACCEL_PITCH_ALIGNMENT 64

/**
 * struct accel_layout - How elements lie in a buffer.
 * @size: The size of this structure, set by the caller.
 * @flags: None yet.
 * @type: The &enum accel_type of a component. A kernel cannot take 64-bit types as an image.
 * @components: Components in each element: 1, 2 or 4.
 * @extent: Elements along each axis, from one to %ACCEL_MAX_IMAGE_EXTENT.
 * @pitch: Elements from one row to the next: the width or more, or zero for the default.
 */
struct accel_layout {
	uint32_t size;
	uint32_t flags;
	uint32_t type;
	uint32_t components;
	struct accel_dim3 extent;
	size_t pitch;
};

/**
 * accel_layout_make() - Make a layout with the default pitch.
 * @type: The type of a component.
 * @components: Components in each element.
 * @extent: Elements along each axis.
 *
 * Return: The layout.
 */
static inline struct accel_layout accel_layout_make(enum accel_type type, uint32_t components,
						    struct accel_dim3 extent)
{
	struct accel_layout layout = { sizeof(layout), 0, (uint32_t)type, components, extent, 0 };

	return layout;
}

/**
 * accel_buffer_alloc_image() - Allocate an image, or pitched buffer.
 * @device: The device handle.
 * @layout: Its layout.
 * @memory: The kind of memory to allocate.
 * @options: Options, or NULL for the defaults.
 * @buffer: Gets the buffer. As a tensor, its shape is depth, height, pitch, components.
 *
 * Return: As accel_buffer_alloc_tensor().
 */
int accel_buffer_alloc_image(struct accel_device *device, const struct accel_layout *layout,
			     enum accel_memory memory, const struct accel_buffer_options *options,
			     struct accel_buffer **buffer);

/**
 * accel_buffer_get_layout() - Find a buffer's layout.
 * @buffer: The buffer.
 * @layout: Gets the layout, with the actual pitch.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_get_layout(const struct accel_buffer *buffer, struct accel_layout *layout);

/**
 * accel_buffer_pitch() - A buffer's pitch.
 * @buffer: The buffer.
 *
 * Return: Elements from one row to the next.
 */
size_t accel_buffer_pitch(const struct accel_buffer *buffer);

/**
 * DOC: Regions
 *
 * A region is a box of elements in an array, which is an image, any other buffer, or the host's
 * memory. A view names the array and the box's first element. A box that does not fit in its array
 * is -ERANGE, and an empty box does nothing. The rules of accel_copy() hold too.
 */

/**
 * struct accel_view - A place in an array. Make it with the accel_view functions. Its size never
 *                     changes.
 * @buffer: The buffer that holds the array, or NULL.
 * @address: The array's offset in @buffer in bytes, or else its address.
 * @type: The &enum accel_type of a component.
 * @components: Components in each element. Zero stands for @buffer's own layout or, with no buffer,
 *              for a packed array that has the region's extent and the element type of the copy's
 *              other view.
 * @shape: The array's elements along each axis, with any padding.
 * @origin: The region's first element.
 * @reserved: Zero.
 */
struct accel_view {
	const struct accel_buffer *buffer;
	uint64_t address;
	uint32_t type;
	uint32_t components;
	struct accel_dim3 shape;
	struct accel_dim3 origin;
	uint64_t reserved[2];
};

#define ACCEL_ORIGIN accel_dim3_make(0, 0, 0)

/**
 * accel_view_array() - View an array of any shape, at any address.
 * @address: Its device address, or ACCEL_HOST() of its pointer.
 * @type: The type of a component. Use %ACCEL_TYPE_U8 for pitches in bytes.
 * @components: Components in each element.
 * @shape: Its elements along each axis, with any padding.
 * @origin: The region's first element.
 *
 * Return: The view.
 */
static inline struct accel_view accel_view_array(uint64_t address, enum accel_type type,
						 uint32_t components, struct accel_dim3 shape,
						 struct accel_dim3 origin)
{
	struct accel_view view = {
		NULL, address, (uint32_t)type, components, shape, origin, { 0 }
	};

	return view;
}

/**
 * accel_view_packed() - View memory that holds just the region, with no padding.
 * @address: Its device address, or ACCEL_HOST() of its pointer.
 *
 * Return: The view, which takes its element type from the copy's other view.
 */
static inline struct accel_view accel_view_packed(uint64_t address)
{
	return accel_view_array(address, ACCEL_TYPE_U8, 0, ACCEL_ORIGIN, ACCEL_ORIGIN);
}

/**
 * accel_view_buffer() - View an image or other buffer, with its own layout.
 * @buffer: The buffer.
 * @origin: The region's first element.
 *
 * Return: The view.
 */
static inline struct accel_view accel_view_buffer(const struct accel_buffer *buffer,
						  struct accel_dim3 origin)
{
	struct accel_view view = accel_view_array(0, ACCEL_TYPE_U8, 0, ACCEL_ORIGIN, origin);

	view.buffer = buffer;
	return view;
}

/**
 * accel_copy_region() - Copy a region between any two arrays that have the same kind of element.
 * @destination: The view to write.
 * @source: The view to read.
 * @extent: Elements along each axis.
 *
 * Return: 0, or -EINVAL if the elements differ or the two regions share a byte.
 */
int accel_copy_region(struct accel_view destination, struct accel_view source,
		      struct accel_dim3 extent);

/**
 * accel_copy_region_async() - Put accel_copy_region() on a stream.
 * @destination: The view to write.
 * @source: The view to read.
 * @extent: Elements along each axis.
 * @stream: A stream of either side's handle, or NULL.
 *
 * Return: As accel_copy_region().
 */
int accel_copy_region_async(struct accel_view destination, struct accel_view source,
			    struct accel_dim3 extent, struct accel_stream *stream);

/**
 * struct accel_element - The value of an element of any type.
 * @components: Components that the element lacks are ignored. For an integer type each is rounded
 *              towards zero and clamped to the type's range, and NaN is zero.
 */
struct accel_element {
	double components[4];
};

static inline struct accel_element accel_element_make(double x, double y, double z, double w)
{
	struct accel_element element = { { x, y, z, w } };

	return element;
}

static inline struct accel_element accel_element_all(double value)
{
	return accel_element_make(value, value, value, value);
}

/**
 * accel_fill_region() - Set every element of a region in a device's memory.
 * @destination: The view to fill.
 * @extent: Elements along each axis.
 * @value: The value for every element.
 *
 * Return: 0 or a negative errno.
 */
int accel_fill_region(struct accel_view destination, struct accel_dim3 extent,
		      struct accel_element value);

/**
 * accel_fill_region_async() - Put accel_fill_region() on a stream.
 * @destination: The view to fill.
 * @extent: Elements along each axis.
 * @value: The value for every element.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_fill_region_async(struct accel_view destination, struct accel_dim3 extent,
			    struct accel_element value, struct accel_stream *stream);
