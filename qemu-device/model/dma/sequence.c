// SPDX-License-Identifier: MIT
/* Steps through a DMA sequence. A step moves a part, of whole tiles, of each transfer in it. */
#include "dma.h"

/* What it costs to compare two sides' extents, in the units of an engine's cost. */
#define OVERLAP_COST 256

bool sequence_fail(struct dma_engine *engine, enum rvaccel_sequence_error error, uint32_t index)
{
	engine->fault = (struct rvaccel_fault){ .error = RVACCEL_ERROR_SEQUENCE,
						.address = error,
						.transfer = index + 1 };
	return false;
}

bool sequence_check(struct dma_engine *engine, const struct rvaccel_transfer *transfer,
		    uint32_t index)
{
	const enum rvaccel_sequence_error error = rvaccel_transfer_check(transfer);

	return !error || sequence_fail(engine, error, index);
}

/* Checks the transfers, which the caller has read into place, and rewinds the sequence. */
bool sequence_open(struct dma_engine *engine, struct sequence *sequence, uint32_t length)
{
	sequence->poisons = false;
	for (uint32_t i = 0; i < length; i++) {
		if (!sequence_check(engine, &sequence->transfers[i], i))
			return false;
		if (sequence->transfers[i].flags & RVACCEL_TRANSFER_POISON)
			sequence->poisons = true;
	}
	sequence->length = length;
	sequence->cursor = (struct sequence_cursor){ 0 };
	return true;
}

static uint32_t part_tiles(const struct rvaccel_transfer *transfer)
{
	const bool by_source = rvaccel_is_vmem(transfer->source.address) &&
			       !rvaccel_is_vmem(transfer->destination.address);
	const struct rvaccel_transfer_side *side = by_source ? &transfer->source :
							       &transfer->destination;

	switch (transfer->mode) {
	case RVACCEL_MODE_TILE:
		return 1;
	case RVACCEL_MODE_DIM1:
		return side->counts[0];
	case RVACCEL_MODE_DIM2:
		return (uint32_t)side->counts[0] * side->counts[1];
	default:
		return rvaccel_side_tiles(side);
	}
}

/* Addresses that may wrap. */
struct extent {
	uint64_t start;
	uint64_t size;
};

static struct extent extent_of(const struct rvaccel_transfer *transfer,
			       const struct rvaccel_transfer_side *side)
{
	uint64_t below, above;

	rvaccel_side_reach(transfer, side, &below, &above);
	return (struct extent){ side->address - below, below + above };
}

/* Poison must not overwrite what this transfer, or an earlier one of the step, has yet to read. */
static bool may_poison(struct dma_engine *engine, const struct sequence *sequence, uint32_t index)
{
	const struct rvaccel_transfer *transfer = &sequence->transfers[index];
	struct extent written;

	if (!transfer->width || !(transfer->flags & RVACCEL_TRANSFER_POISON))
		return false;
	written = extent_of(transfer, &transfer->destination);
	for (uint32_t i = sequence->cursor.index; i <= index; i++) {
		const struct rvaccel_transfer *reader = &sequence->transfers[i];
		struct extent read;

		if (!reader->width)
			continue;
		engine->cost += OVERLAP_COST;
		read = extent_of(reader, &reader->source);
		if (read.start - written.start < written.size ||
		    written.start - read.start < read.size)
			return false;
	}
	return true;
}

G_STATIC_ASSERT(1 + RVACCEL_TRANSFER_DIMS <= WALK_MAX_AXES);

/* The transfer has been checked, and is not a dummy. */
static void init_side(struct side *side, const struct rvaccel_transfer *transfer,
		      const struct rvaccel_transfer_side *tiles, uint32_t access)
{
	side->access = access;
	side->listed = false;
	walk_init(&side->walk, tiles->address, transfer->width);
	walk_repeat(&side->walk, transfer->height, tiles->pitch);
	for (int dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++)
		walk_repeat(&side->walk, tiles->counts[dim], (uint64_t)tiles->advances[dim]);
}

static void init_sides(struct dma_progress *dma, const struct rvaccel_transfer *transfer)
{
	init_side(&dma->source, transfer, &transfer->source, RVACCEL_ACCESS_READ);
	init_side(&dma->destination, transfer, &transfer->destination, RVACCEL_ACCESS_WRITE);
}

static void begin_part(struct dma_engine *engine, const struct sequence *sequence,
		       struct sequence_cursor *cursor)
{
	const struct rvaccel_transfer *transfer = &sequence->transfers[cursor->index];
	const uint32_t tiles = part_tiles(transfer);
	struct dma_progress *dma = &cursor->dma;

	if (!cursor->tiles && transfer->width)
		init_sides(dma, transfer);
	dma->left = (uint64_t)tiles * transfer->width * transfer->height;
	if (dma->pattern_size && !may_poison(engine, sequence, cursor->index))
		dma->left = 0;
	cursor->tiles += tiles;
	cursor->in_part = true;
}

/* Runs to the end of the step. The cursor is the sequence's own, or a poison cursor. */
bool sequence_step(struct dma_engine *engine, const struct sequence *sequence,
		   struct sequence_cursor *cursor)
{
	const struct rvaccel_transfer *transfer;

	do {
		transfer = &sequence->transfers[cursor->index];
		if (!cursor->in_part)
			begin_part(engine, sequence, cursor);
		if (!dma_run(engine, &cursor->dma)) {
			if (engine->fault.error)
				engine->fault.transfer = cursor->index + 1;
			return false;
		}
		cursor->in_part = false;
		if (cursor->tiles == rvaccel_side_tiles(&transfer->source)) {
			cursor->tiles = 0;
			if (++cursor->index == sequence->length)
				cursor->index = 0;
		}
	} while (transfer->mode == RVACCEL_MODE_CONTINUOUS && cursor->index);
	return true;
}

/* Rebuilds a restored cursor's sides from its counts. Returns false if those are impossible. */
bool sequence_seek(const struct sequence *sequence, struct sequence_cursor *cursor)
{
	struct dma_progress *dma = &cursor->dma;
	const struct rvaccel_transfer *transfer;
	uint32_t part, total;
	uint64_t tile_size;

	if (cursor->index >= sequence->length)
		return false;
	transfer = &sequence->transfers[cursor->index];
	tile_size = (uint64_t)transfer->width * transfer->height;
	part = part_tiles(transfer);
	total = rvaccel_side_tiles(&transfer->source);

	if (cursor->tiles % part)
		return false;
	if (cursor->in_part ?
		    !cursor->tiles || cursor->tiles > total || dma->left > part * tile_size :
		    cursor->tiles >= total || dma->left)
		return false;
	if (tile_size) {
		init_sides(dma, transfer);
		walk_skip(&dma->source.walk, cursor->tiles * tile_size - dma->left);
		walk_skip(&dma->destination.walk, cursor->tiles * tile_size - dma->left);
	}
	return true;
}

/* Makes a cursor whose one step writes poison where the sequence's next will write. */
void sequence_poison_cursor(const struct sequence *sequence, struct sequence_cursor *poison_cursor)
{
	*poison_cursor = sequence->cursor;
	poison_cursor->dma.pattern_size = 1;
	poison_cursor->dma.pattern[0] = RVACCEL_POISON;
}
