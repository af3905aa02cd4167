// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "stream_protocol.h"

ACCEL_KERNEL void note(struct board *board, uint32_t letter)
{
	board->log[accel_atomic_add(&board->length, 1)] = (char)letter;
}

ACCEL_KERNEL void await_gate(struct board *board, uint32_t gate)
{
	accel_atomic_add(&board->waiting, 1);
	while (!accel_atomic_load(&board->gates[gate]))
		;
}

ACCEL_KERNEL void open_gate(struct board *board, uint32_t gate)
{
	accel_atomic_store(&board->gates[gate], 1);
}

ACCEL_KERNEL void take_milliseconds(struct board *board, uint32_t count)
{
	const uint64_t start = accel_clock();

	while (accel_clock() - start < count * UINT64_C(1000000))
		;
	board->clock = start;
}

ACCEL_KERNEL void crash(__attribute__((unused)) struct board *board, uint32_t address)
{
	*(volatile char *)(uintptr_t)address = 0;
}

ACCEL_KERNEL void interrupt(__attribute__((unused)) struct board *board, uint32_t code)
{
	accel_interrupt_host(code);
}

ACCEL_KERNEL void print(__attribute__((unused)) struct board *board, uint32_t lines)
{
	for (uint32_t i = 0; i < lines; i++)
		printf("line %u\n", i);
	printf("end");
}

ACCEL_KERNEL void crash_at(uint32_t x, uint32_t y, uint32_t z)
{
	if (accel_global_index().x == x && accel_global_index().y == y &&
	    accel_global_index().z == z)
		*(volatile char *)(uintptr_t)64 = 0;
}

/* The counts cover a box of the given width and height, whose corner is at the origin. */
ACCEL_KERNEL void count_threads(uint32_t *counts, uint64_t width, uint64_t height, uint64_t origin)
{
	const uint64_t x = accel_global_index().x - origin, y = accel_global_index().y - origin;

	accel_atomic_add(&counts[((accel_global_index().z - origin) * height + y) * width + x], 1);
}

ACCEL_KERNEL void use_stack(uint32_t *out, uint32_t size)
{
	uint8_t array[size];

	memset(array, 1, size);
	__asm__ volatile("" : : "r"(array) : "memory");
	accel_block_barrier();
	accel_atomic_add(out, array[0] + array[size - 1]);
}

ACCEL_SHARED volatile uint8_t static_shared[1000];

ACCEL_KERNEL void use_shared(uint32_t *out, uint32_t size)
{
	volatile uint8_t *dynamic = accel_dynamic_shared();

	static_shared[size % 1000] = 3;
	dynamic[0] = 4;
	dynamic[size - 1] = 5;
	*out = static_shared[size % 1000] + dynamic[0] + dynamic[size - 1];
}

ACCEL_KERNEL void work(__attribute__((unused)) struct board *board, uint32_t steps)
{
	for (volatile uint32_t i = 0; i < steps; i++)
		;
}

uint32_t result;

/* Ends only if all of the grid's blocks run at once. */
ACCEL_KERNEL void meet_other_blocks(struct board *board)
{
	/* The indirect call makes each thread keep a stack. */
	void (*volatile barrier)(void) = accel_block_barrier;

	barrier();
	if (!accel_thread_index().x) {
		accel_atomic_add(&board->waiting, 1);
		while (accel_atomic_load(&board->waiting) < accel_grid_size().x)
			;
	}
	accel_block_barrier();
}

ACCEL_KERNEL void await_gate_and_store(struct board *board, uint32_t gate, uint32_t *out)
{
	while (!accel_atomic_load(&board->gates[gate]))
		;
	*out = 1;
}

ACCEL_KERNEL void use_a_large_stack(void)
{
	uint8_t array[30 << 20];

	array[0] = 1;
	__asm__ volatile("" : : "r"(array) : "memory");
}

/* Each line is a letter, which counts the lines, and then dots. */
ACCEL_KERNEL void print_long_lines(struct board *board, uint32_t lines)
{
	static char line[LONG_LINE_SIZE];

	memset(line, '.', sizeof(line) - 1);
	line[sizeof(line) - 1] = '\n';
	for (board->length = 0; board->length < lines; accel_atomic_add(&board->length, 1)) {
		line[0] = (char)('a' + board->length % 26);
		fwrite(line, 1, sizeof(line), stdout);
	}
}
