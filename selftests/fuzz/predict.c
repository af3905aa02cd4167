// SPDX-License-Identifier: MIT
/* The DMA engine's oracle: Documentation/reference/hardware.rst's formulas, a byte at a time. */
#include "arena.h"

/* How far from a region's start its nth byte is. */
static uint64_t in_region(uint64_t n, uint64_t size, const struct rvaccel_repeat *repeat,
			  const struct rvaccel_pitches *pitches)
{
	const uint64_t rows = MAX(repeat->rows, 1);

	return n % size + n / size % rows * pitches->row + n / size / rows * pitches->slice;
}

static uint64_t region_bytes(uint64_t size, const struct rvaccel_repeat *repeat)
{
	return size * MAX(repeat->rows, 1) * MAX(repeat->slices, 1);
}

void predict_copy(const struct rvaccel_descriptor *descriptor, const struct place *destination,
		  const struct place *source)
{
	const __auto_type copy = &descriptor->copy;
	__u64 span;

	if (!rvaccel_region_span(copy->size, &copy->repeat, &copy->source_pitches, &span) ||
	    !rvaccel_region_span(copy->size, &copy->repeat, &copy->destination_pitches, &span)) {
		predict_error(RVACCEL_ERROR_BAD_DESCRIPTOR);
		return;
	}
	for (uint64_t n = 0; n < region_bytes(copy->size, &copy->repeat); n++) {
		const uint64_t from =
			in_region(n, copy->size, &copy->repeat, &copy->source_pitches);
		const uint64_t to =
			in_region(n, copy->size, &copy->repeat, &copy->destination_pitches);
		uint8_t byte;

		if (!predict_read(source, copy->source.address + from, &byte) ||
		    !predict_write(destination, copy->destination.address + to, byte))
			return;
	}
}

void predict_fill(const struct rvaccel_fill *fill)
{
	if (!rvaccel_fill_is_valid(fill)) {
		predict_error(RVACCEL_ERROR_BAD_DESCRIPTOR);
		return;
	}
	for (uint64_t n = 0; n < region_bytes(fill->size, &fill->repeat); n++) {
		const uint64_t to = in_region(n, fill->size, &fill->repeat, &fill->pitches);

		if (!predict_write(NULL, fill->address + to, fill->pattern[n % fill->pattern_size]))
			return;
	}
}

/* The address of a transfer's nth byte. */
static uint64_t in_tiles(uint64_t n, const struct rvaccel_transfer *transfer,
			 const struct rvaccel_transfer_side *side)
{
	const uint64_t row = n / transfer->width;
	uint64_t address =
		side->address + n % transfer->width + row % transfer->height * side->pitch;
	uint64_t tile = row / transfer->height;

	for (int dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++) {
		address += tile % side->counts[dim] * (uint64_t)side->advances[dim];
		tile /= side->counts[dim];
	}
	return address;
}

void predict_pass(const struct rvaccel_transfer *transfers, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (rvaccel_transfer_check(&transfers[i])) {
			predict_error(RVACCEL_ERROR_SEQUENCE);
			return;
		}
	}
	for (const struct rvaccel_transfer *each = transfers; each < transfers + count; each++) {
		const uint64_t bytes =
			(uint64_t)each->width * each->height * rvaccel_side_tiles(&each->source);

		for (uint64_t n = 0; n < bytes; n++) {
			uint8_t byte;

			if (!predict_read(NULL, in_tiles(n, each, &each->source), &byte) ||
			    !predict_write(NULL, in_tiles(n, each, &each->destination), byte))
				return;
		}
	}
}
