/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SYSMEM_H
#define RVACCEL_SYSMEM_H

#include <linux/list.h>
#include <linux/mutex.h>

#include <drm/ttm/ttm_resource.h>

struct rvaccel_device;
struct ttm_operation_ctx;
struct ttm_tt;

/**
 * struct rvaccel_sysmem - The system memory of a device's buffers.
 * @manager: TTM's view of it.
 * @populated: Each &struct ttm_tt that has memory.
 */
struct rvaccel_sysmem {
	struct ttm_resource_manager manager;
	/** @lock: Guards @populated, and the memory of its entries. */
	struct mutex lock;
	struct list_head populated;
};

int rvaccel_sysmem_init(struct rvaccel_device *rdev);
void rvaccel_sysmem_unplug(struct rvaccel_device *rdev);

struct ttm_tt *rvaccel_sysmem_tt_create(struct ttm_buffer_object *bo, u32 page_flags);
void rvaccel_sysmem_tt_destroy(struct ttm_device *ttm, struct ttm_tt *tt);
int rvaccel_sysmem_tt_populate(struct ttm_device *ttm, struct ttm_tt *tt,
			       struct ttm_operation_ctx *ctx);
void rvaccel_sysmem_tt_unpopulate(struct ttm_device *ttm, struct ttm_tt *tt);

bool rvaccel_sysmem_needs_sync(struct device *dev, dma_addr_t address);
u64 rvaccel_sysmem_locate(const dma_addr_t *pages, u64 offset, u64 limit, u64 *contiguous);
void *rvaccel_sysmem_cpu_address(struct ttm_tt *tt);

#endif
