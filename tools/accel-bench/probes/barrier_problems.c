// SPDX-License-Identifier: MIT
/* The inputs are small integers, so sums are exact in any order and integers can check them. */
#include <glib.h>

#include "../workloads/workloads.h"
#include "barrier_problems.h"
#include "common/fail.h"

#define VALUE_LIMIT 16

/* Returns the input as integers, to be freed. */
static uint8_t *make_data(struct problem *problem, size_t inputs, size_t outputs)
{
	uint8_t *values = g_malloc0(inputs);
	uint64_t seed = 1;

	problem->input_size = inputs * sizeof(float);
	problem->output_size = outputs * sizeof(float);
	problem->input = g_new(float, inputs);
	problem->expected = g_new(float, outputs);
	problem->output = g_new0(float, outputs);
	for (size_t i = 0; i < inputs; i++) {
		values[i] = next_random(&seed) % VALUE_LIMIT;
		problem->input[i] = values[i];
	}
	return values;
}

static void init_multiply(struct problem *problem, size_t operations)
{
	g_autofree uint8_t *a = NULL;
	size_t order = TILE;
	const uint8_t *b;

	while (order * order * order < operations)
		order += TILE;
	*problem = (struct problem){
		.kernel = "multiply_tiled",
		.extent = order,
		.threads = { order, order },
		.block = { TILE, TILE },
		.operations = (double)(order * order * order),
	};
	a = make_data(problem, 2 * order * order, order * order);
	b = a + order * order;
	for (size_t row = 0; row < order; row++) {
		for (size_t column = 0; column < order; column++) {
			uint32_t sum = 0;

			for (size_t k = 0; k < order; k++)
				sum += a[row * order + k] * b[k * order + column];
			problem->expected[row * order + column] = (float)sum;
		}
	}
}

static void init_sum(struct problem *problem, size_t operations)
{
	const size_t blocks = (operations + SUM_BLOCK - 1) / SUM_BLOCK, count = blocks * SUM_BLOCK;
	g_autofree uint8_t *values = NULL;

	*problem = (struct problem){
		.kernel = "sum_blocks",
		.extent = count,
		.threads = { count, 1 },
		.block = { SUM_BLOCK, 1 },
		.operations = (double)count,
	};
	values = make_data(problem, count, blocks);
	for (size_t block = 0; block < blocks; block++) {
		uint32_t sum = 0;

		for (size_t i = 0; i < SUM_BLOCK; i++)
			sum += values[block * SUM_BLOCK + i];
		problem->expected[block] = (float)sum;
	}
}

void problem_init(struct problem *problem, struct problem_request request)
{
	(request.algorithm == TILED_MULTIPLY ? init_multiply : init_sum)(problem,
									 request.operations);
}

void problem_check(const struct problem *problem)
{
	for (size_t i = 0; i < problem->output_size / sizeof(float); i++) {
		if (problem->output[i] != problem->expected[i])
			fail("%s gave a wrong result: element %zu is %.9g, not %.9g",
			     problem->kernel, i, problem->output[i], problem->expected[i]);
	}
}

void problem_fini(struct problem *problem)
{
	g_free(problem->input);
	g_free(problem->expected);
	g_free(problem->output);
}
