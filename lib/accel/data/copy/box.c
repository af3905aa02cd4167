// SPDX-License-Identifier: MIT
#include "data/copy/box.h"

#include <sys/param.h>

#define NO_BYTE UINT64_MAX

static uint64_t slice_span(const struct box *box, struct box_size size)
{
	return (size.rows - 1) * box->pitches.row + size.row_bytes;
}

uint64_t box_span(const struct box *box, struct box_size size)
{
	return (size.slices - 1) * box->pitches.slice + slice_span(box, size);
}

uint64_t box_address(const struct box *box, struct box_size size, uint64_t index)
{
	const uint64_t row = index / size.row_bytes;

	return box->start + row / size.rows * box->pitches.slice +
	       row % size.rows * box->pitches.row + index % size.row_bytes;
}

void copy_simplify(struct copy *copy)
{
	struct rvaccel_pitches *to = &copy->to.pitches, *from = &copy->from.pitches;
	struct box_size *size = &copy->size;

	if (to->slice == to->row * size->rows && from->slice == from->row * size->rows)
		*size = (struct box_size){ size->row_bytes, size->rows * size->slices, 1 };
	while (size->rows * size->slices > 1 &&
	       (size->rows == 1 || (to->row == size->row_bytes && from->row == size->row_bytes))) {
		*size = (struct box_size){ size->row_bytes * size->rows, size->slices, 1 };
		to->row = to->slice;
		from->row = from->slice;
	}
}

/* The box's first byte at or after an address. */
static uint64_t next_byte(const struct box *box, struct box_size size, uint64_t address)
{
	uint64_t in_slice, in_row;

	if (address <= box->start)
		return box->start;
	in_slice = address - box->start;
	if (in_slice >= box_span(box, size))
		return NO_BYTE;
	if (size.slices > 1)
		in_slice %= box->pitches.slice;
	if (in_slice >= slice_span(box, size))
		return address - in_slice + box->pitches.slice;
	in_row = size.rows > 1 ? in_slice % box->pitches.row : in_slice;
	return in_row < size.row_bytes ? address : address - in_row + box->pitches.row;
}

/* Exact, since two regions of one image can interleave without sharing a byte. */
bool copy_overlaps(const struct copy *copy)
{
	uint64_t written = copy->to.start;

	while (written != NO_BYTE) {
		const uint64_t read = next_byte(&copy->from, copy->size, written);

		if (read == written)
			return true;
		written = next_byte(&copy->to, copy->size, read);
	}
	return false;
}

static struct box_size piece_size(struct box_size size, uint64_t done, const struct box *measure,
				  uint64_t max_span)
{
	const uint64_t x = done % size.row_bytes;
	const uint64_t y = done / size.row_bytes % size.rows;
	const uint64_t z = done / size.row_bytes / size.rows;
	const uint64_t slice = slice_span(measure, size);

	if (x || size.row_bytes > max_span)
		return box_row(MIN(size.row_bytes - x, max_span));
	if (y || slice > max_span) {
		size.rows =
			MIN(size.rows - y, (max_span - size.row_bytes) / measure->pitches.row + 1);
		size.slices = 1;
	} else if (size.slices > 1) {
		size.slices = MIN(size.slices - z, (max_span - slice) / measure->pitches.slice + 1);
	}
	return size;
}

struct copy copy_piece(const struct copy *copy, uint64_t done, const struct box *measure,
		       uint64_t max_span)
{
	struct copy piece = *copy;

	piece.to.start = box_address(&copy->to, copy->size, done);
	piece.from.start = box_address(&copy->from, copy->size, done);
	piece.size = piece_size(copy->size, done, measure, max_span);
	return piece;
}
