/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_HOST_H
#define RVACCEL_HOST_H

#include <linux/list.h>
#include <linux/mutex.h>

#include <drm/ttm/ttm_resource.h>

struct rvaccel_device;
struct ttm_operation_ctx;
struct ttm_tt;

/**
 * struct rvaccel_host - The host's memory that a device's buffers hold.
 * @manager: TTM's view of it.
 * @populated: Each &struct ttm_tt that has memory.
 */
struct rvaccel_host {
	struct ttm_resource_manager manager;
	/** @lock: Guards @populated, and the memory of those on it. */
	struct mutex lock;
	struct list_head populated;
};

int rvaccel_host_init(struct rvaccel_device *rdev);
void rvaccel_host_unplug(struct rvaccel_device *rdev);

struct ttm_tt *rvaccel_host_tt_create(struct ttm_buffer_object *bo, u32 page_flags);
void rvaccel_host_tt_destroy(struct ttm_device *ttm, struct ttm_tt *tt);
int rvaccel_host_tt_populate(struct ttm_device *ttm, struct ttm_tt *tt,
			     struct ttm_operation_ctx *ctx);
void rvaccel_host_tt_unpopulate(struct ttm_device *ttm, struct ttm_tt *tt);

u64 rvaccel_host_locate(const dma_addr_t *pages, u64 offset, u64 limit, u64 *contiguous);
void *rvaccel_host_cpu_address(struct ttm_tt *tt);

#endif
