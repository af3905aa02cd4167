// SPDX-License-Identifier: MIT
/*
 * Restores a queue from the head of a save area, which may be forged. The checks here keep the
 * model's invariants. Any other bad byte is caught at the end, where a save must give the same
 * head.
 */
#include "area.h"

static bool restore_cursor(const struct sequence *sequence, struct sequence_cursor *cursor,
			   const struct area_cursor *saved)
{
	cursor->index = saved->index;
	cursor->tiles = saved->tiles;
	cursor->in_part = saved->in_part;
	cursor->dma.left = saved->left;
	return sequence_seek(sequence, cursor);
}

static bool restore_sequence(struct sequence *sequence, const struct area_sequence *saved)
{
	struct dma_engine for_faults = { 0 };

	if (saved->length > RVACCEL_MAX_TRANSFERS)
		return false;
	memcpy(sequence->transfers, saved->transfers, sizeof(sequence->transfers));
	return sequence_open(&for_faults, sequence, saved->length) &&
	       restore_cursor(sequence, &sequence->cursor, &saved->cursor);
}

/* Takes only the fields that a core can update. */
static void restore_pending(struct channel *channel, const struct area_channel *saved,
			    uint32_t index)
{
	const struct rvaccel_transfer *from = &saved->pending[index];
	struct rvaccel_transfer *pending = &channel->pending[index];

	*pending = channel->sequence.transfers[index];
	pending->width = from->width;
	pending->height = from->height;
	pending->source.address = from->source.address;
	pending->source.pitch = from->source.pitch;
	pending->destination.address = from->destination.address;
	pending->destination.pitch = from->destination.pitch;
	channel->updated |= 1ULL << index;
}

static bool restore_channel(struct channel *channel, const struct area_channel *saved)
{
	struct sequence *sequence = &channel->sequence;

	if (saved->state > CHANNEL_TRIGGERED || !restore_sequence(sequence, &saved->sequence) ||
	    (sequence->cursor.in_part && saved->state != CHANNEL_TRIGGERED))
		return false;
	channel->state = saved->state;
	for (uint32_t i = 0; i < sequence->length; i++)
		if (saved->updated >> i & 1)
			restore_pending(channel, saved, i);

	if (channel->state != CHANNEL_POISONING)
		return true;
	sequence_poison_cursor(sequence, &channel->poison_cursor);
	return sequence->poisons && saved->poison_cursor.in_part &&
	       restore_cursor(sequence, &channel->poison_cursor, &saved->poison_cursor);
}

static bool state_is_possible(const struct vcore *core, uint32_t state)
{
	const struct queue *queue = task_queue(&core->task);

	if (!core->progress.begun)
		return state == RVACCEL_CORE_RUNNABLE;
	if (core->progress.hangs)
		return state == RVACCEL_CORE_HUNG;

	switch (state) {
	case RVACCEL_CORE_ENDED:
	case RVACCEL_CORE_RUNNABLE:
		return true;
	case RVACCEL_CORE_AT_BARRIER:
	case RVACCEL_CORE_INTERRUPTING:
		return !(queue->progress.descriptor.start.flags & RVACCEL_START_INDEPENDENT);
	case RVACCEL_CORE_RING_FULL:
		return !event_has_room(queue, RVACCEL_EVENT_TEXT);
	default:
		return false;
	}
}

/* The core takes part in the queue's kernel, and has its registers. */
static bool restore_core(struct vcore *core, uint32_t state, const struct area_core *saved)
{
	struct core_progress *progress = &core->progress;
	struct rv_hart *hart = &progress->hart;

	progress->hangs = saved->hangs && !core->index;
	if (!state_is_possible(core, state))
		return false;
	progress->state = state;
	if (!progress->begun || state == RVACCEL_CORE_ENDED)
		return true;

	vcore_set_csrs(core);
	if (hart->fflags && !hart->exact_fflags)
		return false;
	if (saved->reservation_size == sizeof(uint32_t) ||
	    saved->reservation_size == sizeof(uint64_t))
		hart->reservation_size = saved->reservation_size;
	hart->reservation_address = saved->reservation_address;
	hart->reservation_value = saved->reservation_value;

	progress->open_channels = saved->open_channels;
	for (uint32_t i = 0; i < RVACCEL_DMA_CHANNELS; i++) {
		if (!(saved->open_channels >> i & 1))
			continue;
		core->channels[i] = g_new0(struct channel, 1);
		if (!restore_channel(core->channels[i], &saved->channels[i]))
			return false;
	}
	return true;
}

static bool restore_launch(struct queue *queue, const struct area *area)
{
	struct launch_progress *launch = &queue->progress.launch;

	launch->claimed = area->queue->claimed;
	scheduler_remove_tasks(&queue->sched);
	for (uint32_t i = 0; i < launch->cores; i++) {
		const uint32_t state = area->public_cores[i].state;

		if (!restore_core(&queue->cores[i], state, &area->cores[i]))
			return false;
		launch->ended += state == RVACCEL_CORE_ENDED;
		launch->at_barrier += state == RVACCEL_CORE_AT_BARRIER;
	}
	queue_wake_cores(queue, RVACCEL_CORE_RUNNABLE);
	if (launch->ended == launch->cores)
		timer_stop(&queue->timer);
	return !launch->at_barrier || launch->at_barrier + launch->ended < launch->cores;
}

static bool restore_dma(struct dma_progress *dma, uint64_t left)
{
	if (left > dma->left)
		return false;
	if (!dma->pattern_size)
		walk_skip(&dma->source.walk, dma->left - left);
	walk_skip(&dma->destination.walk, dma->left - left);
	dma->left = left;
	return true;
}

static bool restore_pass(struct queue *queue, const struct area_queue *saved)
{
	struct queue_progress *progress = &queue->progress;
	struct sequence *sequence = &progress->sequence;

	if (!saved->sequence.length)
		return true;
	if (saved->sequence.length != progress->descriptor.sequence.transfer_count ||
	    !restore_sequence(sequence, &saved->sequence))
		return false;
	for (uint32_t i = 0; i < sequence->length; i++)
		if (sequence->transfers[i].mode != RVACCEL_MODE_CONTINUOUS)
			return false;

	if (saved->dma_done) {
		progress->dma_done = true;
		scheduler_remove_tasks(&queue->sched);
		timer_stop(&queue->timer);
	}
	return true;
}

/* Advances a descriptor that has just begun to its saved position. */
static bool restore_descriptor(struct queue *queue, const struct area *area)
{
	struct queue_progress *progress = &queue->progress;
	const struct area_queue *saved = area->queue;

	timer_shorten(&queue->timer, saved->time_left);
	switch (progress->descriptor.opcode) {
	case RVACCEL_DESCRIPTOR_START:
		return restore_launch(queue, area);
	case RVACCEL_DESCRIPTOR_TIMESTAMP:
		memcpy(progress->dma.pattern, &saved->timestamp, sizeof(saved->timestamp));
		return restore_dma(&progress->dma, saved->dma_left);
	case RVACCEL_DESCRIPTOR_COPY:
	case RVACCEL_DESCRIPTOR_FILL:
		return restore_dma(&progress->dma, saved->dma_left);
	case RVACCEL_DESCRIPTOR_SEQUENCE:
		return restore_pass(queue, saved);
	default:
		return true;
	}
}

/*
 * Descriptors can hold bus addresses, so a forged area must not choose which ring slots are read as
 * descriptors. The ring's positions therefore come from the status block.
 */
static bool restore_counts(struct queue *queue, const struct area_queue *saved)
{
	struct queue_progress *progress = &queue->progress;

	progress->completed = __atomic_load_n(STATUS_FIELD(queue, completed), __ATOMIC_RELAXED);
	progress->doorbell = __atomic_load_n(STATUS_FIELD(queue, saved_doorbell), __ATOMIC_RELAXED);
	progress->event_head = __atomic_load_n(STATUS_FIELD(queue, event_head), __ATOMIC_RELAXED);
	progress->event_tail = saved->event_tail;
	return queue_filled_slots(queue) <= queue->model->config.ring_size &&
	       progress->event_head - progress->event_tail <= queue->event_count;
}

static bool restore_fault(struct queue *queue, const struct area *area)
{
	const struct rvaccel_event *fault = &area->public_queue->fault;

	if (!fault->kind)
		return true;
	queue->progress.fault = *fault;
	queue->progress.fault_posted = area->queue->fault_posted;
	return fault->kind == RVACCEL_EVENT_FAULT && fault->fault.error && !fault->text_size &&
	       !fault->reserved && !fault->fault.reserved &&
	       (fault->core == RVACCEL_NO_CORE || fault->core < queue->core_count);
}

static bool restore_queue(struct queue *queue, const struct area *area)
{
	if (!restore_counts(queue, area->queue) || !restore_fault(queue, area))
		return false;
	if (area->public_queue->flags & RVACCEL_SAVED_ACTIVE &&
	    (!queue_filled_slots(queue) || !ring_read_descriptor(queue)))
		return false;

	for (uint32_t i = 0; i < queue->core_count; i++) {
		queue->cores[i].progress.begun = area->public_cores[i].flags & RVACCEL_SAVED_BEGUN;
		if (!vcore_load_registers(&queue->cores[i].progress.hart, &area->public_cores[i]))
			return false;
	}
	if (queue_has_failed(queue))
		return true;
	return !queue->progress.active || restore_descriptor(queue, area);
}

static bool saves_as(const struct queue *queue, const void *head)
{
	g_autofree void *again = area_save(queue);

	return !memcmp(again, head, area_head_size(queue));
}

bool area_restore(struct queue *queue, void *head)
{
	const struct area area = area_parts(queue->core_count, head);

	if (!restore_queue(queue, &area) || !saves_as(queue, head)) {
		queue_forget_progress(queue);
		return false;
	}
	queue->restored = true;
	/* The ring's task checks a wait's timeline again, and starts any further descriptors. */
	scheduler_add(&queue->ring_task);
	return true;
}
