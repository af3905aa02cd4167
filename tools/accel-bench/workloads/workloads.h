/* SPDX-License-Identifier: MIT */
/*
 * Ordinary C, built unchanged for the device, the host and qemu-riscv64. A workload makes its own
 * data in WORKLOAD_MEMORY bytes, aligned for any type, and returns a checksum of its results.
 */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include <stddef.h>
#include <stdint.h>

#define WORKLOAD_MEMORY (8 << 20)

/*
 * X(name, rounds, tolerance). The rounds take a host about 50 ms. The tolerance is relative, and
 * allows for another libm and for fused multiply-adds.
 */
#define WORKLOADS(X)          \
	X(matmul, 20, 1e-5)   \
	X(stencil, 200, 1e-5) \
	X(options, 270, 1e-9) \
	X(nbody, 950, 1e-9)   \
	X(fft, 320, 1e-9)     \
	X(sha256, 180, 0)     \
	X(crc32, 300, 0)      \
	X(hashtable, 51, 0)   \
	X(quicksort, 27, 0)   \
	X(heap, 21, 0)        \
	X(search, 37, 0)      \
	X(fib, 220, 0)        \
	X(queens, 130, 0)     \
	X(chase, 26, 0)       \
	X(bytecode, 78, 0)    \
	X(calls, 5100, 0)     \
	X(strings, 190, 0)

#define DECLARE_WORKLOAD(name, ...) double workload_##name(void *memory, uint64_t rounds);
WORKLOADS(DECLARE_WORKLOAD)

static inline uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (uint32_t)(*state >> 32);
}

/* From 0 up to 1, and exact as a float. */
static inline float next_fraction(uint64_t *state)
{
	return (float)(next_random(state) >> 8) / (1 << 24);
}

static inline uint64_t add_to_checksum(uint64_t checksum, uint64_t value)
{
	return checksum * 1000003 + value;
}

/* Folds the checksum into the 52 bits that a double holds exactly. */
static inline double exact_checksum(uint64_t checksum)
{
	return (double)((checksum ^ checksum >> 52) & ((1ULL << 52) - 1));
}

#endif
