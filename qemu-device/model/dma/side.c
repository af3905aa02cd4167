// SPDX-License-Identifier: MIT
/* One side of a transfer: where its next bytes are in the host's memory. */
#include "dma.h"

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
			       struct rv_range *range)
{
	struct list_cursor *cursor = &side->cursor;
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
			      MIN(side->end - offset, segment->size - skipped), side->access,
			      range);
	if (error)
		return error;
	range_rebase(range, segment->address + skipped, segment->address, segment->size,
		     cursor->offset);
	bus_prepare_write(worker->model, range->host, range->size, side->access);
	return RVACCEL_ERROR_NONE;
}

/* Returns false if the region is malformed. */
bool side_init(struct side *side, const struct rvaccel_copy_side *place, uint32_t access,
	       uint64_t size, const struct rvaccel_repeat *repeat,
	       const struct rvaccel_pitches *pitches)
{
	__u64 span;

	if (!rvaccel_region_span(size, repeat, pitches, &span))
		return false;
	*side = (struct side){ .access = access,
			       .end = place->address + span,
			       .listed = place->list,
			       .cursor.next = place->list };
	walk_init(&side->walk, place->address, size);
	walk_repeat(&side->walk, repeat->rows, pitches->row);
	walk_repeat(&side->walk, repeat->slices, pitches->slice);
	return true;
}

/* Finds a range, of device addresses or of offsets into the list, that holds the next byte. */
uint32_t side_translate(const struct dma_engine *engine, struct side *side, struct rv_range *range)
{
	const uint64_t address = walk_address(&side->walk);

	if (side->listed)
		return translate_list(engine->worker, side, address, range);
	if (range_holds(&engine->vmem, address)) {
		*range = engine->vmem;
		return RVACCEL_ERROR_NONE;
	}
	return space_translate(engine->worker, engine->space, address, side->access, range);
}
