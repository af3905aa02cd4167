/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_COMPAT_H
#define RVACCEL_COMPAT_H

/* Everything that differs between the kernels that the driver builds for. */

#include <drm/drm_buddy.h>
#include <drm/drm_file.h>
#include <drm/gpu_scheduler.h>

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

/* Kbuild finds out which of two changes to the scheduler in 6.12.y this kernel has. */

/* The job takes one credit. */
static inline int rvaccel_compat_job_init(struct drm_sched_job *job,
					  struct drm_sched_entity *entity, struct drm_file *owner)
{
#ifdef RVACCEL_SCHED_HAS_CLIENT_ID
	return drm_sched_job_init(job, entity, 1, owner, owner->client_id);
#else
	return drm_sched_job_init(job, entity, 1, owner);
#endif
}

/* The scheduler has one priority and one credit. */
static inline int rvaccel_compat_sched_init(struct drm_gpu_scheduler *sched,
					    const struct drm_sched_backend_ops *ops,
					    struct workqueue_struct *workqueue, long timeout,
					    const char *name, struct device *dev)
{
#ifdef RVACCEL_SCHED_HAS_INIT_ARGS
	const struct drm_sched_init_args args = {
		.ops = ops,
		.submit_wq = workqueue,
		.timeout_wq = workqueue,
		.num_rqs = 1,
		.credit_limit = 1,
		.timeout = timeout,
		.name = name,
		.dev = dev,
	};

	return drm_sched_init(sched, &args);
#else
	return drm_sched_init(sched, ops, workqueue, 1, 1, 0, timeout, workqueue, NULL, name, dev);
#endif
}

#endif
