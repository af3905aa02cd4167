/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_COMPAT_H
#define RVACCEL_COMPAT_H

/* Everything that differs between the kernels that the driver builds for. */

#include <drm/drm_buddy.h>

/* The buddy allocator left DRM, and changed its prefix, part of the way through 6.12.y. */
#ifndef GPU_BUDDY_RANGE_ALLOCATION
#define gpu_buddy drm_buddy
#define gpu_buddy_alloc_blocks drm_buddy_alloc_blocks
#define gpu_buddy_block drm_buddy_block
#define gpu_buddy_block_offset drm_buddy_block_offset
#define gpu_buddy_block_size drm_buddy_block_size
#define gpu_buddy_fini drm_buddy_fini
#define gpu_buddy_free_list drm_buddy_free_list
#define gpu_buddy_init drm_buddy_init
#endif

#endif
