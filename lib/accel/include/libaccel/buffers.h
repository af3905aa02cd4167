/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Buffers
 *
 * A buffer starts as zeroes and keeps one device address, aligned to 4 KiB. Copies return when they
 * are complete. They run after the work on the default and the blocking streams, fail if that work
 * has failed, and wait for no other kernels. A range that does not fit is -ERANGE, and host memory
 * that cannot be accessed is -EFAULT.
 */

/**
 * enum accel_memory - Where a buffer lives. Kernels and the CPU can reach every kind.
 * @ACCEL_MEM_DEVICE: The device's own memory.
 * @ACCEL_MEM_HOST: The host's memory.
 * @ACCEL_MEM_SRAM: The device's small on-chip memory, allocated from one pool for all its users. It
 *                  behaves as %ACCEL_MEM_DEVICE does.
 */
enum accel_memory {
	ACCEL_MEM_DEVICE = 0,
	ACCEL_MEM_HOST = 1,
	ACCEL_MEM_SRAM = 2,
};

/**
 * enum accel_type - The type of a tensor's elements.
 * @ACCEL_TYPE_U8: uint8_t.
 * @ACCEL_TYPE_I8: int8_t.
 * @ACCEL_TYPE_U16: uint16_t.
 * @ACCEL_TYPE_I16: int16_t.
 * @ACCEL_TYPE_U32: uint32_t.
 * @ACCEL_TYPE_I32: int32_t.
 * @ACCEL_TYPE_U64: uint64_t.
 * @ACCEL_TYPE_I64: int64_t.
 * @ACCEL_TYPE_F32: float.
 * @ACCEL_TYPE_F64: double.
 */
enum accel_type {
	ACCEL_TYPE_U8 = 0,
	ACCEL_TYPE_I8 = 1,
	ACCEL_TYPE_U16 = 2,
	ACCEL_TYPE_I16 = 3,
	ACCEL_TYPE_U32 = 4,
	ACCEL_TYPE_I32 = 5,
	ACCEL_TYPE_U64 = 6,
	ACCEL_TYPE_I64 = 7,
	ACCEL_TYPE_F32 = 8,
	ACCEL_TYPE_F64 = 9,
};

#define ACCEL_MAX_RANK 8

/* The longest that an allocation waits, in nanoseconds, for freed memory that work still uses. */
#define ACCEL_MAX_ALLOC_WAIT 10000000000LL

/**
 * struct accel_buffer_options - How to allocate a buffer.
 * @size: The size of this structure, set by the caller.
 * @flags: None yet.
 * @alignment: The alignment of its device address: a power of two, up to 1 GiB.
 */
struct accel_buffer_options {
	uint32_t size;
	uint32_t flags;
	uint64_t alignment;
};

/**
 * accel_type_size() - The size of an element.
 * @type: Its type.
 *
 * Return: Bytes, or zero if there is no such type.
 */
size_t accel_type_size(enum accel_type type);

/**
 * accel_buffer_alloc() - Allocate a buffer, which counts as a vector of %ACCEL_TYPE_U8.
 * @device: The device handle.
 * @size: Bytes, which may be zero.
 * @memory: The kind of memory to allocate.
 * @options: Options, or NULL for the defaults.
 * @buffer: Gets the buffer.
 *
 * If buffers that any handle has freed would make room once their work ends, the call waits for
 * that work, for at most %ACCEL_MAX_ALLOC_WAIT.
 *
 * Return: 0, or -ENOMEM if there is no room.
 */
int accel_buffer_alloc(struct accel_device *device, size_t size, enum accel_memory memory,
		       const struct accel_buffer_options *options, struct accel_buffer **buffer);

/**
 * accel_buffer_alloc_tensor() - Allocate a buffer for a densely packed tensor.
 * @device: The device handle.
 * @type: Its elements' type.
 * @shape: Its extents, outermost first.
 * @rank: The number of extents, up to %ACCEL_MAX_RANK. Rank zero gives one element.
 * @memory: The kind of memory to allocate.
 * @options: Options, or NULL for the defaults.
 * @buffer: Gets the buffer.
 *
 * Return: As accel_buffer_alloc(), or -EOVERFLOW if the size does not fit in a size_t.
 */
int accel_buffer_alloc_tensor(struct accel_device *device, enum accel_type type,
			      const size_t *shape, size_t rank, enum accel_memory memory,
			      const struct accel_buffer_options *options,
			      struct accel_buffer **buffer);

/**
 * accel_buffer_alloc_copy() - Allocate a buffer and copy data into it.
 * @device: The device handle.
 * @data: The data.
 * @size: Its size, and the buffer's.
 * @memory: The kind of memory to allocate.
 * @options: Options, or NULL for the defaults.
 * @buffer: Gets the buffer.
 *
 * Return: As accel_buffer_alloc() and accel_buffer_write().
 */
int accel_buffer_alloc_copy(struct accel_device *device, const void *data, size_t size,
			    enum accel_memory memory, const struct accel_buffer_options *options,
			    struct accel_buffer **buffer);

/**
 * accel_buffer_alloc_tensor_copy() - Allocate a tensor and copy its elements into it.
 * @device: The device handle.
 * @data: The elements.
 * @type: Their type.
 * @shape: As for accel_buffer_alloc_tensor().
 * @rank: As for accel_buffer_alloc_tensor().
 * @memory: The kind of memory to allocate.
 * @options: Options, or NULL for the defaults.
 * @buffer: Gets the buffer.
 *
 * Return: As accel_buffer_alloc_tensor() and accel_buffer_write().
 */
int accel_buffer_alloc_tensor_copy(struct accel_device *device, const void *data,
				   enum accel_type type, const size_t *shape, size_t rank,
				   enum accel_memory memory,
				   const struct accel_buffer_options *options,
				   struct accel_buffer **buffer);

/**
 * accel_buffer_retain() - Add a reference to a buffer, which starts with one.
 * @buffer: The buffer, or NULL. Closing its handle frees it regardless of references.
 *
 * Return: @buffer.
 */
struct accel_buffer *accel_buffer_retain(struct accel_buffer *buffer);

/**
 * accel_buffer_reference_count() - How many references a buffer has.
 * @buffer: The buffer.
 *
 * Return: The number, which other threads may be changing.
 */
size_t accel_buffer_reference_count(const struct accel_buffer *buffer);

/**
 * accel_buffer_free() - Drop a reference to a buffer. Dropping the last frees it, without waiting.
 * @buffer: The buffer. Work that was submitted during its life keeps the memory until that work
 *          ends. Older work that touches it afterwards faults.
 */
void accel_buffer_free(struct accel_buffer *buffer);

/**
 * accel_buffer_size() - A buffer's size.
 * @buffer: The buffer.
 *
 * Return: The bytes that were asked for.
 */
size_t accel_buffer_size(const struct accel_buffer *buffer);

/**
 * accel_buffer_address() - Where kernels see a buffer.
 * @buffer: The buffer.
 *
 * Return: Its device address. Add an offset to name a byte within it.
 */
uint64_t accel_buffer_address(const struct accel_buffer *buffer);

/**
 * accel_buffer_id() - A buffer's unique ID. Unlike its address, the ID is never reused or shared.
 * @buffer: The buffer.
 *
 * Return: A number above zero that no other buffer of this process has had.
 */
uint64_t accel_buffer_id(const struct accel_buffer *buffer);

/**
 * accel_buffer_memory() - Where a buffer lives.
 * @buffer: The buffer.
 *
 * Return: The kind of memory.
 */
enum accel_memory accel_buffer_memory(const struct accel_buffer *buffer);

/**
 * accel_buffer_type() - The type of a buffer's elements.
 * @buffer: The buffer.
 *
 * Return: The type.
 */
enum accel_type accel_buffer_type(const struct accel_buffer *buffer);

/**
 * accel_buffer_rank() - How many axes a buffer has.
 * @buffer: The buffer.
 *
 * Return: The number.
 */
size_t accel_buffer_rank(const struct accel_buffer *buffer);

/**
 * accel_buffer_extent() - A buffer's length along an axis.
 * @buffer: The buffer.
 * @axis: Zero for the outermost.
 *
 * Return: The number of elements, or 1 if @axis is beyond the last axis.
 */
size_t accel_buffer_extent(const struct accel_buffer *buffer, size_t axis);

/**
 * accel_buffer_map() - Let the CPU reach a buffer directly, until it is freed.
 * @buffer: The buffer.
 * @pointer: Gets its first byte, the same each time.
 *
 * The call waits for no work.
 *
 * Return: 0 or a negative errno. If work has already failed, the error is the one that
 * accel_buffer_read() would return.
 */
int accel_buffer_map(struct accel_buffer *buffer, void **pointer);

/**
 * accel_buffer_write() - Copy from the host into a buffer.
 * @buffer: The buffer.
 * @offset: The byte offset to start at.
 * @data: The bytes.
 * @size: The number of bytes.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_write(struct accel_buffer *buffer, size_t offset, const void *data, size_t size);

/**
 * accel_buffer_read() - Copy from a buffer to the host.
 * @buffer: The buffer.
 * @offset: The byte offset to start at.
 * @data: Gets the bytes.
 * @size: The number of bytes.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_read(struct accel_buffer *buffer, size_t offset, void *data, size_t size);

/**
 * accel_buffer_copy() - Copy between buffers, of one handle or two.
 * @destination: The buffer to write.
 * @destination_offset: The byte offset in @destination.
 * @source: The buffer to read.
 * @source_offset: The byte offset in @source.
 * @size: How many bytes.
 *
 * Return: 0, or -EINVAL if the two ranges overlap.
 */
int accel_buffer_copy(struct accel_buffer *destination, size_t destination_offset,
		      struct accel_buffer *source, size_t source_offset, size_t size);

/**
 * accel_buffer_find() - Find the buffer that holds a device address.
 * @device: The device handle.
 * @address: The address.
 * @buffer: Gets the buffer.
 * @offset: Gets the address's offset in it, unless this is NULL.
 *
 * Return: 0, or -ENOENT if no buffer holds the address.
 */
int accel_buffer_find(struct accel_device *device, uint64_t address, struct accel_buffer **buffer,
		      size_t *offset);

/**
 * accel_is_device_address() - Tell device addresses from the host's pointers.
 * @address: A device address or a host pointer.
 *
 * Return: Whether it is in the part of the address space where buffers and programs go.
 */
bool accel_is_device_address(uint64_t address);

/**
 * accel_device_write() - Copy from the host to a device address.
 * @device: The device handle.
 * @address: The start of a range within one buffer or program.
 * @data: The bytes.
 * @size: The number of bytes.
 *
 * Return: 0, -ENOENT if nothing is at the address, or -EACCES if it is read-only.
 */
int accel_device_write(struct accel_device *device, uint64_t address, const void *data,
		       size_t size);

/**
 * accel_device_read() - Copy from a device address to the host.
 * @device: The device handle.
 * @address: The start of a range within one buffer or program.
 * @data: Gets the bytes.
 * @size: The number of bytes.
 *
 * Return: 0, or -ENOENT if nothing is at the address.
 */
int accel_device_read(struct accel_device *device, uint64_t address, void *data, size_t size);
