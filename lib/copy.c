// SPDX-License-Identifier: MIT
#include "copy.h"

#include <inttypes.h>

#include "buffer.h"
#include "move.h"
#include "stream.h"
#include "trace/trace.h"

int copy_check_range(uint64_t offset, uint64_t size, uint64_t limit, const char *what)
{
	if (!range_fits(offset, size, limit))
		return fail(ERANGE,
			    "%" PRIu64 " bytes at offset %" PRIu64
			    " do not fit in %s, which has %" PRIu64,
			    size, offset, what, limit);
	return 0;
}

static int check_address_range(struct accel_device *device, uint64_t address, uint64_t size,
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
		       check_address_range(box->device, box->start, span, access);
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
		return synchronise_sides(copy) ?: move_now(copy);
	if (to || from)
		ret = stream_resolve(!to || (stream && stream->device == from) ? from : to,
				     &stream);
	return ret ?: move_on_stream(copy, stream);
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

int copy_to_device(struct accel_device *device, uint64_t address, const void *data, size_t size)
{
	return copy_perform(copy_range(device, address, NULL, ACCEL_HOST(data), size), ORDER_NOW);
}

int copy_from_device(struct accel_device *device, uint64_t address, void *data, size_t size)
{
	return copy_perform(copy_range(NULL, ACCEL_HOST(data), device, address, size), ORDER_NOW);
}

int accel_device_write(struct accel_device *device, uint64_t address, const void *data, size_t size)
{
	TRACE_CALL(accel_device_write, device, address, data, size);
	int ret = device_check(device) ?:
			  check_address_range(device, address, size, RVACCEL_ACCESS_WRITE);

	return ret ?: copy_to_device(device, address, data, size);
}

int accel_device_read(struct accel_device *device, uint64_t address, void *data, size_t size)
{
	TRACE_CALL(accel_device_read, device, address, data, size);
	int ret = device_check(device) ?:
			  check_address_range(device, address, size, RVACCEL_ACCESS_READ);

	return ret ?: copy_from_device(device, address, data, size);
}

static int check_side(uint64_t address, bool on_device, const char *side)
{
	if (accel_is_device_address(address) != on_device)
		return fail(EINVAL,
			    "the kind of copy needs a %s as its %s, and %#" PRIx64 " is not one",
			    on_device ? "device address" : "host pointer", side, address);
	return 0;
}

static int check_kind(uint64_t destination, uint64_t source, enum accel_copy_kind kind)
{
	const bool both = kind == ACCEL_COPY_DEVICE_TO_DEVICE;

	if ((unsigned int)kind > ACCEL_COPY_DEVICE_TO_DEVICE)
		return fail(EINVAL, "there is no kind of copy %d", kind);
	if (kind == ACCEL_COPY_INFERRED)
		return 0;
	return check_side(destination, both || kind == ACCEL_COPY_HOST_TO_DEVICE, "destination") ?:
		       check_side(source, both || kind == ACCEL_COPY_DEVICE_TO_HOST, "source");
}

static int copy_addresses(uint64_t destination, uint64_t source, size_t size,
			  enum accel_copy_kind kind, struct order order)
{
	/* An empty array often has no address. */
	int ret = size ? check_kind(destination, source, kind) : 0;

	return ret ?: copy_perform(copy_range(NULL, destination, NULL, source, size), order);
}

int accel_copy(uint64_t destination, uint64_t source, size_t size, enum accel_copy_kind kind)
{
	TRACE_CALL(accel_copy, destination, source, size, kind);
	return copy_addresses(destination, source, size, kind, ORDER_NOW);
}

int accel_copy_async(uint64_t destination, uint64_t source, size_t size, enum accel_copy_kind kind,
		     struct accel_stream *stream)
{
	TRACE_CALL(accel_copy_async, destination, source, size, kind, stream);
	return copy_addresses(destination, source, size, kind, ORDER_ON(stream));
}

static int write_buffer(struct accel_buffer *buffer, size_t offset, const void *data, size_t size,
			struct order order)
{
	const uint64_t address = accel_buffer_address(buffer) + offset;

	return copy_check_range(offset, size, buffer->size, "the buffer") ?:
		       copy_perform(copy_range(buffer->device, address, NULL, ACCEL_HOST(data),
					       size),
				    order);
}

int accel_buffer_write(struct accel_buffer *buffer, size_t offset, const void *data, size_t size)
{
	TRACE_CALL(accel_buffer_write, buffer, offset, data, size);
	return object_check(buffer) ?: write_buffer(buffer, offset, data, size, ORDER_NOW);
}

int accel_buffer_write_async(struct accel_buffer *buffer, size_t offset, const void *data,
			     size_t size, struct accel_stream *stream)
{
	TRACE_CALL(accel_buffer_write_async, buffer, offset, data, size, stream);
	return object_check(buffer) ?: write_buffer(buffer, offset, data, size, ORDER_ON(stream));
}

static int read_buffer(struct accel_buffer *buffer, size_t offset, void *data, size_t size,
		       struct order order)
{
	const uint64_t address = accel_buffer_address(buffer) + offset;

	return copy_check_range(offset, size, buffer->size, "the buffer") ?:
		       copy_perform(copy_range(NULL, ACCEL_HOST(data), buffer->device, address,
					       size),
				    order);
}

int accel_buffer_read(struct accel_buffer *buffer, size_t offset, void *data, size_t size)
{
	TRACE_CALL(accel_buffer_read, buffer, offset, data, size);
	return object_check(buffer) ?: read_buffer(buffer, offset, data, size, ORDER_NOW);
}

int accel_buffer_read_async(struct accel_buffer *buffer, size_t offset, void *data, size_t size,
			    struct accel_stream *stream)
{
	TRACE_CALL(accel_buffer_read_async, buffer, offset, data, size, stream);
	return object_check(buffer) ?: read_buffer(buffer, offset, data, size, ORDER_ON(stream));
}

static int copy_buffer(struct accel_buffer *to, size_t to_offset, struct accel_buffer *from,
		       size_t from_offset, size_t size, struct order order)
{
	const struct copy copy = copy_range(to->device, accel_buffer_address(to) + to_offset,
					    from->device, accel_buffer_address(from) + from_offset,
					    size);
	int ret = copy_check_range(to_offset, size, to->size, "the destination") ?:
			  copy_check_range(from_offset, size, from->size, "the source");

	return ret ?: copy_perform(copy, order);
}

int accel_buffer_copy(struct accel_buffer *destination, size_t destination_offset,
		      struct accel_buffer *source, size_t source_offset, size_t size)
{
	TRACE_CALL(accel_buffer_copy, destination, destination_offset, source, source_offset, size);
	int ret = object_check(destination) ?: object_check(source);

	return ret   ?:
		       copy_buffer(destination, destination_offset, source, source_offset, size,
				   ORDER_NOW);
}

int accel_buffer_copy_async(struct accel_buffer *destination, size_t destination_offset,
			    struct accel_buffer *source, size_t source_offset, size_t size,
			    struct accel_stream *stream)
{
	TRACE_CALL(accel_buffer_copy_async, destination, destination_offset, source, source_offset,
		   size, stream);
	int ret = object_check(destination) ?: object_check(source);

	return ret   ?:
		       copy_buffer(destination, destination_offset, source, source_offset, size,
				   ORDER_ON(stream));
}
