/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SYNCOBJ_H
#define RVACCEL_SYNCOBJ_H

#include "rvaccel_drm.h"

struct dma_fence;
struct drm_file;
struct rvaccel_out_sync;

/**
 * struct rvaccel_in_fences - What a submit waits for.
 * @items: The fences that had not yet succeeded. None is a container.
 * @count: How many there are.
 */
struct rvaccel_in_fences {
	struct dma_fence **items;
	u32 count;
};

/**
 * struct rvaccel_out_syncs - The syncobjs that a submit gives its fence to.
 * @items: Each syncobj, with the chain link that it will need.
 * @count: How many there are.
 */
struct rvaccel_out_syncs {
	struct rvaccel_out_sync *items;
	u32 count;
};

int rvaccel_in_fences_get(struct rvaccel_in_fences *fences, struct drm_file *drm_file,
			  const struct drm_rvaccel_array *syncobjs);
void rvaccel_in_fences_put(struct rvaccel_in_fences *fences);

int rvaccel_out_syncs_get(struct rvaccel_out_syncs *out_syncs, struct drm_file *drm_file,
			  const struct drm_rvaccel_array *syncobjs);
void rvaccel_out_syncs_set(struct rvaccel_out_syncs *out_syncs, struct dma_fence *fence);
void rvaccel_out_syncs_put(struct rvaccel_out_syncs *out_syncs);

#endif
