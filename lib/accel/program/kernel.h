/* SPDX-License-Identifier: MIT */
/* What starting a kernel takes, on a group and in a grid alike. */
#ifndef ACCEL_PROGRAM_KERNEL_H
#define ACCEL_PROGRAM_KERNEL_H

#include <accel.h>

#include "rvaccel_drm.h"

/* The caller adds the stacks. */
struct drm_rvaccel_op kernel_start_op(const struct accel_kernel *kernel, uint64_t entry,
				      const uint8_t *args);
int kernel_check_stack_size(uint64_t size);
int kernel_check_time_limit(int64_t limit);
/*
 * The size that the user chose or, if that is zero, what the kernel's frames need plus the headroom.
 * To either it adds what the kernel keeps for a block of so many threads.
 */
uint32_t kernel_stack_size(const struct accel_kernel *kernel, uint64_t chosen, uint64_t headroom,
			   uint64_t threads);

#endif
