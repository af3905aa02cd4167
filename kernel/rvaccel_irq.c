// SPDX-License-Identifier: GPL-2.0
/* Interrupts. A register for each vector lists its pending sources, so no handler searches. */

#include <linux/devm-helpers.h>
#include <linux/interrupt.h>

#include "rvaccel_file.h"
#include "rvaccel_health.h"
#include "rvaccel_irq.h"
#include "rvaccel_trace.h"

/* The most sources that one interrupt handles. The device can add them as fast as they are read. */
#define RVACCEL_IRQ_BUDGET 64

struct rvaccel_vector {
	struct rvaccel_device *rdev;
	u32 index;
};

static void rvaccel_irq_handle_commands(struct rvaccel_device *rdev)
{
	u32 status = rvaccel_read(rdev, RVACCEL_REG_STATUS);

	if (!PCI_POSSIBLE_ERROR(status) && (status & RVACCEL_STATUS_FATAL))
		rvaccel_health_request_reset(rdev, "it reports a fatal error");
	wake_up(&rdev->commands.done);
}

/* Traces each fault once, whether an interrupt or an ioctl sees it first. */
void rvaccel_irq_trace_fault(struct rvaccel_queue *queue)
{
	/* Destroying a queue aborts it, which is no fault. */
	if (!trace_rvaccel_fault_enabled() || READ_ONCE(queue->destroyed))
		return;

	guard(spinlock_irqsave)(&queue->file->watchlist.lock);

	if (queue->fault_traced || !READ_ONCE(queue->status->fault.kind))
		return;
	/* The device writes the kind last. */
	dma_rmb();
	queue->fault_traced = true;
	trace_rvaccel_fault(queue, &queue->status->fault);
}

/* Handles a queue's interrupt: wakes its event readers, and checks its waiters. */
void rvaccel_irq_handle_queue(struct rvaccel_queue *queue)
{
	struct rvaccel_file *file = queue->file;

	rvaccel_irq_trace_fault(queue);
	if (rvaccel_queue_has_events(queue)) {
		wake_up_all(&queue->event_wait);
		wake_up_all(&file->event_wait);
	}
	rvaccel_watchlist_check(&file->watchlist, &queue->seqno);
}

static void rvaccel_irq_handle_source(struct rvaccel_device *rdev, u32 source)
{
	struct rvaccel_queue *queue;
	unsigned long flags;

	if (source == RVACCEL_NOTIFY_COMMANDS) {
		rvaccel_irq_handle_commands(rdev);
		return;
	}

	xa_lock_irqsave(&rdev->queues, flags);
	queue = xa_load(&rdev->queues, source);
	if (queue)
		rvaccel_irq_handle_queue(queue);
	xa_unlock_irqrestore(&rdev->queues, flags);
}

static irqreturn_t rvaccel_irq_drain(struct rvaccel_device *rdev, u32 vector)
{
	for (u32 handled = 0; handled < RVACCEL_IRQ_BUDGET; handled++) {
		u32 notice = rvaccel_read(rdev, RVACCEL_REG_NOTIFY(vector));

		if (!(notice & RVACCEL_NOTIFY_VALID) || PCI_POSSIBLE_ERROR(notice))
			return IRQ_RETVAL(handled);
		trace_rvaccel_interrupt(rdev, vector, notice & RVACCEL_NOTIFY_SOURCE);
		rvaccel_irq_handle_source(rdev, notice & RVACCEL_NOTIFY_SOURCE);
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

/* Drains every vector. A vector whose interrupt was lost would otherwise never fire again. */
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
