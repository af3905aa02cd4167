// SPDX-License-Identifier: MIT
#include "data/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/sized.h"
#include "data/element.h"
#include "driver/hooks.h"
#include "work/stream.h"

#define MAX_ALIGNMENT (UINT64_C(1) << 30)

int buffers_init(struct accel_device *device)
{
	return allocate_zeroed(device->buffers) ?:
		       pthread_mutex_init(&device->buffers->import_lock, NULL);
}

void buffers_fini(struct accel_device *device)
{
	struct accel_buffer *buffer, *next;

	for (buffer = LIST_FIRST(&device->buffers->all); buffer; buffer = next) {
		next = LIST_NEXT(buffer, link);
		buffer->references = 1;
		accel_buffer_free(buffer);
	}
	free(device->buffers);
}

static int set_shape(struct accel_buffer *buffer, enum accel_type type, const size_t *shape,
		     size_t rank)
{
	int ret = element_check(type, 1);

	if (ret)
		return ret;
	buffer->type = type;
	buffer->rank = rank;
	buffer->size = accel_type_size(type);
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
	if (!memory_kind_exists(buffer->kind))
		return fail(EINVAL, "there is no kind of memory %d", buffer->kind);
	if (!powerof2(chosen.alignment) || chosen.alignment > MAX_ALIGNMENT)
		return fail(EINVAL,
			    "the alignment %" PRIu64 " is not a power of two up to %" PRIu64,
			    chosen.alignment, MAX_ALIGNMENT);
	return memory_alloc(&buffer->memory, buffer->device, buffer->size, buffer->kind,
			    chosen.alignment);
}

void buffer_publish(struct accel_buffer *buffer)
{
	static _Atomic uint64_t last_id;

	buffer->id = ++last_id;
	buffer->references = 1;
	buffer->memory.buffer = buffer;
	device_lock(buffer->device);
	LIST_INSERT_HEAD(&buffer->device->buffers->all, buffer, link);
	device_unlock(buffer->device);
}

int accel_buffer_alloc_tensor(struct accel_device *device, enum accel_type type,
			      const size_t *shape, size_t rank, enum accel_memory memory,
			      const struct accel_buffer_options *options,
			      struct accel_buffer **buffer)
{
	TRACE_CALL(accel_buffer_alloc_tensor, device, type, shape, rank, memory, options, buffer);
	struct accel_buffer *created;
	int ret = clear_output(buffer) ?: device_check(device) ?: allocate_zeroed(created);

	if (ret)
		return ret;
	created->device = device;
	created->kind = memory;
	ret = set_shape(created, type, shape, rank) ?: allocate(created, options);
	if (ret) {
		free(created);
		return ret;
	}
	buffer_publish(created);
	*buffer = created;
	return 0;
}

int accel_buffer_alloc(struct accel_device *device, size_t size, enum accel_memory memory,
		       const struct accel_buffer_options *options, struct accel_buffer **buffer)
{
	TRACE_CALL(accel_buffer_alloc, device, size, memory, options, buffer);
	return accel_buffer_alloc_tensor(device, ACCEL_TYPE_U8, &size, 1, memory, options, buffer);
}

struct accel_buffer *accel_buffer_retain(struct accel_buffer *buffer)
{
	if (buffer)
		buffer->references++;
	return buffer;
}

size_t accel_buffer_reference_count(const struct accel_buffer *buffer)
{
	return buffer->references;
}

void accel_buffer_free(struct accel_buffer *buffer)
{
	TRACE_VOID_CALL(accel_buffer_free, buffer);
	if (!buffer || device_is_inherited(buffer->device) || --buffer->references)
		return;
	if (buffer->mapped.size)
		address_release(&mapped_buffers, &buffer->mapped);
	device_lock(buffer->device);
	LIST_REMOVE(buffer, link);
	/* Under the lock, since importing the same dma-buf again would give this GEM handle. */
	memory_free(&buffer->memory);
	device_unlock(buffer->device);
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

uint64_t accel_buffer_id(const struct accel_buffer *buffer)
{
	return buffer->id;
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

/* Lets a copy recognise a pointer into the buffer. */
static int list_mapping(struct accel_buffer *buffer)
{
	struct memory *memory = &buffer->memory;
	struct address_range other;
	int ret;

	if (buffer->mapped.size)
		return 0;
	buffer->mapped = (struct address_range){ ACCEL_HOST(memory->mapping), memory->range.size,
						 buffer->device, memory };
	ret = address_reserve_at(&mapped_buffers, &buffer->mapped, &other);
	if (ret)
		buffer->mapped.size = 0;
	if (ret == -EEXIST)
		return fail(EEXIST, "the program has unmapped the buffer that was at %#" PRIx64,
			    other.start);
	return ret;
}

int accel_buffer_map(struct accel_buffer *buffer, void **pointer)
{
	TRACE_CALL(accel_buffer_map, buffer, pointer);
	int ret = object_check(buffer) ?: clear_output(pointer) ?: streams_check(buffer->device);

	if (ret)
		return ret;
	device_lock(buffer->device);
	ret = memory_map(&buffer->memory) ?: list_mapping(buffer);
	*pointer = buffer->memory.mapping;
	device_unlock(buffer->device);
	return ret;
}

int accel_buffer_find(struct accel_device *device, uint64_t address, struct accel_buffer **buffer,
		      size_t *offset)
{
	const struct memory *memory;
	int ret = device_check(device) ?: clear_output(buffer);

	if (ret)
		return ret;
	memory = memory_find(device, address);
	if (!memory || !memory->buffer || address - memory->range.start >= memory->buffer->size)
		return fail(ENOENT, "no buffer of this handle holds the address %#" PRIx64,
			    address);
	*buffer = memory->buffer;
	if (offset)
		*offset = address - memory->range.start;
	return 0;
}
