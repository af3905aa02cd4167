// SPDX-License-Identifier: GPL-2.0
/* Buffers, and the CPU's mappings of them. */

#include <linux/nospec.h>

#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem_ttm_helper.h>
#include <drm/drm_managed.h>
#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_tt.h>

#include "rvaccel_bo.h"
#include "rvaccel_compat.h"
#include "rvaccel_device.h"
#include "rvaccel_file.h"
#include "rvaccel_prime.h"
#include "rvaccel_trace.h"

/* Buffers are mostly read and written from end to end. */
#define RVACCEL_PREFAULT_PAGES 64

static_assert(PAGE_SIZE == RVACCEL_PAGE_SIZE);

static const u32 rvaccel_mem_types[RVACCEL_PLACEMENT_COUNT] = {
	[DRM_RVACCEL_PLACEMENT_DEVICE] = TTM_PL_VRAM,
	[DRM_RVACCEL_PLACEMENT_HOST] = TTM_PL_TT,
	[DRM_RVACCEL_PLACEMENT_SRAM] = RVACCEL_PL_SRAM,
};

static struct rvaccel_bo *rvaccel_vma_bo(struct vm_area_struct *vma)
{
	return container_of(vma->vm_private_data, struct rvaccel_bo, base);
}

static vm_fault_t rvaccel_bo_insert_pages(struct rvaccel_bo *bo, struct vm_fault *vmf)
{
	struct rvaccel_devmem *devmem = rvaccel_devmem_of(bo->base.bdev, bo->base.resource);
	const pgoff_t page = vmf->pgoff - drm_vma_node_start(&bo->base.base.vma_node);

	if (devmem && rvaccel_devmem_make_cacheable(devmem, bo->base.resource, PFN_PHYS(page),
						    PFN_PHYS(RVACCEL_PREFAULT_PAGES)))
		return VM_FAULT_OOM;
	return ttm_bo_vm_fault_reserved(vmf, vmf->vma->vm_page_prot, RVACCEL_PREFAULT_PAGES);
}

static vm_fault_t rvaccel_bo_fault(struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	struct rvaccel_bo *bo = rvaccel_vma_bo(vma);
	vm_fault_t ret;
	int cookie;

	ret = ttm_bo_vm_reserve(&bo->base, vmf);
	if (ret)
		return ret;

	if (drm_dev_enter(bo->base.base.dev, &cookie)) {
		ret = rvaccel_bo_insert_pages(bo, vmf);
		drm_dev_exit(cookie);
	} else if (bo->unplugged_page) {
		ret = vmf_insert_pfn(vma, vmf->address, page_to_pfn(bo->unplugged_page));
	} else {
		ret = ttm_bo_vm_dummy_page(vmf, vma->vm_page_prot);
	}

	if (ret != VM_FAULT_RETRY || (vmf->flags & FAULT_FLAG_RETRY_NOWAIT))
		dma_resv_unlock(bo->base.base.resv);
	return ret;
}

/* For debuggers. TTM checks neither permission nor that the memory is still there. */
static int rvaccel_bo_access(struct vm_area_struct *vma, unsigned long address, void *buffer,
			     int size, int write)
{
	int cookie, ret;

	if (write && !(vma->vm_flags & VM_MAYWRITE))
		return -EACCES;
	if (!drm_dev_enter(rvaccel_vma_bo(vma)->base.base.dev, &cookie))
		return -ENODEV;
	ret = ttm_bo_vm_access(vma, address, buffer, size, write);
	drm_dev_exit(cookie);
	return ret;
}

static const struct vm_operations_struct rvaccel_bo_vm_ops = {
	.fault = rvaccel_bo_fault,
	.open = ttm_bo_vm_open,
	.close = ttm_bo_vm_close,
	.access = rvaccel_bo_access,
};

static int rvaccel_bo_mmap(struct drm_gem_object *gem, struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (to_rvaccel_bo(gem)->unplugged_page) {
		if (vma->vm_flags & VM_WRITE)
			return -EPERM;
		vm_flags_clear(vma, VM_MAYWRITE);
	}
	/*
	 * The device writes the driver's own buffers at any time. Under TCG, code that looped in
	 * one would keep pausing the device.
	 */
	if (!to_rvaccel_bo(gem)->creator)
		vm_flags_clear(vma, VM_EXEC | VM_MAYEXEC);
	return drm_gem_ttm_mmap(gem, vma);
}

static void rvaccel_bo_free(struct drm_gem_object *gem)
{
	ttm_bo_fini(&to_rvaccel_bo(gem)->base);
}

static const struct drm_gem_object_funcs rvaccel_bo_funcs = {
	.free = rvaccel_bo_free,
	.print_info = drm_gem_ttm_print_info,
	.export = rvaccel_prime_export,
	.get_sg_table = rvaccel_prime_get_sg_table,
	.mmap = rvaccel_bo_mmap,
	.vm_ops = &rvaccel_bo_vm_ops,
};

static void rvaccel_bo_destroy(struct ttm_buffer_object *base)
{
	struct rvaccel_bo *bo = to_rvaccel_bo(&base->base);

	if (bo->creator) {
		trace_rvaccel_bo_free(&base->base);
		rvaccel_usage_uncharge(bo);
	}
	dma_resv_fini(&bo->export_resv);
	drm_gem_object_release(&base->base);
	kfree(bo);
}

static struct rvaccel_bo *rvaccel_bo_alloc(struct rvaccel_device *rdev, size_t size, u32 mem_type,
					   u32 flags)
{
	struct ttm_place place = { .mem_type = mem_type };
	struct ttm_placement placement = { .num_placement = 1, .placement = &place };
	struct rvaccel_bo *bo;
	int err;

	bo = kzalloc(sizeof(*bo), RVACCEL_GFP);
	if (!bo)
		return ERR_PTR(-ENOMEM);
	bo->flags = flags;
	dma_resv_init(&bo->export_resv);
	bo->base.base.funcs = &rvaccel_bo_funcs;
	drm_gem_private_object_init(&rdev->drm, &bo->base.base, size);

	/* This destroys the buffer if it fails. */
	err = ttm_bo_init_validate(&rdev->ttm, &bo->base, ttm_bo_type_device, &placement, 0, true,
				   NULL, NULL, rvaccel_bo_destroy);
	if (err)
		return ERR_PTR(err == -ENOSPC ? -ENOMEM : err);
	return bo;
}

static struct rvaccel_bo *rvaccel_bo_create(struct rvaccel_device *rdev, u64 size, u32 mem_type,
					    u32 flags)
{
	struct rvaccel_bo *bo;

	if (size > ttm_manager_type(&rdev->ttm, mem_type)->size)
		return ERR_PTR(-ENOMEM);

	bo = rvaccel_bo_alloc(rdev, PAGE_ALIGN(size), mem_type, flags);
	if (bo != ERR_PTR(-ENOMEM))
		return bo;
	rvaccel_retire_completed(rdev);
	return rvaccel_bo_alloc(rdev, PAGE_ALIGN(size), mem_type, flags);
}

/**
 * rvaccel_bo_pte() - Describe part of a buffer to the device.
 * @gem: The buffer, which may be imported.
 * @offset: A page in it.
 * @limit: How many bytes from there are of interest.
 * @access: &enum rvaccel_access bits.
 * @contiguous: Receives how many of those bytes lie in one piece.
 *
 * Return: The page table entry for the first page.
 */
u64 rvaccel_bo_pte(struct drm_gem_object *gem, u64 offset, u64 limit, u32 access, u64 *contiguous)
{
	const dma_addr_t *pages = rvaccel_prime_imported_pages(gem);
	struct rvaccel_bo *bo = to_rvaccel_bo(gem);
	struct rvaccel_devmem *devmem;
	u64 address;

	if (!pages && bo->base.resource->mem_type == TTM_PL_TT)
		pages = bo->base.ttm->dma_address;
	if (pages) {
		address = rvaccel_sysmem_locate(pages, offset, limit, contiguous);
		return rvaccel_pte_page(RVACCEL_TARGET_HOST, address, access);
	}
	devmem = rvaccel_devmem_of(bo->base.bdev, bo->base.resource);
	address = rvaccel_devmem_locate(bo->base.resource, offset, contiguous);
	*contiguous = min(*contiguous, limit);
	return rvaccel_pte_page(devmem->kind->target, address, access);
}

/* @unplugged_page, which may be NULL, is described in &struct rvaccel_bo. */
int rvaccel_kernel_bo_init(struct rvaccel_kernel_bo *kbo, struct drm_file *drm_file, size_t size,
			   struct page *unplugged_page)
{
	struct rvaccel_device *rdev = to_rvaccel_device(drm_file->minor->dev);
	struct rvaccel_bo *bo;
	int err;

	bo = rvaccel_bo_create(rdev, size, TTM_PL_TT, RVACCEL_BO_CONTIGUOUS);
	if (IS_ERR(bo))
		return PTR_ERR(bo);
	bo->unplugged_page = unplugged_page;

	err = drm_vma_node_allow(&bo->base.base.vma_node, drm_file);
	if (err) {
		drm_gem_object_put(&bo->base.base);
		return err;
	}
	kbo->bo = bo;
	kbo->cpu = rvaccel_sysmem_cpu_address(bo->base.ttm);
	kbo->bus = bo->base.ttm->dma_address[0];
	kbo->mmap_offset = drm_vma_node_offset_addr(&bo->base.base.vma_node);
	return 0;
}

/* Does nothing if @kbo is all zeroes. */
void rvaccel_kernel_bo_fini(struct rvaccel_kernel_bo *kbo, struct drm_file *drm_file)
{
	if (!kbo->bo)
		return;
	drm_vma_node_revoke(&kbo->bo->base.base.vma_node, drm_file);
	drm_gem_object_put(&kbo->bo->base.base);
}

int rvaccel_bo_create_ioctl(struct rvaccel_file *file, struct drm_rvaccel_bo_create *args)
{
	const u32 placement = array_index_nospec(args->placement, RVACCEL_PLACEMENT_COUNT);
	struct rvaccel_bo *bo;
	int err;

	bo = rvaccel_bo_create(file->rdev, args->size, rvaccel_mem_types[placement], 0);
	if (IS_ERR(bo))
		return PTR_ERR(bo);
	bo->placement = placement;
	rvaccel_usage_charge(file->usage, bo);
	trace_rvaccel_bo_create(&bo->base.base);

	args->size = bo->base.base.size;
	err = drm_gem_handle_create(file->drm, &bo->base.base, &args->handle);
	drm_gem_object_put(&bo->base.base);
	return err;
}

int rvaccel_bo_mmap_offset_ioctl(struct rvaccel_file *file, struct drm_rvaccel_bo_mmap_offset *args)
{
	return drm_gem_ttm_dumb_map_offset(file->drm, &file->rdev->drm, args->handle,
					   &args->offset);
}

static bool rvaccel_bo_eviction_valuable(struct ttm_buffer_object *bo,
					 const struct ttm_place *place)
{
	return false;
}

/* Nothing is evicted, so the only move is a new buffer's, into memory that is already zero. */
static int rvaccel_bo_move(struct ttm_buffer_object *bo, bool evict, struct ttm_operation_ctx *ctx,
			   struct ttm_resource *to, struct ttm_place *hop)
{
	if (bo->resource)
		return -EINVAL;
	ttm_bo_move_null(bo, to);
	return 0;
}

static int rvaccel_bo_io_mem_reserve(struct ttm_device *ttm, struct ttm_resource *resource)
{
	if (rvaccel_devmem_of(ttm, resource)) {
		resource->bus.is_iomem = true;
		resource->bus.caching = ttm_cached;
	}
	return 0;
}

static unsigned long rvaccel_bo_io_mem_pfn(struct ttm_buffer_object *bo, unsigned long page)
{
	struct pci_dev *pdev = rvaccel_pci(ttm_to_rvaccel_device(bo->bdev));
	struct rvaccel_devmem *devmem = rvaccel_devmem_of(bo->bdev, bo->resource);
	u64 contiguous;

	return PHYS_PFN(pci_resource_start(pdev, devmem->kind->bar) +
			rvaccel_devmem_locate(bo->resource, PFN_PHYS(page), &contiguous));
}

static const struct ttm_device_funcs rvaccel_ttm_funcs = {
	.ttm_tt_create = rvaccel_sysmem_tt_create,
	.ttm_tt_destroy = rvaccel_sysmem_tt_destroy,
	.ttm_tt_populate = rvaccel_sysmem_tt_populate,
	.ttm_tt_unpopulate = rvaccel_sysmem_tt_unpopulate,
	.eviction_valuable = rvaccel_bo_eviction_valuable,
	.move = rvaccel_bo_move,
	.io_mem_reserve = rvaccel_bo_io_mem_reserve,
	.io_mem_pfn = rvaccel_bo_io_mem_pfn,
};

static void rvaccel_bo_fini(struct drm_device *drm, void *ttm)
{
	ttm_device_fini(ttm);
}

static void rvaccel_bo_drain(struct drm_device *drm, void *workqueue)
{
	drain_workqueue(workqueue);
}

int rvaccel_bo_init(struct rvaccel_device *rdev)
{
	struct drm_device *drm = &rdev->drm;
	int err;

	err = ttm_device_init(&rdev->ttm, &rvaccel_ttm_funcs, drm->dev, drm->anon_inode->i_mapping,
			      drm->vma_offset_manager, 0);
	if (err)
		return err;
	err = drmm_add_action_or_reset(drm, rvaccel_bo_fini, &rdev->ttm);
	if (err)
		return err;

	err = rvaccel_sysmem_init(rdev);
	if (err)
		return err;
	err = rvaccel_devmem_init_all(rdev);
	if (err)
		return err;

	/* Buffers that TTM deletes in the background must go before their managers. */
	return drmm_add_action_or_reset(drm, rvaccel_bo_drain, rdev->ttm.wq);
}
