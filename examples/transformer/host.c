// SPDX-License-Identifier: MIT
/*
 * Usage: transformer [WIDTH [LAYERS [TOKENS]]]
 *
 * Generates tokens with a Llama-like transformer that has random weights, and prints the time that
 * each one took. Compare the default size with 512 8 16, which has 28 million weights.
 */
#include <math.h>
#include <string.h>
#include <time.h>

#include "../example.h"
#include "transformer.h"

#define VOCABULARY 1000
#define MAX_WIDTH 2048
#define MAX_LAYERS 32
#define EXPANSION 3 /* of the width, in the feed-forward network */
#define TOLERANCE 1e-3f

ACCEL_DECLARE_PROGRAM(transformer_program);

/* The CPU and the device each work on their own copy. */
struct tensor {
	int rows, columns;
	float *cpu;
	struct accel_buffer *buffer;
};

struct layer {
	struct tensor attention_gains, to_query, to_key, to_value, from_heads;
	struct tensor forward_gains, to_gate, to_up, down;
	struct tensor keys, values; /* the cache, with a row for each token */
};

static int width, layer_count;
static struct layer layers[MAX_LAYERS];
static struct tensor embeddings, final_gains, to_logits;
static struct tensor x, normed, query, heads, gate, up, logits;

static struct accel_device *device;
static struct accel_program *program;

/* Its elements are spread evenly between -limit and limit. */
static struct tensor new_tensor(int rows, int columns, float limit)
{
	const size_t count = (size_t)rows * columns;
	float *cpu = calloc(count, sizeof(float));
	struct accel_buffer *buffer;

	if (!cpu) {
		perror("cannot allocate a tensor");
		exit(EXIT_FAILURE);
	}
	for (size_t i = 0; i < count; i++)
		cpu[i] = limit * ((float)random() * 0x1p-30f - 1);
	MUST(accel_buffer_alloc_copy(device, cpu, count * sizeof(float), ACCEL_MEM_DEVICE, NULL,
				     &buffer));
	return (struct tensor){ rows, columns, cpu, buffer };
}

/* Multiplying by it leaves a vector's elements about as large as they were. */
static struct tensor new_matrix(int rows, int columns)
{
	return new_tensor(rows, columns, sqrtf(3.0f / (float)columns));
}

static void make_model(int tokens)
{
	const int hidden = EXPANSION * width;

	for (struct layer *layer = layers; layer < layers + layer_count; layer++) {
		layer->attention_gains = new_tensor(1, width, 2);
		layer->to_query = new_matrix(width, width);
		layer->to_key = new_matrix(width, width);
		layer->to_value = new_matrix(width, width);
		layer->from_heads = new_matrix(width, width);
		layer->forward_gains = new_tensor(1, width, 2);
		layer->to_gate = new_matrix(hidden, width);
		layer->to_up = new_matrix(hidden, width);
		layer->down = new_matrix(width, hidden);
		layer->keys = new_tensor(tokens, width, 0);
		layer->values = new_tensor(tokens, width, 0);
	}
	embeddings = new_tensor(VOCABULARY, width, 1);
	final_gains = new_tensor(1, width, 2);
	to_logits = new_matrix(VOCABULARY, width);

	x = new_tensor(1, width, 0);
	normed = new_tensor(1, width, 0);
	query = new_tensor(1, width, 0);
	heads = new_tensor(1, width, 0);
	gate = new_tensor(1, hidden, 0);
	up = new_tensor(1, hidden, 0);
	logits = new_tensor(1, VOCABULARY, 0);
}

/* The forward pass on the device. */

#define ROW(tensor, row) \
	ACCEL_ARG_BUFFER_AT((tensor).buffer, sizeof(float) * (row) * (tensor).columns)
#define ALL(tensor) ACCEL_ARG_BUFFER((tensor).buffer)
#define INT ACCEL_ARG_I32

#define LAUNCH(name, threads, ...)                               \
	do {                                                     \
		const struct accel_arg args[] = { __VA_ARGS__ }; \
		launch(name, threads, args, ACCEL_COUNT(args));  \
	} while (0)

static void launch(const char *name, size_t threads, const struct accel_arg *args, size_t count)
{
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(accel_block_count(threads, BLOCK_SIZE)),
				  ACCEL_1D(BLOCK_SIZE));
	struct accel_kernel *kernel;

	MUST(accel_program_find_kernel(program, name, &kernel));
	MUST(accel_launch(kernel, &config, args, count));
}

static void normalize(struct tensor gains)
{
	LAUNCH("rms_norm", BLOCK_SIZE, ALL(normed), ALL(x), ALL(gains), INT(width));
}

static void multiply(struct accel_arg out, struct tensor matrix, struct tensor in, bool accumulate)
{
	LAUNCH("multiply", matrix.rows * ACCEL_WARP_SIZE, out, ALL(matrix), ALL(in),
	       INT(matrix.rows), INT(matrix.columns), INT(accumulate));
}

static void forward(int token, int position, float result[VOCABULARY])
{
	const size_t row_size = width * sizeof(float);

	MUST(accel_buffer_copy(x.buffer, 0, embeddings.buffer, token * row_size, row_size));
	for (const struct layer *layer = layers; layer < layers + layer_count; layer++) {
		normalize(layer->attention_gains);
		multiply(ALL(query), layer->to_query, normed, false);
		multiply(ROW(layer->keys, position), layer->to_key, normed, false);
		multiply(ROW(layer->values, position), layer->to_value, normed, false);
		LAUNCH("rotate", width / 2, ALL(query), ROW(layer->keys, position), INT(width / 2),
		       INT(position));
		LAUNCH("attend", width / HEAD_SIZE * BLOCK_SIZE, ALL(heads), ALL(query),
		       ALL(layer->keys), ALL(layer->values), INT(width), INT(position + 1));
		multiply(ALL(x), layer->from_heads, heads, true);

		normalize(layer->forward_gains);
		multiply(ALL(gate), layer->to_gate, normed, false);
		multiply(ALL(up), layer->to_up, normed, false);
		LAUNCH("swiglu", gate.columns, ALL(gate), ALL(up), INT(gate.columns));
		multiply(ALL(x), layer->down, gate, true);
	}
	normalize(final_gains);
	multiply(ALL(logits), to_logits, normed, false);
	MUST(accel_buffer_read(logits.buffer, 0, result, VOCABULARY * sizeof(float)));
}

/* The same on the CPU. */

static float dot_product(const float *a, const float *b, int count)
{
	float sum = 0;

	for (int i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

static void normalize_on_cpu(struct tensor gains)
{
	const float rms = sqrtf(dot_product(x.cpu, x.cpu, width) / (float)width + NORM_EPSILON);

	for (int i = 0; i < width; i++)
		normed.cpu[i] = x.cpu[i] / rms * gains.cpu[i];
}

static void multiply_on_cpu(float *out, struct tensor matrix, struct tensor in, bool accumulate)
{
	for (int row = 0; row < matrix.rows; row++)
		out[row] = (accumulate ? out[row] : 0) +
			   dot_product(matrix.cpu + row * matrix.columns, in.cpu, matrix.columns);
}

static void rotate_on_cpu(float *vector, int position)
{
	for (int i = 0; i < width; i += 2) {
		const float angle =
			(float)position / powf(ROTARY_BASE, (float)(i % HEAD_SIZE) / HEAD_SIZE);
		const float a = vector[i], b = vector[i + 1];

		vector[i] = a * cosf(angle) - b * sinf(angle);
		vector[i + 1] = a * sinf(angle) + b * cosf(angle);
	}
}

static void attend_on_cpu(const struct layer *layer, int tokens)
{
	for (int head = 0; head < width; head += HEAD_SIZE) {
		double total = 0, sums[HEAD_SIZE] = { 0 };

		for (int t = 0; t < tokens; t++) {
			const float *key = layer->keys.cpu + t * width + head;
			const double weight = exp(dot_product(query.cpu + head, key, HEAD_SIZE) /
						  sqrt(HEAD_SIZE));

			total += weight;
			for (int i = 0; i < HEAD_SIZE; i++)
				sums[i] += weight * layer->values.cpu[t * width + head + i];
		}
		for (int i = 0; i < HEAD_SIZE; i++)
			heads.cpu[head + i] = (float)(sums[i] / total);
	}
}

static void forward_on_cpu(int token, int position)
{
	memcpy(x.cpu, embeddings.cpu + token * width, width * sizeof(float));
	for (const struct layer *layer = layers; layer < layers + layer_count; layer++) {
		float *key = layer->keys.cpu + position * width;

		normalize_on_cpu(layer->attention_gains);
		multiply_on_cpu(query.cpu, layer->to_query, normed, false);
		multiply_on_cpu(key, layer->to_key, normed, false);
		multiply_on_cpu(layer->values.cpu + position * width, layer->to_value, normed,
				false);
		rotate_on_cpu(query.cpu, position);
		rotate_on_cpu(key, position);
		attend_on_cpu(layer, position + 1);
		multiply_on_cpu(x.cpu, layer->from_heads, heads, true);

		normalize_on_cpu(layer->forward_gains);
		multiply_on_cpu(gate.cpu, layer->to_gate, normed, false);
		multiply_on_cpu(up.cpu, layer->to_up, normed, false);
		for (int i = 0; i < gate.columns; i++)
			gate.cpu[i] = gate.cpu[i] / (1 + expf(-gate.cpu[i])) * up.cpu[i];
		multiply_on_cpu(x.cpu, layer->down, gate, true);
	}
	normalize_on_cpu(final_gains);
	multiply_on_cpu(logits.cpu, to_logits, normed, false);
}

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Follows each token with the likeliest one, and returns how many logits were wrong. */
static size_t generate(int tokens)
{
	size_t wrong = 0;
	int token = 0;

	for (int position = 0; position < tokens; position++) {
		const double start = milliseconds();
		float result[VOCABULARY];
		double elapsed;

		forward(token, position, result);
		elapsed = milliseconds() - start;
		forward_on_cpu(token, position);
		for (int i = 0; i < VOCABULARY; i++) {
			wrong += !(fabsf(result[i] - logits.cpu[i]) <= TOLERANCE);
			if (result[i] > result[token])
				token = i;
		}
		printf("token %3d in %.1f ms\n", token, elapsed);
	}
	return wrong;
}

static int parse_size(const char *name, const char *text, int step, int limit)
{
	char *end;
	const long size = strtol(text, &end, 10);

	if (*end || size < step || size > limit || size % step) {
		fprintf(stderr, "%s must be one of %d, %d, ... %d, not '%s'\n", name, step,
			2 * step, limit, text);
		exit(EXIT_FAILURE);
	}
	return (int)size;
}

int main(int argc, char **argv)
{
	const int tokens = argc > 3 ? parse_size("TOKENS", argv[3], 1, MAX_TOKENS) : 6;
	size_t wrong;

	if (argc > 4) {
		fputs("usage: transformer [WIDTH [LAYERS [TOKENS]]]\n", stderr);
		return EXIT_FAILURE;
	}
	width = argc > 1 ? parse_size("WIDTH", argv[1], HEAD_SIZE, MAX_WIDTH) : 96;
	layer_count = argc > 2 ? parse_size("LAYERS", argv[2], 1, MAX_LAYERS) : 2;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &transformer_program, NULL, &program));
	make_model(tokens);
	wrong = generate(tokens);
	printf("%d layers of width %d, %zu logits wrong\n", layer_count, width, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
