// SPDX-License-Identifier: MIT
/* Fences as sync files and syncobjs. A syncobj has a handle only for the length of a call. */
#include <inttypes.h>
#include <unistd.h>

#include "base/deadline.h"
#include "data/sharing/sharing.h"
#include "driver/hooks.h"
#include "work/stream.h"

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
	int ret = null_check(point) ?: device_check(device) ?: syncobj_open(device, fd, &handle);

	if (ret)
		return ret;
	ret = device_ioctl(device, DRM_IOCTL_SYNCOBJ_QUERY, &args);
	syncobj_close(device, handle);
	return ret ? device_fail(device, ret, "query the syncobj") : 0;
}
