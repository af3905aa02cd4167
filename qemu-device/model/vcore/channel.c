// SPDX-License-Identifier: MIT
/*
 * A core's DMA instructions. A step's bytes move during its sync, in the core's own turn. An
 * instruction that runs out of time does not retire, and resumes from its channel's state.
 */
#include "vcore.h"

#define UPDATE_CHANNEL_MASK ((1U << RVACCEL_UPDATE_FIELD_SHIFT) - 1)

G_STATIC_ASSERT(RVACCEL_MAX_TRANSFERS <= 8 * G_SIZEOF_MEMBER(struct channel, updated));
G_STATIC_ASSERT(RVACCEL_DMA_CHANNELS <= 8 * G_SIZEOF_MEMBER(struct core_progress, open_channels));

static bool refuse(struct vcore *core, enum rvaccel_sequence_error error)
{
	return dma_fail(&core->dma, RVACCEL_ERROR_SEQUENCE, 0, error);
}

/* Channels are numbered from one. */
static bool is_open(const struct vcore *core, uint64_t number)
{
	return number - 1 < RVACCEL_DMA_CHANNELS &&
	       core->progress.open_channels >> (number - 1) & 1;
}

static bool open_channel(struct vcore *core, uint64_t address, uint64_t length, uint64_t *number)
{
	const uint32_t index = __builtin_ctz(~(uint32_t)core->progress.open_channels);
	struct channel *channel;

	if (!length || length > RVACCEL_MAX_TRANSFERS)
		return refuse(core, RVACCEL_SEQUENCE_BAD_LENGTH);
	if (index >= RVACCEL_DMA_CHANNELS)
		return refuse(core, RVACCEL_SEQUENCE_NO_CHANNEL);
	if (!core->channels[index])
		core->channels[index] = g_new0(struct channel, 1);
	channel = core->channels[index];

	if (!vcore_read(core, address, (uint8_t *)channel->sequence.transfers,
			length * sizeof(struct rvaccel_transfer)))
		return dma_fail(&core->dma, core->stop.error, core->stop.access,
				core->stop.address);
	if (!sequence_open(&core->dma, &channel->sequence, length))
		return false;
	channel->state = CHANNEL_IDLE;
	channel->updated = 0;
	core->progress.open_channels |= 1U << index;
	*number = index + 1;
	return true;
}

static bool close_channel(struct vcore *core, const struct channel *channel, uint64_t number)
{
	if (channel->state != CHANNEL_IDLE)
		return refuse(core, RVACCEL_SEQUENCE_NOT_SYNCED);
	core->progress.open_channels &= ~(1U << (number - 1));
	return true;
}

static bool trigger(struct vcore *core, struct channel *channel)
{
	if (channel->state == CHANNEL_TRIGGERED)
		return refuse(core, RVACCEL_SEQUENCE_NOT_SYNCED);
	if (channel->sequence.poisons) {
		if (channel->state == CHANNEL_IDLE)
			sequence_poison_cursor(&channel->sequence, &channel->poison_cursor);
		channel->state = CHANNEL_POISONING;
		if (!sequence_step(&core->dma, &channel->sequence, &channel->poison_cursor))
			return false;
	}
	channel->state = CHANNEL_TRIGGERED;
	return true;
}

static bool sync_step(struct vcore *core, struct channel *channel)
{
	if (channel->state != CHANNEL_TRIGGERED)
		return refuse(core, RVACCEL_SEQUENCE_NOT_TRIGGERED);
	if (!sequence_step(&core->dma, &channel->sequence, &channel->sequence.cursor))
		return false;
	channel->state = CHANNEL_IDLE;
	atomic_thread_fence(memory_order_seq_cst);
	return true;
}

static enum rvaccel_sequence_error set_field(struct rvaccel_transfer *transfer, uint16_t field,
					     uint64_t value)
{
	const enum rvaccel_sequence_error as_pitch =
		value > RVACCEL_MAX_PITCH ? RVACCEL_SEQUENCE_BAD_PITCH : RVACCEL_SEQUENCE_OK;
	const enum rvaccel_sequence_error as_size =
		value > RVACCEL_MAX_TILE_SIZE ? RVACCEL_SEQUENCE_BAD_TILE : RVACCEL_SEQUENCE_OK;

	switch (field) {
	case RVACCEL_FIELD_SOURCE_ADDRESS:
		transfer->source.address = value;
		return RVACCEL_SEQUENCE_OK;
	case RVACCEL_FIELD_DESTINATION_ADDRESS:
		transfer->destination.address = value;
		return RVACCEL_SEQUENCE_OK;
	case RVACCEL_FIELD_SOURCE_PITCH:
		transfer->source.pitch = value;
		return as_pitch;
	case RVACCEL_FIELD_DESTINATION_PITCH:
		transfer->destination.pitch = value;
		return as_pitch;
	case RVACCEL_FIELD_WIDTH:
		transfer->width = value;
		return as_size;
	case RVACCEL_FIELD_HEIGHT:
		transfer->height = value;
		return as_size;
	default:
		return RVACCEL_SEQUENCE_BAD_INDEX;
	}
}

static bool update(struct vcore *core, struct channel *channel, uint64_t selector, uint64_t value)
{
	const uint32_t index = selector >> RVACCEL_UPDATE_TRANSFER_SHIFT;
	enum rvaccel_sequence_error error;

	if (index >= channel->sequence.length)
		return sequence_fail(&core->dma, RVACCEL_SEQUENCE_BAD_INDEX, index);
	if (!(channel->updated >> index & 1))
		channel->pending[index] = channel->sequence.transfers[index];
	channel->updated |= 1ULL << index;
	error = set_field(&channel->pending[index],
			  (uint16_t)(selector >> RVACCEL_UPDATE_FIELD_SHIFT), value);
	return !error || sequence_fail(&core->dma, error, index);
}

static bool flush(struct vcore *core, struct channel *channel)
{
	struct sequence *sequence = &channel->sequence;

	if (channel->state == CHANNEL_TRIGGERED)
		return refuse(core, RVACCEL_SEQUENCE_NOT_SYNCED);
	if (sequence->cursor.index || sequence->cursor.tiles)
		return refuse(core, RVACCEL_SEQUENCE_MID_PASS);
	for (; channel->updated; channel->updated &= channel->updated - 1) {
		const uint32_t index = __builtin_ctzll(channel->updated);

		if (!sequence_check(&core->dma, &channel->pending[index], index))
			return false;
		sequence->transfers[index] = channel->pending[index];
	}
	return trigger(core, channel);
}

static bool perform(struct vcore *core, uint64_t *result)
{
	const uint32_t operation = custom_operation(core);
	const uint64_t rs1 = custom_rs1(core);
	const uint64_t number = operation == RVACCEL_INSN_DMA_UPDATE ? rs1 & UPDATE_CHANNEL_MASK :
								       rs1;
	struct channel *channel;

	if (operation == RVACCEL_INSN_DMA_OPEN)
		return open_channel(core, rs1, custom_rs2(core), result);
	if (!is_open(core, number))
		return refuse(core, RVACCEL_SEQUENCE_NOT_OPEN);
	channel = core->channels[number - 1];

	switch (operation) {
	case RVACCEL_INSN_DMA_TRIGGER:
		return trigger(core, channel);
	case RVACCEL_INSN_DMA_SYNC:
		return sync_step(core, channel);
	case RVACCEL_INSN_DMA_UPDATE:
		return update(core, channel, rs1, custom_rs2(core));
	case RVACCEL_INSN_DMA_FLUSH:
		return flush(core, channel);
	default:
		return close_channel(core, channel, number);
	}
}

/* Carries out the DMA instruction that the core stopped at. Returns false if the turn must end. */
bool channel_run(struct vcore *core, uint64_t *result)
{
	const struct rvaccel_fault *fault = &core->dma.fault;

	return perform(core, result) ||
	       vcore_fail(core, fault->error ? fault->error : RV_ERROR_RETRY, fault->access,
			  fault->address);
}
