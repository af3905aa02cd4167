// SPDX-License-Identifier: MIT
/* Conditions and indices that move by a stride from thread to thread, and may wrap. */
#include "kernel.h"

/* Between barriers, each condition has a loop over the threads to itself. */
#define ALONE(condition, bit)                      \
	do {                                       \
		accel_block_barrier();             \
		if (condition)                     \
			results[RANK] |= 1 << bit; \
	} while (0)

#define GUARDS(name, type, stride)                                                              \
	ACCEL_KERNEL void name(uint32_t *results, const uint32_t *words, uint32_t start,        \
			       uint32_t bound_bits)                                             \
	{                                                                                       \
		const type value = (type)(start + (stride) * RANK), bound = bound_bits;         \
                                                                                                \
		ALONE(value < bound, 0);                                                        \
		ALONE(value <= bound, 1);                                                       \
		ALONE(value > bound, 2);                                                        \
		ALONE(bound <= value, 3);                                                       \
		ALONE(value == bound, 4);                                                       \
		ALONE(value != bound, 5);                                                       \
		ALONE(value > bound && RANK < 50, 6);                                           \
		ALONE(value < bound || RANK == 9, 7);                                           \
                                                                                                \
		/* This guards only part of its loop's work. */                                 \
		accel_block_barrier();                                                          \
		results[RANK] |= 1 << 8;                                                        \
		if (value < bound)                                                              \
			results[THREADS + RANK] = 1;                                            \
                                                                                                \
		/* The index wraps where the guard changes its answer. */                       \
		accel_block_barrier();                                                          \
		if ((uint32_t)value - (uint32_t)bound < GUARDED_WORDS)                          \
			results[2 * THREADS + RANK] = words[(uint32_t)value - (uint32_t)bound]; \
	}

GUARDS(signed_rising, int32_t, 1)
GUARDS(signed_falling, int32_t, -3)
GUARDS(unsigned_rising, uint32_t, 3)
GUARDS(unsigned_falling, uint32_t, -1)
