// SPDX-License-Identifier: GPL-2.0
/* The TTM resource manager for the device's memory. */

#include <linux/bsearch.h>

#include <drm/drm_managed.h>
#include <drm/ttm/ttm_bo.h>
#include <drm/ttm/ttm_placement.h>

#include "rvaccel_device.h"
#include "rvaccel_dram.h"

#define RVACCEL_DISCARD_BATCH 8

/* A contiguous part of a buffer: @size bytes from @offset in it lie at @address in DRAM. */
struct rvaccel_extent {
	u64 offset;
	u64 address;
	u64 size;
};

struct rvaccel_dram_resource {
	struct ttm_resource base;
	struct list_head blocks;
	struct rvaccel_extent *extents;
	size_t extent_count;
};

static struct rvaccel_dram_resource *to_rvaccel_dram_resource(struct ttm_resource *resource)
{
	return container_of(resource, struct rvaccel_dram_resource, base);
}

static int rvaccel_dram_index_blocks(struct rvaccel_dram *dram, struct rvaccel_dram_resource *res)
{
	struct rvaccel_extent *last = NULL;
	struct gpu_buddy_block *block;
	u64 offset = 0;

	res->extents = kvcalloc(list_count_nodes(&res->blocks), sizeof(*res->extents), RVACCEL_GFP);
	if (!res->extents)
		return -ENOMEM;

	list_for_each_entry(block, &res->blocks, link) {
		u64 address = gpu_buddy_block_offset(block);
		u64 size = gpu_buddy_block_size(&dram->buddy, block);

		if (!last || last->address + last->size != address) {
			last = &res->extents[res->extent_count++];
			last->offset = offset;
			last->address = address;
		}
		last->size += size;
		offset += size;
	}
	return 0;
}

static int rvaccel_dram_take_blocks(struct rvaccel_dram *dram, u64 size, struct list_head *blocks)
{
	guard(mutex)(&dram->lock);

	if (size > dram->buddy.avail)
		return -ENOSPC;
	/* The largest blocks come first, so each is as aligned in the buffer as it is in DRAM. */
	return gpu_buddy_alloc_blocks(&dram->buddy, 0, dram->buddy.size, size, PAGE_SIZE, blocks,
				      0);
}

static void rvaccel_dram_discard(struct rvaccel_device *rdev, struct rvaccel_dram_resource *res)
{
	struct rvaccel_command batch[RVACCEL_DISCARD_BATCH];
	u32 count = 0;

	for (size_t i = 0; i < res->extent_count; i++) {
		batch[count++] = (struct rvaccel_command){
			.opcode = RVACCEL_COMMAND_DISCARD,
			.range = { res->extents[i].address, res->extents[i].size },
		};
		if (count == ARRAY_SIZE(batch) || i + 1 == res->extent_count) {
			/* If this fails, restarting the device clears all of DRAM. */
			rvaccel_commands_run(rdev, batch, count);
			count = 0;
		}
	}
}

static void rvaccel_dram_free(struct ttm_resource_manager *manager, struct ttm_resource *resource)
{
	struct rvaccel_dram_resource *res = to_rvaccel_dram_resource(resource);
	struct rvaccel_device *rdev = ttm_to_rvaccel_device(manager->bdev);

	rvaccel_dram_discard(rdev, res);

	mutex_lock(&rdev->dram.lock);
	gpu_buddy_free_list(&rdev->dram.buddy, &res->blocks, 0);
	mutex_unlock(&rdev->dram.lock);

	ttm_resource_fini(manager, resource);
	kvfree(res->extents);
	kfree(res);
}

static int rvaccel_dram_alloc(struct ttm_resource_manager *manager, struct ttm_buffer_object *bo,
			      const struct ttm_place *place, struct ttm_resource **resource)
{
	struct rvaccel_dram *dram = container_of(manager, struct rvaccel_dram, manager);
	struct rvaccel_dram_resource *res;
	int err;

	res = kzalloc(sizeof(*res), RVACCEL_GFP);
	if (!res)
		return -ENOMEM;
	ttm_resource_init(bo, place, &res->base);
	INIT_LIST_HEAD(&res->blocks);

	err = rvaccel_dram_take_blocks(dram, bo->base.size, &res->blocks);
	if (!err)
		err = rvaccel_dram_index_blocks(dram, res);
	if (err) {
		rvaccel_dram_free(manager, &res->base);
		return err;
	}
	*resource = &res->base;
	return 0;
}

static const struct ttm_resource_manager_func rvaccel_dram_funcs = {
	.alloc = rvaccel_dram_alloc,
	.free = rvaccel_dram_free,
};

static int rvaccel_extent_compare(const void *key, const void *element)
{
	const struct rvaccel_extent *extent = element;
	const u64 *offset = key;

	if (*offset < extent->offset)
		return -1;
	return *offset - extent->offset >= extent->size;
}

/* Returns where in DRAM a buffer's byte lies, and how many bytes are contiguous from there. */
u64 rvaccel_dram_locate(struct ttm_resource *resource, u64 offset, u64 *contiguous)
{
	struct rvaccel_dram_resource *res = to_rvaccel_dram_resource(resource);
	const struct rvaccel_extent *extent;

	extent = bsearch(&offset, res->extents, res->extent_count, sizeof(*extent),
			 rvaccel_extent_compare);
	offset -= extent->offset;
	*contiguous = extent->size - offset;
	return extent->address + offset;
}

u64 rvaccel_dram_available(struct rvaccel_device *rdev)
{
	guard(mutex)(&rdev->dram.lock);

	return rdev->dram.buddy.avail;
}

static void rvaccel_dram_fini(struct drm_device *drm, void *buddy)
{
	gpu_buddy_fini(buddy);
}

int rvaccel_dram_init(struct rvaccel_device *rdev)
{
	struct rvaccel_dram *dram = &rdev->dram;
	struct pci_dev *pdev = rvaccel_pci(rdev);
	resource_size_t start = pci_resource_start(pdev, RVACCEL_BAR_DRAM);
	u64 size = rdev->info.memory_size;
	int err;

	if (!devm_request_mem_region(&pdev->dev, start, size, DRM_RVACCEL_NAME))
		return dev_err_probe(&pdev->dev, -EBUSY, "cannot claim the memory BAR\n");
	err = devm_arch_io_reserve_memtype_wc(&pdev->dev, start, size);
	if (err)
		return err;

	err = drmm_mutex_init(&rdev->drm, &dram->lock);
	if (err)
		return err;
	err = gpu_buddy_init(&dram->buddy, size, PAGE_SIZE);
	if (err)
		return err;

	dram->manager.func = &rvaccel_dram_funcs;
	ttm_resource_manager_init(&dram->manager, &rdev->ttm, size);
	ttm_set_driver_manager(&rdev->ttm, TTM_PL_VRAM, &dram->manager);
	ttm_resource_manager_set_used(&dram->manager, true);
	return drmm_add_action_or_reset(&rdev->drm, rvaccel_dram_fini, &dram->buddy);
}
