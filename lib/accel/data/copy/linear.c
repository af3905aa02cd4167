// SPDX-License-Identifier: MIT
/* The calls that copy a range of bytes: at an address, in a buffer, or in a program's variable. */
#include <inttypes.h>
#include <stdio.h>

#include "data/buffer.h"
#include "data/copy/copy.h"
#include "driver/hooks.h"
#include "program/program.h"

static int copy_to_device(struct accel_device *device, uint64_t address, const void *data,
			  size_t size)
{
	return copy_perform(copy_range(device, address, NULL, ACCEL_HOST(data), size), ORDER_NOW);
}

static int copy_from_device(struct accel_device *device, uint64_t address, void *data, size_t size)
{
	return copy_perform(copy_range(NULL, ACCEL_HOST(data), device, address, size), ORDER_NOW);
}

int accel_device_write(struct accel_device *device, uint64_t address, const void *data, size_t size)
{
	TRACE_CALL(accel_device_write, device, address, data, size);
	int ret = device_check(device) ?:
			  copy_check_address(device, address, size, RVACCEL_ACCESS_WRITE);

	return ret ?: copy_to_device(device, address, data, size);
}

int accel_device_read(struct accel_device *device, uint64_t address, void *data, size_t size)
{
	TRACE_CALL(accel_device_read, device, address, data, size);
	int ret = device_check(device) ?:
			  copy_check_address(device, address, size, RVACCEL_ACCESS_READ);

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
	const struct copy copy = copy_range(buffer->device, address, NULL, ACCEL_HOST(data), size);
	const int ret = copy_check_range(offset, size, buffer->size, "the buffer");

	return ret ?: copy_perform(copy, order);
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
	const struct copy copy = copy_range(NULL, ACCEL_HOST(data), buffer->device, address, size);
	const int ret = copy_check_range(offset, size, buffer->size, "the buffer");

	return ret ?: copy_perform(copy, order);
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

int accel_buffer_alloc_tensor_copy(struct accel_device *device, const void *data,
				   enum accel_type type, const size_t *shape, size_t rank,
				   enum accel_memory memory,
				   const struct accel_buffer_options *options,
				   struct accel_buffer **buffer)
{
	TRACE_CALL(accel_buffer_alloc_tensor_copy, device, data, type, shape, rank, memory, options,
		   buffer);
	int ret = accel_buffer_alloc_tensor(device, type, shape, rank, memory, options, buffer);

	if (ret)
		return ret;
	ret = accel_buffer_write(*buffer, 0, data, (*buffer)->size);
	if (ret) {
		accel_buffer_free(*buffer);
		*buffer = NULL;
	}
	return ret;
}

int accel_buffer_alloc_copy(struct accel_device *device, const void *data, size_t size,
			    enum accel_memory memory, const struct accel_buffer_options *options,
			    struct accel_buffer **buffer)
{
	TRACE_CALL(accel_buffer_alloc_copy, device, data, size, memory, options, buffer);
	return accel_buffer_alloc_tensor_copy(device, data, ACCEL_TYPE_U8, &size, 1, memory,
					      options, buffer);
}

static int locate_in_global(struct accel_program *program, const char *name, size_t offset,
			    size_t size, uint64_t *address)
{
	char what[ERROR_MESSAGE_SIZE / 2];
	size_t limit;
	int ret = program_find_variable(program, name, false, address, &limit);

	if (ret)
		return ret;
	*address += offset;
	snprintf(what, sizeof(what), "the variable '%s'", name);
	return copy_check_range(offset, size, limit, what);
}

int accel_program_write_global(struct accel_program *program, const char *name, size_t offset,
			       const void *data, size_t size)
{
	TRACE_CALL(accel_program_write_global, program, name, offset, data, size);
	uint64_t address;
	int ret = locate_in_global(program, name, offset, size, &address);

	if (ret)
		return ret;
	if (!elf_file_allows(&program->elf, address - accel_program_address(program), size,
			     RVACCEL_ACCESS_WRITE))
		return fail(EACCES, "the variable '%s' is constant", name);
	return copy_to_device(program->device, address, data, size);
}

int accel_program_read_global(struct accel_program *program, const char *name, size_t offset,
			      void *data, size_t size)
{
	TRACE_CALL(accel_program_read_global, program, name, offset, data, size);
	uint64_t address;
	int ret = locate_in_global(program, name, offset, size, &address);

	return ret ?: copy_from_device(program->device, address, data, size);
}
