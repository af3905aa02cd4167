// SPDX-License-Identifier: MIT
/* A small program with one of everything that the loader reads. */
#include <accel/device.h>

int counter = 1;
int *pointers[] = { &counter, &counter };
ACCEL_VMEM int scratch[2] = { 1, 2 };

ACCEL_KERNEL void add(int *to, int amount)
{
	*to = *pointers[amount & 1] + scratch[amount & 1]++;
}

ACCEL_KERNEL void nothing(void)
{
}
