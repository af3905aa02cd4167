// SPDX-License-Identifier: GPL-2.0
/* The TTM resource manager for the device's DRAM and SRAM. */

#include <linux/bsearch.h>
#include <linux/io.h>

#include <drm/drm_managed.h>
#include <drm/ttm/ttm_bo.h>

#include "rvaccel_device.h"
#include "rvaccel_devmem.h"

#define RVACCEL_DISCARD_BATCH 8

static const struct rvaccel_devmem_kind rvaccel_dram = {
	.mem_type = TTM_PL_VRAM,
	.bar = RVACCEL_BAR_DRAM,
	.target = RVACCEL_TARGET_DRAM,
	.discard = RVACCEL_COMMAND_DISCARD,
};

static const struct rvaccel_devmem_kind rvaccel_sram = {
	.mem_type = RVACCEL_PL_SRAM,
	.bar = RVACCEL_BAR_SRAM,
	.target = RVACCEL_TARGET_SRAM,
	.discard = RVACCEL_COMMAND_DISCARD_SRAM,
};

/* A contiguous part of a buffer: @size bytes from @offset in it lie at @address on the device. */
struct rvaccel_extent {
	u64 offset;
	u64 address;
	u64 size;
};

struct rvaccel_devmem_resource {
	struct ttm_resource base;
	struct list_head node;
	struct list_head blocks;
	struct rvaccel_extent *extents;
	size_t extent_count;
};

static struct rvaccel_devmem_resource *to_rvaccel_devmem_resource(struct ttm_resource *resource)
{
	return container_of(resource, struct rvaccel_devmem_resource, base);
}

static struct rvaccel_devmem *to_rvaccel_devmem(struct ttm_resource_manager *manager)
{
	return container_of(manager, struct rvaccel_devmem, manager);
}

/* Returns NULL for system memory. */
struct rvaccel_devmem *rvaccel_devmem_of(struct ttm_device *ttm, struct ttm_resource *resource)
{
	if (resource->mem_type != rvaccel_dram.mem_type &&
	    resource->mem_type != rvaccel_sram.mem_type)
		return NULL;
	return to_rvaccel_devmem(ttm_manager_type(ttm, resource->mem_type));
}

static int rvaccel_devmem_index_blocks(struct rvaccel_devmem *devmem,
				       struct rvaccel_devmem_resource *res)
{
	struct rvaccel_extent *last = NULL;
	struct gpu_buddy_block *block;
	u64 offset = 0;

	res->extents = kvcalloc(list_count_nodes(&res->blocks), sizeof(*res->extents), RVACCEL_GFP);
	if (!res->extents)
		return -ENOMEM;

	list_for_each_entry(block, &res->blocks, link) {
		u64 address = gpu_buddy_block_offset(block);
		u64 size = gpu_buddy_block_size(&devmem->buddy, block);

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

static int rvaccel_devmem_take_blocks(struct rvaccel_devmem *devmem, u64 size,
				      struct list_head *blocks)
{
	guard(mutex)(&devmem->lock);

	if (size > devmem->buddy.avail)
		return -ENOSPC;
	/* The largest blocks come first, so each is as aligned in the buffer as on the device. */
	return gpu_buddy_alloc_blocks(&devmem->buddy, 0, devmem->buddy.size, size, PAGE_SIZE,
				      blocks, 0);
}

static void rvaccel_devmem_discard(struct rvaccel_devmem *devmem,
				   struct rvaccel_devmem_resource *res)
{
	struct rvaccel_device *rdev = ttm_to_rvaccel_device(devmem->manager.bdev);
	struct rvaccel_command batch[RVACCEL_DISCARD_BATCH];
	u32 count = 0;

	for (size_t i = 0; i < res->extent_count; i++) {
		struct rvaccel_command *command = memset(&batch[count++], 0, sizeof(*batch));

		command->opcode = devmem->kind->discard;
		command->range.start = res->extents[i].address;
		command->range.size = res->extents[i].size;
		if (count == ARRAY_SIZE(batch) || i + 1 == res->extent_count) {
			/* If this fails, the reset that follows zeroes all memory. */
			rvaccel_commands_run(rdev, batch, count);
			count = 0;
		}
	}
}

static void rvaccel_devmem_free(struct ttm_resource_manager *manager, struct ttm_resource *resource)
{
	struct rvaccel_devmem_resource *res = to_rvaccel_devmem_resource(resource);
	struct rvaccel_devmem *devmem = to_rvaccel_devmem(manager);

	rvaccel_devmem_discard(devmem, res);

	mutex_lock(&devmem->lock);
	list_del(&res->node);
	gpu_buddy_free_list(&devmem->buddy, &res->blocks, 0);
	mutex_unlock(&devmem->lock);
	rvaccel_pm_put(ttm_to_rvaccel_device(manager->bdev));

	ttm_resource_fini(manager, resource);
	kvfree(res->extents);
	kfree(res);
}

static int rvaccel_devmem_alloc(struct ttm_resource_manager *manager, struct ttm_buffer_object *bo,
				const struct ttm_place *place, struct ttm_resource **resource)
{
	struct rvaccel_devmem *devmem = to_rvaccel_devmem(manager);
	struct rvaccel_devmem_resource *res;
	int err;

	res = kzalloc(sizeof(*res), RVACCEL_GFP);
	if (!res)
		return -ENOMEM;
	ttm_resource_init(bo, place, &res->base);
	INIT_LIST_HEAD(&res->node);
	INIT_LIST_HEAD(&res->blocks);
	rvaccel_pm_get_noresume(ttm_to_rvaccel_device(manager->bdev));

	err = rvaccel_devmem_take_blocks(devmem, bo->base.size, &res->blocks);
	if (!err)
		err = rvaccel_devmem_index_blocks(devmem, res);
	if (err) {
		rvaccel_devmem_free(manager, &res->base);
		return err;
	}

	mutex_lock(&devmem->lock);
	list_add_tail(&res->node, &devmem->resources);
	mutex_unlock(&devmem->lock);
	*resource = &res->base;
	return 0;
}

static const struct ttm_resource_manager_func rvaccel_devmem_funcs = {
	.alloc = rvaccel_devmem_alloc,
	.free = rvaccel_devmem_free,
};

static int rvaccel_extent_compare(const void *key, const void *element)
{
	const struct rvaccel_extent *extent = element;
	const u64 *offset = key;

	if (*offset < extent->offset)
		return -1;
	return *offset - extent->offset >= extent->size;
}

/* Returns the device's address of a buffer's byte, and how many bytes are contiguous from there. */
u64 rvaccel_devmem_locate(struct ttm_resource *resource, u64 offset, u64 *contiguous)
{
	struct rvaccel_devmem_resource *res = to_rvaccel_devmem_resource(resource);
	const struct rvaccel_extent *extent;

	extent = bsearch(&offset, res->extents, res->extent_count, sizeof(*extent),
			 rvaccel_extent_compare);
	offset -= extent->offset;
	*contiguous = extent->size - offset;
	return extent->address + offset;
}

/*
 * Maps the chunk that starts at an address, or returns NULL. The memory is the host's RAM, which
 * the device uses through the same caches as the CPU, so every mapping of it is write-back.
 */
void *rvaccel_devmem_map_chunk(struct rvaccel_devmem *devmem, u64 start)
{
	struct pci_dev *pdev = rvaccel_pci(ttm_to_rvaccel_device(devmem->manager.bdev));

	return memremap(pci_resource_start(pdev, devmem->kind->bar) + start,
			min_t(u64, devmem->manager.size - start, RVACCEL_DEVMEM_CHUNK),
			MEMREMAP_WB);
}

static int rvaccel_devmem_cache_chunk(struct rvaccel_devmem *devmem, unsigned long index)
{
	void *chunk;
	int err;

	if (xa_load(&devmem->cached_chunks, index))
		return 0;
	chunk = rvaccel_devmem_map_chunk(devmem, (u64)index * RVACCEL_DEVMEM_CHUNK);
	if (!chunk)
		return -ENOMEM;
	err = xa_insert(&devmem->cached_chunks, index, chunk, GFP_KERNEL);
	if (err)
		memunmap(chunk);
	return err == -EBUSY ? 0 : err;
}

/*
 * Call this before mapping part of a buffer to userspace. On x86, PAT tracking ignores the memory
 * type that a driver asks for. It uses the type of the kernel's own mapping of the same memory, or
 * uncached if there is none.
 */
int rvaccel_devmem_make_cacheable(struct rvaccel_devmem *devmem, struct ttm_resource *resource,
				  u64 offset, u64 size)
{
	const u64 end = min_t(u64, offset + size, resource->size);
	int err = 0;

	while (offset < end && !err) {
		u64 contiguous, address = rvaccel_devmem_locate(resource, offset, &contiguous);

		err = rvaccel_devmem_cache_chunk(devmem, address / RVACCEL_DEVMEM_CHUNK);
		offset += min(contiguous, RVACCEL_DEVMEM_CHUNK - address % RVACCEL_DEVMEM_CHUNK);
	}
	return err;
}

/* Runs at removal, after userspace's mappings have been revoked. */
static void rvaccel_devmem_unmap_chunks(void *data)
{
	struct rvaccel_devmem *devmem = data;
	unsigned long index;
	void *chunk;

	xa_for_each(&devmem->cached_chunks, index, chunk) {
		memunmap(chunk);
		cond_resched();
	}
	xa_destroy(&devmem->cached_chunks);
}

/* Visits each contiguous part of each buffer, up to the first error. */
int rvaccel_devmem_visit_extents(struct rvaccel_devmem *devmem, rvaccel_extent_visit_t *visit)
{
	struct rvaccel_devmem_resource *res;
	int err = 0;

	guard(mutex)(&devmem->lock);

	list_for_each_entry(res, &devmem->resources, node)
		for (size_t i = 0; i < res->extent_count && !err; i++)
			err = visit(devmem, res->extents[i].address, res->extents[i].size);
	return err;
}

u64 rvaccel_devmem_available(struct rvaccel_devmem *devmem)
{
	guard(mutex)(&devmem->lock);

	return devmem->buddy.avail;
}

static void rvaccel_devmem_fini(struct drm_device *drm, void *buddy)
{
	gpu_buddy_fini(buddy);
}

static int rvaccel_devmem_init(struct rvaccel_device *rdev, struct rvaccel_devmem *devmem,
			       const struct rvaccel_devmem_kind *kind, u64 size)
{
	struct pci_dev *pdev = rvaccel_pci(rdev);
	resource_size_t start = pci_resource_start(pdev, kind->bar);
	int err;

	if (!devm_request_mem_region(&pdev->dev, start, size, DRM_RVACCEL_NAME))
		return dev_err_probe(&pdev->dev, -EBUSY, "cannot claim BAR %d\n", kind->bar);
	xa_init(&devmem->cached_chunks);
	err = devm_add_action_or_reset(&pdev->dev, rvaccel_devmem_unmap_chunks, devmem);
	if (err)
		return err;

	err = drmm_mutex_init(&rdev->drm, &devmem->lock);
	if (err)
		return err;
	err = gpu_buddy_init(&devmem->buddy, size, PAGE_SIZE);
	if (err)
		return err;

	devmem->kind = kind;
	INIT_LIST_HEAD(&devmem->resources);
	xa_init(&devmem->backup);
	devmem->manager.func = &rvaccel_devmem_funcs;
	ttm_resource_manager_init(&devmem->manager, &rdev->ttm, size);
	ttm_set_driver_manager(&rdev->ttm, kind->mem_type, &devmem->manager);
	ttm_resource_manager_set_used(&devmem->manager, true);
	return drmm_add_action_or_reset(&rdev->drm, rvaccel_devmem_fini, &devmem->buddy);
}

int rvaccel_devmem_init_all(struct rvaccel_device *rdev)
{
	int err = rvaccel_devmem_init(rdev, &rdev->dram, &rvaccel_dram, rdev->info.memory_size);

	if (err)
		return err;
	return rvaccel_devmem_init(rdev, &rdev->sram, &rvaccel_sram, rdev->info.sram_size);
}
