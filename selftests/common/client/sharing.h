/* SPDX-License-Identifier: MIT */
/* The driver's side of syncobjs, sync files and dma-bufs. */
#ifndef SHARING_H
#define SHARING_H

#include "client.h"
#include "other_drivers.h"

/* A fence of vgem's in a syncobj. */
struct foreign_fence {
	struct vgem_fence vgem;
	struct drm_rvaccel_syncobj syncobj;
};

uint32_t syncobj_create(struct client *client, uint32_t flags);
int syncobj_to_sync_file(struct client *client, struct drm_rvaccel_syncobj syncobj);

struct foreign_fence foreign_fence_create(struct client *client);

/* Both return a dma-buf or a negative errno. The second's is writable. */
int bo_export_as(struct client *client, uint32_t handle, uint32_t flags);
int bo_export(struct client *client, uint32_t handle);
/* Returns a handle or a negative errno. */
int bo_import(struct client *client, int dma_buf);
struct buffer buffer_import(struct client *client, int dma_buf, uint64_t size);

#endif
