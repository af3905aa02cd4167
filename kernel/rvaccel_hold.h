/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_HOLD_H
#define RVACCEL_HOLD_H

#include "rvaccel_drm.h"

struct dma_fence;
struct rvaccel_file;
struct rvaccel_queue;
struct rvaccel_hold;

struct rvaccel_hold *rvaccel_hold_create(struct rvaccel_file *file,
					 const struct drm_rvaccel_array *syncobjs);
void rvaccel_hold_destroy(struct rvaccel_hold *hold);
struct dma_fence *rvaccel_hold_fence(struct rvaccel_hold *hold);
void rvaccel_hold_submit(struct rvaccel_hold *hold, struct rvaccel_queue *queue);

#endif
