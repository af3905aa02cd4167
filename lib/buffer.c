// SPDX-License-Identifier: MIT
#include "buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "copy.h"
#include "device.h"
#include "sized.h"

#define MAX_ALIGNMENT (UINT64_C(1) << 30)

size_t accel_type_size(enum accel_type type)
{
	static const uint8_t sizes[] = {
		[ACCEL_TYPE_U8] = 1,  [ACCEL_TYPE_I8] = 1,  [ACCEL_TYPE_U16] = 2,
		[ACCEL_TYPE_I16] = 2, [ACCEL_TYPE_U32] = 4, [ACCEL_TYPE_I32] = 4,
		[ACCEL_TYPE_U64] = 8, [ACCEL_TYPE_I64] = 8, [ACCEL_TYPE_F32] = 4,
		[ACCEL_TYPE_F64] = 8,
	};

	return (size_t)type < ACCEL_COUNT(sizes) ? sizes[type] : 0;
}

static int set_shape(struct accel_buffer *buffer, enum accel_type type, const size_t *shape,
		     size_t rank)
{
	buffer->type = type;
	buffer->rank = rank;
	buffer->size = accel_type_size(type);
	if (!buffer->size)
		return fail(EINVAL, "there is no element type %d", type);
	if (rank > ACCEL_MAX_RANK)
		return fail(EINVAL, "a tensor has at most %d axes, not %zu", ACCEL_MAX_RANK, rank);
	if (rank && !shape)
		return fail(EINVAL, "the shape of a tensor with %zu axes is NULL", rank);
	for (size_t axis = 0; axis < rank; axis++) {
		buffer->shape[axis] = shape[axis];
		if (__builtin_mul_overflow(buffer->size, shape[axis], &buffer->size))
			return fail(EOVERFLOW,
				    "the tensor's size overflows at axis %zu, of extent %zu", axis,
				    shape[axis]);
	}
	return 0;
}

static int allocate(struct accel_buffer *buffer, const struct accel_buffer_options *options)
{
	struct accel_buffer_options chosen;
	int ret = options_read(&chosen, options, 0, "accel_buffer_options");

	if (ret)
		return ret;
	if (buffer->kind != ACCEL_MEM_DEVICE && buffer->kind != ACCEL_MEM_HOST)
		return fail(EINVAL, "there is no kind of memory %d", buffer->kind);
	if (!powerof2(chosen.alignment) || chosen.alignment > MAX_ALIGNMENT)
		return fail(EINVAL,
			    "the alignment %" PRIu64 " is not a power of two up to %" PRIu64,
			    chosen.alignment, MAX_ALIGNMENT);
	return memory_alloc(&buffer->memory, buffer->device, buffer->size, buffer->kind,
			    chosen.alignment);
}

int accel_buffer_alloc_tensor(struct accel_device *device, enum accel_type type,
			      const size_t *shape, size_t rank, enum accel_memory memory,
			      const struct accel_buffer_options *options,
			      struct accel_buffer **buffer)
{
	struct accel_buffer *created;
	int ret;

	if (!buffer)
		return fail_null(buffer);
	*buffer = NULL;
	ret = device_check(device);
	if (ret)
		return ret;
	created = calloc(1, sizeof(*created));
	if (!created)
		return fail_memory();
	created->device = device;
	created->kind = memory;
	ret = set_shape(created, type, shape, rank) ?: allocate(created, options);
	if (ret) {
		free(created);
		return ret;
	}
	created->memory.buffer = created;
	device_lock(device);
	LIST_INSERT_HEAD(&device->buffers, created, link);
	device_unlock(device);
	*buffer = created;
	return 0;
}

int accel_buffer_alloc(struct accel_device *device, size_t size, enum accel_memory memory,
		       const struct accel_buffer_options *options, struct accel_buffer **buffer)
{
	return accel_buffer_alloc_tensor(device, ACCEL_TYPE_U8, &size, 1, memory, options, buffer);
}

int accel_buffer_alloc_tensor_copy(struct accel_device *device, const void *data,
				   enum accel_type type, const size_t *shape, size_t rank,
				   enum accel_memory memory,
				   const struct accel_buffer_options *options,
				   struct accel_buffer **buffer)
{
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
	return accel_buffer_alloc_tensor_copy(device, data, ACCEL_TYPE_U8, &size, 1, memory,
					      options, buffer);
}

void accel_buffer_free(struct accel_buffer *buffer)
{
	if (!buffer || device_is_inherited(buffer->device))
		return;
	device_lock(buffer->device);
	LIST_REMOVE(buffer, link);
	device_unlock(buffer->device);
	memory_free(&buffer->memory);
	free(buffer);
}

size_t accel_buffer_size(const struct accel_buffer *buffer)
{
	return buffer->size;
}

uint64_t accel_buffer_address(const struct accel_buffer *buffer)
{
	return buffer->memory.range.start;
}

enum accel_memory accel_buffer_memory(const struct accel_buffer *buffer)
{
	return buffer->kind;
}

enum accel_type accel_buffer_type(const struct accel_buffer *buffer)
{
	return buffer->type;
}

size_t accel_buffer_rank(const struct accel_buffer *buffer)
{
	return buffer->rank;
}

size_t accel_buffer_extent(const struct accel_buffer *buffer, size_t axis)
{
	return axis < buffer->rank ? buffer->shape[axis] : 1;
}

int accel_buffer_map(struct accel_buffer *buffer, void **pointer)
{
	int ret = object_check(buffer);

	if (ret)
		return ret;
	if (!pointer)
		return fail_null(pointer);
	device_lock(buffer->device);
	ret = memory_map(&buffer->memory);
	*pointer = buffer->memory.mapping;
	device_unlock(buffer->device);
	return ret;
}

int accel_buffer_write(struct accel_buffer *buffer, size_t offset, const void *data, size_t size)
{
	int ret = object_check(buffer) ?:
					 copy_check_range(offset, size, buffer->size, "the buffer");

	if (ret)
		return ret;
	return copy_to_device(buffer->device, accel_buffer_address(buffer) + offset, data, size);
}

int accel_buffer_read(struct accel_buffer *buffer, size_t offset, void *data, size_t size)
{
	int ret = object_check(buffer) ?:
					 copy_check_range(offset, size, buffer->size, "the buffer");

	if (ret)
		return ret;
	return copy_from_device(buffer->device, accel_buffer_address(buffer) + offset, data, size);
}

int accel_buffer_copy(struct accel_buffer *destination, size_t destination_offset,
		      struct accel_buffer *source, size_t source_offset, size_t size)
{
	int ret = object_check(destination) ?: object_check(source);

	if (ret)
		return ret;
	if (destination->device != source->device)
		return fail(EINVAL,
			    "the source and destination belong to different device handles");
	ret = copy_check_range(destination_offset, size, destination->size, "the destination");
	if (!ret)
		ret = copy_check_range(source_offset, size, source->size, "the source");
	if (ret)
		return ret;
	return copy_within_device(source->device,
				  accel_buffer_address(destination) + destination_offset,
				  accel_buffer_address(source) + source_offset, size);
}

int accel_buffer_find(struct accel_device *device, uint64_t address, struct accel_buffer **buffer,
		      size_t *offset)
{
	const struct memory *memory;
	int ret = device_check(device);

	if (ret)
		return ret;
	if (!buffer)
		return fail_null(buffer);
	*buffer = NULL;
	memory = memory_find(device, address);
	if (!memory || !memory->buffer || address - memory->range.start >= memory->buffer->size)
		return fail(ENOENT, "no buffer of this handle holds the address %#" PRIx64,
			    address);
	*buffer = memory->buffer;
	if (offset)
		*offset = address - memory->range.start;
	return 0;
}

static int check_address_range(struct accel_device *device, uint64_t address, size_t size,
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
		return fail(EACCES, "the program's %zu bytes at %#" PRIx64 " cannot be %s", size,
			    address, access == RVACCEL_ACCESS_WRITE ? "written" : "read");
	return ret;
}

int accel_device_write(struct accel_device *device, uint64_t address, const void *data, size_t size)
{
	int ret = device_check(device) ?:
			  check_address_range(device, address, size, RVACCEL_ACCESS_WRITE);

	return ret ?: copy_to_device(device, address, data, size);
}

int accel_device_read(struct accel_device *device, uint64_t address, void *data, size_t size)
{
	int ret = device_check(device) ?:
			  check_address_range(device, address, size, RVACCEL_ACCESS_READ);

	return ret ?: copy_from_device(device, address, data, size);
}
