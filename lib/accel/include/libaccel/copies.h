/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Copies and fills
 *
 * An address here is a device address, which also identifies its handle, or a host pointer wrapped
 * in ACCEL_HOST(). A pointer into a mapped buffer stands for that buffer. A range of device
 * addresses must lie within one buffer or program: the call is -ENOENT if nothing is there, -ERANGE
 * if the range does not fit, and -EACCES if a destination is read-only. Host memory that cannot be
 * accessed is -EFAULT.
 *
 * A call that ends in _async puts the work on a stream, which may be NULL. Leave the host's memory
 * alone until the stream has done it. Where that memory cannot be pinned, and between two handles,
 * the call waits for the stream and copies before it returns. Mapped buffers need no pinning.
 */

#define ACCEL_HOST(pointer) ((uint64_t)(uintptr_t)(pointer))

/**
 * enum accel_copy_kind - Which way a copy goes. Addresses that disagree with it are -EINVAL.
 * @ACCEL_COPY_INFERRED: The direction is inferred from the addresses.
 * @ACCEL_COPY_HOST_TO_HOST: Between pointers.
 * @ACCEL_COPY_HOST_TO_DEVICE: From a pointer to a device address.
 * @ACCEL_COPY_DEVICE_TO_HOST: From a device address to a pointer.
 * @ACCEL_COPY_DEVICE_TO_DEVICE: Between device addresses, of one handle or two.
 */
enum accel_copy_kind {
	ACCEL_COPY_INFERRED = 0,
	ACCEL_COPY_HOST_TO_HOST = 1,
	ACCEL_COPY_HOST_TO_DEVICE = 2,
	ACCEL_COPY_DEVICE_TO_HOST = 3,
	ACCEL_COPY_DEVICE_TO_DEVICE = 4,
};

/**
 * accel_copy() - Copy between any two addresses.
 * @destination: The address to write.
 * @source: The address to read.
 * @size: How many bytes.
 * @kind: The direction.
 *
 * Return: 0, or -EINVAL if the two ranges overlap.
 */
int accel_copy(uint64_t destination, uint64_t source, size_t size, enum accel_copy_kind kind);

/**
 * accel_copy_async() - Put accel_copy() on a stream.
 * @destination: The address to write.
 * @source: The address to read.
 * @size: How many bytes.
 * @kind: The direction.
 * @stream: A stream of either side's handle, or NULL. It cannot be NULL if both sides are plain
 *          host pointers.
 *
 * Return: As accel_copy().
 */
int accel_copy_async(uint64_t destination, uint64_t source, size_t size, enum accel_copy_kind kind,
		     struct accel_stream *stream);

/**
 * accel_buffer_write_async() - Put accel_buffer_write() on a stream.
 * @buffer: The buffer.
 * @offset: The byte offset to start at.
 * @data: The bytes.
 * @size: The number of bytes.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_write_async(struct accel_buffer *buffer, size_t offset, const void *data,
			     size_t size, struct accel_stream *stream);

/**
 * accel_buffer_read_async() - Put accel_buffer_read() on a stream.
 * @buffer: The buffer.
 * @offset: The byte offset to start at.
 * @data: Gets the bytes.
 * @size: The number of bytes.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_read_async(struct accel_buffer *buffer, size_t offset, void *data, size_t size,
			    struct accel_stream *stream);

/**
 * accel_buffer_copy_async() - Put accel_buffer_copy() on a stream.
 * @destination: The buffer to write.
 * @destination_offset: The byte offset in @destination.
 * @source: The buffer to read.
 * @source_offset: The byte offset in @source.
 * @size: How many bytes.
 * @stream: A stream of either buffer's handle, or NULL.
 *
 * Return: As accel_buffer_copy().
 */
int accel_buffer_copy_async(struct accel_buffer *destination, size_t destination_offset,
			    struct accel_buffer *source, size_t source_offset, size_t size,
			    struct accel_stream *stream);

#define ACCEL_MAX_PATTERN_SIZE 32

/**
 * accel_fill() - Fill a device's memory with copies of a pattern.
 * @address: The device address to fill.
 * @size: How many bytes: a multiple of @pattern_size.
 * @pattern: The pattern.
 * @pattern_size: The pattern's size in bytes, from one to %ACCEL_MAX_PATTERN_SIZE.
 *
 * Return: 0 or a negative errno.
 */
int accel_fill(uint64_t address, size_t size, const void *pattern, size_t pattern_size);

/**
 * accel_fill_async() - Put accel_fill() on a stream.
 * @address: The device address to fill.
 * @size: How many bytes.
 * @pattern: The pattern, which is read before the call returns.
 * @pattern_size: The pattern's size in bytes.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_fill_async(uint64_t address, size_t size, const void *pattern, size_t pattern_size,
		     struct accel_stream *stream);

/**
 * DOC: Buffered transfers
 *
 * These functions move elements that are not in one array on the host, a chunk at a time. A fill
 * callback produces each chunk, and a push callback consumes it. Both may call the library.
 */

/* The most bytes in a chunk. */
#define ACCEL_TRANSFER_BUFFER_SIZE ((size_t)1 << 20)
#define ACCEL_TRANSFER_STOP 1

/**
 * typedef accel_transfer_fn - Fills or pushes a chunk.
 * @offset: How many elements came before this chunk.
 * @chunk: The chunk's elements.
 * @count: The number of elements in the chunk.
 * @context: The pointer that was passed with the callback.
 *
 * Return: 0 to go on, %ACCEL_TRANSFER_STOP to make this chunk the last, or a negative errno for the
 * transfer to fail with.
 */
typedef int (*accel_transfer_fn)(size_t offset, void *chunk, size_t count, void *context);

/**
 * accel_transfer_to_device() - Copy a callback's output to a device address.
 * @destination: The address.
 * @count: How many elements.
 * @element_size: The bytes in an element, up to %ACCEL_TRANSFER_BUFFER_SIZE.
 * @fill: The callback.
 * @context: Passed to the callback.
 *
 * Return: 0 or a negative errno.
 */
int accel_transfer_to_device(uint64_t destination, size_t count, size_t element_size,
			     accel_transfer_fn fill, void *context);

/**
 * accel_transfer_to_host() - Pass the data at a device address to a callback.
 * @source: The address.
 * @count: How many elements.
 * @element_size: The bytes in an element, up to %ACCEL_TRANSFER_BUFFER_SIZE.
 * @push: The callback.
 * @context: Passed to the callback.
 *
 * Return: 0 or a negative errno.
 */
int accel_transfer_to_host(uint64_t source, size_t count, size_t element_size,
			   accel_transfer_fn push, void *context);

/**
 * accel_transfer() - Pass one callback's output to another.
 * @count: How many elements.
 * @element_size: The bytes in an element, up to %ACCEL_TRANSFER_BUFFER_SIZE.
 * @fill: The callback that produces the elements.
 * @push: The callback that consumes them.
 * @context: Passed to both callbacks.
 *
 * Return: 0 or a negative errno.
 */
int accel_transfer(size_t count, size_t element_size, accel_transfer_fn fill,
		   accel_transfer_fn push, void *context);
