/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_USAGE_H
#define RVACCEL_USAGE_H

#include <linux/kref.h>

#include "shared/rvaccel_args.h"

struct drm_file;
struct drm_gem_object;
struct drm_printer;
struct rvaccel_bo;
struct rvaccel_queue;

/**
 * struct rvaccel_engine_time - Time that the device has spent on some work.
 * @core_ns: Running kernels, added up over the cores.
 * @dma_ns: Copying.
 */
struct rvaccel_engine_time {
	u64 core_ns;
	u64 dma_ns;
};

/**
 * struct rvaccel_usage - What a file has used.
 * @ref: Held by the file and by each buffer that it created, since buffers can outlive the file.
 * @bytes: The sizes of those buffers, by &enum drm_rvaccel_placement.
 * @busy: The time of every queue that it has had, under the lock of &rvaccel_queues.handles.
 */
struct rvaccel_usage {
	struct kref ref;
	atomic64_t bytes[RVACCEL_PLACEMENT_COUNT];
	struct rvaccel_engine_time busy;
};

/**
 * struct rvaccel_unbinds - A device's unfinished unbinds, for one placement.
 * @count: How many there are.
 * @size: Their bytes.
 */
struct rvaccel_unbinds {
	atomic64_t count;
	atomic64_t size;
};

struct rvaccel_usage *rvaccel_usage_create(void);
void rvaccel_usage_put(struct rvaccel_usage *usage);

void rvaccel_usage_charge(struct rvaccel_usage *usage, struct rvaccel_bo *bo);
void rvaccel_usage_uncharge(struct rvaccel_bo *bo);
void rvaccel_usage_collect(struct rvaccel_queue *queue);

enum drm_rvaccel_placement rvaccel_usage_placement(struct drm_gem_object *gem);
const char *rvaccel_usage_region(struct drm_gem_object *gem);
void rvaccel_usage_show(struct drm_printer *printer, struct drm_file *drm_file);

#endif
