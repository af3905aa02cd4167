/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_PRIME_H
#define RVACCEL_PRIME_H

#include <linux/types.h>

struct dma_buf;
struct drm_device;
struct drm_file;
struct drm_gem_object;
struct rvaccel_device;

struct dma_buf *rvaccel_prime_export(struct drm_gem_object *gem, int flags);
struct sg_table *rvaccel_prime_get_sg_table(struct drm_gem_object *gem);

struct drm_gem_object *rvaccel_prime_import(struct drm_device *drm, struct dma_buf *dma_buf);
const dma_addr_t *rvaccel_prime_imported_pages(struct drm_gem_object *gem);
bool rvaccel_prime_is_writable(struct drm_gem_object *gem);
void rvaccel_prime_unplug(struct rvaccel_device *rdev);

int rvaccel_prime_handle_to_fd(struct drm_device *drm, struct drm_file *drm_file, u32 handle,
			       u32 flags, int *fd);
int rvaccel_prime_fd_to_handle(struct drm_device *drm, struct drm_file *drm_file, int fd,
			       u32 *handle);

#endif
