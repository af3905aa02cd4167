/* SPDX-License-Identifier: MIT */
/* The data for kernels that use barriers, shared by the device and the OpenCL peer. */
#ifndef BARRIER_PROBLEMS_H
#define BARRIER_PROBLEMS_H

#include <stddef.h>
#include <stdint.h>

#define TILE 16
#define SUM_BLOCK 256
#define SUM_WARP 32
#define SUM_WARPS (SUM_BLOCK / SUM_WARP)

enum algorithm {
	TILED_MULTIPLY,
	SHUFFLE_SUM,
};

/* Each kernel takes the input, the output and the extent. */
struct problem {
	const char *kernel;
	uint32_t extent;
	size_t threads[2], block[2];
	size_t input_size, output_size; /* in bytes */
	float *input, *expected, *output;
	double operations;
};

/* A request to accel-bench-opencl, which answers with a double: operations a microsecond. */
struct problem_request {
	uint32_t algorithm;
	uint32_t operations;
};

/* Makes the smallest problem that has at least that many operations. */
void problem_init(struct problem *problem, struct problem_request request);
/* Exits if the output is wrong. */
void problem_check(const struct problem *problem);
void problem_fini(struct problem *problem);

#endif
