/* SPDX-License-Identifier: MIT */
#ifndef SAXPY_NATIVE_H
#define SAXPY_NATIVE_H

#include <stddef.h>

void saxpy_loop(float a, const float *x, float *y, size_t count);

#endif
