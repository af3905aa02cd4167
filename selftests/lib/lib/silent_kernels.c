// SPDX-License-Identifier: MIT
/* Nothing here prints, so a wait may finish these kernels without the group's thread. */
#include <accel/device.h>

ACCEL_KERNEL void count(uint32_t *counts)
{
	counts[accel_core_index()]++;
}

ACCEL_KERNEL void interrupt(void)
{
	accel_interrupt_host(7);
}

ACCEL_KERNEL void await(volatile uint32_t *flag)
{
	while (!*flag)
		accel_yield();
}
