// SPDX-License-Identifier: MIT
/* Buffers and fences as file descriptors. A syncobj has a handle only for the length of a call. */
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "buffer.h"
#include "deadline.h"
#include "stream.h"
#include "sync_file.h"
#include "trace/trace.h"

static int check_sharing(struct accel_device *device, uint32_t flags)
{
	struct drm_get_cap capability = { .capability = DRM_CAP_PRIME };
	int ret = device_ioctl(device, DRM_IOCTL_GET_CAP, &capability);

	if (ret == -EOPNOTSUPP)
		return fail(
			EOPNOTSUPP,
			"this backend cannot share buffers or fences: that needs the kernel driver");
	if (ret)
		return device_fail(device, ret, "share buffers or fences");
	return flags ? fail(EINVAL, "the flags %#x are unknown", flags) : 0;
}

/* For an ioctl that takes nothing else that could be wrong. */
static int fail_import(struct accel_device *device, int result, int fd, const char *kind)
{
	if (result == -EINVAL || result == -EBADF)
		return fail(EBADF, "file descriptor %d is not a %s", fd, kind);
	return device_fail(device, result, "import the file descriptor");
}

static int fail_bounce(void)
{
	return fail(EOPNOTSUPP,
		    "the memory cannot be shared, since the device cannot reach it directly");
}

int accel_buffer_export(struct accel_buffer *buffer, uint32_t flags, int *fd)
{
	TRACE_CALL(accel_buffer_export, buffer, flags, fd);
	const bool writable = !(flags & ACCEL_EXPORT_READ_ONLY);
	struct drm_prime_handle args = { .flags = DRM_CLOEXEC | (writable ? DRM_RDWR : 0) };
	int ret;

	if (!fd)
		return fail_null(fd);
	*fd = -1;
	ret = object_check(buffer) ?:
				     check_sharing(buffer->device, flags & ~ACCEL_EXPORT_READ_ONLY);
	if (ret)
		return ret;
	if (buffer->kind != ACCEL_MEM_HOST)
		return fail(EOPNOTSUPP, "only a buffer in host memory can be exported");

	args.handle = buffer->memory.handle;
	ret = device_ioctl(buffer->device, DRM_IOCTL_PRIME_HANDLE_TO_FD, &args);
	if (ret == -EACCES)
		return fail(
			EACCES,
			"the buffer is read-only, so exporting it needs ACCEL_EXPORT_READ_ONLY");
	if (ret == -EOPNOTSUPP && !writable && buffer->imported)
		return fail(EOPNOTSUPP,
			    "the buffer is an import, and only its exporter can make it read-only");
	if (ret == -EOPNOTSUPP)
		return fail_bounce();
	if (ret)
		return device_fail(buffer->device, ret, "export the buffer");
	*fd = args.fd;
	return 0;
}

/* Needs the device's lock. Fails only for a buffer that is being freed. */
static bool try_retain(struct accel_buffer *buffer)
{
	size_t references = buffer->references;

	while (references &&
	       !atomic_compare_exchange_weak(&buffer->references, &references, references + 1))
		;
	return references;
}

/* The driver gives the same memory the same handle, so *known gets any buffer that has it. */
static int open_dma_buf(struct accel_device *device, struct drm_prime_handle *args,
			struct accel_buffer **known)
{
	bool dying;
	int ret;

	do {
		device_lock(device);
		ret = device_ioctl(device, DRM_IOCTL_PRIME_FD_TO_HANDLE, args);
		LIST_FOREACH(*known, &device->buffers, link) {
			if (!ret && (*known)->memory.handle == args->handle)
				break;
		}
		dying = *known && !try_retain(*known);
		device_unlock(device);
	} while (dying && !sched_yield());

	if (ret == -EOPNOTSUPP)
		return fail_bounce();
	if (ret == -EACCES)
		return fail(EACCES, "the dma-buf of file descriptor %d is write-only", args->fd);
	return ret ? fail_import(device, ret, args->fd, "dma-buf") : 0;
}

static int adopt(struct memory *memory, struct accel_device *device, uint32_t handle, uint64_t size,
		 bool read_only)
{
	int ret;

	*memory = (struct memory){
		.device = device,
		.handle = handle,
		.kind = ACCEL_MEM_HOST,
		.read_only = read_only,
		.range = { 0, size, device, memory },
		.segments = &memory->whole,
		.segment_count = 1,
		.whole = { 0, size, RVACCEL_ACCESS_READ | (read_only ? 0 : RVACCEL_ACCESS_WRITE) },
	};
	ret = memory_bind(memory, &address_space, 0);
	if (ret)
		memory_free_unused(memory);
	return ret;
}

static int import(struct accel_device *device, int fd, struct accel_buffer **buffer)
{
	struct drm_prime_handle args = { .fd = fd };
	struct accel_buffer *created = calloc(1, sizeof(*created));
	int ret = created ? open_dma_buf(device, &args, buffer) : fail_memory();

	if (ret || *buffer) {
		free(created);
		return ret;
	}
	created->device = device;
	created->kind = ACCEL_MEM_HOST;
	created->imported = true;
	created->type = ACCEL_TYPE_U8;
	created->rank = 1;
	/* This is how a dma-buf tells its size. It has no position to move. */
	created->size = created->shape[0] = lseek(fd, 0, SEEK_END);
	ret = adopt(&created->memory, device, args.handle, created->size,
		    (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY);
	if (ret) {
		free(created);
		return ret;
	}
	buffer_publish(created);
	*buffer = created;
	return 0;
}

int accel_buffer_import(struct accel_device *device, int fd, uint32_t flags,
			struct accel_buffer **buffer)
{
	TRACE_CALL(accel_buffer_import, device, fd, flags, buffer);
	int ret;

	if (!buffer)
		return fail_null(buffer);
	*buffer = NULL;
	ret = device_check(device) ?: check_sharing(device, flags);
	if (ret)
		return ret;
	pthread_mutex_lock(&device->import_lock);
	ret = import(device, fd, buffer);
	pthread_mutex_unlock(&device->import_lock);
	return ret;
}

static int syncobj_create(struct accel_device *device, uint32_t *handle)
{
	struct drm_syncobj_create args = { 0 };
	int ret = check_sharing(device, 0);

	if (ret)
		return ret;
	ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_CREATE, &args);
	*handle = args.handle;
	return ret ? device_fail(device, ret, "create a syncobj") : 0;
}

static int syncobj_open(struct accel_device *device, int fd, uint32_t *handle)
{
	struct drm_syncobj_handle args = { .fd = fd };
	int ret = check_sharing(device, 0);

	if (ret)
		return ret;
	ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &args);
	*handle = args.handle;
	return ret ? fail_import(device, ret, fd, "syncobj") : 0;
}

static void syncobj_close(struct accel_device *device, uint32_t handle)
{
	device_ioctl(device, DRM_IOCTL_SYNCOBJ_DESTROY,
		     &(struct drm_syncobj_destroy){ .handle = handle });
}

static int syncobj_export(struct accel_device *device, uint32_t handle, uint32_t flags, int *fd)
{
	struct drm_syncobj_handle args = { .handle = handle, .flags = flags };
	int ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &args);

	if (ret)
		return device_fail(device, ret, "make a file descriptor");
	*fd = args.fd;
	return 0;
}

/* Syncobjs go on a stream with an operation that does nothing else. */
static int submit_syncobjs(struct accel_stream *stream, struct drm_rvaccel_queue_submit args)
{
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_NOP);
	int ret = stream_begin(stream);

	if (ret)
		return ret;
	ret = stream_submit_with(stream, &op, args);
	stream_end(stream);
	if (ret == -E2BIG)
		return fail(E2BIG,
			    "a stream cannot wait for more than %d unfinished fences at once",
			    DRM_RVACCEL_MAX_ARRAY_COUNT);
	return ret ? device_fail(stream->device, ret, "add a fence to the stream") : 0;
}

static int stream_await(struct accel_stream *stream, struct drm_rvaccel_syncobj syncobj)
{
	int ret = submit_syncobjs(stream, (struct drm_rvaccel_queue_submit){
						  .wait_syncobjs = DRM_ARRAY(&syncobj, 1) });

	if (ret == -EINVAL)
		return fail(EBUSY, "the syncobj has no fence yet for point %" PRIu64,
			    (uint64_t)syncobj.point);
	return ret;
}

static int stream_signal(struct accel_stream *stream, struct drm_rvaccel_syncobj syncobj)
{
	if (!(stream->options.flags & ACCEL_STREAM_FENCED))
		return fail(EINVAL, "only a stream with ACCEL_STREAM_FENCED can give a fence");
	return submit_syncobjs(stream, (struct drm_rvaccel_queue_submit){
					       .signal_syncobjs = DRM_ARRAY(&syncobj, 1) });
}

int accel_stream_export_sync_file(struct accel_stream *stream, int *fd)
{
	TRACE_CALL(accel_stream_export_sync_file, stream, fd);
	struct drm_rvaccel_syncobj syncobj = { 0 };
	int ret;

	if (!fd)
		return fail_null(fd);
	*fd = -1;
	ret = object_check(stream) ?: syncobj_create(stream->device, &syncobj.handle);
	if (ret)
		return ret;
	ret = stream_signal(stream, syncobj);
	if (!ret)
		ret = syncobj_export(stream->device, syncobj.handle,
				     DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE, fd);
	syncobj_close(stream->device, syncobj.handle);
	return ret;
}

int accel_stream_wait_sync_file(struct accel_stream *stream, int fd)
{
	TRACE_CALL(accel_stream_wait_sync_file, stream, fd);
	struct drm_syncobj_handle args = { .flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE,
					   .fd = fd };
	int ret = object_check(stream) ?: syncobj_create(stream->device, &args.handle);

	if (ret)
		return ret;
	ret = device_ioctl(stream->device, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &args);
	if (ret)
		ret = fail_import(stream->device, ret, fd, "sync file");
	else
		ret = stream_await(stream, (struct drm_rvaccel_syncobj){ .handle = args.handle });
	syncobj_close(stream->device, args.handle);
	return ret;
}

int accel_stream_signal_syncobj(struct accel_stream *stream, int fd, uint64_t point)
{
	TRACE_CALL(accel_stream_signal_syncobj, stream, fd, point);
	struct drm_rvaccel_syncobj syncobj = { .point = point };
	int ret = object_check(stream) ?: syncobj_open(stream->device, fd, &syncobj.handle);

	if (ret)
		return ret;
	ret = stream_signal(stream, syncobj);
	syncobj_close(stream->device, syncobj.handle);
	return ret;
}

int accel_stream_wait_syncobj(struct accel_stream *stream, int fd, uint64_t point)
{
	TRACE_CALL(accel_stream_wait_syncobj, stream, fd, point);
	struct drm_rvaccel_syncobj syncobj = { .point = point };
	int ret = object_check(stream) ?: syncobj_open(stream->device, fd, &syncobj.handle);

	if (ret)
		return ret;
	ret = stream_await(stream, syncobj);
	syncobj_close(stream->device, syncobj.handle);
	return ret;
}

int accel_syncobj_create(struct accel_device *device, int *fd)
{
	uint32_t handle;
	int ret;

	if (!fd)
		return fail_null(fd);
	*fd = -1;
	ret = device_check(device) ?: syncobj_create(device, &handle);
	if (ret)
		return ret;
	ret = syncobj_export(device, handle, 0, fd);
	syncobj_close(device, handle);
	return ret;
}

int accel_syncobj_signal(struct accel_device *device, int fd, uint64_t point)
{
	TRACE_CALL(accel_syncobj_signal, device, fd, point);
	uint32_t handle;
	struct drm_syncobj_timeline_array timeline = {
		.handles = (uintptr_t)&handle,
		.points = (uintptr_t)&point,
		.count_handles = 1,
	};
	struct drm_syncobj_array binary = { .handles = (uintptr_t)&handle, .count_handles = 1 };
	int ret = device_check(device) ?: syncobj_open(device, fd, &handle);

	if (ret)
		return ret;
	if (point)
		ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, &timeline);
	else
		ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_SIGNAL, &binary);
	syncobj_close(device, handle);
	return ret ? device_fail(device, ret, "signal the syncobj") : 0;
}

static int syncobj_wait(struct accel_device *device, uint32_t handle, uint64_t point,
			uint32_t flags, int64_t deadline)
{
	struct drm_syncobj_timeline_wait args = {
		.handles = (uintptr_t)&handle,
		.points = (uintptr_t)&point,
		.timeout_nsec = deadline,
		.count_handles = 1,
		.flags = flags,
	};
	int ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &args);

	return ret && ret != -ETIME ? device_fail(device, ret, "wait for the syncobj") : ret;
}

/* Waits for a binary syncobj that has a fence, and returns how its work ended. */
static int await_result(struct accel_device *device, uint32_t handle, int64_t deadline)
{
	int whole = -1, pending = -1;
	int ret = syncobj_export(device, handle, DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE,
				 &whole);

	if (ret)
		return ret;
	ret = sync_file_keep_pending(whole, &pending);
	if (!ret) {
		ret = syncobj_wait(device, handle, 0, 0, deadline) ?: sync_file_result(whole);
		if (!ret)
			ret = sync_file_result(pending);
		close(pending);
	}
	close(whole);
	return ret;
}

/* The fence is taken before it signals, since a timeline may drop it afterwards. */
static int await_point(struct accel_device *device, uint32_t handle, uint64_t point,
		       int64_t deadline)
{
	struct drm_syncobj_transfer transfer = { .src_handle = handle, .src_point = point };
	int ret = syncobj_wait(device, handle, point,
			       DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT |
				       DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE,
			       deadline);

	if (!ret)
		ret = syncobj_create(device, &transfer.dst_handle);
	if (ret)
		return ret;
	ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_TRANSFER, &transfer);
	ret = ret ? device_fail(device, ret, "take the syncobj's fence") :
		    await_result(device, transfer.dst_handle, deadline);
	syncobj_close(device, transfer.dst_handle);
	return ret;
}

int accel_syncobj_wait(struct accel_device *device, int fd, uint64_t point, int64_t timeout)
{
	TRACE_CALL(accel_syncobj_wait, device, fd, point, timeout);
	uint32_t handle;
	int64_t deadline;
	int ret = device_check(device) ?: deadline_from_timeout(timeout, &deadline);

	if (!ret)
		ret = syncobj_open(device, fd, &handle);
	if (ret)
		return ret;
	ret = await_point(device, handle, point, deadline);
	syncobj_close(device, handle);
	if (ret == -ETIME)
		return fail(ETIMEDOUT, "timed out: the syncobj has not reached point %" PRIu64,
			    point);
	return ret;
}

int accel_syncobj_get_point(struct accel_device *device, int fd, uint64_t *point)
{
	uint32_t handle;
	struct drm_syncobj_timeline_array args = {
		.handles = (uintptr_t)&handle,
		.points = (uintptr_t)point,
		.count_handles = 1,
	};
	int ret;

	if (!point)
		return fail_null(point);
	ret = device_check(device) ?: syncobj_open(device, fd, &handle);
	if (ret)
		return ret;
	ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_QUERY, &args);
	syncobj_close(device, handle);
	return ret ? device_fail(device, ret, "query the syncobj") : 0;
}
