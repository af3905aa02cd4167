/* SPDX-License-Identifier: MIT */
/* The handles that the whole process shares, and each thread's current device. */
#ifndef ACCEL_CURRENT_H
#define ACCEL_CURRENT_H

#include <accel.h>

/* The handle is being closed. It need not be a shared one. */
void current_forget(struct accel_device *device);

#endif
