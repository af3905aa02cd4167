// SPDX-License-Identifier: MIT
/*
 * The right results come from plain sequential code. Most inputs are small whole numbers, whose
 * sums are exact in any order.
 */
#include <glib.h>
#include <math.h>
#include <string.h>

#include "../kernels/blocks.h"
#include "../workloads/workloads.h"
#include "common/fail.h"
#include "problems.h"

#define VALUE_LIMIT 16
#define VALUES_A_THREAD 16 /* in a histogram */
#define SOFTMAX_COLUMNS 1024
#define LAYERNORM_COLUMNS 768
#define MATVEC_COLUMNS 512
#define LETTERS 4

static size_t divide_up(size_t count, size_t divisor)
{
	return (count + divisor - 1) / divisor;
}

static size_t round_up(double count, size_t multiple)
{
	return divide_up((size_t)ceil(count), multiple) * multiple;
}

static void set_row_of_blocks(struct problem *problem, size_t blocks, size_t threads)
{
	problem->grid[0] = blocks;
	problem->block[0] = threads;
	problem->grid[1] = problem->block[1] = 1;
}

/* Covers a square with tiles, gives the kernel its side, and returns that. */
static size_t set_square_of_blocks(struct problem *problem, double least_side, size_t tile)
{
	const size_t side = round_up(least_side, tile);

	problem->grid[0] = problem->grid[1] = side / tile;
	problem->block[0] = problem->block[1] = tile;
	problem->extents[0] = (int32_t)side;
	return side;
}

/* Adds an input of random integers below the limit. */
static int32_t *add_integers(struct problem *problem, size_t count, uint32_t limit)
{
	int32_t *values = g_new(int32_t, count);
	uint64_t seed = 1 + problem->input_count;

	for (size_t i = 0; i < count; i++)
		values[i] = (int32_t)(next_random(&seed) % limit);
	problem->inputs[problem->input_count++] = (struct array){ values, count * sizeof(*values) };
	return values;
}

/* Adds an input of random multiples of the step, below the limit. */
static float *add_floats(struct problem *problem, size_t count, float limit, float step)
{
	const uint32_t steps = (uint32_t)(limit / step);
	float *values = g_new(float, count);
	uint64_t seed = 1 + problem->input_count;

	for (size_t i = 0; i < count; i++)
		values[i] = (float)(next_random(&seed) % steps) * step;
	problem->inputs[problem->input_count++] = (struct array){ values, count * sizeof(*values) };
	return values;
}

static float *add_whole_floats(struct problem *problem, size_t count)
{
	return add_floats(problem, count, VALUE_LIMIT, 1);
}

static float *add_fractions(struct problem *problem, size_t count, float limit)
{
	return add_floats(problem, count, limit, 0x1p-16f);
}

/* These two return the expected output, as zeros. */
static float *expect_floats(struct problem *problem, size_t count, float tolerance)
{
	problem->output = (struct array){ g_new0(float, count), count * sizeof(float) };
	problem->tolerance = tolerance;
	problem->expected = g_new0(float, count);
	return problem->expected;
}

static int32_t *expect_integers(struct problem *problem, size_t count)
{
	problem->output = (struct array){ g_new0(int32_t, count), count * sizeof(int32_t) };
	problem->has_integers = true;
	problem->expected = g_new0(int32_t, count);
	return problem->expected;
}

/* Each init function returns the number of operations that it settled on. */

static size_t init_matmul(struct problem *problem, size_t operations)
{
	const size_t n = set_square_of_blocks(problem, round(cbrt((double)operations)), TILE);
	const float *a = add_whole_floats(problem, n * n), *b = add_whole_floats(problem, n * n);
	float *c = expect_floats(problem, n * n, 0);

	for (size_t row = 0; row < n; row++) {
		for (size_t k = 0; k < n; k++) {
			for (size_t column = 0; column < n; column++)
				c[row * n + column] += a[row * n + k] * b[k * n + column];
		}
	}
	return n * n * n;
}

static size_t init_tree(struct problem *problem, size_t count)
{
	const float *in = add_whole_floats(problem, count);
	float *sums = expect_floats(problem, divide_up(count, BLOCK), 0);

	set_row_of_blocks(problem, divide_up(count, BLOCK), BLOCK);
	problem->extents[0] = (int32_t)count;
	for (size_t i = 0; i < count; i++)
		sums[i / BLOCK] += in[i];
	return count;
}

static size_t init_reduce(struct problem *problem, size_t count)
{
	return init_tree(problem, count);
}

static size_t init_scan(struct problem *problem, size_t count)
{
	const int32_t *in = add_integers(problem, count, VALUE_LIMIT);
	int32_t *out = expect_integers(problem, count);

	set_row_of_blocks(problem, divide_up(count, BLOCK), BLOCK);
	problem->extents[0] = (int32_t)count;
	for (size_t i = 0; i < count; i++)
		out[i] = in[i] + (i % BLOCK ? out[i - 1] : 0);
	return count;
}

static size_t init_blelloch(struct problem *problem, size_t operations)
{
	const size_t span = 2 * BLOCK, count = round_up((double)operations, span);
	const int32_t *in = add_integers(problem, count, VALUE_LIMIT);
	int32_t *out = expect_integers(problem, count);

	set_row_of_blocks(problem, count / span, BLOCK);
	for (size_t i = 0; i < count; i++)
		out[i] = i % span ? out[i - 1] + in[i - 1] : 0;
	return count;
}

static size_t init_transpose(struct problem *problem, size_t count)
{
	const size_t n = set_square_of_blocks(problem, sqrt((double)count), TRANSPOSE_TILE);
	const float *in = add_fractions(problem, n * n, 1);
	float *out = expect_floats(problem, n * n, 0);

	problem->block[1] = TRANSPOSE_ROWS;
	for (size_t y = 0; y < n; y++) {
		for (size_t x = 0; x < n; x++)
			out[x * n + y] = in[y * n + x];
	}
	return n * n;
}

static size_t init_histogram(struct problem *problem, size_t count)
{
	const int32_t *in = add_integers(problem, count, BINS);
	int32_t *counts = expect_integers(problem, BINS);

	set_row_of_blocks(problem, divide_up(count, BLOCK * VALUES_A_THREAD), BLOCK);
	problem->extents[0] = (int32_t)count;
	problem->accumulates = true;
	for (size_t i = 0; i < count; i++)
		counts[in[i]]++;
	return count;
}

/* A coordinate below zero wraps around, and so is outside too. */
static float pixel_or_zero(const float *picture, size_t side, size_t x, size_t y)
{
	return x < side && y < side ? picture[y * side + x] : 0;
}

static size_t init_stencil(struct problem *problem, size_t count)
{
	const size_t n = set_square_of_blocks(problem, sqrt((double)count), TILE);
	const float *in = add_whole_floats(problem, n * n);
	float *out = expect_floats(problem, n * n, 0);

	for (size_t y = 0; y < n; y++) {
		for (size_t x = 0; x < n; x++) {
			const float around =
				pixel_or_zero(in, n, x - 1, y) + pixel_or_zero(in, n, x + 1, y) +
				pixel_or_zero(in, n, x, y - 1) + pixel_or_zero(in, n, x, y + 1);

			out[y * n + x] = in[y * n + x] / 2 + around / 8;
		}
	}
	return n * n;
}

static size_t init_convolve(struct problem *problem, size_t count)
{
	const size_t n = set_square_of_blocks(problem, sqrt((double)count), TILE);
	const float *in = add_whole_floats(problem, n * n);
	const float *taps = add_whole_floats(problem, 2 * RADIUS + 1);
	g_autofree float *filtered = g_malloc0(n * n * sizeof(float));
	float *out = expect_floats(problem, n * n, 0);

	for (size_t i = 0; i < n * n; i++) {
		for (size_t k = 0; k <= 2 * RADIUS; k++)
			filtered[i] += taps[k] * pixel_or_zero(in, n, i % n + k - RADIUS, i / n);
	}
	for (size_t i = 0; i < n * n; i++) {
		for (size_t k = 0; k <= 2 * RADIUS; k++)
			out[i] += taps[k] * pixel_or_zero(filtered, n, i % n, i / n + k - RADIUS);
	}
	return n * n;
}

static int compare_integers(const void *first, const void *second)
{
	const int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;

	return (a > b) - (a < b);
}

static size_t init_bitonic(struct problem *problem, size_t operations)
{
	const size_t count = round_up((double)operations, BLOCK);
	const int32_t *in = add_integers(problem, count, INT32_MAX);
	int32_t *out = expect_integers(problem, count);

	set_row_of_blocks(problem, count / BLOCK, BLOCK);
	memcpy(out, in, count * sizeof(*in));
	for (size_t start = 0; start < count; start += BLOCK)
		qsort(out + start, BLOCK, sizeof(*out), compare_integers);
	return count;
}

static size_t init_nbody(struct problem *problem, size_t pairs)
{
	const size_t n = round_up(sqrt((double)pairs), BLOCK);
	const float(*bodies)[4] = (const void *)add_fractions(problem, 4 * n, 1);
	/* An acceleration is about as large as the number of bodies. */
	float *accelerations = expect_floats(problem, 3 * n, 2e-5f * (float)n);

	set_row_of_blocks(problem, n / BLOCK, BLOCK);
	problem->extents[0] = (int32_t)n;
	for (size_t i = 0; i < n; i++) {
		double sums[3] = { 0 };

		for (size_t j = 0; j < n; j++) {
			double offset[3], squared = SOFTENING, pull;

			for (size_t axis = 0; axis < 3; axis++) {
				offset[axis] = bodies[j][axis] - bodies[i][axis];
				squared += offset[axis] * offset[axis];
			}
			pull = bodies[j][3] / (squared * sqrt(squared));
			for (size_t axis = 0; axis < 3; axis++)
				sums[axis] += offset[axis] * pull;
		}
		for (size_t axis = 0; axis < 3; axis++)
			accelerations[3 * i + axis] = (float)sums[axis];
	}
	return n * n;
}

static size_t init_softmax(struct problem *problem, size_t operations)
{
	const size_t columns = SOFTMAX_COLUMNS, count = round_up((double)operations, columns);
	const float *in = add_fractions(problem, count, 4);
	float *out = expect_floats(problem, count, 1e-4f / SOFTMAX_COLUMNS);

	set_row_of_blocks(problem, count / columns, BLOCK);
	problem->extents[0] = (int32_t)columns;
	for (size_t start = 0; start < count; start += columns) {
		double sum = 0;

		for (size_t i = start; i < start + columns; i++)
			sum += out[i] = expf(in[i]);
		for (size_t i = start; i < start + columns; i++)
			out[i] = (float)(out[i] / sum);
	}
	return count;
}

static size_t init_layernorm(struct problem *problem, size_t operations)
{
	const size_t columns = LAYERNORM_COLUMNS, count = round_up((double)operations, columns);
	const float *in = add_fractions(problem, count, 4);
	const float *gains = add_fractions(problem, 2 * columns, 1), *biases = gains + columns;
	float *out = expect_floats(problem, count, 1e-4f);

	set_row_of_blocks(problem, count / columns, BLOCK);
	problem->extents[0] = (int32_t)columns;
	for (size_t start = 0; start < count; start += columns) {
		const float *x = in + start;
		double mean = 0, mean_square = 0, deviation;

		for (size_t i = 0; i < columns; i++) {
			mean += (double)x[i] / LAYERNORM_COLUMNS;
			mean_square += (double)x[i] * x[i] / LAYERNORM_COLUMNS;
		}
		deviation = sqrt(mean_square - mean * mean + EPSILON);
		for (size_t i = 0; i < columns; i++)
			out[start + i] = (float)((x[i] - mean) / deviation * gains[i] + biases[i]);
	}
	return count;
}

static size_t init_pathfinder(struct problem *problem, size_t cells)
{
	const size_t columns = divide_up(cells, PATH_ROWS);
	const int32_t *costs = add_integers(problem, PATH_ROWS * columns, VALUE_LIMIT);
	int32_t *best = expect_integers(problem, columns);

	set_row_of_blocks(problem, divide_up(columns, BLOCK - 2 * (PATH_ROWS - 1)), BLOCK);
	problem->extents[0] = PATH_ROWS;
	problem->extents[1] = (int32_t)columns;
	for (size_t row = 0; row < PATH_ROWS; row++) {
		int32_t left = INT32_MAX;

		for (size_t x = 0; x < columns; x++) {
			const int32_t above = best[x], right = best[MIN(x + 1, columns - 1)];

			best[x] = costs[row * columns + x] + MIN(above, MIN(left, right));
			left = above;
		}
	}
	return PATH_ROWS * columns;
}

static int32_t alignment_score(const int32_t *first, const int32_t *second)
{
	int32_t row[SEQUENCE_LENGTH + 1];

	for (int j = 0; j <= SEQUENCE_LENGTH; j++)
		row[j] = j * GAP;
	for (int i = 0; i < SEQUENCE_LENGTH; i++) {
		int32_t diagonal = row[0];

		row[0] += GAP;
		for (int j = 0; j < SEQUENCE_LENGTH; j++) {
			const int32_t paired =
				diagonal + (first[i] == second[j] ? MATCH : MISMATCH);

			diagonal = row[j + 1];
			row[j + 1] = MAX(paired, MAX(row[j], row[j + 1]) + GAP);
		}
	}
	return row[SEQUENCE_LENGTH];
}

static size_t init_align(struct problem *problem, size_t cells)
{
	const size_t length = SEQUENCE_LENGTH, pairs = divide_up(cells, length * length);
	const int32_t *first = add_integers(problem, pairs * length, LETTERS);
	const int32_t *second = add_integers(problem, pairs * length, LETTERS);
	int32_t *scores = expect_integers(problem, pairs);

	set_row_of_blocks(problem, pairs, length);
	for (size_t i = 0; i < pairs; i++)
		scores[i] = alignment_score(first + i * length, second + i * length);
	return pairs * length * length;
}

static size_t init_walsh(struct problem *problem, size_t operations)
{
	const size_t count = round_up((double)operations, WALSH_POINTS);
	const float *in = add_whole_floats(problem, count);
	float *out = expect_floats(problem, count, 0);

	set_row_of_blocks(problem, count / WALSH_POINTS, WALSH_POINTS / 2);
	memcpy(out, in, count * sizeof(*in));
	for (size_t half = 1; half < WALSH_POINTS; half *= 2) {
		for (size_t start = 0; start < count; start += 2 * half) {
			for (size_t i = start; i < start + half; i++) {
				const float low = out[i], high = out[i + half];

				out[i] = low + high;
				out[i + half] = low - high;
			}
		}
	}
	return count;
}

static size_t init_matvec(struct problem *problem, size_t operations, size_t threads_a_row)
{
	const size_t columns = MATVEC_COLUMNS, rows = divide_up(operations, columns);
	const float *matrix = add_whole_floats(problem, rows * columns);
	const float *x = add_whole_floats(problem, columns);
	float *y = expect_floats(problem, rows, 0);

	set_row_of_blocks(problem, divide_up(rows * threads_a_row, BLOCK), BLOCK);
	problem->extents[0] = (int32_t)rows;
	problem->extents[1] = (int32_t)columns;
	for (size_t i = 0; i < rows * columns; i++)
		y[i / columns] += matrix[i] * x[i % columns];
	return rows * columns;
}

static size_t init_matvec_warps(struct problem *problem, size_t operations)
{
	return init_matvec(problem, operations, WARP);
}

static size_t init_matvec_threads(struct problem *problem, size_t operations)
{
	return init_matvec(problem, operations, 1);
}

void problem_init(struct problem *problem, struct problem_request request)
{
#define DESCRIBE(kernel, ...) { #kernel, init_##kernel },
	static const struct {
		const char *kernel;
		size_t (*init)(struct problem *problem, size_t operations);
	} algorithms[] = { ALGORITHMS(DESCRIBE) };

	*problem = (struct problem){ .kernel = algorithms[request.algorithm].kernel };
	problem->operations =
		(double)algorithms[request.algorithm].init(problem, request.operations);
}

uint8_t problem_fill_byte(const struct problem *problem)
{
	/* Four of these make an integer or a float that is far from every result. */
	return problem->accumulates ? 0 : 0xee;
}

static double element(const struct problem *problem, const void *array, size_t index)
{
	if (problem->has_integers)
		return ((const int32_t *)array)[index];
	return ((const float *)array)[index];
}

void problem_check(const struct problem *problem)
{
	/* In a guest without KVM, this is far quicker than comparing floats. */
	if (!memcmp(problem->output.data, problem->expected, problem->output.size))
		return;
	for (size_t i = 0; i < problem->output.size / sizeof(float); i++) {
		const double got = element(problem, problem->output.data, i);
		const double expected = element(problem, problem->expected, i);

		if (!(fabs(got - expected) <= problem->tolerance))
			fail("%s gave a wrong result: element %zu is %.10g, not %.10g",
			     problem->kernel, i, got, expected);
	}
}

void problem_fini(struct problem *problem)
{
	for (unsigned int i = 0; i < problem->input_count; i++)
		g_free(problem->inputs[i].data);
	g_free(problem->output.data);
	g_free(problem->expected);
}
