/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_DEVMEM_H
#define RVACCEL_DEVMEM_H

#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/xarray.h>

#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_resource.h>

#include "rvaccel_compat.h"
#include "rvaccel_hw.h"

#define RVACCEL_PL_SRAM TTM_PL_PRIV

/* How much the kernel maps at a time. With KASAN, a mapping costs an eighth of its size in RAM. */
#define RVACCEL_DEVMEM_CHUNK SZ_2M

struct rvaccel_device;

/**
 * struct rvaccel_devmem_kind - What sets DRAM and SRAM apart.
 * @mem_type: TTM's number for it.
 * @bar: Where the CPU reaches it.
 * @target: Its name in page tables.
 * @discard: The command that zeroes a range of it.
 */
struct rvaccel_devmem_kind {
	u32 mem_type;
	int bar;
	enum rvaccel_target target;
	enum rvaccel_command_opcode discard;
};

/**
 * struct rvaccel_devmem - The device's DRAM, or its SRAM. Free memory is all zeroes.
 * @kind: Which of the two it is.
 * @manager: TTM's view of it.
 * @buddy: The allocator.
 * @resources: What it has allocated.
 * @cached_chunks: The kernel's mapping of each chunk that userspace has touched, by its number.
 * @backup: While the device is suspended, a copy of each page that is not all zeroes.
 * @window: The mapping of the chunk that is being saved or restored, or NULL.
 * @window_start: Where that chunk starts.
 */
struct rvaccel_devmem {
	const struct rvaccel_devmem_kind *kind;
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

typedef int rvaccel_extent_visit_t(struct rvaccel_devmem *devmem, u64 address, u64 size);

int rvaccel_devmem_init_all(struct rvaccel_device *rdev);
struct rvaccel_devmem *rvaccel_devmem_of(struct ttm_device *ttm, struct ttm_resource *resource);
u64 rvaccel_devmem_available(struct rvaccel_devmem *devmem);
u64 rvaccel_devmem_locate(struct ttm_resource *resource, u64 offset, u64 *contiguous);
void *rvaccel_devmem_map_chunk(struct rvaccel_devmem *devmem, u64 start);
int rvaccel_devmem_make_cacheable(struct rvaccel_devmem *devmem, struct ttm_resource *resource,
				  u64 offset, u64 size);
int rvaccel_devmem_visit_extents(struct rvaccel_devmem *devmem, rvaccel_extent_visit_t *visit);

#endif
