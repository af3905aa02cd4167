// SPDX-License-Identifier: MIT
/* Compiled with the flags of the host's workloads, which keep the loop scalar. */
#include "saxpy_native.h"

void saxpy_loop(float a, const float *x, float *y, size_t count)
{
	for (size_t i = 0; i < count; i++)
		y[i] = a * x[i] + y[i];
}
