/* SPDX-License-Identifier: MIT */
/* Turns the device's faults into the library's errors. */
#ifndef ACCEL_FAULT_H
#define ACCEL_FAULT_H

#include <accel.h>

#include "rvaccel_abi.h"

/* Both record the sentence and return the negative errno. */
int fault_fail_copy(const struct rvaccel_fault *fault);
int fault_fail_kernel(const struct accel_kernel *kernel, const struct rvaccel_event *event,
		      struct accel_fault *fault);

#endif
