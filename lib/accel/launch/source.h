/* SPDX-License-Identifier: MIT */
/* The programs that accel_launch_source() keeps for its next call. */
#ifndef ACCEL_LAUNCH_SOURCE_H
#define ACCEL_LAUNCH_SOURCE_H

#include <accel.h>

int source_cache_init(struct accel_device *device);
void source_cache_fini(struct accel_device *device);

#endif
