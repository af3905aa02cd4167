/* SPDX-License-Identifier: MIT */
/* A part of <accel.h>, which is what to include. */

/**
 * DOC: Copies and fills
 *
 * An address here is a device address, which shows its handle too, or a pointer made into one by
 * ACCEL_HOST(). A pointer into a mapped buffer stands for that buffer. A device's range lies within
 * one buffer or program: it is -ENOENT if nothing is there, -ERANGE if it does not fit, and -EACCES
 * if it is read-only. Host memory that cannot be accessed is -EFAULT.
 *
 * A call that ends in _async puts the work on a stream, which may be NULL. Leave the host's memory
 * alone until the stream has done it. Where that memory cannot be pinned, and between two handles,
 * the call waits for the stream and copies before it returns. Mapped buffers need no pinning.
 */

#define ACCEL_HOST(pointer) ((uint64_t)(uintptr_t)(pointer))

/**
 * enum accel_copy_kind - Which way a copy goes. Addresses that disagree with it are -EINVAL.
 * @ACCEL_COPY_INFERRED: Whichever way the addresses show.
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
 * @destination: Where to.
 * @source: Where from.
 * @size: How many bytes.
 * @kind: Which way.
 *
 * Return: 0, or -EINVAL if the two ranges overlap.
 */
int accel_copy(uint64_t destination, uint64_t source, size_t size, enum accel_copy_kind kind);

/**
 * accel_copy_async() - Put accel_copy() on a stream.
 * @destination: Where to.
 * @source: Where from.
 * @size: How many bytes.
 * @kind: Which way.
 * @stream: A stream of either side's handle, or NULL unless both sides are plain pointers.
 *
 * Return: As accel_copy().
 */
int accel_copy_async(uint64_t destination, uint64_t source, size_t size, enum accel_copy_kind kind,
		     struct accel_stream *stream);

/**
 * accel_buffer_write_async() - Put accel_buffer_write() on a stream.
 * @buffer: The buffer.
 * @offset: Where in it.
 * @data: The bytes.
 * @size: How many.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_write_async(struct accel_buffer *buffer, size_t offset, const void *data,
			     size_t size, struct accel_stream *stream);

/**
 * accel_buffer_read_async() - Put accel_buffer_read() on a stream.
 * @buffer: The buffer.
 * @offset: Where in it.
 * @data: Gets the bytes.
 * @size: How many.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_read_async(struct accel_buffer *buffer, size_t offset, void *data, size_t size,
			    struct accel_stream *stream);

/**
 * accel_buffer_copy_async() - Put accel_buffer_copy() on a stream.
 * @destination: The buffer to write.
 * @destination_offset: Where in it.
 * @source: The buffer to read.
 * @source_offset: Where in it.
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
 * @address: Where.
 * @size: How many bytes: a multiple of @pattern_size.
 * @pattern: The pattern.
 * @pattern_size: Its bytes, from one to %ACCEL_MAX_PATTERN_SIZE.
 *
 * Return: 0 or a negative errno.
 */
int accel_fill(uint64_t address, size_t size, const void *pattern, size_t pattern_size);

/**
 * accel_fill_async() - Put accel_fill() on a stream.
 * @address: Where.
 * @size: How many bytes.
 * @pattern: The pattern, which is read before the call returns.
 * @pattern_size: Its bytes.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_fill_async(uint64_t address, size_t size, const void *pattern, size_t pattern_size,
		     struct accel_stream *stream);

/**
 * DOC: Buffered transfers
 *
 * These move elements that are not in one array on the host, a chunk at a time. A callback that
 * fills writes the chunk, and one that pushes takes it. It may call the library.
 */

/* The most bytes in a chunk. */
#define ACCEL_TRANSFER_BUFFER_SIZE ((size_t)1 << 20)
#define ACCEL_TRANSFER_STOP 1

/**
 * typedef accel_transfer_fn - Fills or pushes a chunk.
 * @offset: How many elements came before it.
 * @chunk: Its elements.
 * @count: How many there are.
 * @context: What the transfer was given.
 *
 * Return: 0 to go on, %ACCEL_TRANSFER_STOP to make this chunk the last, or a negative errno for the
 * transfer to fail with.
 */
typedef int (*accel_transfer_fn)(size_t offset, void *chunk, size_t count, void *context);

/**
 * accel_transfer_to_device() - Copy what a callback makes to a device address.
 * @destination: The address.
 * @count: How many elements.
 * @element_size: The bytes in one, up to %ACCEL_TRANSFER_BUFFER_SIZE.
 * @fill: The callback.
 * @context: For it.
 *
 * Return: 0 or a negative errno.
 */
int accel_transfer_to_device(uint64_t destination, size_t count, size_t element_size,
			     accel_transfer_fn fill, void *context);

/**
 * accel_transfer_to_host() - Give a callback what is at a device address.
 * @source: The address.
 * @count: How many elements.
 * @element_size: The bytes in one, up to %ACCEL_TRANSFER_BUFFER_SIZE.
 * @push: The callback.
 * @context: For it.
 *
 * Return: 0 or a negative errno.
 */
int accel_transfer_to_host(uint64_t source, size_t count, size_t element_size,
			   accel_transfer_fn push, void *context);

/**
 * accel_transfer() - Give one callback what another makes.
 * @count: How many elements.
 * @element_size: The bytes in one, up to %ACCEL_TRANSFER_BUFFER_SIZE.
 * @fill: The callback that makes them.
 * @push: The one that takes them.
 * @context: For both.
 *
 * Return: 0 or a negative errno.
 */
int accel_transfer(size_t count, size_t element_size, accel_transfer_fn fill,
		   accel_transfer_fn push, void *context);
