/* SPDX-License-Identifier: MIT */
/* The guest's power controls. */
#ifndef SLEEP_H
#define SLEEP_H

#include <stdbool.h>

/*
 * Suspends every device, which takes ours to D3hot, and resumes them after that many seconds.
 * Returns 0 or a negative errno.
 */
int suspend_devices(const char *seconds);
/* ACPI S3, in which QEMU resets the machine. Something else must wake it. */
int suspend_to_ram(void);
/*
 * Writes an image to a RAM disk, and restores it at once: freeze, thaw, freeze and restore. Linux
 * refuses that while it has a virtiofs device, so this gives up the host's files for good.
 */
int hibernate(void);

/* Whether Linux has put the device in runtime suspend. */
bool device_is_suspended(void);
/* Reads the device's own register, without waking it. */
bool device_is_in_d3hot(void);

#endif
