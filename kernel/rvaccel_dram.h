/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_DRAM_H
#define RVACCEL_DRAM_H

#include <linux/mutex.h>

#include <drm/ttm/ttm_resource.h>

#include "rvaccel_compat.h"

struct rvaccel_device;

/**
 * struct rvaccel_dram - The device's memory. Whatever is free holds zeroes.
 * @manager: TTM's view of it.
 * @buddy: The allocator.
 */
struct rvaccel_dram {
	struct ttm_resource_manager manager;
	/** @lock: Guards @buddy. */
	struct mutex lock;
	struct gpu_buddy buddy;
};

int rvaccel_dram_init(struct rvaccel_device *rdev);
u64 rvaccel_dram_available(struct rvaccel_device *rdev);
u64 rvaccel_dram_locate(struct ttm_resource *resource, u64 offset, u64 *contiguous);

#endif
