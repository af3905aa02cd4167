/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_COREDUMP_H
#define RVACCEL_COREDUMP_H

#include "rvaccel_queue.h"

int rvaccel_coredump_init(struct rvaccel_device *rdev);
bool rvaccel_coredump_is_due(const struct rvaccel_queue *queue);
void rvaccel_coredump_fault(struct rvaccel_queue *queue);
void rvaccel_coredump_all_faults(struct rvaccel_device *rdev);
void rvaccel_coredump_take_reset(struct rvaccel_device *rdev);
void rvaccel_coredump_publish_reset(struct rvaccel_device *rdev);

#endif
