/* SPDX-License-Identifier: MIT */
/* The data and the right results for kernels/blocks.cpp, shared by the device and the OpenCL peer. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* X(kernel, operations). The operations take PoCL tens of milliseconds on two threads. */
#define PORTABLE_ALGORITHMS(X)     \
	X(matmul, 384 * 384 * 384) \
	X(tree, 4 << 20)           \
	X(reduce, 2 << 20)         \
	X(scan, 2 << 20)           \
	X(blelloch, 2 << 20)       \
	X(transpose, 4 << 20)      \
	X(histogram, 4 << 20)      \
	X(stencil, 4 << 20)        \
	X(convolve, 1 << 20)       \
	X(bitonic, 1 << 19)        \
	X(nbody, 2048 * 2048)      \
	X(softmax, 1 << 20)        \
	X(layernorm, 2 << 20)      \
	X(pathfinder, 4 << 20)     \
	X(align, 4 << 20)          \
	X(walsh, 2 << 20)

/* The last two run only on the device. */
#define ALGORITHMS(X) PORTABLE_ALGORITHMS(X) X(matvec_warps, 2 << 20) X(matvec_threads, 2 << 20)

#define ALGORITHM(kernel) ALGORITHM_##kernel
#define DECLARE_ALGORITHM(kernel, ...) ALGORITHM(kernel),
enum algorithm {
	ALGORITHMS(DECLARE_ALGORITHM)
};

#define MAX_INPUTS 2
#define MAX_EXTENTS 2

struct array {
	void *data; /* floats or 32-bit integers */
	size_t size; /* in bytes */
};

/* The kernel's arguments are the inputs, the output, and the extents up to the first zero. */
struct problem {
	const char *kernel;
	size_t grid[2], block[2];
	struct array inputs[MAX_INPUTS], output;
	unsigned int input_count;
	int32_t extents[MAX_EXTENTS];
	bool accumulates; /* the output must start as zeros */
	void *expected;
	bool has_integers;
	float tolerance; /* for floats: the largest error allowed */
	double operations;
};

/* A request to accel-bench-opencl, which answers with a double: operations a microsecond. */
struct problem_request {
	uint32_t algorithm;
	uint32_t operations;
};

/* Makes a problem of about that many operations, in whole blocks. */
void problem_init(struct problem *problem, struct problem_request request);
/* The byte to fill the output with before a run, so that a result that is not stored is wrong. */
uint8_t problem_fill_byte(const struct problem *problem);
/* Exits if the output is wrong. */
void problem_check(const struct problem *problem);
void problem_fini(struct problem *problem);

#endif
