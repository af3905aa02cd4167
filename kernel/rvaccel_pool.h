/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_POOL_H
#define RVACCEL_POOL_H

#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/xarray.h>

#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_resource.h>

#include "rvaccel_compat.h"
#include "rvaccel_hw.h"

#define RVACCEL_PL_SRAM TTM_PL_PRIV

/* How much the kernel maps at a time. With KASAN, a mapping costs an eighth of its size. */
#define RVACCEL_POOL_CHUNK SZ_2M

struct rvaccel_device;

/**
 * struct rvaccel_pool_kind - What sets DRAM and SRAM apart.
 * @mem_type: TTM's number for it.
 * @bar: Where the CPU reaches it.
 * @target: Its name in page tables.
 * @discard: The command that zeroes a range of it.
 */
struct rvaccel_pool_kind {
	u32 mem_type;
	int bar;
	enum rvaccel_target target;
	enum rvaccel_command_opcode discard;
};

/**
 * struct rvaccel_pool - The device's DRAM, or its SRAM. Whatever is free holds zeroes.
 * @kind: Which.
 * @manager: TTM's view of it.
 * @buddy: The allocator.
 * @resources: What it has allocated.
 * @cached_chunks: The kernel's mapping of each chunk that userspace has touched, by its number.
 * @backup: While the device is asleep, a copy of each page that is not all zeroes.
 * @window: Meanwhile, the kernel's mapping of a chunk if it needs one.
 * @window_start: Where that chunk starts.
 */
struct rvaccel_pool {
	const struct rvaccel_pool_kind *kind;
	struct ttm_resource_manager manager;
	/** @lock: Guards @buddy and @resources. */
	struct mutex lock;
	struct gpu_buddy buddy;
	struct list_head resources;
	struct xarray cached_chunks;
	struct xarray backup;
	void *window;
	u64 window_start;
};

typedef int rvaccel_extent_visit_t(struct rvaccel_pool *pool, u64 address, u64 size);

int rvaccel_pools_init(struct rvaccel_device *rdev);
struct rvaccel_pool *rvaccel_pool_of(struct ttm_device *ttm, struct ttm_resource *resource);
u64 rvaccel_pool_available(struct rvaccel_pool *pool);
u64 rvaccel_pool_locate(struct ttm_resource *resource, u64 offset, u64 *contiguous);
void *rvaccel_pool_map_chunk(struct rvaccel_pool *pool, u64 start);
int rvaccel_pool_make_cacheable(struct rvaccel_pool *pool, struct ttm_resource *resource,
				u64 offset, u64 size);
int rvaccel_pool_visit_extents(struct rvaccel_pool *pool, rvaccel_extent_visit_t *visit);

#endif
