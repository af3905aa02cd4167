// SPDX-License-Identifier: MIT
/* Puts operations in a queue's ring, as the driver's own code encodes them. */
#include <sys/mman.h>
#include <unistd.h>

#include "emu.h"

static bool timeline_use(void *file, __u32 timeline)
{
	return emu_timeline_is_live(file, timeline);
}

/* Stands in for pinning: checks that the pages allow the access. The lock is dropped meanwhile. */
static int fault_in(struct emu_device *device, const struct rvaccel_op_pages *pages)
{
	const uint64_t offset = pages->side->address % getpagesize();
	int failed;

	pthread_mutex_unlock(&device->lock);
	failed = madvise((void *)(uintptr_t)(pages->side->address - offset), offset + pages->span,
			 pages->writable ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
	pthread_mutex_lock(&device->lock);
	return failed ? -EFAULT : 0;
}

static uint32_t ring_index(const struct emu_queue *queue, uint64_t position)
{
	return position % queue->file->device->config.ring_size;
}

static void write_args(struct emu_queue *queue, const uint8_t *args, size_t size)
{
	const size_t slot_size = sizeof(*queue->ring);

	for (size_t done = 0; done < size; done += slot_size)
		memcpy(&queue->ring[ring_index(queue, queue->filled + 1 + done / slot_size)],
		       args + done, MIN(size - done, slot_size));
}

static void list_pages(struct emu_queue *queue, const struct rvaccel_op_pages *pages)
{
	struct rvaccel_segment *segment = &queue->segments[ring_index(queue, queue->filled)];

	*segment =
		(struct rvaccel_segment){ pages->side->address, pages->span, RVACCEL_SEGMENT_LAST };
	*pages->side = (struct rvaccel_copy_side){ .list = bus_address(segment) };
}

static void push(struct emu_queue *queue, const struct rvaccel_descriptor *descriptor)
{
	queue->ring[ring_index(queue, queue->filled)] = *descriptor;
	queue->filled += rvaccel_descriptor_slots(descriptor);
	queue->last_use[descriptor->signal_timeline] = queue->filled;
	if (descriptor->opcode == RVACCEL_DESCRIPTOR_WAIT)
		queue->last_use[descriptor->wait.timeline] = queue->filled;
	model_write(queue->file->device->model, RVACCEL_REG_DOORBELL(queue->id),
		    (uint32_t)queue->filled);
}

static bool watch_for_room(struct emu_queue *queue, uint32_t slots)
{
	const uint32_t ring_size = queue->file->device->config.ring_size;

	return queue->filled + slots <= ring_size ||
	       emu_queue_watch(queue, queue->filled + slots - ring_size);
}

static int submit_op(struct emu_queue *queue, const struct drm_rvaccel_op *op, int64_t deadline)
{
	struct emu_file *file = queue->file;
	const struct rvaccel_op_limits limits = {
		.cores = queue->cores,
		.vmem_size = RVACCEL_VMEM_SIZE,
		.timeline_use = timeline_use,
		.context = file,
	};
	struct rvaccel_descriptor descriptor;
	struct rvaccel_op_pages pages;
	bool faulted_in = false;

	/* Start again after dropping the lock, since the queue or a timeline may have gone. */
	for (;;) {
		int ret = queue->destroyed ? -ENOENT :
					     rvaccel_op_encode(op, &limits, &descriptor, &pages);

		if (ret)
			return ret;
		if (pages.side && !faulted_in) {
			ret = fault_in(file->device, &pages);
			faulted_in = true;
		} else if (!watch_for_room(queue, rvaccel_descriptor_slots(&descriptor))) {
			ret = emu_device_sleep(file->device, &file->progressed, deadline);
		} else {
			break;
		}
		if (ret)
			return ret;
	}

	if (descriptor.opcode == RVACCEL_DESCRIPTOR_START)
		write_args(queue, (const uint8_t *)(uintptr_t)op->start.args,
			   descriptor.start.args_size);
	if (pages.side)
		list_pages(queue, &pages);
	push(queue, &descriptor);
	return 0;
}

int emu_queue_submit(struct emu_file *file, struct drm_rvaccel_queue_submit *args)
{
	struct emu_queue *queue = emu_queue_find(file, args->queue);
	int ret = 0;

	if (!queue)
		return -ENOENT;
	if (args->wait_syncobjs.count || args->signal_syncobjs.count)
		return -EOPNOTSUPP;
	g_rc_box_acquire(queue);
	while (!ret && args->taken < args->ops.count) {
		ret = check_element(&args->ops, args->taken, sizeof(struct drm_rvaccel_op)) ?:
			      submit_op(queue, array_at(&args->ops, args->taken), args->deadline);
		args->taken += !ret;
	}
	emu_queue_put(queue);
	return ret;
}
