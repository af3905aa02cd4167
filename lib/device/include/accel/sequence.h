/* SPDX-License-Identifier: MIT */
/*
 * Driving a DMA sequence from a core. A kernel takes a struct accel_sequence_ref, opens it, triggers
 * and syncs in pairs, and closes it. Anything else is a fault that says what was wrong.
 */
#ifndef ACCEL_SEQUENCE_H
#define ACCEL_SEQUENCE_H

#include <accel/device.h>
#include <rvaccel_sequence.h>

/* How many sequences a core can have open. */
#define ACCEL_MAX_OPEN_SEQUENCES RVACCEL_DMA_CHANNELS

/**
 * struct accel_dma - This core's instance of a sequence.
 * @channel: The DMA channel that the instance occupies.
 */
struct accel_dma {
	uint32_t channel;
};

/**
 * accel_dma_open() - Make an instance of a sequence, at the start of its first pass.
 * @sequence: The kernel's argument.
 *
 * Return: The instance.
 */
static inline struct accel_dma accel_dma_open(struct accel_sequence_ref sequence)
{
	const uint64_t table =
		sequence.address + (uint64_t)accel_core_index() * sequence.core_stride;
	struct accel_dma dma = { (uint32_t)__ACCEL_EVALUATE(RVACCEL_INSN_DMA_OPEN, table,
							    (uint64_t)sequence.transfer_count) };

	return dma;
}

/**
 * accel_dma_trigger() - Start moving the next step. After the last step, a new pass begins.
 * @dma: The instance.
 *
 * Leave the step's source and destination alone until accel_dma_sync().
 */
static inline void accel_dma_trigger(struct accel_dma dma)
{
	__ACCEL_PERFORM(RVACCEL_INSN_DMA_TRIGGER, (uint64_t)dma.channel, 0);
}

/**
 * accel_dma_sync() - Wait until what the last trigger started has moved.
 * @dma: The instance.
 */
static inline void accel_dma_sync(struct accel_dma dma)
{
	__ACCEL_PERFORM(RVACCEL_INSN_DMA_SYNC, (uint64_t)dma.channel, 0);
}

/**
 * accel_dma_close() - Close an instance, whose last trigger has been synced.
 * @dma: The instance.
 */
static inline void accel_dma_close(struct accel_dma dma)
{
	__ACCEL_PERFORM(RVACCEL_INSN_DMA_CLOSE, (uint64_t)dma.channel, 0);
}

static inline void __accel_dma_update(struct accel_dma dma, uint32_t transfer, uint64_t field,
				      uint64_t value)
{
	__ACCEL_PERFORM(RVACCEL_INSN_DMA_UPDATE,
			(uint64_t)transfer << RVACCEL_UPDATE_TRANSFER_SHIFT |
				field << RVACCEL_UPDATE_FIELD_SHIFT | dma.channel,
			value);
}

/**
 * accel_dma_update_source() - Change a transfer's source, from the next flush.
 * @dma: The instance.
 * @transfer: The transfer's index.
 * @address: Its first tile, in VMEM, a buffer or a global variable.
 * @pitch: Bytes from one row to the next, up to 65535.
 */
static inline void accel_dma_update_source(struct accel_dma dma, uint32_t transfer,
					   const void *address, uint32_t pitch)
{
	__accel_dma_update(dma, transfer, RVACCEL_FIELD_SOURCE_ADDRESS, (uintptr_t)address);
	__accel_dma_update(dma, transfer, RVACCEL_FIELD_SOURCE_PITCH, pitch);
}

/**
 * accel_dma_update_destination() - Change a transfer's destination, from the next flush.
 * @dma: The instance.
 * @transfer: The transfer's index.
 * @address: As for accel_dma_update_source().
 * @pitch: As for accel_dma_update_source().
 */
static inline void accel_dma_update_destination(struct accel_dma dma, uint32_t transfer,
						void *address, uint32_t pitch)
{
	__accel_dma_update(dma, transfer, RVACCEL_FIELD_DESTINATION_ADDRESS, (uintptr_t)address);
	__accel_dma_update(dma, transfer, RVACCEL_FIELD_DESTINATION_PITCH, pitch);
}

/**
 * accel_dma_update_tile() - Change a transfer's tile, from the next flush. This enables a dummy.
 * @dma: The instance.
 * @transfer: The transfer's index.
 * @width: Bytes in a row, up to 65535. Zero for both makes the transfer a dummy.
 * @height: Rows, up to 65535.
 */
static inline void accel_dma_update_tile(struct accel_dma dma, uint32_t transfer, uint32_t width,
					 uint32_t height)
{
	__accel_dma_update(dma, transfer, RVACCEL_FIELD_WIDTH, width);
	__accel_dma_update(dma, transfer, RVACCEL_FIELD_HEIGHT, height);
}

/**
 * accel_dma_flush_and_trigger() - Apply the pending updates, and begin a pass.
 * @dma: The instance, which must be between passes.
 */
static inline void accel_dma_flush_and_trigger(struct accel_dma dma)
{
	__ACCEL_PERFORM(RVACCEL_INSN_DMA_FLUSH, (uint64_t)dma.channel, 0);
}

#endif
