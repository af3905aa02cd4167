/* SPDX-License-Identifier: MIT */
/* The geometry of copies and fills: slices of rows of bytes, of which a plain range is one row. */
#ifndef ACCEL_DATA_COPY_BOX_H
#define ACCEL_DATA_COPY_BOX_H

#include <accel.h>

#include "rvaccel_abi.h"

/* Rows and slices are at least one. */
struct box_size {
	uint64_t row_bytes;
	uint64_t rows;
	uint64_t slices;
};

/* Where the bytes lie. Each row and slice starts after the last has ended. */
struct box {
	struct accel_device *device; /* NULL for a pointer, or until the address is looked up */
	uint64_t start;
	struct rvaccel_pitches pitches;
};

struct copy {
	struct box to;
	struct box from;
	struct box_size size;
};

static inline struct box_size box_row(uint64_t bytes)
{
	return (struct box_size){ bytes, 1, 1 };
}

static inline uint64_t box_bytes(struct box_size size)
{
	return size.row_bytes * size.rows * size.slices;
}

static inline struct box box_packed(struct accel_device *device, uint64_t start,
				    struct box_size size)
{
	return (struct box){ device, start, { size.row_bytes, size.row_bytes * size.rows } };
}

static inline struct copy copy_range(struct accel_device *to_device, uint64_t to,
				     struct accel_device *from_device, uint64_t from,
				     uint64_t bytes)
{
	const struct box_size size = box_row(bytes);

	return (struct copy){ box_packed(to_device, to, size), box_packed(from_device, from, size),
			      size };
}

/* The handle whose DMA engine can do the copy. NULL from host to host, or between two handles. */
static inline struct accel_device *copy_engine(const struct copy *copy)
{
	struct accel_device *to = copy->to.device, *from = copy->from.device;

	return to && from && to != from ? NULL : to ?: from;
}

/* The rest need a box that is not empty and whose span does not overflow. */

/* From the first byte to the last. */
uint64_t box_span(const struct box *box, struct box_size size);
/* The address of the byte that has so many of the box's before it. */
uint64_t box_address(const struct box *box, struct box_size size, uint64_t index);

/* Joins rows and slices that follow on without a gap on both sides. */
void copy_simplify(struct copy *copy);
bool copy_overlaps(const struct copy *copy);
/* The largest box that follows the first done bytes, and spans at most max_span with measure's pitches. */
struct copy copy_piece(const struct copy *copy, uint64_t done, const struct box *measure,
		       uint64_t max_span);

#endif
