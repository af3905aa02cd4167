/* SPDX-License-Identifier: MIT */
/* Kernels whose threads each leave one result, for results_of() in ways.h. */
#ifndef BLOCKS_KERNEL_H
#define BLOCKS_KERNEL_H

#include <accel/device.h>

#include "protocol.h"

#define KERNEL(name) \
	ACCEL_KERNEL void name(uint32_t *results, __attribute__((unused)) uint32_t *memory)
#define RESULT results[accel_global_index().x]

#define RANK accel_thread_rank()
#define LANE accel_lane_index()
#define WARP accel_warp_index()
#define THREADS accel_block_threads()
#define BLOCK ((uint32_t)accel_block_index().x)
#define FULL ACCEL_FULL_MASK

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

/* Defines name_inline() and name_noinline(), which return a uint32_t and have the same body. */
#define BOTH_HELPERS(name, parameters, ...)                                    \
	INLINE uint32_t name##_inline parameters __VA_ARGS__ NOINLINE uint32_t \
		name##_noinline parameters __VA_ARGS__

/* elsewhere.c */
uint32_t load_elsewhere(const volatile uint32_t *word);
void store_elsewhere(volatile uint32_t *word, uint32_t value);
uint32_t active_mask_elsewhere(void);
uint32_t count_elsewhere(bool predicate);

#endif
