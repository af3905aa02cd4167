// SPDX-License-Identifier: MIT
#include <accel/cuda.h>

#include "transformer.h"

constexpr int WARPS = BLOCK_SIZE / warpSize;
constexpr auto add = [](float a, float b) { return a + b; };
constexpr auto larger = [](float a, float b) { return fmaxf(a, b); };

/* Every lane gets the result. */
template <typename Combine>
static __device__ float reduce_warp(float value, Combine combine)
{
	for (int bits = warpSize / 2; bits > 0; bits /= 2)
		value = combine(value, __shfl_xor_sync(ACCEL_FULL_MASK, value, bits));
	return value;
}

/* Every thread gets the result. */
template <typename Combine>
static __device__ float reduce_block(float value, Combine combine)
{
	__shared__ float warp_results[WARPS];

	value = reduce_warp(value, combine);
	if (threadIdx.x % warpSize == 0)
		warp_results[threadIdx.x / warpSize] = value;
	__syncthreads();
	value = warp_results[0];
	for (int warp = 1; warp < WARPS; warp++)
		value = combine(value, warp_results[warp]);
	__syncthreads();
	return value;
}

/* The lanes of a warp share the work. */
static __device__ float dot_product(const float *a, const float *b, int count)
{
	float sum = 0;

	for (int i = threadIdx.x % warpSize; i < count; i += warpSize)
		sum += a[i] * b[i];
	return reduce_warp(sum, add);
}

/* One block. */
__global__ void rms_norm(float *out, const float *x, const float *gains, int width)
{
	float squares = 0;

	for (int i = threadIdx.x; i < width; i += blockDim.x)
		squares += x[i] * x[i];

	const float scale = rsqrtf(reduce_block(squares, add) / width + NORM_EPSILON);

	for (int i = threadIdx.x; i < width; i += blockDim.x)
		out[i] = x[i] * scale * gains[i];
}

/* A warp for each row. */
__global__ void multiply(float *out, const float *matrix, const float *x, int rows, int columns,
			 int accumulate)
{
	const int row = blockIdx.x * WARPS + threadIdx.x / warpSize;

	if (row >= rows)
		return;

	const float sum = dot_product(matrix + row * columns, x, columns);

	if (threadIdx.x % warpSize == 0)
		out[row] = accumulate ? out[row] + sum : sum;
}

/* The rotary embedding, with a thread for each pair of elements. */
__global__ void rotate(float2 *query, float2 *key, int pairs, int position)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i >= pairs)
		return;

	const float angle = position * powf(ROTARY_BASE, -float(2 * i % HEAD_SIZE) / HEAD_SIZE);
	const float c = cosf(angle), s = sinf(angle);
	const float2 q = query[i], k = key[i];

	query[i] = make_float2(q.x * c - q.y * s, q.x * s + q.y * c);
	key[i] = make_float2(k.x * c - k.y * s, k.x * s + k.y * c);
}

/* A block for each head. The keys and the values have a row for each token so far. */
__global__ void attend(float *out, const float *query, const float *keys, const float *values,
		       int width, int tokens)
{
	__shared__ float scores[MAX_TOKENS];
	const int head = blockIdx.x * HEAD_SIZE;
	float peak = -INFINITY, total = 0;

	for (int t = threadIdx.x / warpSize; t < tokens; t += WARPS) {
		const float score = dot_product(query + head, keys + t * width + head, HEAD_SIZE) *
				    rsqrtf(HEAD_SIZE);

		peak = fmaxf(peak, score);
		if (threadIdx.x % warpSize == 0)
			scores[t] = score;
	}
	peak = reduce_block(peak, larger);

	for (int t = threadIdx.x; t < tokens; t += blockDim.x) {
		scores[t] = expf(scores[t] - peak);
		total += scores[t];
	}
	total = reduce_block(total, add);

	for (int i = head + threadIdx.x; i < head + HEAD_SIZE; i += blockDim.x) {
		float sum = 0;

		for (int t = 0; t < tokens; t++)
			sum += scores[t] * values[t * width + i];
		out[i] = sum / total;
	}
}

__global__ void swiglu(float *gate, const float *up, int count)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < count)
		gate[i] *= up[i] / (1 + expf(-gate[i]));
}
