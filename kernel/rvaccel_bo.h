/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_BO_H
#define RVACCEL_BO_H

#include <drm/ttm/ttm_bo.h>

#include "rvaccel_hw.h"
#include "rvaccel_usage.h"

struct rvaccel_device;
struct rvaccel_file;

/* Host memory in one piece, both on the bus and for the kernel. */
#define RVACCEL_BO_CONTIGUOUS BIT(0)

/**
 * struct rvaccel_bo - A buffer. It stays where it was created.
 * @base: Its TTM and GEM objects.
 * @flags: %RVACCEL_BO_CONTIGUOUS.
 * @creator: The usage that it counts towards, or NULL for a buffer of the driver's own.
 * @placement: The placement that userspace asked for. Valid only with @creator.
 * @unplugged_page: If set, the buffer is read-only to userspace, and after removal all its pages
 *                  map to this page.
 * @export_resv: Holds other drivers' fences, for all the dma-bufs that it is exported as.
 */
struct rvaccel_bo {
	struct ttm_buffer_object base;
	u32 flags;
	struct rvaccel_usage *creator;
	enum drm_rvaccel_placement placement;
	struct page *unplugged_page;
	struct dma_resv export_resv;
};

static inline struct rvaccel_bo *to_rvaccel_bo(struct drm_gem_object *gem)
{
	return container_of(gem, struct rvaccel_bo, base.base);
}

/**
 * struct rvaccel_kernel_bo - Memory that the driver, the device and one file all use.
 * @bo: A buffer without a handle. Mappings keep it alive, so they never reach reused memory.
 * @cpu: The kernel's address for it.
 * @bus: The device's address for it.
 * @mmap_offset: Where the file can map it.
 */
struct rvaccel_kernel_bo {
	struct rvaccel_bo *bo;
	void *cpu;
	dma_addr_t bus;
	u64 mmap_offset;
};

int rvaccel_bo_init(struct rvaccel_device *rdev);
u64 rvaccel_bo_pte(struct drm_gem_object *gem, u64 offset, u64 limit, u32 access, u64 *contiguous);

int rvaccel_kernel_bo_init(struct rvaccel_kernel_bo *kbo, struct drm_file *drm_file, size_t size,
			   struct page *unplugged_page);
void rvaccel_kernel_bo_fini(struct rvaccel_kernel_bo *kbo, struct drm_file *drm_file);

int rvaccel_bo_create_ioctl(struct rvaccel_file *file, struct drm_rvaccel_bo_create *args);
int rvaccel_bo_mmap_offset_ioctl(struct rvaccel_file *file,
				 struct drm_rvaccel_bo_mmap_offset *args);

#endif
