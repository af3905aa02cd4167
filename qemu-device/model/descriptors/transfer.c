// SPDX-License-Identifier: MIT
/* The DMA engine's descriptors: copies, fills, timestamps and sequences. */
#include "descriptors.h"

/* side_init() has checked the region, so the product cannot overflow. */
static void dma_start(struct queue *queue, uint64_t size, const struct rvaccel_repeat *repeat)
{
	queue->progress.dma.left = size * MAX(repeat->rows, 1) * MAX(repeat->slices, 1);
	queue->progress.dma_done = !size;
	if (size)
		scheduler_add(&queue->dma_task);
}

bool copy_begin(struct queue *queue)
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

bool fill_begin(struct queue *queue, const struct rvaccel_fill *fill)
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

/* Records when the queue reached the descriptor, however long the write waits for its turn. */
bool timestamp_begin(struct queue *queue)
{
	const uint64_t now = rv_time_ns();
	struct rvaccel_fill fill = { .address = queue->progress.descriptor.timestamp.address,
				     .size = sizeof(now),
				     .pattern_size = sizeof(now) };

	memcpy(fill.pattern, &now, sizeof(now));
	return !(fill.address % sizeof(now)) && fill_begin(queue, &fill);
}

static bool read_table(struct dma_engine *engine, uint64_t address, void *table, size_t size)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		struct rv_range range;
		const uint32_t error = space_translate(engine->worker, engine->space,
						       address + done, RVACCEL_ACCESS_READ, &range);

		if (error)
			return dma_fail(engine, error, RVACCEL_ACCESS_READ, address + done);
		piece = MIN(size - done, range_left(&range, address + done));
		memcpy((uint8_t *)table + done, range_pointer(&range, address + done), piece);
	}
	return true;
}

/* Makes the whole pass one step, whatever mode a dummy transfer has. */
static bool load_pass(struct dma_engine *engine, struct sequence *sequence,
		      const struct rvaccel_sequence *from)
{
	if (!read_table(engine, from->transfers, sequence->transfers,
			from->transfer_count * sizeof(sequence->transfers[0])) ||
	    !sequence_open(engine, sequence, from->transfer_count))
		return false;
	for (uint32_t i = 0; i < sequence->length; i++)
		sequence->transfers[i].mode = RVACCEL_MODE_CONTINUOUS;
	return true;
}

/* A sequence descriptor makes one pass through its transfers. */
bool sequence_begin(struct queue *queue)
{
	const struct rvaccel_sequence *pass = &queue->progress.descriptor.sequence;

	if (!rvaccel_sequence_is_valid(pass))
		return false;
	if (pass->time_limit)
		timer_start(&queue->timer, pass->time_limit);
	queue->progress.sequence.length = 0;
	queue->progress.dma_done = false;
	scheduler_add(&queue->dma_task);
	return true;
}

/* Runs in a turn. */
void transfer_run(struct worker *worker, struct queue *queue)
{
	struct queue_progress *progress = &queue->progress;
	struct dma_engine engine = { .worker = worker, .space = queue->space };
	struct sequence *sequence = &progress->sequence;

	if (progress->descriptor.opcode != RVACCEL_DESCRIPTOR_SEQUENCE)
		progress->dma_done = dma_run(&engine, &progress->dma);
	else if (sequence->length || load_pass(&engine, sequence, &progress->descriptor.sequence))
		progress->dma_done = sequence_step(&engine, sequence, &sequence->cursor);
	progress->dma_fault = engine.fault;
}

void transfer_finish_turn(struct queue *queue)
{
	if (queue->progress.dma_fault.error)
		queue_fail(queue, RVACCEL_NO_CORE, &queue->progress.dma_fault);
	else if (queue->progress.dma_done)
		timer_stop(&queue->timer);
	else
		scheduler_add(&queue->dma_task);
}
