/* SPDX-License-Identifier: MIT */
/* Finds what a copy's addresses name, and whose streams it is ordered with. */
#ifndef ACCEL_COPY_H
#define ACCEL_COPY_H

#include "box.h"
#include "copier.h"

/* When a copy or fill happens. */
struct order {
	bool async;
	struct accel_stream *stream; /* NULL for the default stream */
};

#define ORDER_NOW ((struct order){ false, NULL })
#define ORDER_ON(stream) ((struct order){ true, stream })

/* A side that has a device has been checked. The other's address is looked up. */
int copy_perform(struct copy copy, struct order order);
int copy_to_device(struct accel_device *device, uint64_t address, const void *data, size_t size);
int copy_from_device(struct accel_device *device, uint64_t address, void *data, size_t size);

/*
 * If the box is at a device address or in a mapped buffer, checks it for an enum rvaccel_access and
 * gives it its device and its address there.
 */
int copy_resolve(struct box *box, struct box_size size, uint32_t access);

/* Refuses a range that does not fit in something of limit bytes, such as "the buffer". */
int copy_check_range(uint64_t offset, uint64_t size, uint64_t limit, const char *what);

#endif
