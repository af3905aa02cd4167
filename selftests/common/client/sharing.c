// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/ioctl.h>

#include "sharing.h"
#include "system.h"

#define CALL(fd, request, args) MUST(or_errno(ioctl(fd, request, args)))

uint32_t syncobj_create(struct client *client, uint32_t flags)
{
	struct drm_syncobj_create args = { .flags = flags };

	CALL(client->fd, DRM_IOCTL_SYNCOBJ_CREATE, &args);
	return args.handle;
}

int syncobj_to_sync_file(struct client *client, struct drm_rvaccel_syncobj syncobj)
{
	struct drm_syncobj_transfer transfer = {
		.src_handle = syncobj.handle,
		.src_point = syncobj.point,
		.dst_handle = syncobj_create(client, 0),
	};
	struct drm_syncobj_handle args = {
		.handle = transfer.dst_handle,
		.flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE,
	};

	CALL(client->fd, DRM_IOCTL_SYNCOBJ_TRANSFER, &transfer);
	CALL(client->fd, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &args);
	return args.fd;
}

struct foreign_fence foreign_fence_create(struct client *client)
{
	struct foreign_fence fence = { vgem_fence_create(),
				       { .handle = syncobj_create(client, 0) } };
	struct drm_syncobj_handle args = {
		.handle = fence.syncobj.handle,
		.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE,
		.fd = fence.vgem.sync_file,
	};

	CALL(client->fd, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &args);
	return fence;
}

int bo_export_as(struct client *client, uint32_t handle, uint32_t flags)
{
	struct drm_prime_handle args = { .handle = handle, .flags = flags };

	return client_ioctl(client, DRM_IOCTL_PRIME_HANDLE_TO_FD, &args) ?: args.fd;
}

int bo_export(struct client *client, uint32_t handle)
{
	return bo_export_as(client, handle, DRM_RDWR);
}

int bo_import(struct client *client, int dma_buf)
{
	struct drm_prime_handle args = { .fd = dma_buf };

	return client_ioctl(client, DRM_IOCTL_PRIME_FD_TO_HANDLE, &args) ?: (int)args.handle;
}

struct buffer buffer_import(struct client *client, int dma_buf, uint64_t size)
{
	return buffer_wrap(client, MUST(bo_import(client, dma_buf)), size);
}
