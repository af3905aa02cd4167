/* SPDX-License-Identifier: MIT */
/* Says where in its source a kernel faulted. */
#ifndef ACCEL_PROGRAM_FAULT_H
#define ACCEL_PROGRAM_FAULT_H

#include "driver/failure.h"
#include "rvaccel_program.h"

/* The grid is NULL for a group's kernel. */
void failure_from_kernel(struct failure *failure, const struct accel_kernel *kernel,
			 const struct rvaccel_grid *grid, const struct rvaccel_event *event);

#endif
