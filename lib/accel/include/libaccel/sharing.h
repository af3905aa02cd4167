/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Sharing
 *
 * Buffers and fences pass to and from other drivers, devices and processes as file descriptors:
 * dma-bufs, sync files and syncobjs. A descriptor that a call returns is new, has FD_CLOEXEC, and
 * is the caller's to close; after a failure it is -1. A call does not keep a descriptor that it is
 * given, and the wrong kind of descriptor is -EBADF. On a backend without the kernel driver every
 * call here is -EOPNOTSUPP.
 *
 * Any stream can wait for a fence. Only a stream with %ACCEL_STREAM_FENCED can export a fence.
 */

/* Whoever has the dma-buf can read the buffer, and cannot write it. */
#define ACCEL_EXPORT_READ_ONLY (1U << 0)

/**
 * accel_buffer_export() - Get a dma-buf for a buffer in host memory.
 * @buffer: The buffer. The dma-buf has the buffer's size rounded up to whole pages, and can outlive
 *          the buffer.
 * @flags: Zero, or %ACCEL_EXPORT_READ_ONLY.
 * @fd: Gets the dma-buf.
 *
 * Return: 0; -EACCES for a writable export of a read-only buffer; or -EOPNOTSUPP for device memory,
 * for a read-only export of another device's writable memory, or where DMA goes through bounce
 * buffers.
 */
int accel_buffer_export(struct accel_buffer *buffer, uint32_t flags, int *fd);

/**
 * accel_buffer_import() - Use a dma-buf as a buffer of bytes in host memory.
 * @device: The device handle.
 * @fd: The dma-buf. Work does not wait for the fences that it carries.
 * @flags: Zero.
 * @buffer: Gets the buffer. If the handle already has that dma-buf, it is another reference to the
 *          same buffer. Either way it needs accel_buffer_free().
 *
 * A dma-buf that is open read-only gives a read-only buffer. A copy, fill or sequence into that
 * buffer is -EACCES, a kernel's store faults, and the buffer's mapping cannot be written.
 *
 * Return: 0, -EACCES for a write-only dma-buf, or -EOPNOTSUPP if the device cannot reach the memory
 * directly.
 */
int accel_buffer_import(struct accel_device *device, int fd, uint32_t flags,
			struct accel_buffer **buffer);

/**
 * accel_stream_export_sync_file() - Get a sync file for all the work that is on a stream now.
 * @stream: A fenced stream.
 * @fd: Gets the sync file. Its status is negative if the work fails.
 *
 * Return: 0, or -EINVAL if the stream is not fenced.
 */
int accel_stream_export_sync_file(struct accel_stream *stream, int *fd);

/**
 * accel_stream_wait_sync_file() - Hold a stream's later work until a sync file signals.
 * @stream: The stream. It fails with -ECANCELED if the sync file's work fails.
 * @fd: The sync file.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_wait_sync_file(struct accel_stream *stream, int fd);

/**
 * accel_stream_signal_syncobj() - Give a syncobj a fence for all the work that is on a stream now.
 * @stream: A fenced stream.
 * @fd: The syncobj.
 * @point: A point above its earlier ones, or zero for a binary syncobj.
 *
 * Return: 0, or -EINVAL if the stream is not fenced.
 */
int accel_stream_signal_syncobj(struct accel_stream *stream, int fd, uint64_t point);

/**
 * accel_stream_wait_syncobj() - Hold a stream's later work until a syncobj's fence signals.
 * @stream: The stream. It fails with -ECANCELED if the fence fails.
 * @fd: The syncobj.
 * @point: A point, or zero for a binary syncobj.
 *
 * Return: 0, or -EBUSY if nothing has given the point a fence yet.
 */
int accel_stream_wait_syncobj(struct accel_stream *stream, int fd, uint64_t point);

/**
 * accel_syncobj_create() - Create a syncobj with no fence, to use as a timeline or as binary.
 * @device: Any handle. The syncobj does not belong to it.
 * @fd: Gets the syncobj.
 *
 * Return: 0 or a negative errno.
 */
int accel_syncobj_create(struct accel_device *device, int *fd);

/**
 * accel_syncobj_signal() - Give a syncobj a fence that has signalled.
 * @device: Any handle.
 * @fd: The syncobj.
 * @point: A point above its earlier ones, or zero for a binary syncobj.
 *
 * Return: 0 or a negative errno.
 */
int accel_syncobj_signal(struct accel_device *device, int fd, uint64_t point);

/**
 * accel_syncobj_wait() - Wait until a syncobj's point has a fence and the fence has signalled.
 * @device: Any handle.
 * @fd: The syncobj.
 * @point: A point, or zero for a binary syncobj.
 * @timeout: How long to wait.
 *
 * Return: 0, -ETIMEDOUT, or -ECANCELED if the work failed. For a timeline syncobj, Linux keeps the
 * errors only of the newest point and of points that have yet to signal when the wait begins.
 */
int accel_syncobj_wait(struct accel_device *device, int fd, uint64_t point, int64_t timeout);

/**
 * accel_syncobj_get_point() - Find how far a timeline syncobj has got.
 * @device: Any handle.
 * @fd: The syncobj.
 * @point: Gets the highest point up to which every fence has signalled.
 *
 * Return: 0 or a negative errno.
 */
int accel_syncobj_get_point(struct accel_device *device, int fd, uint64_t *point);
