// SPDX-License-Identifier: GPL-2.0
/* Interrupts. Each vector names the sources that want attention, so no handler searches. */

#include <linux/devm-helpers.h>
#include <linux/interrupt.h>

#include "rvaccel_device.h"
#include "rvaccel_irq.h"
#include "rvaccel_queue.h"
#include "rvaccel_trace.h"

/* Sources that one interrupt serves. The device can refill a list as fast as it is read. */
#define RVACCEL_IRQ_BUDGET 64

struct rvaccel_vector {
	struct rvaccel_device *rdev;
	u32 index;
};

static void rvaccel_irq_serve(struct rvaccel_device *rdev, u32 source)
{
	struct rvaccel_queue *queue;
	unsigned long flags;

	if (source == RVACCEL_NOTIFY_COMMANDS) {
		rvaccel_commands_notify(rdev);
		return;
	}

	xa_lock_irqsave(&rdev->queues, flags);
	queue = xa_load(&rdev->queues, source);
	if (queue)
		rvaccel_queue_notify(queue);
	xa_unlock_irqrestore(&rdev->queues, flags);
}

static irqreturn_t rvaccel_irq_drain(struct rvaccel_device *rdev, u32 vector)
{
	for (u32 served = 0; served < RVACCEL_IRQ_BUDGET; served++) {
		u32 notice = rvaccel_read(rdev, RVACCEL_REG_NOTIFY(vector));

		if (!(notice & RVACCEL_NOTIFY_VALID) || PCI_POSSIBLE_ERROR(notice))
			return IRQ_RETVAL(served);
		trace_rvaccel_interrupt(rdev, vector, notice & RVACCEL_NOTIFY_SOURCE);
		rvaccel_irq_serve(rdev, notice & RVACCEL_NOTIFY_SOURCE);
		if (!(notice & RVACCEL_NOTIFY_MORE))
			return IRQ_HANDLED;
	}

	/* The vector does not fire again until its list has been emptied. */
	queue_work(system_highpri_wq, &rdev->irq_backlog);
	return IRQ_HANDLED;
}

static irqreturn_t rvaccel_irq_handler(int irq, void *data)
{
	struct rvaccel_vector *vector = data;

	return rvaccel_irq_drain(vector->rdev, vector->index);
}

/* Serves every vector. One whose interrupt was lost would otherwise never fire again. */
void rvaccel_irq_poll(struct rvaccel_device *rdev)
{
	for (u32 vector = 0; vector < rdev->info.vectors; vector++)
		rvaccel_irq_drain(rdev, vector);
}

static void rvaccel_irq_backlog(struct work_struct *work)
{
	rvaccel_irq_poll(container_of(work, struct rvaccel_device, irq_backlog));
}

static int rvaccel_irq_request(struct rvaccel_device *rdev, u32 index)
{
	struct device *dev = rdev->drm.dev;
	struct rvaccel_vector *vector;
	const char *name;

	vector = devm_kmalloc(dev, sizeof(*vector), GFP_KERNEL);
	name = devm_kasprintf(dev, GFP_KERNEL, DRM_RVACCEL_NAME "-%u@%s", index, dev_name(dev));
	if (!vector || !name)
		return -ENOMEM;

	vector->rdev = rdev;
	vector->index = index;
	return devm_request_irq(dev, pci_irq_vector(rvaccel_pci(rdev), index), rvaccel_irq_handler,
				IRQF_SHARED, name, vector);
}

int rvaccel_irq_init(struct rvaccel_device *rdev)
{
	struct device *dev = rdev->drm.dev;
	int count, err;

	err = devm_work_autocancel(dev, &rdev->irq_backlog, rvaccel_irq_backlog);
	if (err)
		return err;

	count = pci_alloc_irq_vectors(rvaccel_pci(rdev), 1, rvaccel_core_count(rdev) + 1,
				      PCI_IRQ_ALL_TYPES);
	if (count < 0)
		return dev_err_probe(dev, count, "no interrupt vectors\n");
	rdev->info.vectors = count;

	for (u32 index = 0; index < count && !err; index++)
		err = rvaccel_irq_request(rdev, index);
	return err;
}
