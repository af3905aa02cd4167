/* SPDX-License-Identifier: MIT */
/* One transfer of a sequence: checking it, and putting it in the hardware's form. */
#ifndef ACCEL_DATA_SEQUENCE_TRANSFER_H
#define ACCEL_DATA_SEQUENCE_TRANSFER_H

#include <accel.h>

#include "rvaccel_sequence.h"

/* Who will run a transfer, as far as that is known. */
struct transfer_context {
	struct accel_device *device;
	bool submitted; /* until then, offset pointers may be unbound */
	const struct accel_kernel *kernel; /* NULL until submitted, and for a stream */
	unsigned int core; /* or RVACCEL_NO_CORE */
};

/* The error messages of these name the field, and are made to follow the transfer's name. */
int transfer_check_fields(const struct accel_tile_transfer *transfer,
			  const struct accel_device *device);
/* For a transfer whose fields are in range. */
int transfer_check_places(const struct accel_tile_transfer *transfer,
			  const struct transfer_context *context);
struct rvaccel_transfer transfer_encode(const struct accel_tile_transfer *transfer,
					unsigned int core);

#endif
