// SPDX-License-Identifier: MIT
/* Saves a stopped queue in the head of a save area. No stale data from earlier work goes in. */
#include "area.h"

static struct area_cursor save_cursor(const struct sequence_cursor *cursor)
{
	return (struct area_cursor){ .index = cursor->index,
				     .tiles = cursor->tiles,
				     .in_part = cursor->in_part,
				     .left = cursor->dma.left };
}

static void save_sequence(struct area_sequence *saved, const struct sequence *sequence)
{
	if (!sequence->length)
		return;
	saved->length = sequence->length;
	saved->cursor = save_cursor(&sequence->cursor);
	memcpy(saved->transfers, sequence->transfers,
	       sequence->length * sizeof(saved->transfers[0]));
}

static void save_channel(struct area_channel *saved, const struct channel *channel)
{
	saved->state = channel->state;
	saved->updated = channel->updated;
	save_sequence(&saved->sequence, &channel->sequence);
	if (channel->state == CHANNEL_POISONING)
		saved->poison_cursor = save_cursor(&channel->poison_cursor);
	for (uint32_t i = 0; i < channel->sequence.length; i++)
		if (channel->updated >> i & 1)
			saved->pending[i] = channel->pending[i];
}

static void save_core(struct area_core *saved, const struct vcore *core)
{
	const struct core_progress *progress = &core->progress;

	if (progress->state == RVACCEL_CORE_ENDED)
		return;
	saved->hangs = progress->hangs;
	if (!progress->begun)
		return;

	if (progress->hart.reservation_size) {
		saved->reservation_size = progress->hart.reservation_size;
		saved->reservation_address = progress->hart.reservation_address;
		saved->reservation_value = progress->hart.reservation_value;
	}
	saved->open_channels = progress->open_channels;
	for (uint32_t i = 0; i < RVACCEL_DMA_CHANNELS; i++)
		if (progress->open_channels >> i & 1)
			save_channel(&saved->channels[i], core->channels[i]);
}

static void save_descriptor(struct area_queue *saved, const struct queue_progress *progress)
{
	switch (progress->descriptor.opcode) {
	case RVACCEL_DESCRIPTOR_START:
		saved->claimed = progress->launch.claimed;
		break;
	case RVACCEL_DESCRIPTOR_TIMESTAMP:
		memcpy(&saved->timestamp, progress->dma.pattern, sizeof(saved->timestamp));
		__attribute__((fallthrough));
	case RVACCEL_DESCRIPTOR_COPY:
	case RVACCEL_DESCRIPTOR_FILL:
		saved->dma_left = progress->dma.left;
		break;
	case RVACCEL_DESCRIPTOR_SEQUENCE:
		saved->dma_done = progress->dma_done;
		save_sequence(&saved->sequence, &progress->sequence);
		break;
	default:
		break;
	}
}

void *area_save(const struct queue *queue)
{
	const struct queue_progress *progress = &queue->progress;
	void *head = g_malloc0(area_head_size(queue));
	const struct area area = area_parts(queue->core_count, head);

	*area.public_queue = (struct rvaccel_saved_queue){
		.magic = RVACCEL_SAVE_MAGIC,
		.queue_size = sizeof(*area.public_queue),
		.core_size = sizeof(*area.public_cores),
		.cores = queue->core_count,
		.flags = progress->active ? RVACCEL_SAVED_ACTIVE : 0,
		.doorbell = progress->doorbell,
		.completed = progress->completed,
		.fault = progress->fault,
	};
	*area.queue = (struct area_queue){
		.version = DEVICE_VERSION,
		.ring_size = queue->model->config.ring_size,
		.event_count = queue->event_count,
		.event_head = progress->event_head,
		.event_tail = progress->event_tail,
		.fault_posted = progress->fault_posted,
		.time_left = timer_left(&queue->timer),
	};
	if (progress->active && !queue_has_failed(queue))
		save_descriptor(area.queue, progress);

	for (uint32_t i = 0; i < queue->core_count; i++) {
		vcore_save_registers(&area.public_cores[i], &queue->cores[i].progress);
		save_core(&area.cores[i], &queue->cores[i]);
	}
	return head;
}
