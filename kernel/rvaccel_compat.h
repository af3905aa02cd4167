/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_COMPAT_H
#define RVACCEL_COMPAT_H

/*
 * Everything that differs between the kernels that the driver builds for. The other files use the
 * newest kernel's interfaces, and this one gives them to older kernels. Stable kernels backport
 * such changes, so a version number does not tell what a kernel has.
 */

#include <linux/dma-fence.h>
#include <linux/module.h>
#include <linux/workqueue.h>

#include <drm/drm_buddy.h>
#include <drm/drm_drv.h>
#include <drm/drm_gpuvm.h>
#include <drm/gpu_scheduler.h>
#include <drm/ttm/ttm_bo.h>
#include <drm/ttm/ttm_device.h>

#ifdef RVACCEL_PROBING

/*
 * Kbuild compiles this part first. An error in a probe mentions the name that #line gives it, and
 * Kbuild then defines that name for the other part.
 */
#line 1 "RVACCEL_LACKS_DMA_FENCE_INIT64"
static_assert(sizeof(typeof(dma_fence_init64) *));
#line 1 "RVACCEL_LACKS_DRIVER_GEM_GPUVA"
static_assert(DRIVER_GEM_GPUVA);
#line 1 "RVACCEL_LACKS_GPUVM_BO_OBTAIN_LOCKED"
static_assert(sizeof(typeof(drm_gpuvm_bo_obtain_locked) *));
#line 1 "RVACCEL_LACKS_SCHED_CLIENT_ID"
static_assert(sizeof(drm_sched_job_init(NULL, NULL, 1, NULL, 0)));
#line 1 "RVACCEL_LACKS_SCHED_INIT_ARGS"
static_assert(sizeof(struct drm_sched_init_args));
#line 1 "RVACCEL_LACKS_SCHED_START_ERROR"
static_assert(sizeof(drm_sched_start(NULL, 0), 0));
#line 1 "RVACCEL_LACKS_SCHED_STAT_RESET"
static_assert(DRM_GPU_SCHED_STAT_RESET);
#line 1 "RVACCEL_LACKS_SYSTEM_DFL_WQ"
static_assert(sizeof(system_dfl_wq));
#line 1 "RVACCEL_LACKS_TTM_ALLOC_FLAGS"
static_assert(sizeof(ttm_device_init(NULL, NULL, NULL, NULL, NULL, 0)));
#line 1 "RVACCEL_LACKS_TTM_BO_FINI"
static_assert(sizeof(typeof(ttm_bo_fini) *));

#else

#ifdef RVACCEL_LACKS_DMA_FENCE_INIT64
#define dma_fence_init64 dma_fence_init
#define RVACCEL_COMPAT_FENCE_OPS .use_64bit_seqno = true
#else
/* An initialiser that changes nothing. */
#define RVACCEL_COMPAT_FENCE_OPS .wait = NULL
#endif

/* Here it is the newer kernels that lack it: they need no such flag. */
#ifdef RVACCEL_LACKS_DRIVER_GEM_GPUVA
#define DRIVER_GEM_GPUVA 0
#endif

#ifdef RVACCEL_LACKS_GPUVM_BO_OBTAIN_LOCKED
#define drm_gpuvm_bo_obtain_locked drm_gpuvm_bo_obtain
#endif

#ifdef RVACCEL_LACKS_SCHED_CLIENT_ID
#define drm_sched_job_init(job, entity, credits, owner, ...) \
	drm_sched_job_init(job, entity, credits, owner)
#endif

#ifdef RVACCEL_LACKS_SCHED_INIT_ARGS
struct drm_sched_init_args {
	const struct drm_sched_backend_ops *ops;
	struct workqueue_struct *submit_wq;
	struct workqueue_struct *timeout_wq;
	u32 num_rqs;
	u32 credit_limit;
	long timeout;
	const char *name;
	struct device *dev;
};

static inline int rvaccel_compat_sched_init(struct drm_gpu_scheduler *sched,
					    const struct drm_sched_init_args *args)
{
	return drm_sched_init(sched, args->ops, args->submit_wq, args->num_rqs, args->credit_limit,
			      0, args->timeout, args->timeout_wq, NULL, args->name, args->dev);
}

#define drm_sched_init rvaccel_compat_sched_init
#endif

#ifdef RVACCEL_LACKS_SCHED_START_ERROR
#define drm_sched_start(sched, ...) drm_sched_start(sched)
#endif

#ifdef RVACCEL_LACKS_SCHED_STAT_RESET
#define DRM_GPU_SCHED_STAT_RESET DRM_GPU_SCHED_STAT_NOMINAL
#endif

#ifdef RVACCEL_LACKS_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

/* The driver asks for no flags. */
#ifdef RVACCEL_LACKS_TTM_ALLOC_FLAGS
#define ttm_device_init(ttm, funcs, dev, mapping, offsets, ...) \
	ttm_device_init(ttm, funcs, dev, mapping, offsets, false, false)
#endif

#ifdef RVACCEL_LACKS_TTM_BO_FINI
#define ttm_bo_fini ttm_bo_put
#endif

/* The buddy allocator left DRM, and changed its prefix. The preprocessor can tell. */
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

/* Older kernels take the name without quotes. This is right for all of them. */
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(name) MODULE_INFO(import_ns, name)

#endif /* RVACCEL_PROBING */
#endif
