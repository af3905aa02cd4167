// SPDX-License-Identifier: MIT
/* Exporting and importing buffers as dma-bufs. */
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "data/buffer.h"
#include "data/sharing/sharing.h"
#include "driver/hooks.h"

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
		LIST_FOREACH(*known, &device->buffers->all, link) {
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

static int import(struct accel_device *device, int fd, struct accel_buffer **buffer)
{
	struct drm_prime_handle args = { .fd = fd };
	struct accel_buffer *created;
	int ret = allocate_zeroed(created) ?: open_dma_buf(device, &args, buffer);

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
	ret = memory_import(&created->memory, device, args.handle, created->size,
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
	int ret = clear_output(buffer) ?: device_check(device) ?: check_sharing(device, flags);

	if (ret)
		return ret;
	pthread_mutex_lock(&device->buffers->import_lock);
	ret = import(device, fd, buffer);
	pthread_mutex_unlock(&device->buffers->import_lock);
	return ret;
}
