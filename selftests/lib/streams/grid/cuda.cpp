// SPDX-License-Identifier: MIT
#include <accel/cuda.h>

struct Moments {
	double sum, squares, least, greatest;

	__device__ explicit Moments(double x) : sum(x), squares(x * x), least(x), greatest(x)
	{
	}

	__device__ __forceinline__ void merge(const Moments &other)
	{
		sum += other.sum;
		squares += other.squares;
		least = min(least, other.least);
		greatest = max(greatest, other.greatest);
	}
};

extern "C" __global__ void __launch_bounds__(256)
	cuda_moments(const int *__restrict__ in, double *out)
{
	__shared__ double sum;
	Moments moments(__ldg(&in[blockIdx.x * blockDim.x + threadIdx.x]));

	if (threadIdx.x == 0)
		sum = 0;
	__syncthreads();
	for (int distance = warpSize / 2; distance; distance /= 2)
		moments.merge(__shfl_xor_sync(0xffffffff, moments, distance));
	if (threadIdx.x % warpSize == 0) {
		atomicAdd(&sum, moments.sum);
		atomicAdd(&out[1], moments.squares);
		atomicMin(&out[2], moments.least);
		atomicMax(&out[3], moments.greatest);
	}
	__syncthreads();
	if (threadIdx.x == 0)
		atomicAdd(&out[0], sum);
}

template <class T>
__global__ void cuda_reverse(T *values)
{
	extern __shared__ T staged[];
	T *own = &values[blockIdx.x * blockDim.x + threadIdx.x];

	assert(staged == accel_dynamic_shared());
	staged[threadIdx.x] = *own;
	__syncthreads();
	*own = staged[blockDim.x - 1 - threadIdx.x];
}

template __global__ void cuda_reverse<int>(int *);

/* For one warp, with zeroed words. */
extern "C" __global__ void cuda_spellings(unsigned int *words)
{
	const int lane = threadIdx.x;
	unsigned int *own = &words[1 + lane];

	assert(gridDim.x == 1 && blockDim.y == 1 && threadIdx.z == 0);
	assert(__shfl_sync(~0U, lane, 1, 8) == lane / 8 * 8 + 1);
	assert(__shfl_up_sync(~0U, lane, 1) == max(lane - 1, 0));
	assert(__shfl_down_sync(~0U, lane, 1) == min(lane + 1, 31));
	assert(__ballot_sync(~0U, lane & 2) == 0xcccccccc && __activemask() == ~0U);
	assert(__any_sync(~0U, lane == 3) && !__all_sync(~0U, lane));
	assert(__syncthreads_count(lane > 9) == 22 && __syncthreads_or(lane) &&
	       !__syncthreads_and(lane));
	assert(__popc(0xf0) == 4 && __ffs(0xf0) == 5 && __clz(0) == 32 && __clzll(1) == 63);
	assert(__float_as_int(1) == 0x3f800000 && __uint_as_float(0xc0000000) == -2);
	assert(atomicExch(own, 12) == 0 && atomicSub(own, 2) == 12 && atomicAnd(own, 6) == 10);
	assert(atomicOr(own, 5) == 2 && atomicXor(own, 1) == 7 && atomicCAS(own, 5, 0) == 6);
	assert(atomicCAS(own, 6, 9) == 6 && atomicDec(own, 4) == 9 && atomicInc(own, 4) == 4);
	assert(accel_atomic_load(own) == 0);
	accel_atomic_store(own, 1);
	assert(*own == 1);
	__threadfence();
	__threadfence_block();
	__threadfence_system();
	__nanosleep(10);
	__syncwarp();
	atomicAdd(&words[0], 1);
}
