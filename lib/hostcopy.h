/* SPDX-License-Identifier: MIT */
/* Copies by the CPU, for which a bad pointer is an error and not a crash. */
#ifndef ACCEL_HOSTCOPY_H
#define ACCEL_HOSTCOPY_H

#include "box.h"

int host_copy(const struct copy *copy);

#endif
