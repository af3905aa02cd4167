/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SYNCOBJ_H
#define RVACCEL_SYNCOBJ_H

#include "rvaccel_drm.h"

struct dma_fence;
struct drm_file;
struct rvaccel_output;

/**
 * struct rvaccel_fences - What a submit waits for.
 * @items: Fences that had not succeeded when it was called. None is a container.
 * @count: How many there are.
 */
struct rvaccel_fences {
	struct dma_fence **items;
	u32 count;
};

/**
 * struct rvaccel_outputs - The syncobjs that a submit gives its fence to.
 * @items: Each, with the memory that it will need.
 * @count: How many there are.
 */
struct rvaccel_outputs {
	struct rvaccel_output *items;
	u32 count;
};

int rvaccel_fences_get(struct rvaccel_fences *fences, struct drm_file *drm_file,
		       const struct drm_rvaccel_array *syncobjs);
void rvaccel_fences_put(struct rvaccel_fences *fences);

int rvaccel_outputs_get(struct rvaccel_outputs *outputs, struct drm_file *drm_file,
			const struct drm_rvaccel_array *syncobjs);
void rvaccel_outputs_set(struct rvaccel_outputs *outputs, struct dma_fence *fence);
void rvaccel_outputs_put(struct rvaccel_outputs *outputs);

#endif
