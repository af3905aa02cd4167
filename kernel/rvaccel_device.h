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
#include "rvaccel_coredump.h"
#include "rvaccel_drm.h"
#include "rvaccel_host.h"
#include "rvaccel_hw.h"
#include "rvaccel_pool.h"
#include "rvaccel_power.h"
#include "rvaccel_state.h"
#include "rvaccel_usage.h"
#include "rvaccel_waiter.h"

/* The longest that a reset, or an operation of the state port, may take. */
#define RVACCEL_TIMEOUT_SECONDS 10

/* For memory that userspace asks for: it is charged, and running out is only an error. */
#define RVACCEL_GFP (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/**
 * struct rvaccel_device - One accelerator.
 * @drm: Its DRM device.
 * @regs: Its registers.
 * @info: Its properties. Constant after probing.
 * @bounces: Its DMA reaches ordinary pages only through bounce buffers.
 * @ttm: Manages buffers.
 * @dram: Allocates the device's memory.
 * @sram: Allocates its SRAM.
 * @host: Allocates the host's memory.
 * @commands: The command ring.
 * @state: The state port.
 * @watchdog: Looks at the device while it has work.
 * @coredump: Takes crash dumps.
 * @deferred: Clean-ups whose work has completed.
 * @unbinds: Memory that is on its way back, by &enum drm_rvaccel_placement.
 * @fence_wq: Runs what fences depend on: holds, schedulers and timeouts. Nothing on it allocates.
 * @power: Whether it is asleep.
 * @imports: The buffers of other drivers that it has.
 * @status_pool: Holds each queue's &struct rvaccel_queue_status.
 * @lost_timelines: What mappings of timelines show once the device is gone.
 * @spaces: The address space numbers in use.
 * @queues: Every &struct rvaccel_queue by its number. Its lock keeps them alive for interrupts.
 * @queue_count: How many there are.
 * @virtual_cores: How many cores they have, with those of queues that are being created or freed.
 * @irq_backlog: Takes over when a handler has used up its budget.
 * @reset_lock: Written while the device is stopped and restarted. Read to open or close a file.
 * @reset_work: Resets a device that has misbehaved.
 * @reset_wanted: It has misbehaved, and has not been restarted yet.
 * @reset_reason: If so, the first thing that it did wrong.
 * @epoch: Rises whenever the device stops, which loses the files of earlier epochs.
 * @removed: The device has been removed or has vanished, and will not start again.
 * @files: The files that have state on the device. Changes need @reset_lock and @files_lock.
 */
struct rvaccel_device {
	struct drm_device drm;
	void __iomem *regs;
	struct drm_rvaccel_info info;
	bool bounces;

	struct ttm_device ttm;
	struct rvaccel_pool dram;
	struct rvaccel_pool sram;
	struct rvaccel_host host;
	struct rvaccel_commands commands;
	struct rvaccel_state_port state;
	struct delayed_work watchdog;
	struct rvaccel_coredump coredump;
	struct rvaccel_deferred deferred;
	struct rvaccel_unbinds unbinds[RVACCEL_PLACEMENT_COUNT];
	struct workqueue_struct *fence_wq;
	struct rvaccel_power power;
	struct list_head imports;
	/** @imports_lock: Guards @imports, and the detaching of those on it. */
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
	u32 epoch;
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

static inline u32 rvaccel_device_minor(const struct rvaccel_device *rdev)
{
	return rdev->info.hardware_version & (BIT(RVACCEL_VERSION_MAJOR_SHIFT) - 1);
}

static inline bool rvaccel_device_has_minor(const struct rvaccel_device *rdev, u32 minor)
{
	return rvaccel_device_minor(rdev) >= minor;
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
bool rvaccel_device_is_gone(struct rvaccel_device *rdev, u32 value);
int rvaccel_device_check(struct rvaccel_device *rdev);
bool rvaccel_device_needs_sync(struct device *dev, dma_addr_t address);
u64 rvaccel_device_counter(struct rvaccel_device *rdev, enum rvaccel_counter counter);
void rvaccel_device_flush_writes(struct rvaccel_device *rdev);
void rvaccel_device_catch_up(struct rvaccel_device *rdev);

#endif
