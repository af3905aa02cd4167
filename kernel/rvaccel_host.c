// SPDX-License-Identifier: GPL-2.0
/*
 * Buffers in the host's memory. The device and the CPU use them at the same time, so they are
 * coherent allocations, which never bounce. TTM's own pool would not charge them to a cgroup.
 */

#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include <drm/drm_managed.h>
#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_tt.h>

#include "rvaccel_bo.h"
#include "rvaccel_device.h"
#include "rvaccel_host.h"

/* One allocation. */
struct rvaccel_chunk {
	struct list_head node;
	void *cpu;
	dma_addr_t bus;
	size_t size;
};

struct rvaccel_tt {
	struct ttm_tt base;
	struct list_head node;
	struct list_head chunks;
	bool contiguous;
};

static struct rvaccel_tt *to_rvaccel_tt(struct ttm_tt *tt)
{
	return container_of(tt, struct rvaccel_tt, base);
}

struct ttm_tt *rvaccel_host_tt_create(struct ttm_buffer_object *bo, u32 page_flags)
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
	return &tt->base;
}

void rvaccel_host_tt_destroy(struct ttm_device *ttm, struct ttm_tt *tt)
{
	ttm_tt_fini(tt);
	kfree(to_rvaccel_tt(tt));
}

static void rvaccel_tt_free_chunks(struct rvaccel_device *rdev, struct rvaccel_tt *tt)
{
	struct rvaccel_chunk *chunk, *next;

	list_for_each_entry_safe(chunk, next, &tt->chunks, node) {
		dma_free_coherent(rdev->drm.dev, chunk->size, chunk->cpu, chunk->bus);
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
	chunk->cpu = dma_alloc_coherent(rdev->drm.dev, size, &chunk->bus, gfp);
	if (!chunk->cpu) {
		kfree(chunk);
		return false;
	}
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

/* Takes large pages for as long as they are easy to come by. */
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

int rvaccel_host_tt_populate(struct ttm_device *ttm, struct ttm_tt *base,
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

	guard(mutex)(&rdev->host.lock);

	list_add(&tt->node, &rdev->host.populated);
	return 0;
}

void rvaccel_host_tt_unpopulate(struct ttm_device *ttm, struct ttm_tt *base)
{
	struct rvaccel_device *rdev = ttm_to_rvaccel_device(ttm);
	struct rvaccel_tt *tt = to_rvaccel_tt(base);

	guard(mutex)(&rdev->host.lock);

	list_del(&tt->node);
	rvaccel_tt_free_chunks(rdev, tt);
}

/* Buffers can outlive the PCI device, but DMA memory cannot. Nobody can reach it any more. */
void rvaccel_host_unplug(struct rvaccel_device *rdev)
{
	struct rvaccel_tt *tt;

	guard(mutex)(&rdev->host.lock);

	list_for_each_entry(tt, &rdev->host.populated, node)
		rvaccel_tt_free_chunks(rdev, tt);
}

/* Returns a page's bus address, and how many bytes are contiguous from there, up to @limit. */
u64 rvaccel_host_locate(struct ttm_tt *tt, u64 offset, u64 limit, u64 *contiguous)
{
	const dma_addr_t *bus = &tt->dma_address[offset >> PAGE_SHIFT];
	u64 size = PAGE_SIZE;

	while (size < limit && bus[size >> PAGE_SHIFT] == bus[0] + size)
		size += PAGE_SIZE;
	*contiguous = size;
	return bus[0];
}

/* Only for a buffer with %RVACCEL_BO_CONTIGUOUS. */
void *rvaccel_host_cpu_address(struct ttm_tt *tt)
{
	return list_first_entry(&to_rvaccel_tt(tt)->chunks, struct rvaccel_chunk, node)->cpu;
}

static void rvaccel_host_free(struct ttm_resource_manager *manager, struct ttm_resource *resource)
{
	ttm_resource_fini(manager, resource);
	kfree(resource);
}

static int rvaccel_host_alloc(struct ttm_resource_manager *manager, struct ttm_buffer_object *bo,
			      const struct ttm_place *place, struct ttm_resource **result)
{
	/* The driver's own buffers are small, and the limits on files and cores bound them. */
	bool limited = !(to_rvaccel_bo(&bo->base)->flags & RVACCEL_BO_CONTIGUOUS);
	struct ttm_resource *resource;

	/* This memory cannot be reclaimed, so taking the last of it would get somebody killed. */
	if (limited && PFN_DOWN(bo->base.size) > si_mem_available())
		return -ENOSPC;

	resource = kzalloc(sizeof(*resource), RVACCEL_GFP);
	if (!resource)
		return -ENOMEM;
	ttm_resource_init(bo, place, resource);
	if (limited && ttm_resource_manager_usage(manager) > manager->size) {
		rvaccel_host_free(manager, resource);
		return -ENOSPC;
	}
	*result = resource;
	return 0;
}

static const struct ttm_resource_manager_func rvaccel_host_funcs = {
	.alloc = rvaccel_host_alloc,
	.free = rvaccel_host_free,
};

int rvaccel_host_init(struct rvaccel_device *rdev)
{
	struct rvaccel_host *host = &rdev->host;

	INIT_LIST_HEAD(&host->populated);
	host->manager.use_tt = true;
	host->manager.func = &rvaccel_host_funcs;
	ttm_resource_manager_init(&host->manager, &rdev->ttm, PFN_PHYS(ttm_tt_pages_limit()));
	ttm_set_driver_manager(&rdev->ttm, TTM_PL_TT, &host->manager);
	ttm_resource_manager_set_used(&host->manager, true);
	return drmm_mutex_init(&rdev->drm, &host->lock);
}
