/* SPDX-License-Identifier: MIT */
/* A buffer that the user holds. */
#ifndef ACCEL_BUFFER_H
#define ACCEL_BUFFER_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "memory.h"

struct accel_buffer {
	struct accel_device *device;
	LIST_ENTRY(accel_buffer) link;
	atomic_size_t references;
	uint64_t id;
	struct memory memory;
	struct address_range mapped; /* the CPU's addresses, once the user has them */
	size_t size;
	enum accel_memory kind;
	bool imported;
	enum accel_type type;
	size_t rank;
	size_t shape[ACCEL_MAX_RANK];
	size_t image_width; /* zero unless it was allocated as an image */
};

/* Gives the user a buffer from calloc() that has its device, memory, kind, type and shape. */
void buffer_publish(struct accel_buffer *buffer);

#endif
