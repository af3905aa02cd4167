/* SPDX-License-Identifier: MIT */
/* Synchronous copies by the DMA engine. Callers have checked the device's ranges. */
#ifndef ACCEL_COPY_H
#define ACCEL_COPY_H

#include <accel.h>

int copiers_init(struct accel_device *device);
void copiers_fini(struct accel_device *device);

int copy_to_device(struct accel_device *device, uint64_t address, const void *data, size_t size);
int copy_from_device(struct accel_device *device, uint64_t address, void *data, size_t size);
int copy_within_device(struct accel_device *device, uint64_t destination, uint64_t source,
		       size_t size);

/* Refuses a range that does not fit in something of limit bytes, such as "the buffer". */
int copy_check_range(uint64_t offset, uint64_t size, uint64_t limit, const char *what);

#endif
