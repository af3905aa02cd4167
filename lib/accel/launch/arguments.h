/* SPDX-License-Identifier: MIT */
/* Checks arguments against a kernel's parameters, and lays them out for its entry. */
#ifndef ACCEL_LAUNCH_ARGUMENTS_H
#define ACCEL_LAUNCH_ARGUMENTS_H

#include <accel.h>

/* For a kernel that will run on that many cores. The block has room for RVACCEL_MAX_ARGS_SIZE bytes. */
int arguments_pack(const struct accel_kernel *kernel, unsigned int cores,
		   const struct accel_arg *args, size_t count, uint8_t *block);

#endif
