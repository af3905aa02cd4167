// SPDX-License-Identifier: GPL-2.0
/*
 * The driver's dma_fences. Anyone can keep a fence for ever, so it refers to no queue or device.
 * drm_sched's fences point to their scheduler, which is why they are never handed out.
 */

#include <linux/module.h>

#include "rvaccel_compat.h"
#include "rvaccel_device.h"
#include "rvaccel_fence.h"

struct rvaccel_fence {
	struct dma_fence base;
	spinlock_t lock; /* for base */
};

/* dma_fence_free() passes the address of base to kfree_rcu(). */
static_assert(offsetof(struct rvaccel_fence, base) == 0);

static const char *rvaccel_fence_name(struct dma_fence *fence)
{
	return DRM_RVACCEL_NAME;
}

static void rvaccel_fence_release(struct dma_fence *fence)
{
	dma_fence_free(fence);
	module_put(THIS_MODULE);
}

static const struct dma_fence_ops rvaccel_fence_ops = {
	.get_driver_name = rvaccel_fence_name,
	.get_timeline_name = rvaccel_fence_name,
	.release = rvaccel_fence_release,
	RVACCEL_COMPAT_FENCE_OPS,
};

/* Returns NULL, or memory that needs either rvaccel_fence_init() or kfree(). */
struct dma_fence *rvaccel_fence_alloc(void)
{
	struct rvaccel_fence *fence = kzalloc(sizeof(*fence), RVACCEL_GFP);

	return fence ? &fence->base : NULL;
}

void rvaccel_fence_init(struct dma_fence *base, u64 context, u64 seqno)
{
	struct rvaccel_fence *fence = container_of(base, struct rvaccel_fence, base);

	__module_get(THIS_MODULE);
	spin_lock_init(&fence->lock);
	dma_fence_init64(base, &rvaccel_fence_ops, &fence->lock, context, seqno);
}

void rvaccel_fence_signal(struct dma_fence *fence, int error)
{
	/* A callback may cause the caller's reference to be dropped. */
	dma_fence_get(fence);
	if (error)
		dma_fence_set_error(fence, error);
	dma_fence_signal(fence);
	dma_fence_put(fence);
}
