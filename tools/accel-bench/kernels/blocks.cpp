// SPDX-License-Identifier: MIT
/* Kernels in the usual GPU style, for both the device and OpenCL. probes/problems.c has their data. */
#include "blocks.h"
#include "dialect.h"

__global__ void matmul(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c, int n)
{
	__shared__ float a_tile[TILE][TILE];
	__shared__ float b_tile[TILE][TILE];
	const int tx = threadIdx.x, ty = threadIdx.y;
	const int column = blockIdx.x * TILE + tx, row = blockIdx.y * TILE + ty;
	float sum = 0;

	for (int start = 0; start < n; start += TILE) {
		a_tile[ty][tx] = a[row * n + start + tx];
		b_tile[ty][tx] = b[(start + ty) * n + column];
		__syncthreads();
		for (int k = 0; k < TILE; k++)
			sum += a_tile[ty][k] * b_tile[k][tx];
		__syncthreads();
	}
	c[row * n + column] = sum;
}

/* Each block's sum, by a tree in shared memory. */
__global__ void tree(GLOBAL const float *in, GLOBAL float *sums, int n)
{
	__shared__ float partial[BLOCK];
	const unsigned int t = threadIdx.x;
	const int i = blockIdx.x * blockDim.x + t;

	partial[t] = i < n ? in[i] : 0;
	__syncthreads();
	for (unsigned int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
		if (t < stride)
			partial[t] += partial[t + stride];
		__syncthreads();
	}
	if (t == 0)
		sums[blockIdx.x] = partial[0];
}

#ifdef __OPENCL_C_VERSION__

/* OpenCL 1.2 has no shuffles, so the lanes make the same exchanges through local memory. */
__global__ void reduce(GLOBAL const float *in, GLOBAL float *sums, int n)
{
	__shared__ float lanes[BLOCK];
	const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;

	lanes[t] = i < n ? in[i] : 0;
	__syncthreads();
	for (int delta = WARP / 2; delta > 0; delta /= 2) {
		if (t % WARP < delta)
			lanes[t] += lanes[t + delta];
		__syncthreads();
	}
	for (int delta = BLOCK / WARP / 2; delta > 0; delta /= 2) {
		if (t < delta)
			lanes[t * WARP] += lanes[(t + delta) * WARP];
		__syncthreads();
	}
	if (t == 0)
		sums[blockIdx.x] = lanes[0];
}

#else

static __device__ float warp_sum(float value)
{
	for (int delta = WARP / 2; delta > 0; delta /= 2)
		value += __shfl_down_sync(0xffffffff, value, delta);
	return value;
}

/* Each block's sum, by shuffles. */
__global__ void reduce(const float *in, float *sums, int n)
{
	__shared__ float warp_sums[BLOCK / WARP];
	const int i = blockIdx.x * blockDim.x + threadIdx.x;
	const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
	float sum = warp_sum(i < n ? in[i] : 0);

	if (lane == 0)
		warp_sums[warp] = sum;
	__syncthreads();
	if (warp == 0) {
		sum = warp_sum(lane < BLOCK / WARP ? warp_sums[lane] : 0);
		if (lane == 0)
			sums[blockIdx.x] = sum;
	}
}

/* A matrix times a vector, in two ways that are compared with each other. */
__global__ void matvec_warps(const float *matrix, const float *x, float *y, int rows, int columns)
{
	const int row = (blockIdx.x * blockDim.x + threadIdx.x) / WARP, lane = threadIdx.x % WARP;
	float sum = 0;

	if (row >= rows)
		return;
	for (int column = lane; column < columns; column += WARP)
		sum += matrix[row * columns + column] * x[column];
	sum = warp_sum(sum);
	if (lane == 0)
		y[row] = sum;
}

__global__ void matvec_threads(const float *matrix, const float *x, float *y, int rows, int columns)
{
	const int row = blockIdx.x * blockDim.x + threadIdx.x;
	float sum = 0;

	if (row >= rows)
		return;
	for (int column = 0; column < columns; column++)
		sum += matrix[row * columns + column] * x[column];
	y[row] = sum;
}

#endif

/* Each block's inclusive prefix sums, by Hillis and Steele's algorithm. */
__global__ void scan(GLOBAL const int *in, GLOBAL int *out, int n)
{
	__shared__ int sums[BLOCK];
	const unsigned int t = threadIdx.x;
	const int i = blockIdx.x * blockDim.x + t;

	sums[t] = i < n ? in[i] : 0;
	__syncthreads();
	for (unsigned int offset = 1; offset < blockDim.x; offset *= 2) {
		const int before = t >= offset ? sums[t - offset] : 0;

		__syncthreads();
		sums[t] += before;
		__syncthreads();
	}
	if (i < n)
		out[i] = sums[t];
}

/* Each block's exclusive prefix sums, by an up-sweep and a down-sweep. A thread has two elements. */
__global__ void blelloch(GLOBAL const int *in, GLOBAL int *out)
{
	__shared__ int sums[2 * BLOCK];
	const int t = threadIdx.x, base = blockIdx.x * 2 * BLOCK;
	int stride = 1;

	sums[t] = in[base + t];
	sums[t + BLOCK] = in[base + t + BLOCK];
	for (int active = BLOCK; active > 0; active >>= 1) {
		__syncthreads();
		if (t < active) {
			const int right = stride * (2 * t + 2) - 1;

			sums[right] += sums[right - stride];
		}
		stride <<= 1;
	}
	if (t == 0)
		sums[2 * BLOCK - 1] = 0;
	for (int active = 1; active <= BLOCK; active <<= 1) {
		stride >>= 1;
		__syncthreads();
		if (t < active) {
			const int right = stride * (2 * t + 2) - 1;
			const int left_sum = sums[right - stride];

			sums[right - stride] = sums[right];
			sums[right] += left_sum;
		}
	}
	__syncthreads();
	out[base + t] = sums[t];
	out[base + t + BLOCK] = sums[t + BLOCK];
}

__global__ void transpose(GLOBAL const float *in, GLOBAL float *out, int n)
{
	__shared__ float tile[TRANSPOSE_TILE][TRANSPOSE_TILE + 1];
	const int tx = threadIdx.x, ty = threadIdx.y;
	const int left = blockIdx.x * TRANSPOSE_TILE, top = blockIdx.y * TRANSPOSE_TILE;

	for (int j = 0; j < TRANSPOSE_TILE; j += TRANSPOSE_ROWS)
		tile[ty + j][tx] = in[(top + ty + j) * n + left + tx];
	__syncthreads();
	for (int j = 0; j < TRANSPOSE_TILE; j += TRANSPOSE_ROWS)
		out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

__global__ void histogram(GLOBAL const int *in, GLOBAL int *counts, int n)
{
	__shared__ int bins[BINS];

	for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
		bins[bin] = 0;
	__syncthreads();
	for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
		atomicAdd(&bins[in[i]], 1);
	__syncthreads();
	for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
		atomicAdd(&counts[bin], bins[bin]);
}

/* A step of heat diffusion, with zero beyond the edges. A block's outer threads load its halo. */
__global__ void stencil(GLOBAL const float *in, GLOBAL float *out, int n)
{
	__shared__ float tile[TILE + 2][TILE + 2];
	const int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
	const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
	const int i = y * n + x;

	tile[ty][tx] = in[i];
	if (tx == 1)
		tile[ty][0] = x > 0 ? in[i - 1] : 0;
	if (tx == TILE)
		tile[ty][TILE + 1] = x < n - 1 ? in[i + 1] : 0;
	if (ty == 1)
		tile[0][tx] = y > 0 ? in[i - n] : 0;
	if (ty == TILE)
		tile[TILE + 1][tx] = y < n - 1 ? in[i + n] : 0;
	__syncthreads();
	out[i] = 0.5f * tile[ty][tx] + 0.125f * (tile[ty][tx - 1] + tile[ty][tx + 1] +
						 tile[ty - 1][tx] + tile[ty + 1][tx]);
}

/* A separable filter, along the rows and then the columns, with zero beyond the edges. */
__global__ void convolve(GLOBAL const float *in, GLOBAL const float *taps, GLOBAL float *out, int n)
{
	__shared__ float tile[TILE + 2 * RADIUS][TILE + 2 * RADIUS];
	__shared__ float filtered[TILE + 2 * RADIUS][TILE];
	const int tx = threadIdx.x, ty = threadIdx.y;
	const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
	float sum = 0;

	for (int j = ty; j < TILE + 2 * RADIUS; j += TILE) {
		for (int i = tx; i < TILE + 2 * RADIUS; i += TILE) {
			const int x = left + i - RADIUS, y = top + j - RADIUS;

			tile[j][i] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
		}
	}
	__syncthreads();
	for (int j = ty; j < TILE + 2 * RADIUS; j += TILE) {
		float row_sum = 0;

		for (int k = 0; k <= 2 * RADIUS; k++)
			row_sum += taps[k] * tile[j][tx + k];
		filtered[j][tx] = row_sum;
	}
	__syncthreads();
	for (int k = 0; k <= 2 * RADIUS; k++)
		sum += taps[k] * filtered[ty + k][tx];
	out[(top + ty) * n + left + tx] = sum;
}

/* Sorts each block's keys. */
__global__ void bitonic(GLOBAL const int *in, GLOBAL int *out)
{
	__shared__ int keys[BLOCK];
	const unsigned int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;

	keys[t] = in[i];
	__syncthreads();
	for (unsigned int size = 2; size <= blockDim.x; size <<= 1) {
		for (unsigned int stride = size >> 1; stride > 0; stride >>= 1) {
			const unsigned int partner = t ^ stride;

			if (partner > t) {
				const int mine = keys[t], theirs = keys[partner];

				if ((mine > theirs) == ((t & size) == 0)) {
					keys[t] = theirs;
					keys[partner] = mine;
				}
			}
			__syncthreads();
		}
	}
	out[i] = keys[t];
}

/* Each body's acceleration. A body's w is its mass. */
__global__ void nbody(GLOBAL const float4 *bodies, GLOBAL float *accelerations, int n)
{
	__shared__ float4 tile[BLOCK];
	const int i = blockIdx.x * blockDim.x + threadIdx.x;
	const float4 self = bodies[i];
	float ax = 0, ay = 0, az = 0;

	for (int start = 0; start < n; start += BLOCK) {
		tile[threadIdx.x] = bodies[start + threadIdx.x];
		__syncthreads();
		for (int j = 0; j < BLOCK; j++) {
			const float4 other = tile[j];
			const float dx = other.x - self.x, dy = other.y - self.y,
				    dz = other.z - self.z;
			const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
			const float pull = other.w * inverse * inverse * inverse;

			ax += dx * pull;
			ay += dy * pull;
			az += dz * pull;
		}
		__syncthreads();
	}
	accelerations[3 * i] = ax;
	accelerations[3 * i + 1] = ay;
	accelerations[3 * i + 2] = az;
}

/* A block for each row. */
__global__ void softmax(GLOBAL const float *in, GLOBAL float *out, int columns)
{
	__shared__ float partial[BLOCK];
	GLOBAL const float *x = in + blockIdx.x * columns;
	GLOBAL float *y = out + blockIdx.x * columns;
	const int t = threadIdx.x;
	float peak = -INFINITY, sum = 0;

	for (int i = t; i < columns; i += blockDim.x)
		peak = fmaxf(peak, x[i]);
	partial[t] = peak;
	__syncthreads();
	for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
		if (t < stride)
			partial[t] = fmaxf(partial[t], partial[t + stride]);
		__syncthreads();
	}
	peak = partial[0];
	__syncthreads();

	for (int i = t; i < columns; i += blockDim.x) {
		y[i] = expf(x[i] - peak);
		sum += y[i];
	}
	partial[t] = sum;
	__syncthreads();
	for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
		if (t < stride)
			partial[t] += partial[t + stride];
		__syncthreads();
	}
	for (int i = t; i < columns; i += blockDim.x)
		y[i] /= partial[0];
}

/* Every thread gets the sum, and may use the scratch array again at once. */
static __device__ float block_sum(float value, SHARED float *scratch)
{
	const int t = threadIdx.x;

	scratch[t] = value;
	__syncthreads();
	for (int stride = BLOCK / 2; stride > 0; stride >>= 1) {
		if (t < stride)
			scratch[t] += scratch[t + stride];
		__syncthreads();
	}
	value = scratch[0];
	__syncthreads();
	return value;
}

/* A block for each row. The weights are a row of gains and a row of biases. */
__global__ void layernorm(GLOBAL const float *in, GLOBAL const float *weights, GLOBAL float *out,
			  int columns)
{
	__shared__ float scratch[BLOCK];
	GLOBAL const float *x = in + blockIdx.x * columns;
	GLOBAL float *y = out + blockIdx.x * columns;
	float sum = 0, squares = 0, mean, scale;

	for (int i = threadIdx.x; i < columns; i += BLOCK)
		sum += x[i];
	mean = block_sum(sum, scratch) / columns;
	for (int i = threadIdx.x; i < columns; i += BLOCK)
		squares += (x[i] - mean) * (x[i] - mean);
	scale = rsqrtf(block_sum(squares, scratch) / columns + EPSILON);
	for (int i = threadIdx.x; i < columns; i += BLOCK)
		y[i] = (x[i] - mean) * scale * weights[i] + weights[columns + i];
}

/*
 * The cheapest path down to each cell of the last row, by steps straight or diagonally down. Blocks
 * overlap, since each step spoils one more column at either edge of a block.
 */
__global__ void pathfinder(GLOBAL const int *costs, GLOBAL int *out, int rows, int columns)
{
	__shared__ int best[BLOCK];
	const int t = threadIdx.x, halo = rows - 1;
	const int x = blockIdx.x * (BLOCK - 2 * halo) + t - halo;
	const bool inside = x >= 0 && x < columns;
	const int left = t > 0 && x > 0 ? t - 1 : t;
	const int right = t < BLOCK - 1 && x < columns - 1 ? t + 1 : t;
	int total = inside ? costs[x] : 0;

	for (int row = 1; row < rows; row++) {
		best[t] = total;
		__syncthreads();
		if (inside)
			total = costs[row * columns + x] +
				min(best[t], min(best[left], best[right]));
		__syncthreads();
	}
	if (inside && t >= halo && t < BLOCK - halo)
		out[x] = total;
}

/* Needleman and Wunsch's score for each pair of sequences. A block sweeps the antidiagonals. */
__global__ void align(GLOBAL const int *first, GLOBAL const int *second, GLOBAL int *scores)
{
	__shared__ int table[SEQUENCE_LENGTH + 1][SEQUENCE_LENGTH + 1];
	__shared__ int letters[SEQUENCE_LENGTH];
	const int t = threadIdx.x, i = t + 1;
	const int letter = first[blockIdx.x * SEQUENCE_LENGTH + t];

	letters[t] = second[blockIdx.x * SEQUENCE_LENGTH + t];
	table[i][0] = table[0][i] = i * GAP;
	if (t == 0)
		table[0][0] = 0;
	__syncthreads();
	for (int diagonal = 2; diagonal <= 2 * SEQUENCE_LENGTH; diagonal++) {
		const int j = diagonal - i;

		if (j >= 1 && j <= SEQUENCE_LENGTH) {
			const int paired = letter == letters[j - 1] ? MATCH : MISMATCH;

			table[i][j] = max(table[i - 1][j - 1] + paired,
					  max(table[i - 1][j], table[i][j - 1]) + GAP);
		}
		__syncthreads();
	}
	if (t == 0)
		scores[blockIdx.x] = table[SEQUENCE_LENGTH][SEQUENCE_LENGTH];
}

/* A Walsh-Hadamard transform for each block, with a thread for each butterfly. */
__global__ void walsh(GLOBAL const float *in, GLOBAL float *out)
{
	__shared__ float data[WALSH_POINTS];
	const int t = threadIdx.x, base = blockIdx.x * WALSH_POINTS;

	for (int i = t; i < WALSH_POINTS; i += blockDim.x)
		data[i] = in[base + i];
	for (int stride = WALSH_POINTS / 2; stride > 0; stride >>= 1) {
		const int low = 2 * t - (t & (stride - 1)), high = low + stride;
		float a, b;

		__syncthreads();
		a = data[low];
		b = data[high];
		data[low] = a + b;
		data[high] = a - b;
	}
	__syncthreads();
	for (int i = t; i < WALSH_POINTS; i += blockDim.x)
		out[base + i] = data[i];
}
