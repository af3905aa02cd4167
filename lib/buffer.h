/* SPDX-License-Identifier: MIT */
/* A buffer that the user holds. */
#ifndef ACCEL_BUFFER_H
#define ACCEL_BUFFER_H

#include <sys/queue.h>

#include "memory.h"

struct accel_buffer {
	struct accel_device *device;
	LIST_ENTRY(accel_buffer) link;
	struct memory memory;
	size_t size;
	enum accel_memory kind;
	enum accel_type type;
	size_t rank;
	size_t shape[ACCEL_MAX_RANK];
};

#endif
