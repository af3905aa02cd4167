/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_DEVICE_H
#define RVACCEL_DEVICE_H

#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/rwsem.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include <drm/drm_device.h>
#include <drm/ttm/ttm_device.h>

#include "rvaccel_command.h"
#include "rvaccel_devmem.h"
#include "rvaccel_pm.h"
#include "rvaccel_sysmem.h"
#include "rvaccel_usage.h"
#include "rvaccel_waiter.h"

/* The longest that a reset, or an operation of the state port, may take. */
#define RVACCEL_TIMEOUT_SECONDS 10

/* For allocations that userspace causes. They are charged to its cgroup, and may fail quietly. */
#define RVACCEL_GFP (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/**
 * struct rvaccel_device - One accelerator.
 * @drm: Its DRM device.
 * @regs: Its registers.
 * @info: Its properties. Constant after probing.
 * @dma_bounces: Its DMA reaches ordinary pages only through bounce buffers.
 * @ttm: Manages buffers.
 * @dram: Allocates the device's memory.
 * @sram: Allocates its SRAM.
 * @sysmem: Allocates system memory.
 * @commands: The command ring.
 * @state_port: The state port.
 * @watchdog: Polls the device while it has work.
 * @coredump: Takes crash dumps.
 * @deferred: Clean-ups whose work has completed.
 * @unbinds: Totals of the pending unbinds, by &enum drm_rvaccel_placement.
 * @fence_wq: Runs fence waits, schedulers and timeouts. Fences depend on it, so nothing on it
 *            allocates.
 * @pm: Its power state.
 * @imports: The dma-bufs that it has imported.
 * @status_pool: Holds each queue's &struct rvaccel_queue_status.
 * @lost_timelines: What mappings of timelines show once the device is gone.
 * @spaces: The address space numbers in use.
 * @queues: Every &struct rvaccel_queue by its id. The array's lock keeps them alive for interrupts.
 * @queue_count: How many there are.
 * @virtual_cores: How many cores they have, with those of queues that are being created or freed.
 * @irq_backlog: Carries on when an interrupt handler has used up its budget.
 * @reset_lock: Held for writing to stop and restart the device, and for reading to open or close a
 *              file.
 * @reset_work: Resets a device that has failed.
 * @reset_wanted: The device has failed, and has not been restarted yet.
 * @reset_reason: The first failure since the last restart, or NULL.
 * @reset_count: Rises whenever the device stops. A file that was opened before then is lost.
 * @removed: The device has been removed or has vanished, and will not start again.
 * @files: The files that have state on the device. Changes need @reset_lock and @files_lock.
 */
struct rvaccel_device {
	struct drm_device drm;
	void __iomem *regs;
	struct drm_rvaccel_info info;
	bool dma_bounces;

	struct ttm_device ttm;
	struct rvaccel_devmem dram;
	struct rvaccel_devmem sram;
	struct rvaccel_sysmem sysmem;
	struct rvaccel_commands commands;
	struct rvaccel_state_port *state_port;
	struct rvaccel_watchdog *watchdog;
	struct rvaccel_coredump *coredump;
	struct rvaccel_deferred deferred;
	struct rvaccel_unbinds unbinds[RVACCEL_PLACEMENT_COUNT];
	struct workqueue_struct *fence_wq;
	struct rvaccel_pm pm;
	struct list_head imports;
	/** @imports_lock: Guards @imports, and the detaching of its entries. */
	struct mutex imports_lock;
	struct dma_pool *status_pool;
	struct page *lost_timelines;

	struct xarray spaces;
	struct xarray queues;
	atomic_t queue_count;
	atomic_t virtual_cores;
	struct work_struct irq_backlog;
	/** @counter_lock: Keeps the two halves of a counter together. */
	struct mutex counter_lock;

	struct rw_semaphore reset_lock;
	struct work_struct reset_work;
	bool reset_wanted;
	const char *reset_reason;
	u32 reset_count;
	bool removed;
	struct list_head files;
	/** @files_lock: Lets ioctls, which must not wait for a reset, walk @files. */
	struct mutex files_lock;
};

static inline struct rvaccel_device *to_rvaccel_device(struct drm_device *drm)
{
	return container_of(drm, struct rvaccel_device, drm);
}

static inline struct rvaccel_device *ttm_to_rvaccel_device(struct ttm_device *ttm)
{
	return container_of(ttm, struct rvaccel_device, ttm);
}

static inline struct pci_dev *rvaccel_pci(struct rvaccel_device *rdev)
{
	return to_pci_dev(rdev->drm.dev);
}

static inline u32 rvaccel_core_count(const struct rvaccel_device *rdev)
{
	return rdev->info.clusters * rdev->info.cluster_cores;
}

static inline u32 rvaccel_read(struct rvaccel_device *rdev, u32 reg)
{
	return readl(rdev->regs + reg);
}

/* Earlier writes to coherent memory reach the device first. */
static inline void rvaccel_write(struct rvaccel_device *rdev, u32 reg, u32 value)
{
	writel(value, rdev->regs + reg);
}

int rvaccel_device_init(struct rvaccel_device *rdev);
void rvaccel_device_fini(struct rvaccel_device *rdev);

#endif
