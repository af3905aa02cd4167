/* SPDX-License-Identifier: MIT */
/* Finds what a copy's addresses name, and whose streams it is ordered with. */
#ifndef ACCEL_DATA_COPY_COPY_H
#define ACCEL_DATA_COPY_COPY_H

#include "data/copy/box.h"

/* When a copy or fill happens. */
struct order {
	bool async;
	struct accel_stream *stream; /* NULL for the default stream */
};

#define ORDER_NOW ((struct order){ false, NULL })
#define ORDER_ON(stream) ((struct order){ true, stream })

/* The caller has checked each side whose device is set. Any other side's address is looked up. */
int copy_perform(struct copy copy, struct order order);
/* In fill.c. The box is checked as for copy_perform(). Its rows hold whole patterns. */
int fill_perform(struct box box, struct box_size size, const void *pattern, size_t pattern_size,
		 struct order order);

/*
 * If the box is at a device address or in a mapped buffer, checks it for an enum rvaccel_access and
 * gives it its device and its address there.
 */
int copy_resolve(struct box *box, struct box_size size, uint32_t access);

/* Refuses a range that does not fit in something of limit bytes, such as "the buffer". */
int copy_check_range(uint64_t offset, uint64_t size, uint64_t limit, const char *what);
/* Refuses a range that no one buffer or program of the handle holds, with that access. */
int copy_check_address(struct accel_device *device, uint64_t address, uint64_t size,
		       uint32_t access);

#endif
