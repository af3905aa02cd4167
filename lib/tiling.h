/* SPDX-License-Identifier: MIT */
/* One transfer of a sequence: checking it, and putting it in the hardware's form. */
#ifndef ACCEL_TILING_H
#define ACCEL_TILING_H

#include <accel.h>

#include "rvaccel_sequence.h"

/* Who will run a transfer, as far as that is known. */
struct tiling_user {
	struct accel_device *device;
	bool submitted; /* otherwise its pointers have yet to be bound */
	const struct accel_kernel *kernel; /* NULL before then, and on a stream */
	unsigned int core; /* or RVACCEL_NO_CORE */
};

/* The sentences of these name the field, and go on from the transfer's name. */
int tiling_check_fields(const struct accel_tile_transfer *transfer,
			const struct accel_device *device);
/* For a transfer whose fields are in range. */
int tiling_check_places(const struct accel_tile_transfer *transfer, const struct tiling_user *user);
struct rvaccel_transfer tiling_encode(const struct accel_tile_transfer *transfer,
				      unsigned int core);

#endif
