// SPDX-License-Identifier: GPL-2.0
/* Finds out what the device is, and sets up each part of the driver for it. */

#include <linux/dma-map-ops.h>
#include <linux/dma-mapping.h>
#include <linux/dmapool.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/iommu-dma.h>
#include <linux/sizes.h>

#include <drm/drm_drv.h>
#include <drm/drm_print.h>

#include "rvaccel_bo.h"
#include "rvaccel_device.h"
#include "rvaccel_file.h"
#include "rvaccel_irq.h"
#include "rvaccel_reset.h"
#include "rvaccel_sched.h"
#include "rvaccel_watchdog.h"

/* Far beyond any device, and low enough that no product of it overflows. */
#define RVACCEL_MAX_VMEM_SIZE SZ_16M

static int rvaccel_device_enable(struct rvaccel_device *rdev)
{
	struct pci_dev *pdev = rvaccel_pci(rdev);
	int err;

	err = pcim_enable_device(pdev);
	if (err)
		return err;

	if (pci_resource_len(pdev, RVACCEL_BAR_REGISTERS) < RVACCEL_REGISTERS_SIZE)
		return dev_err_probe(&pdev->dev, -ENODEV, "the register BAR is too small\n");
	rdev->regs = pcim_iomap_region(pdev, RVACCEL_BAR_REGISTERS, DRM_RVACCEL_NAME);
	if (IS_ERR(rdev->regs))
		return PTR_ERR(rdev->regs);

	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	/* Only bouncing limits a mapping's size. */
	rdev->bounces = dma_max_mapping_size(&pdev->dev) != SIZE_MAX;
	return err;
}

static int rvaccel_device_identify(struct rvaccel_device *rdev)
{
	struct drm_rvaccel_info *info = &rdev->info;
	struct device *dev = rdev->drm.dev;
	u32 magic = rvaccel_read(rdev, RVACCEL_REG_MAGIC);
	u64 cores;

	/* Other experiments may use the same PCI ID. */
	if (magic != RVACCEL_MAGIC)
		return dev_err_probe(dev, -ENODEV, "not an rvaccel: magic %#x\n", magic);

	info->hardware_version = rvaccel_read(rdev, RVACCEL_REG_VERSION);
	if (info->hardware_version >> RVACCEL_VERSION_MAJOR_SHIFT != RVACCEL_VERSION_MAJOR)
		return dev_err_probe(dev, -ENODEV, "unknown version %#x\n", info->hardware_version);

	info->isa = rvaccel_read(rdev, RVACCEL_REG_ISA);
	info->clusters = rvaccel_read(rdev, RVACCEL_REG_CLUSTERS);
	info->cluster_cores = rvaccel_read(rdev, RVACCEL_REG_CLUSTER_CORES);
	info->vmem_size = rvaccel_read(rdev, RVACCEL_REG_VMEM_SIZE);
	info->memory_size = lo_hi_readq(rdev->regs + RVACCEL_REG_DRAM_SIZE_LO);
	info->sram_size = rvaccel_read(rdev, RVACCEL_REG_SRAM_SIZE);
	info->ring_size = rvaccel_read(rdev, RVACCEL_REG_RING_SIZE);
	info->host_threads = rvaccel_read(rdev, RVACCEL_REG_HOST_THREADS);

	cores = (u64)info->clusters * info->cluster_cores;
	if (!cores || cores > RVACCEL_MAX_CORES)
		return dev_err_probe(dev, -EIO, "bad core count %llu\n", cores);
	if (!info->vmem_size || info->vmem_size > RVACCEL_MAX_VMEM_SIZE)
		return dev_err_probe(dev, -EIO, "bad VMEM size %u\n", info->vmem_size);
	if (!info->host_threads || info->host_threads > RVACCEL_MAX_CORES)
		return dev_err_probe(dev, -EIO, "bad thread count %u\n", info->host_threads);
	if (!is_power_of_2(info->ring_size) || info->ring_size < RVACCEL_MIN_RING_SIZE ||
	    info->ring_size > RVACCEL_MAX_RING_SIZE)
		return dev_err_probe(dev, -EIO, "bad ring size %u\n", info->ring_size);
	if (!info->memory_size || !IS_ALIGNED(info->memory_size, SZ_2M) ||
	    info->memory_size > pci_resource_len(rvaccel_pci(rdev), RVACCEL_BAR_DRAM))
		return dev_err_probe(dev, -EIO, "%llu bytes of memory do not fit the BAR\n",
				     info->memory_size);
	if (!info->sram_size || !PAGE_ALIGNED(info->sram_size) ||
	    info->sram_size > pci_resource_len(rvaccel_pci(rdev), RVACCEL_BAR_SRAM))
		return dev_err_probe(dev, -EIO, "%llu bytes of SRAM do not fit the BAR\n",
				     info->sram_size);
	return 0;
}

static int rvaccel_device_create_pool(struct rvaccel_device *rdev)
{
	const size_t status_size = sizeof(struct rvaccel_queue_status);
	struct device *dev = rdev->drm.dev;

	rdev->status_pool = dmam_pool_create("rvaccel-status", dev, status_size, status_size, 0);
	return rdev->status_pool ? 0 : -ENOMEM;
}

/* Everything that this takes is managed, so it has no counterpart. It leaves the device stopped. */
int rvaccel_device_init(struct rvaccel_device *rdev)
{
	static struct lock_class_key queues_key;
	int err;

	xa_init_flags(&rdev->spaces, XA_FLAGS_ALLOC);
	xa_init_flags(&rdev->queues, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_IRQ);
	/* To lockdep, all the arrays that one source file sets up would share a lock. */
	lockdep_set_class(&rdev->queues.xa_lock, &queues_key);
	INIT_LIST_HEAD(&rdev->files);
	mutex_init(&rdev->files_lock);
	INIT_LIST_HEAD(&rdev->imports);
	mutex_init(&rdev->imports_lock);
	mutex_init(&rdev->counter_lock);
	rvaccel_commands_init(&rdev->commands);
	rvaccel_deferred_init(&rdev->deferred);
	rvaccel_reset_init(rdev);
	rvaccel_watchdog_init(rdev);
	rvaccel_coredump_init(rdev);

	err = rvaccel_device_enable(rdev);
	if (err)
		return err;
	err = rvaccel_device_identify(rdev);
	if (err)
		return err;
	err = rvaccel_device_create_pool(rdev);
	if (err)
		return err;
	err = rvaccel_commands_alloc(rdev);
	if (err)
		return err;
	err = rvaccel_state_init(rdev);
	if (err)
		return err;
	err = rvaccel_coredump_alloc(rdev);
	if (err)
		return err;
	err = rvaccel_bo_init(rdev);
	if (err)
		return err;
	err = rvaccel_timelines_device_init(rdev);
	if (err)
		return err;
	err = rvaccel_sched_device_init(rdev);
	if (err)
		return err;
	return rvaccel_irq_init(rdev);
}

/* Whether a register's value came from no device. Most buses give all ones, and QEMU's zero. */
bool rvaccel_device_is_gone(struct rvaccel_device *rdev, u32 value)
{
	return value ? PCI_POSSIBLE_ERROR(value) : !pci_device_is_present(rvaccel_pci(rdev));
}

/* For a device that has been started. Returns 0, or else -EIO or -ENODEV, and a reset is due. */
int rvaccel_device_check(struct rvaccel_device *rdev)
{
	u32 status = rvaccel_read(rdev, RVACCEL_REG_STATUS);

	if (status == RVACCEL_STATUS_ENABLED)
		return 0;
	if (rvaccel_device_is_gone(rdev, status)) {
		rvaccel_reset_vanished(rdev);
		return -ENODEV;
	}
	rvaccel_reset_request(rdev, status & RVACCEL_STATUS_FATAL ? "it reports a fatal error" :
								    "it has stopped by itself");
	return -EIO;
}

/*
 * For a mapping of whole pages, which an IOMMU never bounces. With DMA API checks on,
 * dma_need_sync() says yes to everything behind an IOMMU.
 */
bool rvaccel_device_needs_sync(struct device *dev, dma_addr_t address)
{
	return use_dma_iommu(dev) ? !dev_is_dma_coherent(dev) : dma_need_sync(dev, address);
}

u64 rvaccel_device_counter(struct rvaccel_device *rdev, enum rvaccel_counter counter)
{
	guard(mutex)(&rdev->counter_lock);

	return lo_hi_readq(rdev->regs + RVACCEL_REG_COUNTER_LO(counter));
}

/*
 * A descriptor's signal is written before its queue's count of completions. After this, every
 * completion that userspace can have seen in a timeline has been counted too.
 */
void rvaccel_device_flush_writes(struct rvaccel_device *rdev)
{
	int cookie;

	if (drm_dev_enter(&rdev->drm, &cookie)) {
		rvaccel_read(rdev, RVACCEL_REG_STATUS);
		drm_dev_exit(cookie);
	}
}

/*
 * Gives back all that completed work still holds, without waiting for its interrupts. Whoever is
 * about to refuse a request for lack of something calls this and tries once more.
 */
void rvaccel_device_catch_up(struct rvaccel_device *rdev)
{
	struct rvaccel_file *file;

	rvaccel_device_flush_writes(rdev);

	mutex_lock(&rdev->files_lock);
	list_for_each_entry(file, &rdev->files, node)
		rvaccel_monitor_check_all(&file->monitor);
	mutex_unlock(&rdev->files_lock);

	rvaccel_deferred_flush(&rdev->deferred);
	flush_workqueue(rdev->ttm.wq);
}
