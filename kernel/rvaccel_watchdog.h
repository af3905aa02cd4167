/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_WATCHDOG_H
#define RVACCEL_WATCHDOG_H

struct rvaccel_command;
struct rvaccel_device;

int rvaccel_watchdog_init(struct rvaccel_device *rdev);
void rvaccel_watchdog_await_command(struct rvaccel_device *rdev,
				    const struct rvaccel_command *slot);
void rvaccel_watchdog_kick(struct rvaccel_device *rdev);
void rvaccel_watchdog_stop(struct rvaccel_device *rdev);
void rvaccel_watchdog_start(struct rvaccel_device *rdev);

#endif
