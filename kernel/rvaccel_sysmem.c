// SPDX-License-Identifier: GPL-2.0
/*
 * The TTM resource manager for system memory. TTM's page pool is not used, because it does not
 * charge a cgroup. Buffers are ordinary pages, which importers can go on using after the device is
 * gone. Where DMA would bounce they are coherent allocations instead, because the device and the
 * CPU use them at the same time.
 */

#include <linux/dma-map-ops.h>
#include <linux/dma-mapping.h>
#include <linux/iommu-dma.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include <drm/drm_managed.h>
#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_tt.h>

#include "rvaccel_bo.h"
#include "rvaccel_device.h"
#include "rvaccel_sysmem.h"

/* A physically contiguous part of a buffer. */
struct rvaccel_chunk {
	struct list_head node;
	void *cpu;
	dma_addr_t bus;
	size_t size;
	bool mapped;
};

struct rvaccel_tt {
	struct ttm_tt base;
	struct list_head node;
	struct list_head chunks;
	bool contiguous;
	bool coherent;
};

static struct rvaccel_tt *to_rvaccel_tt(struct ttm_tt *tt)
{
	return container_of(tt, struct rvaccel_tt, base);
}

struct ttm_tt *rvaccel_sysmem_tt_create(struct ttm_buffer_object *bo, u32 page_flags)
{
	struct rvaccel_tt *tt = kzalloc(sizeof(*tt), RVACCEL_GFP);

	if (!tt)
		return NULL;
	if (ttm_sg_tt_init(&tt->base, bo, page_flags, ttm_cached)) {
		kfree(tt);
		return NULL;
	}
	/* Keeps TTM from counting these pages, and from failing when it cannot swap them out. */
	tt->base.page_flags |= TTM_TT_FLAG_EXTERNAL | TTM_TT_FLAG_EXTERNAL_MAPPABLE;
	INIT_LIST_HEAD(&tt->node);
	INIT_LIST_HEAD(&tt->chunks);
	tt->contiguous = to_rvaccel_bo(&bo->base)->flags & RVACCEL_BO_CONTIGUOUS;
	tt->coherent = tt->contiguous || ttm_to_rvaccel_device(bo->bdev)->dma_bounces;
	return &tt->base;
}

void rvaccel_sysmem_tt_destroy(struct ttm_device *ttm, struct ttm_tt *tt)
{
	ttm_tt_fini(tt);
	kfree(to_rvaccel_tt(tt));
}

static bool rvaccel_chunk_alloc(struct device *dev, struct rvaccel_chunk *chunk, bool coherent,
				gfp_t gfp)
{
	struct page *page;

	if (coherent) {
		chunk->cpu = dma_alloc_coherent(dev, chunk->size, &chunk->bus, gfp);
		return chunk->cpu;
	}

	page = alloc_pages(gfp | __GFP_ZERO | __GFP_COMP, get_order(chunk->size));
	if (!page)
		return false;
	chunk->cpu = page_address(page);
	chunk->bus = dma_map_page(dev, page, 0, chunk->size, DMA_BIDIRECTIONAL);
	if (dma_mapping_error(dev, chunk->bus)) {
		put_page(page);
		return false;
	}
	return true;
}

/* Removes the DMA mapping. A coherent chunk is freed with its mapping. */
static void rvaccel_chunk_unmap(struct device *dev, struct rvaccel_chunk *chunk, bool coherent)
{
	if (!chunk->mapped)
		return;
	chunk->mapped = false;
	if (coherent)
		dma_free_coherent(dev, chunk->size, chunk->cpu, chunk->bus);
	else
		dma_unmap_page(dev, chunk->bus, chunk->size, DMA_BIDIRECTIONAL);
}

static void rvaccel_tt_free_chunks(struct rvaccel_device *rdev, struct rvaccel_tt *tt)
{
	struct rvaccel_chunk *chunk, *next;

	list_for_each_entry_safe(chunk, next, &tt->chunks, node) {
		rvaccel_chunk_unmap(rdev->drm.dev, chunk, tt->coherent);
		if (!tt->coherent)
			put_page(virt_to_page(chunk->cpu));
		list_del(&chunk->node);
		kfree(chunk);
		cond_resched();
	}
}

static bool rvaccel_tt_add_chunk(struct rvaccel_device *rdev, struct rvaccel_tt *tt, size_t offset,
				 size_t size, gfp_t gfp)
{
	struct rvaccel_chunk *chunk = kmalloc(sizeof(*chunk), RVACCEL_GFP);

	if (!chunk)
		return false;
	chunk->size = size;
	if (!rvaccel_chunk_alloc(rdev->drm.dev, chunk, tt->coherent, gfp)) {
		kfree(chunk);
		return false;
	}
	chunk->mapped = true;
	list_add_tail(&chunk->node, &tt->chunks);

	for (size_t done = 0; done < size; done += PAGE_SIZE) {
		pgoff_t page = (offset + done) >> PAGE_SHIFT;
		void *cpu = chunk->cpu + done;

		tt->base.pages[page] = is_vmalloc_addr(cpu) ? vmalloc_to_page(cpu) :
							      virt_to_page(cpu);
		tt->base.dma_address[page] = chunk->bus + done;
	}
	return true;
}

/* Tries large chunks first, and halves the size whenever an allocation fails. */
static int rvaccel_tt_alloc_chunks(struct rvaccel_device *rdev, struct rvaccel_tt *tt)
{
	const gfp_t opportunistic = (RVACCEL_GFP & ~__GFP_RETRY_MAYFAIL) | __GFP_NORETRY;
	const size_t total = (size_t)tt->base.num_pages << PAGE_SHIFT;
	size_t size = rvaccel_level_size(1);

	if (tt->contiguous)
		return rvaccel_tt_add_chunk(rdev, tt, 0, total, RVACCEL_GFP) ? 0 : -ENOMEM;

	for (size_t offset = 0; offset < total;) {
		size = min(size, rounddown_pow_of_two(total - offset));
		if (rvaccel_tt_add_chunk(rdev, tt, offset, size,
					 size > PAGE_SIZE ? opportunistic : RVACCEL_GFP))
			offset += size;
		else if (size > PAGE_SIZE)
			size /= 2;
		else
			return -ENOMEM;

		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	}
	return 0;
}

int rvaccel_sysmem_tt_populate(struct ttm_device *ttm, struct ttm_tt *base,
			       struct ttm_operation_ctx *ctx)
{
	struct rvaccel_device *rdev = ttm_to_rvaccel_device(ttm);
	struct rvaccel_tt *tt = to_rvaccel_tt(base);
	int err;

	err = rvaccel_tt_alloc_chunks(rdev, tt);
	if (err) {
		rvaccel_tt_free_chunks(rdev, tt);
		return err;
	}

	guard(mutex)(&rdev->sysmem.lock);

	list_add(&tt->node, &rdev->sysmem.populated);
	return 0;
}

void rvaccel_sysmem_tt_unpopulate(struct ttm_device *ttm, struct ttm_tt *base)
{
	struct rvaccel_device *rdev = ttm_to_rvaccel_device(ttm);
	struct rvaccel_tt *tt = to_rvaccel_tt(base);

	guard(mutex)(&rdev->sysmem.lock);

	list_del(&tt->node);
	rvaccel_tt_free_chunks(rdev, tt);
}

/* Buffers can outlive the PCI device, but DMA mappings cannot. CPU mappings are already revoked. */
void rvaccel_sysmem_unplug(struct rvaccel_device *rdev)
{
	struct rvaccel_chunk *chunk;
	struct rvaccel_tt *tt;

	guard(mutex)(&rdev->sysmem.lock);

	list_for_each_entry(tt, &rdev->sysmem.populated, node) {
		list_for_each_entry(chunk, &tt->chunks, node) {
			rvaccel_chunk_unmap(rdev->drm.dev, chunk, tt->coherent);
			cond_resched();
		}
	}
}

/*
 * dma_need_sync() for a mapping of whole pages, which an IOMMU never bounces. With
 * CONFIG_DMA_API_DEBUG, dma_need_sync() itself is true for everything behind an IOMMU.
 */
bool rvaccel_sysmem_needs_sync(struct device *dev, dma_addr_t address)
{
	return use_dma_iommu(dev) ? !dev_is_dma_coherent(dev) : dma_need_sync(dev, address);
}

/* Returns a page's bus address, and how many bytes are contiguous from there, up to @limit. */
u64 rvaccel_sysmem_locate(const dma_addr_t *pages, u64 offset, u64 limit, u64 *contiguous)
{
	const dma_addr_t *bus = &pages[offset >> PAGE_SHIFT];
	u64 size = PAGE_SIZE;

	while (size < limit && bus[size >> PAGE_SHIFT] == bus[0] + size)
		size += PAGE_SIZE;
	*contiguous = size;
	return bus[0];
}

/* Only for a buffer with %RVACCEL_BO_CONTIGUOUS. */
void *rvaccel_sysmem_cpu_address(struct ttm_tt *tt)
{
	return list_first_entry(&to_rvaccel_tt(tt)->chunks, struct rvaccel_chunk, node)->cpu;
}

static void rvaccel_sysmem_free(struct ttm_resource_manager *manager, struct ttm_resource *resource)
{
	ttm_resource_fini(manager, resource);
	kfree(resource);
}

static int rvaccel_sysmem_alloc(struct ttm_resource_manager *manager, struct ttm_buffer_object *bo,
				const struct ttm_place *place, struct ttm_resource **result)
{
	/* The driver's own buffers are small, and the limits on files and cores bound them. */
	bool limited = !(to_rvaccel_bo(&bo->base)->flags & RVACCEL_BO_CONTIGUOUS);
	struct ttm_resource *resource;

	/* This memory cannot be reclaimed, so taking the last of it would wake the OOM killer. */
	if (limited && PFN_DOWN(bo->base.size) > si_mem_available())
		return -ENOSPC;

	resource = kzalloc(sizeof(*resource), RVACCEL_GFP);
	if (!resource)
		return -ENOMEM;
	ttm_resource_init(bo, place, resource);
	if (limited && ttm_resource_manager_usage(manager) > manager->size) {
		rvaccel_sysmem_free(manager, resource);
		return -ENOSPC;
	}
	*result = resource;
	return 0;
}

static const struct ttm_resource_manager_func rvaccel_sysmem_funcs = {
	.alloc = rvaccel_sysmem_alloc,
	.free = rvaccel_sysmem_free,
};

int rvaccel_sysmem_init(struct rvaccel_device *rdev)
{
	struct rvaccel_sysmem *sysmem = &rdev->sysmem;

	INIT_LIST_HEAD(&sysmem->populated);
	sysmem->manager.use_tt = true;
	sysmem->manager.func = &rvaccel_sysmem_funcs;
	ttm_resource_manager_init(&sysmem->manager, &rdev->ttm, PFN_PHYS(ttm_tt_pages_limit()));
	ttm_set_driver_manager(&rdev->ttm, TTM_PL_TT, &sysmem->manager);
	ttm_resource_manager_set_used(&sysmem->manager, true);
	return drmm_mutex_init(&rdev->drm, &sysmem->lock);
}
