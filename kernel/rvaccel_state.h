/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_STATE_H
#define RVACCEL_STATE_H

#include <linux/mutex.h>
#include <linux/scatterlist.h>

struct rvaccel_device;

/**
 * struct rvaccel_state_port - Stops, saves and restores queues, even on a wedged device.
 * @queue_size: Bytes of a save area for a queue without cores. Zero if the device has no port.
 * @core_size: Bytes more for each core.
 * @failed: An operation has gone unanswered since the device started.
 */
struct rvaccel_state_port {
	/** @lock: Held for an operation. Commands take it, so nothing is allocated under it. */
	struct mutex lock;
	u32 queue_size;
	u32 core_size;
	bool failed;
};

/**
 * struct rvaccel_save_area - Host memory that the device reaches only during an operation.
 * @cpu: Its contents, which start as rvaccel_save.h says if the device can be believed.
 * @page_count: Its size.
 * @table: Its pages.
 * @list: Tells the device their bus addresses.
 * @list_bus: The list's own.
 */
struct rvaccel_save_area {
	void *cpu;
	u32 page_count;
	struct sg_table table;
	u64 *list;
	dma_addr_t list_bus;
};

int rvaccel_state_init(struct rvaccel_device *rdev);
size_t rvaccel_state_size(const struct rvaccel_device *rdev, u32 cores);

int rvaccel_save_area_alloc(struct rvaccel_device *rdev, struct rvaccel_save_area *area,
			    size_t size, gfp_t gfp);
void rvaccel_save_area_free(struct rvaccel_device *rdev, struct rvaccel_save_area *area);

int rvaccel_state_save(struct rvaccel_device *rdev, u32 queue, struct rvaccel_save_area *area);
int rvaccel_state_restore(struct rvaccel_device *rdev, u32 queue, struct rvaccel_save_area *area);
int rvaccel_state_run(struct rvaccel_device *rdev, u32 queue);
int rvaccel_state_echo(struct rvaccel_device *rdev);

#endif
