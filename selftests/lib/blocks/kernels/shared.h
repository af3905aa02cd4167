/* SPDX-License-Identifier: MIT */
#ifndef BLOCKS_SHARED_H
#define BLOCKS_SHARED_H

#include <accel/cuda.h>

#include "kernel.h"

/* more_shared.cpp */
uint32_t mirror_in_other_file(uint32_t value);
void *dynamic_in_other_file();

#endif
