/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_FENCE_WAIT_H
#define RVACCEL_FENCE_WAIT_H

#include "rvaccel_drm.h"

struct dma_fence;
struct rvaccel_file;
struct rvaccel_queue;
struct rvaccel_fence_wait;

struct rvaccel_fence_wait *rvaccel_fence_wait_create(struct rvaccel_file *file,
						     const struct drm_rvaccel_array *syncobjs);
void rvaccel_fence_wait_destroy(struct rvaccel_fence_wait *wait);
struct dma_fence *rvaccel_fence_wait_fence(struct rvaccel_fence_wait *wait);
void rvaccel_fence_wait_submit(struct rvaccel_fence_wait *wait, struct rvaccel_queue *queue);

#endif
