/* SPDX-License-Identifier: MIT */
/* Atomic operations on plain variables. <accel/device.h> includes this. */
#ifndef ACCEL_ATOMIC_H
#define ACCEL_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

/**
 * DOC: Atomics
 *
 * Each takes the address of a naturally aligned 32- or 64-bit integer, signed or unsigned, in any
 * kind of memory. accel_atomic_add(), accel_atomic_sub(), accel_atomic_min(), accel_atomic_max(),
 * accel_atomic_load() and accel_atomic_store() take a float or a double too. All but
 * accel_atomic_store() give the value that was there before. All are sequentially consistent.
 */
#define accel_atomic_add(address, value) __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_sub(address, value) __atomic_fetch_sub(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_min(address, value) __atomic_fetch_min(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_max(address, value) __atomic_fetch_max(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_and(address, value) __atomic_fetch_and(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_or(address, value) __atomic_fetch_or(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_xor(address, value) __atomic_fetch_xor(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_exchange(address, value) __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST)

/* Stores the value if what is there equals the expected one. */
#define accel_atomic_compare_exchange(address, expected, value) \
	__sync_val_compare_and_swap(address, expected, value)

#define accel_atomic_load(address)                                   \
	__extension__({                                              \
		__typeof_unqual__(*(address)) __loaded;              \
		__atomic_load(address, &__loaded, __ATOMIC_SEQ_CST); \
		__loaded;                                            \
	})

#define accel_atomic_store(address, value)                            \
	__extension__({                                               \
		__typeof_unqual__(*(address)) __stored = (value);     \
		__atomic_store(address, &__stored, __ATOMIC_SEQ_CST); \
	})

/**
 * accel_fence() - Order this core's earlier loads and stores before its later ones.
 *
 * The order holds for the other cores and for the host.
 */
static inline void accel_fence(void)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#endif
