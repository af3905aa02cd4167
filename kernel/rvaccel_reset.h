/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_RESET_H
#define RVACCEL_RESET_H

struct rvaccel_device;

void rvaccel_reset_init(struct rvaccel_device *rdev);
void rvaccel_reset_fini(struct rvaccel_device *rdev);
void rvaccel_reset_request(struct rvaccel_device *rdev, const char *reason);
int rvaccel_reset_now(struct rvaccel_device *rdev, const char *reason);
void rvaccel_reset_vanished(struct rvaccel_device *rdev);
void rvaccel_reset_begin(struct rvaccel_device *rdev);
void rvaccel_reset_end(struct rvaccel_device *rdev);

#endif
