/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_USERPTR_H
#define RVACCEL_USERPTR_H

#include "shared/rvaccel_op.h"

struct rvaccel_device;
struct rvaccel_queue;

int rvaccel_userptr_fault_in(struct rvaccel_device *rdev, const struct rvaccel_op_pages *pages);
int rvaccel_userptr_attach(struct rvaccel_queue *queue, u64 position,
			   const struct rvaccel_op_pages *pages);

#endif
