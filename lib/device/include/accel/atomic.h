/* SPDX-License-Identifier: MIT */
/* Atomic operations on plain variables. <accel/device.h> includes this. */
#ifndef ACCEL_ATOMIC_H
#define ACCEL_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

/* In C++, clang takes a statement that starts with __typeof_unqual__ for an expression. */
#define __ACCEL_VARIABLE_LIKE(value) __attribute__((unused)) __typeof_unqual__(value)

/**
 * DOC: Atomics
 *
 * Each operation takes the address of a naturally aligned 32- or 64-bit integer, signed or
 * unsigned, in any kind of memory. All but the bitwise ones, accel_atomic_inc() and
 * accel_atomic_dec() take a float or a double too. All but accel_atomic_store() give the value that
 * was there before. All are sequentially consistent.
 */
#define accel_atomic_add(address, value) __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_sub(address, value) __atomic_fetch_sub(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_min(address, value) __atomic_fetch_min(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_max(address, value) __atomic_fetch_max(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_and(address, value) __atomic_fetch_and(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_or(address, value) __atomic_fetch_or(address, value, __ATOMIC_SEQ_CST)
#define accel_atomic_xor(address, value) __atomic_fetch_xor(address, value, __ATOMIC_SEQ_CST)

#define accel_atomic_exchange(address, value)                                     \
	__extension__({                                                           \
		__ACCEL_VARIABLE_LIKE(*(address)) __given = (value), __taken;     \
		__atomic_exchange(address, &__given, &__taken, __ATOMIC_SEQ_CST); \
		__taken;                                                          \
	})

/* Stores the value if what is there has the same bits as the expected one. */
#define accel_atomic_compare_exchange(address, expected, value)                                  \
	__extension__({                                                                          \
		__ACCEL_VARIABLE_LIKE(*(address)) __found = (expected), __wanted = (value);      \
		__atomic_compare_exchange(address, &__found, &__wanted, false, __ATOMIC_SEQ_CST, \
					  __ATOMIC_SEQ_CST);                                     \
		__found;                                                                         \
	})

/* Count up or down from zero to an unsigned limit, and wrap. A value above the limit wraps too. */
#define accel_atomic_inc(address, limit) \
	__ACCEL_COUNT(address, limit, __old >= __limit ? 0 : __old + 1)
#define accel_atomic_dec(address, limit) \
	__ACCEL_COUNT(address, limit, !__old || __old > __limit ? __limit : __old - 1)

#define __ACCEL_COUNT(address, limit, next)                                              \
	__extension__({                                                                  \
		__typeof__(*(address)) *__counter = (address);                           \
		__ACCEL_VARIABLE_LIKE(*__counter)                                        \
		__limit = (limit), __old = __atomic_load_n(__counter, __ATOMIC_RELAXED); \
		while (!__atomic_compare_exchange_n(__counter, &__old, next, true,       \
						    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) \
			;                                                                \
		__old;                                                                   \
	})

#define accel_atomic_load(address)                                   \
	__extension__({                                              \
		__ACCEL_VARIABLE_LIKE(*(address)) __loaded;          \
		__atomic_load(address, &__loaded, __ATOMIC_SEQ_CST); \
		__loaded;                                            \
	})

#define accel_atomic_store(address, value)                            \
	__extension__({                                               \
		__ACCEL_VARIABLE_LIKE(*(address)) __stored = (value); \
		__atomic_store(address, &__stored, __ATOMIC_SEQ_CST); \
	})

/**
 * accel_fence() - Order this thread's earlier loads and stores before its later ones.
 *
 * The order holds for the other cores and for the host.
 */
static inline void accel_fence(void)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#endif
