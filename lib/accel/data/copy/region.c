// SPDX-License-Identifier: MIT
/* Turns views of arrays of elements into boxes of bytes. */
#include "data/buffer.h"
#include "data/copy/copy.h"
#include "data/element.h"
#include "driver/hooks.h"

/* One side of a region's copy or fill. */
struct side {
	const char *name;
	const struct accel_view *view;
	/* a packed view has no components, until it takes the other's */
	struct accel_layout layout;
};

static int read_view(struct side *side, const char *name, const struct accel_view *view)
{
	const struct accel_buffer *buffer = view->buffer;
	int ret = buffer ? device_check_usable(buffer->device) : 0;

	*side = (struct side){ name, view,
			       accel_layout_make(view->type, view->components, view->shape) };
	side->layout.pitch = view->shape.x;
	if (ret)
		return ret;
	if (view->reserved[0] || view->reserved[1])
		return fail(EINVAL, "%s's view has a reserved member set", name);
	if (view->components)
		return element_check(view->type, view->components);
	if (view->shape.x || view->shape.y || view->shape.z || (buffer && view->address))
		return fail(EINVAL, "%s's view has a shape or an offset, but 0 components", name);
	if (buffer)
		side->layout = buffer_layout(buffer);
	else if (!view->address)
		return fail(EINVAL, "%s is NULL", name);
	return 0;
}

static void pack_like(struct side *side, const struct side *other, struct accel_dim3 extent)
{
	if (side->layout.components)
		return;
	side->layout = other->layout;
	side->layout.extent = extent;
	side->layout.pitch = extent.x;
}

static int match_elements(struct side *to, struct side *from, struct accel_dim3 extent)
{
	const struct accel_layout *written = &to->layout, *read = &from->layout;

	pack_like(to, from, extent);
	pack_like(from, to, extent);
	if (!written->components)
		return fail(EINVAL, "both views are packed, so neither says what the elements are");
	if (written->type != read->type || written->components != read->components)
		return fail(
			EINVAL,
			"the destination's elements are %u x %s, but the source's are %u x %s; accel_view_array() can reinterpret one",
			written->components, element_type_name(written->type), read->components,
			element_type_name(read->type));
	return 0;
}

static size_t element_size(const struct side *side)
{
	return side->layout.components * accel_type_size(side->layout.type);
}

static int check_axis(const struct side *side, char axis, size_t origin, size_t count, size_t limit)
{
	if (!range_fits(origin, count, limit))
		return fail(ERANGE, "%zu elements from %c = %zu do not fit in %s, which has %zu",
			    count, axis, origin, side->name, limit);
	return 0;
}

static int check_fit(const struct side *side, struct accel_dim3 extent)
{
	const struct accel_dim3 origin = side->view->origin, limit = side->layout.extent;
	int ret = check_axis(side, 'x', origin.x, extent.x, limit.x);

	if (!ret)
		ret = check_axis(side, 'y', origin.y, extent.y, limit.y);
	return ret ?: check_axis(side, 'z', origin.z, extent.z, limit.z);
}

/* A wrong shape must not carry a region out of its array's buffer and into another. */
static int check_reach(const struct side *side, uint64_t start)
{
	const uint64_t address = side->view->address;
	struct box reach = { .start = address };

	if (!address)
		return fail(EINVAL, "%s is NULL", side->name);
	if (!accel_is_device_address(address) && accel_is_device_address(start))
		return fail(ERANGE, "the region of %s is beyond the host's memory", side->name);
	return copy_resolve(&reach, box_row(start - address + 1), RVACCEL_ACCESS_READ);
}

/* An empty region has rows of no bytes. */
static int locate(const struct side *side, struct accel_dim3 extent, struct box *box,
		  struct box_size *size)
{
	const struct accel_layout *layout = &side->layout;
	const struct accel_view *view = side->view;
	struct rvaccel_pitches *pitches = &box->pitches;
	uint64_t bytes, end;
	int ret = check_fit(side, extent);

	*box = (struct box){ 0 };
	*size = box_row(0);
	if (ret || !extent.x || !extent.y || !extent.z)
		return ret;
	/* If the array's end does not overflow, no offset below can. */
	if (__builtin_mul_overflow(layout->pitch, element_size(side), &pitches->row) ||
	    __builtin_mul_overflow(pitches->row, layout->extent.y, &pitches->slice) ||
	    __builtin_mul_overflow(pitches->slice, layout->extent.z, &bytes) ||
	    __builtin_add_overflow(view->address, bytes, &end))
		return fail(EOVERFLOW, "the size of %s overflows: it has %zu x %zu x %zu elements",
			    side->name, layout->pitch, layout->extent.y, layout->extent.z);
	*size = (struct box_size){ extent.x * element_size(side), extent.y, extent.z };
	box->start = view->address + view->origin.z * pitches->slice +
		     view->origin.y * pitches->row + view->origin.x * element_size(side);

	if (!view->buffer)
		return check_reach(side, box->start);
	ret = copy_check_range(box->start, box_span(box, *size), view->buffer->size, side->name);
	box->device = view->buffer->device;
	box->start += accel_buffer_address(view->buffer);
	return ret;
}

static int copy_region(const struct accel_view *destination, const struct accel_view *source,
		       struct accel_dim3 extent, struct order order)
{
	struct side to, from;
	struct copy copy;
	int ret = read_view(&to, "the destination", destination) ?:
			  read_view(&from, "the source", source);

	if (!ret)
		ret = match_elements(&to, &from, extent);
	if (!ret)
		ret = locate(&to, extent, &copy.to, &copy.size);
	if (!ret)
		ret = locate(&from, extent, &copy.from, &copy.size);
	return ret ?: copy_perform(copy, order);
}

int accel_copy_region(struct accel_view destination, struct accel_view source,
		      struct accel_dim3 extent)
{
	TRACE_CALL(accel_copy_region, destination, source, extent);
	return copy_region(&destination, &source, extent, ORDER_NOW);
}

int accel_copy_region_async(struct accel_view destination, struct accel_view source,
			    struct accel_dim3 extent, struct accel_stream *stream)
{
	TRACE_CALL(accel_copy_region_async, destination, source, extent, stream);
	return copy_region(&destination, &source, extent, ORDER_ON(stream));
}

static int fill_region(const struct accel_view *destination, struct accel_dim3 extent,
		       const struct accel_element *value, struct order order)
{
	uint8_t pattern[MAX_ELEMENT_SIZE];
	struct box_size size;
	struct side side;
	struct box box;
	int ret = read_view(&side, "the destination", destination);

	if (ret)
		return ret;
	if (!side.layout.components)
		return fail(EINVAL, "a packed view does not say what the elements to fill are");
	element_convert(value, side.layout.type, side.layout.components, pattern);
	return locate(&side, extent, &box, &size) ?:
		       fill_perform(box, size, pattern, element_size(&side), order);
}

int accel_fill_region(struct accel_view destination, struct accel_dim3 extent,
		      struct accel_element value)
{
	TRACE_CALL(accel_fill_region, destination, extent, value);
	return fill_region(&destination, extent, &value, ORDER_NOW);
}

int accel_fill_region_async(struct accel_view destination, struct accel_dim3 extent,
			    struct accel_element value, struct accel_stream *stream)
{
	TRACE_CALL(accel_fill_region_async, destination, extent, value, stream);
	return fill_region(&destination, extent, &value, ORDER_ON(stream));
}
