// SPDX-License-Identifier: GPL-2.0
/* A submit's syncobjs. All that can fail is done before any work is queued. */

#include <linux/dma-fence-chain.h>
#include <linux/dma-fence-unwrap.h>

#include <drm/drm_syncobj.h>

#include "rvaccel_device.h"
#include "rvaccel_syncobj.h"
#include "rvaccel_uaccess.h"

#define RVACCEL_SYNCOBJ_MIN_SIZE offsetofend(struct drm_rvaccel_syncobj, flags)

struct rvaccel_out_sync {
	struct drm_syncobj *syncobj;
	u64 point;
	struct dma_fence_chain *link;
};

static int rvaccel_syncobj_read(const struct drm_rvaccel_array *syncobjs, u32 index,
				struct drm_rvaccel_syncobj *item)
{
	int err = rvaccel_array_read(syncobjs, index, item, sizeof(*item));

	if (err)
		return err;
	return item->flags ? -EINVAL : 0;
}

static int rvaccel_in_fences_append(struct rvaccel_in_fences *fences, struct dma_fence *fence)
{
	struct dma_fence **items;

	if (fences->count == DRM_RVACCEL_MAX_ARRAY_COUNT)
		return -E2BIG;
	items = krealloc_array(fences->items, fences->count + 1, sizeof(*items), RVACCEL_GFP);
	if (!items)
		return -ENOMEM;
	fences->items = items;
	items[fences->count++] = dma_fence_get(fence);
	return 0;
}

/* Containers are unwrapped, because a dma_fence_chain hides the errors of the fences inside it. */
static int rvaccel_in_fences_add(struct rvaccel_in_fences *fences, struct drm_file *drm_file,
				 const struct drm_rvaccel_syncobj *item)
{
	struct dma_fence *container, *fence;
	struct dma_fence_unwrap cursor;
	int err;

	err = drm_syncobj_find_fence(drm_file, item->handle, item->point, 0, &container);
	if (err)
		return err;

	/* The cursor holds a reference until the walk has ended. */
	for (fence = dma_fence_unwrap_first(container, &cursor); fence;
	     fence = dma_fence_unwrap_next(&cursor))
		if (!err && dma_fence_get_status(fence) != 1)
			err = rvaccel_in_fences_append(fences, fence);
	dma_fence_put(container);
	return err;
}

int rvaccel_in_fences_get(struct rvaccel_in_fences *fences, struct drm_file *drm_file,
			  const struct drm_rvaccel_array *syncobjs)
{
	int err = rvaccel_check_array(syncobjs, RVACCEL_SYNCOBJ_MIN_SIZE);

	*fences = (struct rvaccel_in_fences){};
	for (u32 i = 0; i < syncobjs->count && !err; i++) {
		struct drm_rvaccel_syncobj item;

		err = rvaccel_syncobj_read(syncobjs, i, &item);
		if (!err)
			err = rvaccel_in_fences_add(fences, drm_file, &item);
		cond_resched();
	}
	if (err)
		rvaccel_in_fences_put(fences);
	return err;
}

void rvaccel_in_fences_put(struct rvaccel_in_fences *fences)
{
	for (u32 i = 0; i < fences->count; i++)
		dma_fence_put(fences->items[i]);
	kfree(fences->items);
}

static int rvaccel_out_syncs_add(struct rvaccel_out_syncs *out_syncs, struct drm_file *drm_file,
				 const struct drm_rvaccel_syncobj *item)
{
	struct rvaccel_out_sync *out = &out_syncs->items[out_syncs->count];

	out->syncobj = drm_syncobj_find(drm_file, item->handle);
	if (!out->syncobj)
		return -ENOENT;
	out_syncs->count++;

	out->point = item->point;
	if (!item->point)
		return 0;
	/* dma_fence_chain_alloc() would not charge the cgroup. */
	out->link = kmalloc(sizeof(*out->link), RVACCEL_GFP);
	return out->link ? 0 : -ENOMEM;
}

/* @out_syncs starts as zeroes, and needs rvaccel_out_syncs_put() even if this fails. */
int rvaccel_out_syncs_get(struct rvaccel_out_syncs *out_syncs, struct drm_file *drm_file,
			  const struct drm_rvaccel_array *syncobjs)
{
	int err = rvaccel_check_array(syncobjs, RVACCEL_SYNCOBJ_MIN_SIZE);

	if (err || !syncobjs->count)
		return err;
	out_syncs->items = kvcalloc(syncobjs->count, sizeof(*out_syncs->items), RVACCEL_GFP);
	if (!out_syncs->items)
		return -ENOMEM;

	for (u32 i = 0; i < syncobjs->count && !err; i++) {
		struct drm_rvaccel_syncobj item;

		err = rvaccel_syncobj_read(syncobjs, i, &item);
		if (!err)
			err = rvaccel_out_syncs_add(out_syncs, drm_file, &item);
	}
	return err;
}

/* Gives @fence to every syncobj. Call this at most once. */
void rvaccel_out_syncs_set(struct rvaccel_out_syncs *out_syncs, struct dma_fence *fence)
{
	for (u32 i = 0; i < out_syncs->count; i++) {
		struct rvaccel_out_sync *out = &out_syncs->items[i];

		if (out->point)
			drm_syncobj_add_point(out->syncobj, out->link, fence, out->point);
		else
			drm_syncobj_replace_fence(out->syncobj, fence);
		out->link = NULL;
	}
}

void rvaccel_out_syncs_put(struct rvaccel_out_syncs *out_syncs)
{
	for (u32 i = 0; i < out_syncs->count; i++) {
		dma_fence_chain_free(out_syncs->items[i].link);
		drm_syncobj_put(out_syncs->items[i].syncobj);
	}
	kvfree(out_syncs->items);
}
