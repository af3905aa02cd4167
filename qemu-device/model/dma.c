// SPDX-License-Identifier: MIT
/* The DMA engine's descriptors: copies, fills, timestamps and sequences. */
#include "device.h"

static void dma_run(struct worker *worker, struct task *task)
{
	struct queue_progress *progress = &task->queue->progress;
	struct mover mover = { .worker = worker, .space = task->queue->space };

	progress->dma_done = mover_run(&mover, &progress->dma);
	progress->dma_fault = mover.fault;
}

static bool dma_is_done(struct queue *queue)
{
	return queue->progress.dma_done;
}

static void dma_settle(struct task *task)
{
	struct queue *queue = task->queue;

	if (queue->progress.dma_fault.error)
		queue_fail(queue, RVACCEL_NO_CORE, &queue->progress.dma_fault);
	else if (!dma_is_done(queue))
		scheduler_add(task);
}

static void dma_account(struct task *task, uint64_t ns)
{
	status_add(STATUS_FIELD(task->queue, dma_ns), ns);
}

static const struct task_ops dma_ops = { .run = dma_run,
					 .settle = dma_settle,
					 .account = dma_account };

static void add_task(struct queue *queue, const struct task_ops *ops)
{
	queue->progress.dma_done = false;
	queue->dma_task = (struct task){ .queue = queue, .ops = ops };
	scheduler_add(&queue->dma_task);
}

/* The region has a span, so its bytes can be counted. */
static void dma_start(struct queue *queue, uint64_t size, const struct rvaccel_repeat *repeat)
{
	queue->progress.dma.left = size * MAX(repeat->rows, 1) * MAX(repeat->slices, 1);
	if (size)
		add_task(queue, &dma_ops);
	else
		queue->progress.dma_done = true;
}

static bool copy_begin(struct queue *queue)
{
	const __auto_type copy = &queue->progress.descriptor.copy;
	struct dma_progress *dma = &queue->progress.dma;

	*dma = (struct dma_progress){ 0 };
	if (!side_init(&dma->source, &copy->source, RVACCEL_ACCESS_READ, copy->size, &copy->repeat,
		       &copy->source_pitches) ||
	    !side_init(&dma->destination, &copy->destination, RVACCEL_ACCESS_WRITE, copy->size,
		       &copy->repeat, &copy->destination_pitches))
		return false;
	dma_start(queue, copy->size, &copy->repeat);
	return true;
}

static bool start_fill(struct queue *queue, const struct rvaccel_fill *fill)
{
	const struct rvaccel_copy_side place = { .address = fill->address };
	struct dma_progress *dma = &queue->progress.dma;

	*dma = (struct dma_progress){ .pattern_size = fill->pattern_size };
	memcpy(dma->pattern, fill->pattern, sizeof(dma->pattern));
	if (!side_init(&dma->destination, &place, RVACCEL_ACCESS_WRITE, fill->size, &fill->repeat,
		       &fill->pitches))
		return false;
	dma_start(queue, fill->size, &fill->repeat);
	return true;
}

static bool fill_begin(struct queue *queue)
{
	const struct rvaccel_fill *fill = &queue->progress.descriptor.fill;

	return rvaccel_fill_is_valid(fill) && start_fill(queue, fill);
}

/* The time is that at which the queue got here, however long the write waits for its turn. */
static bool timestamp_begin(struct queue *queue)
{
	const uint64_t now = rv_time_ns();
	struct rvaccel_fill fill = { .address = queue->progress.descriptor.timestamp.address,
				     .size = sizeof(now),
				     .pattern_size = sizeof(now) };

	memcpy(fill.pattern, &now, sizeof(now));
	return !(fill.address % sizeof(now)) && start_fill(queue, &fill);
}

static bool read_table(struct mover *mover, uint64_t address, void *table, size_t size)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		struct rv_range range;
		const uint32_t error = space_translate(mover->worker, mover->space, address + done,
						       RVACCEL_ACCESS_READ, &range);

		if (error)
			return mover_fail(mover, error, RVACCEL_ACCESS_READ, address + done);
		piece = MIN(size - done, range_left(&range, address + done));
		memcpy((uint8_t *)table + done, range_pointer(&range, address + done), piece);
	}
	return true;
}

/* Makes the whole pass one step, whatever mode a dummy has. */
static bool load_pass(struct mover *mover, struct sequence *sequence,
		      const struct rvaccel_sequence *from)
{
	if (!read_table(mover, from->transfers, sequence->transfers,
			from->transfer_count * sizeof(sequence->transfers[0])) ||
	    !sequence_open(mover, sequence, from->transfer_count))
		return false;
	for (uint32_t i = 0; i < sequence->length; i++)
		sequence->transfers[i].mode = RVACCEL_MODE_CONTINUOUS;
	return true;
}

static void pass_run(struct worker *worker, struct task *task)
{
	struct queue_progress *progress = &task->queue->progress;
	struct mover mover = { .worker = worker, .space = task->queue->space };
	struct sequence *sequence = &progress->sequence;

	if (sequence->length || load_pass(&mover, sequence, &progress->descriptor.sequence))
		progress->dma_done = sequence_step(&mover, sequence, &sequence->cursor);
	progress->dma_fault = mover.fault;
}

static void pass_cancel(struct queue *queue)
{
	timer_stop(&queue->kernel_timer);
}

static void pass_settle(struct task *task)
{
	if (dma_is_done(task->queue))
		timer_stop(&task->queue->kernel_timer);
	dma_settle(task);
}

static const struct task_ops pass_ops = { .run = pass_run,
					  .settle = pass_settle,
					  .account = dma_account };

static bool pass_begin(struct queue *queue)
{
	const struct rvaccel_sequence *pass = &queue->progress.descriptor.sequence;

	if (!rvaccel_sequence_is_valid(pass))
		return false;
	if (pass->time_limit)
		timer_start(&queue->kernel_timer, queue, pass->time_limit, kernel_time_out);
	queue->progress.sequence.length = 0;
	add_task(queue, &pass_ops);
	return true;
}

static void dma_inject(struct queue *queue)
{
	if (inject_is_due(queue->model, RVACCEL_INJECT_FAIL_DMA))
		queue_fail(queue, RVACCEL_NO_CORE,
			   &(struct rvaccel_fault){ .error = RVACCEL_ERROR_BUS });
}

const struct descriptor_kind copy_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, copy),
	.begin = copy_begin,
	.inject = dma_inject,
	.is_done = dma_is_done,
};

const struct descriptor_kind fill_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, fill),
	.begin = fill_begin,
	.inject = dma_inject,
	.is_done = dma_is_done,
};

const struct descriptor_kind timestamp_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, timestamp),
	.begin = timestamp_begin,
	.is_done = dma_is_done,
};

const struct descriptor_kind sequence_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, sequence),
	.begin = pass_begin,
	.inject = dma_inject,
	.is_done = dma_is_done,
	.cancel = pass_cancel,
};
