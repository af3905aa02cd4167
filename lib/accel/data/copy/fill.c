// SPDX-License-Identifier: MIT
/* Fills by the DMA engine. */
#include <inttypes.h>
#include <string.h>

#include "data/copy/copy.h"
#include "data/copy/copy_queue.h"
#include "driver/hooks.h"
#include "work/stream.h"

_Static_assert(ACCEL_MAX_PATTERN_SIZE <= RVACCEL_MAX_PATTERN_SIZE, "a pattern fits a descriptor");

static int fill_now(struct accel_device *device, struct drm_rvaccel_op *op)
{
	struct copy_queue *copy_queue;
	int ret = streams_synchronise(device);

	if (ret)
		return ret;
	copy_queue = copy_queue_borrow(device);
	ret = copy_queue_run(copy_queue, *op);
	copy_queue_return(copy_queue);
	return ret;
}

static int fill_on_stream(struct accel_device *device, struct drm_rvaccel_op *op,
			  struct accel_stream *stream)
{
	int ret = stream_resolve(device, &stream) ?: stream_begin(stream);

	if (ret)
		return ret;
	ret = stream_submit(stream, op);
	stream_end(stream);
	return ret ? device_fail(device, ret, "fill") : 0;
}

int fill_perform(struct box box, struct box_size size, const void *pattern, size_t pattern_size,
		 struct order order)
{
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_FILL);
	int ret;

	if (!size.row_bytes)
		return 0;
	ret = copy_resolve(&box, size, RVACCEL_ACCESS_WRITE);
	if (ret)
		return ret;
	if (!box.device)
		return fail(EINVAL,
			    "a fill needs a device address or a mapped buffer, and %#" PRIx64
			    " is neither",
			    box.start);
	op.fill = (struct rvaccel_fill){
		.address = box.start,
		.size = size.row_bytes,
		.repeat = { size.rows, size.slices },
		.pitches = box.pitches,
		.pattern_size = pattern_size,
	};
	memcpy(op.fill.pattern, pattern, pattern_size);
	return order.async ? fill_on_stream(box.device, &op, order.stream) :
			     fill_now(box.device, &op);
}

static int fill_range(uint64_t address, size_t size, const void *pattern, size_t pattern_size,
		      struct order order)
{
	if (!pattern)
		return fail(EINVAL, "the pattern of a fill is NULL");
	if (!pattern_size || pattern_size > ACCEL_MAX_PATTERN_SIZE)
		return fail(EINVAL, "a pattern has from 1 to %d bytes, not %zu",
			    ACCEL_MAX_PATTERN_SIZE, pattern_size);
	if (size % pattern_size)
		return fail(EINVAL, "%zu bytes are not a whole number of patterns of %zu", size,
			    pattern_size);
	return fill_perform(box_packed(NULL, address, box_row(size)), box_row(size), pattern,
			    pattern_size, order);
}

int accel_fill(uint64_t address, size_t size, const void *pattern, size_t pattern_size)
{
	TRACE_CALL(accel_fill, address, size, pattern, pattern_size);
	return fill_range(address, size, pattern, pattern_size, ORDER_NOW);
}

int accel_fill_async(uint64_t address, size_t size, const void *pattern, size_t pattern_size,
		     struct accel_stream *stream)
{
	TRACE_CALL(accel_fill_async, address, size, pattern, pattern_size, stream);
	return fill_range(address, size, pattern, pattern_size, ORDER_ON(stream));
}
