/* SPDX-License-Identifier: MIT */
/* An offset pointer: a base address that transfers share, for all cores or for each. */
#ifndef ACCEL_DATA_SEQUENCE_OFFSET_POINTER_H
#define ACCEL_DATA_SEQUENCE_OFFSET_POINTER_H

#include <stdatomic.h>

#include "driver/handle.h"

struct accel_pointer {
	struct accel_device *device;
	struct child child;
	atomic_uint references; /* the user's, and one for each side that uses it */
	/* Zero is unbound. */
	uint64_t shared;
	uint64_t own[RVACCEL_MAX_CORES];
	bool differs_by_core;
};

/* Both accept NULL. */
void pointer_get(const struct accel_pointer *pointer);
void pointer_put(const struct accel_pointer *pointer);
/* Zero if it is not bound. RVACCEL_NO_CORE has only the shared binding. */
uint64_t pointer_address(const struct accel_pointer *pointer, unsigned int core);

#endif
