// SPDX-License-Identifier: GPL-2.0
/* A submit's syncobjs. All that can fail is done before any work is queued. */

#include <linux/dma-fence-chain.h>
#include <linux/dma-fence-unwrap.h>

#include <drm/drm_syncobj.h>

#include "rvaccel_array.h"
#include "rvaccel_device.h"
#include "rvaccel_syncobj.h"

#define RVACCEL_SYNCOBJ_MIN_SIZE offsetofend(struct drm_rvaccel_syncobj, flags)

struct rvaccel_output {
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

static int rvaccel_fences_append(struct rvaccel_fences *fences, struct dma_fence *fence)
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

/* A timeline's point does not show the errors of the fences inside it, so they are taken out. */
static int rvaccel_fences_add(struct rvaccel_fences *fences, struct drm_file *drm_file,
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
			err = rvaccel_fences_append(fences, fence);
	dma_fence_put(container);
	return err;
}

int rvaccel_fences_get(struct rvaccel_fences *fences, struct drm_file *drm_file,
		       const struct drm_rvaccel_array *syncobjs)
{
	int err = rvaccel_array_check(syncobjs, RVACCEL_SYNCOBJ_MIN_SIZE);

	*fences = (struct rvaccel_fences){};
	for (u32 i = 0; i < syncobjs->count && !err; i++) {
		struct drm_rvaccel_syncobj item;

		err = rvaccel_syncobj_read(syncobjs, i, &item);
		if (!err)
			err = rvaccel_fences_add(fences, drm_file, &item);
		cond_resched();
	}
	if (err)
		rvaccel_fences_put(fences);
	return err;
}

void rvaccel_fences_put(struct rvaccel_fences *fences)
{
	for (u32 i = 0; i < fences->count; i++)
		dma_fence_put(fences->items[i]);
	kfree(fences->items);
}

static int rvaccel_outputs_add(struct rvaccel_outputs *outputs, struct drm_file *drm_file,
			       const struct drm_rvaccel_syncobj *item)
{
	struct rvaccel_output *output = &outputs->items[outputs->count];

	output->syncobj = drm_syncobj_find(drm_file, item->handle);
	if (!output->syncobj)
		return -ENOENT;
	outputs->count++;

	output->point = item->point;
	if (!item->point)
		return 0;
	/* dma_fence_chain_alloc() would not charge the cgroup. */
	output->link = kmalloc(sizeof(*output->link), RVACCEL_GFP);
	return output->link ? 0 : -ENOMEM;
}

/* @outputs starts as zeroes, and needs rvaccel_outputs_put() even if this fails. */
int rvaccel_outputs_get(struct rvaccel_outputs *outputs, struct drm_file *drm_file,
			const struct drm_rvaccel_array *syncobjs)
{
	int err = rvaccel_array_check(syncobjs, RVACCEL_SYNCOBJ_MIN_SIZE);

	if (err || !syncobjs->count)
		return err;
	outputs->items = kvcalloc(syncobjs->count, sizeof(*outputs->items), RVACCEL_GFP);
	if (!outputs->items)
		return -ENOMEM;

	for (u32 i = 0; i < syncobjs->count && !err; i++) {
		struct drm_rvaccel_syncobj item;

		err = rvaccel_syncobj_read(syncobjs, i, &item);
		if (!err)
			err = rvaccel_outputs_add(outputs, drm_file, &item);
	}
	return err;
}

/* At most once. */
void rvaccel_outputs_set(struct rvaccel_outputs *outputs, struct dma_fence *fence)
{
	for (u32 i = 0; i < outputs->count; i++) {
		struct rvaccel_output *output = &outputs->items[i];

		if (output->point)
			drm_syncobj_add_point(output->syncobj, output->link, fence, output->point);
		else
			drm_syncobj_replace_fence(output->syncobj, fence);
		output->link = NULL;
	}
}

void rvaccel_outputs_put(struct rvaccel_outputs *outputs)
{
	for (u32 i = 0; i < outputs->count; i++) {
		dma_fence_chain_free(outputs->items[i].link);
		drm_syncobj_put(outputs->items[i].syncobj);
	}
	kvfree(outputs->items);
}
