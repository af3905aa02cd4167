// SPDX-License-Identifier: MIT
#include <accel/device.h>

ACCEL_KERNEL void empty(void)
{
}

ACCEL_KERNEL void store(uint64_t *out, uint64_t value)
{
	*out = value;
}

ACCEL_KERNEL void store_after_barrier(uint64_t *out, uint64_t value)
{
	accel_block_barrier();
	*out = value;
}

ACCEL_KERNEL void add_up(volatile uint64_t *sum, uint64_t count)
{
	*sum = 0;
	for (uint64_t i = 0; i < count; i++)
		*sum += i;
}

ACCEL_KERNEL void interrupt_host(uint32_t count)
{
	for (uint32_t code = 0; code < count; code++)
		accel_interrupt_host(code);
}

ACCEL_KERNEL void number_blocks(uint32_t *numbers)
{
	if (!accel_thread_index().x)
		numbers[accel_block_index().x] = accel_block_index().x;
}

ACCEL_KERNEL void saxpy(float a, const float *x, float *y, size_t count)
{
	const size_t i = accel_global_index().x;

	if (i < count)
		y[i] = a * x[i] + y[i];
}
