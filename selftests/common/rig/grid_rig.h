/* SPDX-License-Identifier: MIT */
/* Launching grids on the rig's default stream. */
#ifndef SELFTESTS_COMMON_GRID_RIG_H
#define SELFTESTS_COMMON_GRID_RIG_H

#include "rig.h"

/* Zeroed memory that both sides can use. */
struct array {
	void *host;
	struct accel_arg arg;
};

static inline struct array array_new(struct rig *rig, size_t size)
{
	struct accel_buffer *buffer = rig_buffer(rig, size, ACCEL_MEM_DEVICE);

	return (struct array){ rig_map(buffer), ACCEL_ARG_BUFFER(buffer) };
}

static inline struct accel_launch_config blocks_of(size_t blocks, size_t threads)
{
	return accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(threads));
}

static inline int run_grid(struct rig *rig, const char *kernel, struct accel_launch_config config,
			   const struct accel_arg *args, size_t count)
{
	return accel_launch(rig_kernel(rig, kernel), &config, args, count) ?:
		       accel_stream_wait(rig_default_stream(rig), PATIENCE);
}

static inline struct accel_fault last_fault(struct rig *rig)
{
	struct accel_fault fault = { .size = sizeof(fault) };

	ASSERT_OK(accel_stream_get_fault(rig_default_stream(rig), &fault));
	return fault;
}

#endif
