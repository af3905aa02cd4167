/* SPDX-License-Identifier: MIT */
/* The arithmetic of grids. None of this touches a device. */
#ifndef ACCEL_PROGRAM_SHAPE_H
#define ACCEL_PROGRAM_SHAPE_H

#include <accel.h>

#include "rvaccel_program.h"

#define AXES 3
/* Room for any result of accel_dim3_format(). */
#define DIM3_TEXT_SIZE 72

/* Checks a configuration, and works out its grid for a number of cores. */
int shape_from_config(const struct accel_launch_config *config, unsigned int cores,
		      struct rvaccel_grid *grid);
uint32_t shape_block_threads(const struct rvaccel_grid *grid);
uint64_t shape_block_count(const struct rvaccel_grid *grid);
/* From a thread's number to where it is. */
void shape_locate(const struct rvaccel_grid *grid, uint64_t number, struct accel_dim3 *block,
		  struct accel_dim3 *thread);

#endif
