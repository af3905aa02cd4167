// SPDX-License-Identifier: MIT
#include "data/copy/copy.h"

#include <inttypes.h>

#include "data/buffer.h"
#include "data/copy/pin_or_stage.h"
#include "work/stream.h"

int copy_check_range(uint64_t offset, uint64_t size, uint64_t limit, const char *what)
{
	if (!range_fits(offset, size, limit))
		return fail(ERANGE,
			    "%" PRIu64 " bytes at offset %" PRIu64
			    " do not fit in %s, which has %" PRIu64,
			    size, offset, what, limit);
	return 0;
}

int copy_check_address(struct accel_device *device, uint64_t address, uint64_t size,
		       uint32_t access)
{
	const struct memory *memory = memory_find(device, address);
	uint64_t offset;
	int ret;

	if (!memory)
		return fail(ENOENT,
			    "no buffer or program of this handle holds the address %#" PRIx64,
			    address);
	offset = address - memory->range.start;
	if (memory->buffer)
		return copy_check_range(offset, size, memory->buffer->size, "the buffer");
	ret = copy_check_range(offset, size, memory->range.size, "the program");
	if (!ret && !(memory_access(memory, offset, size) & access))
		return fail(EACCES, "the program's %" PRIu64 " bytes at %#" PRIx64 " cannot be %s",
			    size, address, access == RVACCEL_ACCESS_WRITE ? "written" : "read");
	return ret;
}

static int resolve_mapping(struct box *box, struct box_size size)
{
	const struct memory *memory = address_find_mapped(box->start);
	uint64_t offset;

	if (!memory)
		return 0;
	offset = box->start - ACCEL_HOST(memory->mapping);
	box->device = memory->device;
	box->start = memory->range.start + offset;
	return device_check_usable(box->device) ?:
		       copy_check_range(offset, box_span(box, size), memory->buffer->size,
					"the mapped buffer");
}

static int find_device(struct box *box, struct box_size size, uint32_t access)
{
	const uint64_t span = box_span(box, size);

	if (box->device)
		return 0;
	if (!box->start)
		return fail(EINVAL, "the %s of %" PRIu64 " bytes is NULL",
			    access == RVACCEL_ACCESS_WRITE ? "destination" : "source",
			    box_bytes(size));
	if (!range_fits(box->start, span, UINT64_MAX))
		return fail(ERANGE, "%" PRIu64 " bytes at %#" PRIx64 " run past the last address",
			    span, box->start);
	if (!accel_is_device_address(box->start))
		return resolve_mapping(box, size);
	box->device = address_owner(box->start);
	if (!box->device)
		return fail(ENOENT, "no buffer or program holds the address %#" PRIx64, box->start);
	return device_check_usable(box->device) ?:
		       copy_check_address(box->device, box->start, span, access);
}

int copy_resolve(struct box *box, struct box_size size, uint32_t access)
{
	const struct memory *memory;
	int ret = find_device(box, size, access);

	if (ret || !box->device || access != RVACCEL_ACCESS_WRITE)
		return ret;
	memory = memory_find(box->device, box->start);
	if (memory && memory->read_only)
		return fail(EACCES, "the destination is a read-only dma-buf");
	return 0;
}

static int synchronise_sides(const struct copy *copy)
{
	struct accel_device *to = copy->to.device, *from = copy->from.device;
	int ret = from ? streams_synchronise(from) : 0;

	return ret || !to || to == from ? ret : streams_synchronise(to);
}

static int perform_in_order(const struct copy *copy, struct order order)
{
	struct accel_device *to = copy->to.device, *from = copy->from.device;
	struct accel_stream *stream = order.stream;
	int ret = 0;

	if (order.async && !stream && !to && !from)
		return fail(
			EINVAL,
			"a copy between two pointers shows no handle, so its stream cannot be NULL");
	/* With two handles, there is no one default stream. */
	if (!order.async || (!stream && !copy_engine(copy)))
		return synchronise_sides(copy) ?: copy_execute_now(copy);
	if (to || from)
		ret = stream_resolve(!to || (stream && stream->device == from) ? from : to,
				     &stream);
	return ret ?: copy_execute_on_stream(copy, stream);
}

int copy_perform(struct copy copy, struct order order)
{
	int ret = order.stream ? device_check_usable(order.stream->device) : 0;

	if (ret || !copy.size.row_bytes)
		return ret;
	copy_simplify(&copy);
	ret = copy_resolve(&copy.to, copy.size, RVACCEL_ACCESS_WRITE) ?:
		      copy_resolve(&copy.from, copy.size, RVACCEL_ACCESS_READ);
	if (ret)
		return ret;
	if (copy_overlaps(&copy))
		return fail(EINVAL,
			    "the source and destination of a copy of %" PRIu64 " bytes overlap",
			    box_bytes(copy.size));
	return perform_in_order(&copy, order);
}
