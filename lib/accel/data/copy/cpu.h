/* SPDX-License-Identifier: MIT */
/* Copies by the CPU, for which a bad pointer is an error and not a crash. */
#ifndef ACCEL_DATA_COPY_CPU_H
#define ACCEL_DATA_COPY_CPU_H

#include "data/copy/box.h"

int copy_by_cpu(const struct copy *copy);

#endif
