// SPDX-License-Identifier: GPL-2.0
/* The TTM resource manager for the device's DRAM and SRAM. */

#include <linux/bsearch.h>
#include <linux/io.h>

#include <drm/drm_managed.h>
#include <drm/ttm/ttm_bo.h>

#include "rvaccel_device.h"
#include "rvaccel_pool.h"

#define RVACCEL_DISCARD_BATCH 8

static const struct rvaccel_pool_kind rvaccel_dram = {
	.mem_type = TTM_PL_VRAM,
	.bar = RVACCEL_BAR_DRAM,
	.target = RVACCEL_TARGET_DRAM,
	.discard = RVACCEL_COMMAND_DISCARD,
};

static const struct rvaccel_pool_kind rvaccel_sram = {
	.mem_type = RVACCEL_PL_SRAM,
	.bar = RVACCEL_BAR_SRAM,
	.target = RVACCEL_TARGET_SRAM,
	.discard = RVACCEL_COMMAND_DISCARD_SRAM,
};

/* A contiguous part of a buffer: @size bytes from @offset in it lie at @address in the pool. */
struct rvaccel_extent {
	u64 offset;
	u64 address;
	u64 size;
};

struct rvaccel_pool_resource {
	struct ttm_resource base;
	struct list_head node;
	struct list_head blocks;
	struct rvaccel_extent *extents;
	size_t extent_count;
};

static struct rvaccel_pool_resource *to_rvaccel_pool_resource(struct ttm_resource *resource)
{
	return container_of(resource, struct rvaccel_pool_resource, base);
}

static struct rvaccel_pool *to_rvaccel_pool(struct ttm_resource_manager *manager)
{
	return container_of(manager, struct rvaccel_pool, manager);
}

/* Returns NULL for the host's memory. */
struct rvaccel_pool *rvaccel_pool_of(struct ttm_device *ttm, struct ttm_resource *resource)
{
	if (resource->mem_type != rvaccel_dram.mem_type &&
	    resource->mem_type != rvaccel_sram.mem_type)
		return NULL;
	return to_rvaccel_pool(ttm_manager_type(ttm, resource->mem_type));
}

static int rvaccel_pool_index_blocks(struct rvaccel_pool *pool, struct rvaccel_pool_resource *res)
{
	struct rvaccel_extent *last = NULL;
	struct gpu_buddy_block *block;
	u64 offset = 0;

	res->extents = kvcalloc(list_count_nodes(&res->blocks), sizeof(*res->extents), RVACCEL_GFP);
	if (!res->extents)
		return -ENOMEM;

	list_for_each_entry(block, &res->blocks, link) {
		u64 address = gpu_buddy_block_offset(block);
		u64 size = gpu_buddy_block_size(&pool->buddy, block);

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

static int rvaccel_pool_take_blocks(struct rvaccel_pool *pool, u64 size, struct list_head *blocks)
{
	guard(mutex)(&pool->lock);

	if (size > pool->buddy.avail)
		return -ENOSPC;
	/* The largest blocks come first, so each is as aligned in the buffer as in the pool. */
	return gpu_buddy_alloc_blocks(&pool->buddy, 0, pool->buddy.size, size, PAGE_SIZE, blocks,
				      0);
}

static void rvaccel_pool_discard(struct rvaccel_pool *pool, struct rvaccel_pool_resource *res)
{
	struct rvaccel_device *rdev = ttm_to_rvaccel_device(pool->manager.bdev);
	struct rvaccel_command batch[RVACCEL_DISCARD_BATCH];
	u32 count = 0;

	for (size_t i = 0; i < res->extent_count; i++) {
		struct rvaccel_command *command = memset(&batch[count++], 0, sizeof(*batch));

		command->opcode = pool->kind->discard;
		command->range.start = res->extents[i].address;
		command->range.size = res->extents[i].size;
		if (count == ARRAY_SIZE(batch) || i + 1 == res->extent_count) {
			/* If this fails, restarting the device clears the whole pool. */
			rvaccel_commands_run(rdev, batch, count);
			count = 0;
		}
	}
}

static void rvaccel_pool_free(struct ttm_resource_manager *manager, struct ttm_resource *resource)
{
	struct rvaccel_pool_resource *res = to_rvaccel_pool_resource(resource);
	struct rvaccel_pool *pool = to_rvaccel_pool(manager);

	rvaccel_pool_discard(pool, res);

	mutex_lock(&pool->lock);
	list_del(&res->node);
	gpu_buddy_free_list(&pool->buddy, &res->blocks, 0);
	mutex_unlock(&pool->lock);
	rvaccel_power_put(ttm_to_rvaccel_device(manager->bdev));

	ttm_resource_fini(manager, resource);
	kvfree(res->extents);
	kfree(res);
}

static int rvaccel_pool_alloc(struct ttm_resource_manager *manager, struct ttm_buffer_object *bo,
			      const struct ttm_place *place, struct ttm_resource **resource)
{
	struct rvaccel_pool *pool = to_rvaccel_pool(manager);
	struct rvaccel_pool_resource *res;
	int err;

	res = kzalloc(sizeof(*res), RVACCEL_GFP);
	if (!res)
		return -ENOMEM;
	ttm_resource_init(bo, place, &res->base);
	INIT_LIST_HEAD(&res->node);
	INIT_LIST_HEAD(&res->blocks);
	rvaccel_power_keep(ttm_to_rvaccel_device(manager->bdev));

	err = rvaccel_pool_take_blocks(pool, bo->base.size, &res->blocks);
	if (!err)
		err = rvaccel_pool_index_blocks(pool, res);
	if (err) {
		rvaccel_pool_free(manager, &res->base);
		return err;
	}

	mutex_lock(&pool->lock);
	list_add_tail(&res->node, &pool->resources);
	mutex_unlock(&pool->lock);
	*resource = &res->base;
	return 0;
}

static const struct ttm_resource_manager_func rvaccel_pool_funcs = {
	.alloc = rvaccel_pool_alloc,
	.free = rvaccel_pool_free,
};

static int rvaccel_extent_compare(const void *key, const void *element)
{
	const struct rvaccel_extent *extent = element;
	const u64 *offset = key;

	if (*offset < extent->offset)
		return -1;
	return *offset - extent->offset >= extent->size;
}

/* Returns where in the pool a buffer's byte lies, and how many bytes are contiguous from there. */
u64 rvaccel_pool_locate(struct ttm_resource *resource, u64 offset, u64 *contiguous)
{
	struct rvaccel_pool_resource *res = to_rvaccel_pool_resource(resource);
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
void *rvaccel_pool_map_chunk(struct rvaccel_pool *pool, u64 start)
{
	struct pci_dev *pdev = rvaccel_pci(ttm_to_rvaccel_device(pool->manager.bdev));

	return memremap(pci_resource_start(pdev, pool->kind->bar) + start,
			min_t(u64, pool->manager.size - start, RVACCEL_POOL_CHUNK), MEMREMAP_WB);
}

static int rvaccel_pool_cache_chunk(struct rvaccel_pool *pool, unsigned long index)
{
	void *chunk;
	int err;

	if (xa_load(&pool->cached_chunks, index))
		return 0;
	chunk = rvaccel_pool_map_chunk(pool, (u64)index * RVACCEL_POOL_CHUNK);
	if (!chunk)
		return -ENOMEM;
	err = xa_insert(&pool->cached_chunks, index, chunk, GFP_KERNEL);
	if (err)
		memunmap(chunk);
	return err == -EBUSY ? 0 : err;
}

/*
 * Comes before userspace gets page table entries for a part of a buffer. On x86 those ignore the
 * type that a driver asks for: PAT tracking gives them that of the kernel's own mapping of the same
 * memory, and makes them uncached if there is none.
 */
int rvaccel_pool_make_cacheable(struct rvaccel_pool *pool, struct ttm_resource *resource,
				u64 offset, u64 size)
{
	const u64 end = min_t(u64, offset + size, resource->size);
	int err = 0;

	while (offset < end && !err) {
		u64 contiguous, address = rvaccel_pool_locate(resource, offset, &contiguous);

		err = rvaccel_pool_cache_chunk(pool, address / RVACCEL_POOL_CHUNK);
		offset += min(contiguous, RVACCEL_POOL_CHUNK - address % RVACCEL_POOL_CHUNK);
	}
	return err;
}

/* At removal, when userspace's entries have gone. */
static void rvaccel_pool_unmap_chunks(void *data)
{
	struct rvaccel_pool *pool = data;
	unsigned long index;
	void *chunk;

	xa_for_each(&pool->cached_chunks, index, chunk) {
		memunmap(chunk);
		cond_resched();
	}
	xa_destroy(&pool->cached_chunks);
}

/* Visits each contiguous part of each buffer, up to the first error. */
int rvaccel_pool_visit_extents(struct rvaccel_pool *pool, rvaccel_extent_visit_t *visit)
{
	struct rvaccel_pool_resource *res;
	int err = 0;

	guard(mutex)(&pool->lock);

	list_for_each_entry(res, &pool->resources, node)
		for (size_t i = 0; i < res->extent_count && !err; i++)
			err = visit(pool, res->extents[i].address, res->extents[i].size);
	return err;
}

u64 rvaccel_pool_available(struct rvaccel_pool *pool)
{
	guard(mutex)(&pool->lock);

	return pool->buddy.avail;
}

static void rvaccel_pool_fini(struct drm_device *drm, void *buddy)
{
	gpu_buddy_fini(buddy);
}

static int rvaccel_pool_init(struct rvaccel_device *rdev, struct rvaccel_pool *pool,
			     const struct rvaccel_pool_kind *kind, u64 size)
{
	struct pci_dev *pdev = rvaccel_pci(rdev);
	resource_size_t start = pci_resource_start(pdev, kind->bar);
	int err;

	if (!devm_request_mem_region(&pdev->dev, start, size, DRM_RVACCEL_NAME))
		return dev_err_probe(&pdev->dev, -EBUSY, "cannot claim BAR %d\n", kind->bar);
	xa_init(&pool->cached_chunks);
	err = devm_add_action_or_reset(&pdev->dev, rvaccel_pool_unmap_chunks, pool);
	if (err)
		return err;

	err = drmm_mutex_init(&rdev->drm, &pool->lock);
	if (err)
		return err;
	err = gpu_buddy_init(&pool->buddy, size, PAGE_SIZE);
	if (err)
		return err;

	pool->kind = kind;
	INIT_LIST_HEAD(&pool->resources);
	xa_init(&pool->backup);
	pool->manager.func = &rvaccel_pool_funcs;
	ttm_resource_manager_init(&pool->manager, &rdev->ttm, size);
	ttm_set_driver_manager(&rdev->ttm, kind->mem_type, &pool->manager);
	ttm_resource_manager_set_used(&pool->manager, true);
	return drmm_add_action_or_reset(&rdev->drm, rvaccel_pool_fini, &pool->buddy);
}

int rvaccel_pools_init(struct rvaccel_device *rdev)
{
	int err = rvaccel_pool_init(rdev, &rdev->dram, &rvaccel_dram, rdev->info.memory_size);

	if (err)
		return err;
	return rvaccel_pool_init(rdev, &rdev->sram, &rvaccel_sram, rdev->info.sram_size);
}
