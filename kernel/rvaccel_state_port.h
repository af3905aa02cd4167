/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_STATE_PORT_H
#define RVACCEL_STATE_PORT_H

#include <linux/scatterlist.h>

struct rvaccel_device;

/**
 * struct rvaccel_save_area - System memory that the device reaches only during an operation.
 * @cpu: Its contents, laid out as in rvaccel_save.h unless the device is faulty.
 * @page_count: Its size.
 * @table: Its pages.
 * @list: The pages' bus addresses, for the device.
 * @list_bus: The bus address of @list.
 */
struct rvaccel_save_area {
	void *cpu;
	u32 page_count;
	struct sg_table table;
	u64 *list;
	dma_addr_t list_bus;
};

int rvaccel_state_port_init(struct rvaccel_device *rdev);
void rvaccel_state_port_reset(struct rvaccel_device *rdev);
size_t rvaccel_state_port_size(const struct rvaccel_device *rdev, u32 cores);

int rvaccel_save_area_alloc(struct rvaccel_device *rdev, struct rvaccel_save_area *area,
			    size_t size, gfp_t gfp);
void rvaccel_save_area_free(struct rvaccel_device *rdev, struct rvaccel_save_area *area);

int rvaccel_state_port_save(struct rvaccel_device *rdev, u32 queue, struct rvaccel_save_area *area);
int rvaccel_state_port_restore(struct rvaccel_device *rdev, u32 queue,
			       struct rvaccel_save_area *area);
int rvaccel_state_port_run(struct rvaccel_device *rdev, u32 queue);
int rvaccel_state_port_ping(struct rvaccel_device *rdev);

#endif
