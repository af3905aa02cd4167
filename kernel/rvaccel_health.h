/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_HEALTH_H
#define RVACCEL_HEALTH_H

#include "rvaccel_device.h"

void rvaccel_health_request_reset(struct rvaccel_device *rdev, const char *reason);
void rvaccel_health_set_vanished(struct rvaccel_device *rdev);
bool rvaccel_health_is_gone(struct rvaccel_device *rdev, u32 value);
int rvaccel_health_check(struct rvaccel_device *rdev);

#endif
