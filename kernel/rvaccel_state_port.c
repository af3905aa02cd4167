// SPDX-License-Identifier: GPL-2.0
/*
 * The state port stops, saves and restores queues, even on a wedged device. Suspending and crash
 * dumps use it. An operation needs a started device, and returns 0 or:
 *
 * -ENOENT  The device has no such queue.
 * -EINVAL  The device refused the save area.
 * -ENOMEM  The area cannot be mapped, or the device has no room for its contents.
 * -EIO     The device did not answer. Bus mastering is off, and a reset is scheduled.
 * -ENODEV  The device has vanished.
 */

#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include <drm/drm_managed.h>

#include "rvaccel_health.h"
#include "rvaccel_state_port.h"

#define RVACCEL_STATE_POLL_US 100
/* More than any device needs for a queue, or for a core besides its VMEM. */
#define RVACCEL_STATE_MAX_PART SZ_16M

struct rvaccel_state_port {
	/* Held for an operation. Commands take it, so nothing is allocated under it. */
	struct mutex lock;
	/* A save area has queue_size bytes, and core_size more for each core. */
	u32 queue_size;
	u32 core_size;
	/* An operation has timed out since the device started. */
	bool failed;
};

int rvaccel_state_port_init(struct rvaccel_device *rdev)
{
	struct rvaccel_state_port *port = drmm_kzalloc(&rdev->drm, sizeof(*port), GFP_KERNEL);

	if (!port)
		return -ENOMEM;
	rdev->state_port = port;
	mutex_init(&port->lock);
	port->queue_size = rvaccel_read(rdev, RVACCEL_REG_SAVE_QUEUE_SIZE);
	port->core_size = rvaccel_read(rdev, RVACCEL_REG_SAVE_CORE_SIZE);
	if (!port->queue_size || port->queue_size > RVACCEL_STATE_MAX_PART ||
	    port->core_size > RVACCEL_STATE_MAX_PART + rdev->info.vmem_size)
		return dev_err_probe(rdev->drm.dev, -EIO, "bad save area sizes %u and %u\n",
				     port->queue_size, port->core_size);
	return 0;
}

/* The device has been reset, so its port works again. */
void rvaccel_state_port_reset(struct rvaccel_device *rdev)
{
	rdev->state_port->failed = false;
}

/* Returns the size of the save area for a queue with this many cores. */
size_t rvaccel_state_port_size(const struct rvaccel_device *rdev, u32 cores)
{
	return rdev->state_port->queue_size + (size_t)cores * rdev->state_port->core_size;
}

static size_t rvaccel_save_area_list_size(const struct rvaccel_save_area *area)
{
	return area->page_count * sizeof(*area->list);
}

static int rvaccel_save_area_describe(struct device *dev, struct rvaccel_save_area *area, gfp_t gfp)
{
	struct page **pages __free(kvfree) = kvmalloc_array(area->page_count, sizeof(*pages), gfp);

	if (!pages)
		return -ENOMEM;
	for (u32 i = 0; i < area->page_count; i++)
		pages[i] = vmalloc_to_page(area->cpu + PFN_PHYS(i));
	return sg_alloc_table_from_pages_segment(&area->table, pages, area->page_count, 0,
						 PFN_PHYS(area->page_count),
						 min_t(size_t, dma_max_mapping_size(dev), UINT_MAX),
						 gfp);
}

/* The area is zeroed. If this fails, there is nothing to free. */
int rvaccel_save_area_alloc(struct rvaccel_device *rdev, struct rvaccel_save_area *area,
			    size_t size, gfp_t gfp)
{
	struct device *dev = rdev->drm.dev;

	*area = (struct rvaccel_save_area){ .page_count = PFN_UP(size) };

	/* vmalloc does not support __GFP_NOMEMALLOC. */
	area->cpu = __vmalloc(PFN_PHYS(area->page_count), (gfp & ~__GFP_NOMEMALLOC) | __GFP_ZERO);
	area->list =
		dma_alloc_coherent(dev, rvaccel_save_area_list_size(area), &area->list_bus, gfp);
	if (area->cpu && area->list && !rvaccel_save_area_describe(dev, area, gfp))
		return 0;

	rvaccel_save_area_free(rdev, area);
	return -ENOMEM;
}

/* Zeroes @area, and is safe to call on an area that is all zeroes. */
void rvaccel_save_area_free(struct rvaccel_device *rdev, struct rvaccel_save_area *area)
{
	if (area->list)
		dma_free_coherent(rdev->drm.dev, rvaccel_save_area_list_size(area), area->list,
				  area->list_bus);
	sg_free_table(&area->table);
	vfree(area->cpu);
	*area = (struct rvaccel_save_area){};
}

static int rvaccel_state_port_wait(struct rvaccel_device *rdev)
{
	u32 result;

	readl_poll_timeout(rdev->regs + RVACCEL_REG_STATE_RESULT, result,
			   result != RVACCEL_RESULT_PENDING || rvaccel_health_is_gone(rdev, result),
			   RVACCEL_STATE_POLL_US, RVACCEL_TIMEOUT_SECONDS * USEC_PER_SEC);
	switch (result) {
	case RVACCEL_RESULT_OK:
		return 0;
	case RVACCEL_RESULT_BAD_STATE:
		return -ENOENT;
	case RVACCEL_RESULT_BAD_FIELD:
		return -EINVAL;
	case RVACCEL_RESULT_NO_MEMORY:
		return -ENOMEM;
	}

	/* The caller is about to unmap an area that the device may still be using. */
	pci_clear_master(rvaccel_pci(rdev));
	rdev->state_port->failed = true;
	if (rvaccel_health_check(rdev) == -ENODEV)
		return -ENODEV;
	rvaccel_health_request_reset(rdev, "its state port does not answer");
	return -EIO;
}

static int rvaccel_state_port_operate(struct rvaccel_device *rdev,
				      enum rvaccel_state_operation operation, u32 queue,
				      dma_addr_t list, u32 page_count)
{
	guard(mutex)(&rdev->state_port->lock);

	/* A timed-out operation may still be running, and its result would be taken for ours. */
	if (rdev->state_port->failed)
		return -EIO;

	rvaccel_write(rdev, RVACCEL_REG_STATE_PAGES_LO, lower_32_bits(list));
	rvaccel_write(rdev, RVACCEL_REG_STATE_PAGES_HI, upper_32_bits(list));
	rvaccel_write(rdev, RVACCEL_REG_STATE_PAGE_COUNT, page_count);
	rvaccel_write(rdev, RVACCEL_REG_STATE_CONTROL, rvaccel_state_encode(operation, queue));
	return rvaccel_state_port_wait(rdev);
}

static int rvaccel_state_port_transfer(struct rvaccel_device *rdev,
				       enum rvaccel_state_operation operation, u32 queue,
				       struct rvaccel_save_area *area)
{
	struct device *dev = rdev->drm.dev;
	struct sg_dma_page_iter page;
	u32 count = 0;
	int err;

	if (dma_map_sgtable(dev, &area->table, DMA_BIDIRECTIONAL, DMA_ATTR_NO_WARN))
		return -ENOMEM;
	for_each_sgtable_dma_page(&area->table, &page, 0)
		area->list[count++] = sg_page_iter_dma_address(&page);

	err = rvaccel_state_port_operate(rdev, operation, queue, area->list_bus, area->page_count);
	dma_unmap_sgtable(dev, &area->table, DMA_BIDIRECTIONAL, 0);
	return err;
}

/* Stops a queue, and saves as much of its state as fits in @area, which may be NULL. */
int rvaccel_state_port_save(struct rvaccel_device *rdev, u32 queue, struct rvaccel_save_area *area)
{
	if (!area)
		return rvaccel_state_port_operate(rdev, RVACCEL_STATE_SAVE, queue, 0, 0);
	return rvaccel_state_port_transfer(rdev, RVACCEL_STATE_SAVE, queue, area);
}

/* Loads saved state into a queue just created with the same parameters, and leaves it stopped. */
int rvaccel_state_port_restore(struct rvaccel_device *rdev, u32 queue,
			       struct rvaccel_save_area *area)
{
	return rvaccel_state_port_transfer(rdev, RVACCEL_STATE_RESTORE, queue, area);
}

int rvaccel_state_port_run(struct rvaccel_device *rdev, u32 queue)
{
	return rvaccel_state_port_operate(rdev, RVACCEL_STATE_RUN, queue, 0, 0);
}

/* Waits until the device's threads have run, by naming a queue that cannot exist. */
int rvaccel_state_port_ping(struct rvaccel_device *rdev)
{
	int err = rvaccel_state_port_run(rdev, RVACCEL_MAX_QUEUES);

	return err == -EIO || err == -ENODEV ? err : 0;
}
