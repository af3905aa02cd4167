// SPDX-License-Identifier: GPL-2.0
/* Finds out what the device is, and sets up each part of the driver for it. */

#include <linux/dma-mapping.h>
#include <linux/dmapool.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/sizes.h>

#include "rvaccel_bo.h"
#include "rvaccel_coredump.h"
#include "rvaccel_device.h"
#include "rvaccel_irq.h"
#include "rvaccel_reset.h"
#include "rvaccel_sched.h"
#include "rvaccel_state_port.h"
#include "rvaccel_suspend.h"
#include "rvaccel_timeline.h"
#include "rvaccel_watchdog.h"

/* Far more than any device has, and small enough that sizes computed from it cannot overflow. */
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
	/* Only swiotlb limits the size of a mapping. */
	rdev->dma_bounces = dma_max_mapping_size(&pdev->dev) != SIZE_MAX;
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
	if (lower_16_bits(info->hardware_version) < RVACCEL_VERSION_MINOR)
		return dev_err_probe(dev, -ENODEV,
				     "hardware %u.%u is too old: %u.%u or later is needed\n",
				     RVACCEL_VERSION_MAJOR, lower_16_bits(info->hardware_version),
				     RVACCEL_VERSION_MAJOR, RVACCEL_VERSION_MINOR);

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

/* Sets up every part of the driver, and starts the device. */
int rvaccel_device_init(struct rvaccel_device *rdev)
{
	const size_t status_size = sizeof(struct rvaccel_queue_status);
	static struct lock_class_key queues_key;
	int err;

	xa_init_flags(&rdev->spaces, XA_FLAGS_ALLOC);
	xa_init_flags(&rdev->queues, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_IRQ);
	/* Otherwise lockdep gives one class to all the xarrays that this file initialises. */
	lockdep_set_class(&rdev->queues.xa_lock, &queues_key);
	INIT_LIST_HEAD(&rdev->files);
	mutex_init(&rdev->files_lock);
	INIT_LIST_HEAD(&rdev->imports);
	mutex_init(&rdev->imports_lock);
	mutex_init(&rdev->counter_lock);
	rvaccel_deferred_init(&rdev->deferred);
	rvaccel_reset_init(rdev);

	err = rvaccel_device_enable(rdev);
	if (err)
		return err;
	err = rvaccel_device_identify(rdev);
	if (err)
		return err;
	rdev->status_pool =
		dmam_pool_create("rvaccel-status", rdev->drm.dev, status_size, status_size, 0);
	if (!rdev->status_pool)
		return -ENOMEM;
	err = rvaccel_watchdog_init(rdev);
	if (err)
		return err;
	err = rvaccel_commands_init(rdev);
	if (err)
		return err;
	err = rvaccel_state_port_init(rdev);
	if (err)
		return err;
	err = rvaccel_coredump_init(rdev);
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

	/* From the first interrupt on, a reset may be scheduled. */
	err = rvaccel_irq_init(rdev) ?: rvaccel_commands_start(rdev);
	if (err)
		rvaccel_device_fini(rdev);
	return err;
}

/* Stops the device for good. devres and drmm free the parts, some only after the last close. */
void rvaccel_device_fini(struct rvaccel_device *rdev)
{
	rvaccel_suspend_fini(rdev);
	rvaccel_reset_fini(rdev);
}
