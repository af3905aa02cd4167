/* SPDX-License-Identifier: MIT */
/*
 * DMA sequences: the table of transfers that the host writes and the DMA engine reads, and the
 * operands with which a core drives a sequence. Compiled programs depend on every number here.
 */
#ifndef RVACCEL_SEQUENCE_H
#define RVACCEL_SEQUENCE_H

#include <stdbool.h>
#include <stdint.h>

#include "rvaccel_isa.h"

#define RVACCEL_TRANSFER_DIMS 3
#define RVACCEL_MAX_DIM_COUNT 256
#define RVACCEL_MAX_TILE_SIZE 65535
#define RVACCEL_MAX_PITCH 65535

/*
 * Byte (column, row) of tile (i0, i1, i2) is at address + i0 * advances[0] + i1 * advances[1] +
 * i2 * advances[2] + row * pitch + column, and tiles go in order with i0 fastest. The address is in
 * the queue's space or, for a core, in its VMEM aperture.
 */
struct rvaccel_transfer_side {
	uint64_t address;
	int32_t advances[RVACCEL_TRANSFER_DIMS];
	uint16_t counts[RVACCEL_TRANSFER_DIMS]; /* 1 to RVACCEL_MAX_DIM_COUNT */
	uint16_t pitch;
	uint32_t reserved;
};

/*
 * How much of a transfer one trigger moves, counted on the source if only the source is in VMEM,
 * and otherwise on the destination. A trigger goes on through continuous transfers, and stops after
 * one step of a transfer in any other mode, or at the end of the sequence. A dummy (a transfer with
 * an empty tile) takes as many triggers as if it had a tile.
 */
enum rvaccel_transfer_mode {
	RVACCEL_MODE_CONTINUOUS = 0,
	RVACCEL_MODE_TILE = 1,
	RVACCEL_MODE_DIM1 = 2, /* counts[0] tiles */
	RVACCEL_MODE_DIM2 = 3, /* counts[0] * counts[1] tiles */
	RVACCEL_MODE_DIM3 = 4, /* all tiles */
};

/*
 * A core's trigger fills the step's destination with RVACCEL_POISON, which stays until the sync.
 * Poisoning is skipped where it might overwrite a source that the same trigger has yet to read.
 */
#define RVACCEL_TRANSFER_POISON (1U << 0)
#define RVACCEL_POISON 0xdb

/* Tiles move in order, and so do their rows. Where the sides overlap, the result is unspecified. */
struct rvaccel_transfer {
	uint16_t width; /* in bytes; this and the height are both zero for a dummy */
	uint16_t height;
	uint16_t mode;
	uint16_t flags;
	struct rvaccel_transfer_side source;
	struct rvaccel_transfer_side destination;
};

/* What a kernel's parameter holds. Core n's table is at address + n * core_stride. */
struct accel_sequence_ref {
	uint64_t address;
	uint32_t transfer_count;
	uint32_t core_stride;
};

/* What RVACCEL_INSN_DMA_UPDATE sets. */
enum rvaccel_transfer_field {
	RVACCEL_FIELD_SOURCE_ADDRESS = 0,
	RVACCEL_FIELD_SOURCE_PITCH = 1,
	RVACCEL_FIELD_DESTINATION_ADDRESS = 2,
	RVACCEL_FIELD_DESTINATION_PITCH = 3,
	RVACCEL_FIELD_WIDTH = 4,
	RVACCEL_FIELD_HEIGHT = 5,
};

#define RVACCEL_UPDATE_FIELD_SHIFT 16
#define RVACCEL_UPDATE_TRANSFER_SHIFT 32

/* The address of a fault with RVACCEL_ERROR_SEQUENCE. */
enum rvaccel_sequence_error {
	RVACCEL_SEQUENCE_OK = 0,
	RVACCEL_SEQUENCE_NO_CHANNEL = 1, /* RVACCEL_DMA_CHANNELS are open already */
	RVACCEL_SEQUENCE_NOT_OPEN = 2,
	RVACCEL_SEQUENCE_NOT_SYNCED = 3, /* a trigger, flush or close while a sync is due */
	RVACCEL_SEQUENCE_NOT_TRIGGERED = 4, /* a sync with no trigger */
	RVACCEL_SEQUENCE_MID_PASS = 5, /* a flush that is not between passes */
	RVACCEL_SEQUENCE_NOT_CLOSED = 6, /* when the core's kernel ended */
	RVACCEL_SEQUENCE_BAD_LENGTH = 7, /* not 1 to RVACCEL_MAX_TRANSFERS */
	RVACCEL_SEQUENCE_BAD_INDEX = 8, /* an update of an unknown transfer or field */
	RVACCEL_SEQUENCE_BAD_TILE = 9,
	RVACCEL_SEQUENCE_BAD_PITCH = 10,
	RVACCEL_SEQUENCE_BAD_COUNT = 11,
	RVACCEL_SEQUENCE_UNEQUAL_TOTALS = 12,
	RVACCEL_SEQUENCE_BAD_MODE = 13, /* unknown, or not continuous with no side in VMEM */
	RVACCEL_SEQUENCE_BAD_RESERVED = 14, /* or unknown flags */
};

static inline bool rvaccel_is_vmem(uint64_t address)
{
	return address >= RVACCEL_APERTURE_VMEM && address < RVACCEL_APERTURE_ARGS;
}

static inline uint32_t rvaccel_side_tiles(const struct rvaccel_transfer_side *side)
{
	return (uint32_t)side->counts[0] * side->counts[1] * side->counts[2];
}

/* What the device checks when it opens a sequence, and again at each flush. */
static inline enum rvaccel_sequence_error
rvaccel_transfer_check(const struct rvaccel_transfer *transfer)
{
	const struct rvaccel_transfer_side *from = &transfer->source, *to = &transfer->destination;

	if (transfer->flags & ~RVACCEL_TRANSFER_POISON || from->reserved || to->reserved)
		return RVACCEL_SEQUENCE_BAD_RESERVED;
	if (!transfer->width != !transfer->height)
		return RVACCEL_SEQUENCE_BAD_TILE;
	for (int dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++) {
		if (!from->counts[dim] || from->counts[dim] > RVACCEL_MAX_DIM_COUNT ||
		    !to->counts[dim] || to->counts[dim] > RVACCEL_MAX_DIM_COUNT)
			return RVACCEL_SEQUENCE_BAD_COUNT;
	}
	if (rvaccel_side_tiles(from) != rvaccel_side_tiles(to))
		return RVACCEL_SEQUENCE_UNEQUAL_TOTALS;
	if (transfer->mode > RVACCEL_MODE_DIM3 ||
	    (transfer->width && transfer->mode != RVACCEL_MODE_CONTINUOUS &&
	     !rvaccel_is_vmem(from->address) && !rvaccel_is_vmem(to->address)))
		return RVACCEL_SEQUENCE_BAD_MODE;
	return RVACCEL_SEQUENCE_OK;
}

/* The bytes that a side spans below its address, and from its address up. Not for a dummy. */
static inline void rvaccel_side_reach(const struct rvaccel_transfer *transfer,
				      const struct rvaccel_transfer_side *side, uint64_t *below,
				      uint64_t *above)
{
	*below = 0;
	*above = (uint64_t)(transfer->height - 1) * side->pitch + transfer->width;
	for (int dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++) {
		const int64_t reach = (int64_t)(side->counts[dim] - 1) * side->advances[dim];

		if (reach < 0)
			*below -= (uint64_t)reach;
		else
			*above += (uint64_t)reach;
	}
}

#endif
