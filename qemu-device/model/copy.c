// SPDX-License-Identifier: MIT
/* The DMA engine. */
#include "device.h"

/* Bytes between chances to be preempted. A smaller piece counts as a page. */
#define STEP_SIZE (512U << 10)

/* One side of the copy, during a turn. */
struct side {
	const struct rvaccel_copy_side *layout;
	struct list_cursor *cursor;
	uint32_t access;
	struct rv_range range; /* the last found: device addresses, or offsets into the list */
};

static uint32_t next_segment(struct worker *worker, struct list_cursor *cursor)
{
	uint64_t address = cursor->next;
	struct rvaccel_segment segment;
	uint32_t error;

	if (cursor->segment.flags & RVACCEL_SEGMENT_LAST || cursor->count == RVACCEL_MAX_SEGMENTS)
		return RVACCEL_ERROR_BUS;

	error = bus_read(worker, address, &segment, sizeof(segment));
	if (!error && segment.flags == RVACCEL_SEGMENT_LINK && !segment.size) {
		address = segment.address;
		error = bus_read(worker, address, &segment, sizeof(segment));
	}
	if (error)
		return error;
	if (segment.flags & ~RVACCEL_SEGMENT_LAST || segment.size > UINT64_MAX - segment.address)
		return RVACCEL_ERROR_BUS;

	cursor->offset += cursor->segment.size;
	cursor->segment = segment;
	cursor->next = address + sizeof(segment);
	cursor->count++;
	return RVACCEL_ERROR_NONE;
}

static uint32_t translate_list(struct worker *worker, struct side *side, uint64_t offset,
			       uint64_t wanted)
{
	struct list_cursor *cursor = side->cursor;
	const struct rvaccel_segment *segment = &cursor->segment;
	uint64_t skipped;
	uint32_t error;

	while (offset - cursor->offset >= segment->size) {
		error = next_segment(worker, cursor);
		if (error)
			return error;
	}

	skipped = offset - cursor->offset;
	error = bus_translate(worker, segment->address + skipped,
			      MIN(wanted, segment->size - skipped), side->access, &side->range);
	if (!error)
		range_rebase(&side->range, segment->address + skipped, segment->address,
			     segment->size, cursor->offset);
	return error;
}

/* Finds the side's next byte, and lowers size to what follows it in the host's memory. */
static uint8_t *locate(struct worker *worker, struct queue *queue, struct side *side,
		       uint64_t *size)
{
	struct copy_progress *copy = &queue->progress.copy;
	const uint64_t address = side->layout->address + copy->copied;
	uint32_t error = RVACCEL_ERROR_NONE;

	if (!range_holds(&side->range, address)) {
		if (side->layout->list)
			error = translate_list(worker, side, address,
					       queue->progress.descriptor.copy.size - copy->copied);
		else
			error = space_translate(worker, queue->space, address, side->access,
						&side->range);
	}
	if (error == RV_ERROR_RETRY)
		return NULL;
	if (error) {
		copy->fault = (struct rvaccel_fault){ .error = error,
						      .access = side->access,
						      .address = address };
		return NULL;
	}
	*size = MIN(*size, range_left(&side->range, address));
	return range_pointer(&side->range, address);
}

static bool copy_is_done(struct queue *queue)
{
	return queue->progress.copy.copied == queue->progress.descriptor.copy.size;
}

static void copy_run(struct worker *worker, struct task *task)
{
	struct queue *queue = task->queue;
	const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;
	struct copy_progress *copy = &queue->progress.copy;
	struct side source = { .layout = &descriptor->copy.source,
			       .cursor = &copy->source,
			       .access = RVACCEL_ACCESS_READ };
	struct side destination = { .layout = &descriptor->copy.destination,
				    .cursor = &copy->destination,
				    .access = RVACCEL_ACCESS_WRITE };
	uint64_t effort = 0;

	while (!copy_is_done(queue)) {
		uint64_t size = MIN(descriptor->copy.size - copy->copied, STEP_SIZE);
		const uint8_t *from = locate(worker, queue, &source, &size);
		uint8_t *to = from ? locate(worker, queue, &destination, &size) : NULL;

		if (!to)
			return;
		memmove(to, from, size);
		copy->copied += size;

		effort += MAX(size, RVACCEL_PAGE_SIZE);
		if (effort >= STEP_SIZE) {
			effort = 0;
			if (!worker_may_continue(worker))
				return;
		}
	}
}

static void copy_settle(struct task *task)
{
	struct queue *queue = task->queue;

	if (queue->progress.copy.fault.error)
		queue_fail(queue, RVACCEL_NO_CORE, &queue->progress.copy.fault);
	else if (!copy_is_done(queue))
		scheduler_add(task);
}

static const struct task_ops copy_ops = { .run = copy_run, .settle = copy_settle };

static bool copy_begin(struct queue *queue)
{
	const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;

	queue->progress.copy = (struct copy_progress){
		.source.next = descriptor->copy.source.list,
		.destination.next = descriptor->copy.destination.list,
	};
	if (descriptor->copy.size) {
		queue->copy_task = (struct task){ .queue = queue, .ops = &copy_ops };
		scheduler_add(&queue->copy_task);
	}
	return true;
}

const struct descriptor_kind copy_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, copy),
	.begin = copy_begin,
	.is_done = copy_is_done,
};
