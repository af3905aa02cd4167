// SPDX-License-Identifier: GPL-2.0
/*
 * Shares buffers with other drivers, as dma-bufs. Submits name no buffers, so the driver neither
 * waits for a dma-buf's fences nor adds any, and its buffers never share a reservation with one.
 *
 * A dma-buf has the access mode of its file. A handle to one of the driver's own buffers can always
 * write, so a read-only dma-buf is imported as another driver's is, wherever it came from.
 */

#include <linux/dma-buf.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>

#include <drm/drm_prime.h>
#include <drm/ttm/ttm_placement.h>
#include <drm/ttm/ttm_tt.h>

#include "rvaccel_compat.h"
#include "rvaccel_file.h"
#include "rvaccel_prime.h"

MODULE_IMPORT_NS("DMA_BUF");

/* Another driver's dma-buf, or any read-only dma-buf. It never moves, so TTM is not involved. */
struct rvaccel_import {
	struct drm_gem_object base;
	struct dma_buf *dma_buf;
	struct list_head node;
	struct sg_table *table;
	/* The bus address of each page. */
	dma_addr_t *pages;
};

static const struct dma_buf_ops rvaccel_dma_buf_ops = {
	.map_dma_buf = drm_gem_map_dma_buf,
	.unmap_dma_buf = drm_gem_unmap_dma_buf,
	.release = drm_gem_dmabuf_release,
	.mmap = drm_gem_dmabuf_mmap,
};

static bool rvaccel_dma_buf_is_writable(struct dma_buf *dma_buf)
{
	return dma_buf->file->f_mode & FMODE_WRITE;
}

struct dma_buf *rvaccel_prime_export(struct drm_gem_object *gem, int flags)
{
	DEFINE_DMA_BUF_EXPORT_INFO(info);

	if (to_rvaccel_bo(gem)->base.resource->mem_type != TTM_PL_TT ||
	    to_rvaccel_device(gem->dev)->dma_bounces)
		return ERR_PTR(-EOPNOTSUPP);

	info.ops = &rvaccel_dma_buf_ops;
	info.size = gem->size;
	info.flags = flags;
	info.priv = gem;
	info.resv = &to_rvaccel_bo(gem)->export_resv;
	return drm_gem_dmabuf_export(gem->dev, &info);
}

struct sg_table *rvaccel_prime_get_sg_table(struct drm_gem_object *gem)
{
	struct ttm_tt *tt = to_rvaccel_bo(gem)->base.ttm;
	struct sg_table *table = kmalloc(sizeof(*table), GFP_KERNEL);
	int err;

	if (!table)
		return ERR_PTR(-ENOMEM);
	/* The importer is not known here, so segments have every device's default size. */
	err = sg_alloc_table_from_pages_segment(table, tt->pages, tt->num_pages, 0, gem->size,
						SZ_64K, GFP_KERNEL);
	if (err) {
		kfree(table);
		return ERR_PTR(err);
	}
	return table;
}

static struct rvaccel_import *to_rvaccel_import(struct drm_gem_object *gem)
{
	return container_of(gem, struct rvaccel_import, base);
}

static enum dma_data_direction rvaccel_import_direction(struct rvaccel_import *import)
{
	return rvaccel_dma_buf_is_writable(import->dma_buf) ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

static void rvaccel_import_detach(struct rvaccel_import *import)
{
	struct dma_buf_attachment *attachment = import->base.import_attach;

	if (!attachment)
		return;
	import->base.import_attach = NULL;
	if (import->table)
		dma_buf_unmap_attachment_unlocked(attachment, import->table,
						  rvaccel_import_direction(import));
	dma_buf_detach(import->dma_buf, attachment);
}

static void rvaccel_import_free(struct drm_gem_object *gem)
{
	struct rvaccel_device *rdev = to_rvaccel_device(gem->dev);
	struct rvaccel_import *import = to_rvaccel_import(gem);

	mutex_lock(&rdev->imports_lock);
	list_del(&import->node);
	rvaccel_import_detach(import);
	mutex_unlock(&rdev->imports_lock);

	dma_buf_put(import->dma_buf);
	drm_gem_object_release(gem);
	kvfree(import->pages);
	kfree(import);
}

/* The mapping becomes the exporter's, and holds the dma-buf instead of this object. */
static int rvaccel_import_mmap(struct drm_gem_object *gem, struct vm_area_struct *vma)
{
	int err;

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	/* Linux has checked the mode of the device's file, not the dma-buf's. */
	if (!rvaccel_prime_is_writable(gem)) {
		if (vma->vm_flags & VM_WRITE)
			return -EACCES;
		vm_flags_clear(vma, VM_MAYWRITE | VM_SHARED);
	}

	vma->vm_private_data = NULL;
	err = dma_buf_mmap(to_rvaccel_import(gem)->dma_buf, vma, 0);
	if (err)
		return err;
	vm_flags_set(vma, VM_DONTEXPAND);
	drm_gem_object_put(gem);
	return 0;
}

static const struct drm_gem_object_funcs rvaccel_import_funcs = {
	.free = rvaccel_import_free,
	.mmap = rvaccel_import_mmap,
};

/* Whether the device can reach the whole buffer, in whole pages, coherently with the CPU. */
static bool rvaccel_import_is_usable(struct rvaccel_import *import)
{
	struct scatterlist *sg;
	unsigned int i;
	u64 size = 0;

	for_each_sgtable_dma_sg(import->table, sg, i) {
		if (!PAGE_ALIGNED(sg_dma_address(sg) | sg_dma_len(sg)) ||
		    rvaccel_sysmem_needs_sync(import->base.dev->dev, sg_dma_address(sg)))
			return false;
		size += sg_dma_len(sg);
	}
	return size == import->base.size;
}

static int rvaccel_import_attach(struct rvaccel_import *import)
{
	const size_t page_count = PFN_DOWN(import->base.size);
	struct dma_buf_attachment *attachment;
	struct sg_table *table;

	import->pages = kvmalloc_array(page_count, sizeof(*import->pages), RVACCEL_GFP);
	if (!import->pages)
		return -ENOMEM;

	attachment = dma_buf_attach(import->dma_buf, import->base.dev->dev);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);
	import->base.import_attach = attachment;

	table = dma_buf_map_attachment_unlocked(attachment, rvaccel_import_direction(import));
	if (IS_ERR(table))
		return PTR_ERR(table);
	import->table = table;

	if (!rvaccel_import_is_usable(import))
		return -EOPNOTSUPP;
	drm_prime_sg_to_dma_addr_array(table, import->pages, page_count);
	return drm_gem_create_mmap_offset(&import->base);
}

struct drm_gem_object *rvaccel_prime_import(struct drm_device *drm, struct dma_buf *dma_buf)
{
	struct rvaccel_device *rdev = to_rvaccel_device(drm);
	struct drm_gem_object *own = dma_buf->priv;
	struct rvaccel_import *import;
	int err;

	if (!(dma_buf->file->f_mode & FMODE_READ))
		return ERR_PTR(-EACCES);
	if (dma_buf->ops == &rvaccel_dma_buf_ops && own->dev == drm &&
	    rvaccel_dma_buf_is_writable(dma_buf)) {
		drm_gem_object_get(own);
		return own;
	}
	if (rdev->dma_bounces || !dma_buf->size || !PAGE_ALIGNED(dma_buf->size))
		return ERR_PTR(-EOPNOTSUPP);

	import = kzalloc(sizeof(*import), RVACCEL_GFP);
	if (!import)
		return ERR_PTR(-ENOMEM);
	import->base.funcs = &rvaccel_import_funcs;
	drm_gem_private_object_init(drm, &import->base, dma_buf->size);
	get_dma_buf(dma_buf);
	import->dma_buf = dma_buf;

	mutex_lock(&rdev->imports_lock);
	list_add(&import->node, &rdev->imports);
	mutex_unlock(&rdev->imports_lock);

	err = rvaccel_import_attach(import);
	if (err) {
		drm_gem_object_put(&import->base);
		return ERR_PTR(err);
	}
	return &import->base;
}

/* Returns the bus address of each page of an imported buffer, or NULL for one of the driver's. */
const dma_addr_t *rvaccel_prime_imported_pages(struct drm_gem_object *gem)
{
	return gem->funcs == &rvaccel_import_funcs ? to_rvaccel_import(gem)->pages : NULL;
}

/* Only an import can be read-only. */
bool rvaccel_prime_is_writable(struct drm_gem_object *gem)
{
	return gem->funcs != &rvaccel_import_funcs ||
	       rvaccel_dma_buf_is_writable(to_rvaccel_import(gem)->dma_buf);
}

/* Handles can outlive the PCI device, but attachments to it cannot. */
void rvaccel_prime_unplug(struct rvaccel_device *rdev)
{
	struct rvaccel_import *import;

	guard(mutex)(&rdev->imports_lock);

	list_for_each_entry(import, &rdev->imports, node)
		rvaccel_import_detach(import);
}

/* DRM caches one dma-buf for a buffer, whatever its mode, so read-only exports bypass the cache. */
static int rvaccel_prime_export_read_only(struct drm_gem_object *gem, u32 flags, int *fd)
{
	struct dma_buf *dma_buf = rvaccel_prime_export(gem, flags);

	if (IS_ERR(dma_buf))
		return PTR_ERR(dma_buf);
	*fd = dma_buf_fd(dma_buf, flags);
	if (*fd >= 0)
		return 0;
	dma_buf_put(dma_buf);
	return *fd;
}

static int rvaccel_prime_export_handle(struct drm_device *drm, struct drm_file *drm_file,
				       u32 handle, u32 flags, int *fd)
{
	struct drm_gem_object *gem = drm_gem_object_lookup(drm_file, handle);
	const bool writable = flags & DRM_RDWR;
	int err;

	if (!gem)
		return -ENOENT;
	if (writable == rvaccel_prime_is_writable(gem))
		err = drm_gem_prime_handle_to_fd(drm, drm_file, handle, flags, fd);
	else if (writable)
		err = -EACCES;
	else if (gem->funcs == &rvaccel_import_funcs)
		err = -EOPNOTSUPP;
	else
		err = rvaccel_prime_export_read_only(gem, flags, fd);
	drm_gem_object_put(gem);
	return err;
}

/* The PRIME ioctls use attachments, so removal must wait for them as for the driver's ioctls. */
int rvaccel_prime_handle_to_fd(struct drm_device *drm, struct drm_file *drm_file, u32 handle,
			       u32 flags, int *fd)
{
	struct rvaccel_file *file = drm_file->driver_priv;

	guard(rwsem_read)(&file->ioctl_lock);

	return rvaccel_file_error(file) ?:
		       rvaccel_prime_export_handle(drm, drm_file, handle, flags, fd);
}

int rvaccel_prime_fd_to_handle(struct drm_device *drm, struct drm_file *drm_file, int fd,
			       u32 *handle)
{
	struct rvaccel_file *file = drm_file->driver_priv;

	guard(rwsem_read)(&file->ioctl_lock);

	return rvaccel_file_error(file) ?: drm_gem_prime_fd_to_handle(drm, drm_file, fd, handle);
}
