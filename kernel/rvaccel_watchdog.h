/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_WATCHDOG_H
#define RVACCEL_WATCHDOG_H

struct rvaccel_device;

void rvaccel_watchdog_init(struct rvaccel_device *rdev);
void rvaccel_watchdog_kick(struct rvaccel_device *rdev);
void rvaccel_watchdog_stop(struct rvaccel_device *rdev);
void rvaccel_watchdog_start(struct rvaccel_device *rdev);
unsigned long rvaccel_watchdog_period(void);
unsigned long rvaccel_watchdog_timeout(void);

#endif
