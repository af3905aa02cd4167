/* SPDX-License-Identifier: MIT */
/* CUDA's spellings of what <accel/device.h> provides, for C++ that was written for CUDA. */
#ifndef ACCEL_CUDA_H
#define ACCEL_CUDA_H

#ifndef __cplusplus
#error "<accel/cuda.h> is for C++: name the file .cpp, or pass -x c++"
#endif

#include <accel/cuda_math.h>
#include <accel/cuda_vector.h>
#include <accel/device.h>

#define __global__ ACCEL_KERNEL
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

/*
 * thread_local is static within a function, and yet is allowed after extern, which declares the
 * dynamic shared memory. accel-cc refuses an initialiser or constructor that does anything.
 */
#define __shared__ thread_local __ACCEL_IN_SHARED

struct dim3 {
	unsigned int x, y, z;

	constexpr dim3(unsigned int x = 1, unsigned int y = 1, unsigned int z = 1)
		: x(x), y(y), z(z)
	{
	}

	constexpr dim3(uint3 vector) : x(vector.x), y(vector.y), z(vector.z)
	{
	}

	explicit constexpr dim3(accel_dim3 dim) : x(dim.x), y(dim.y), z(dim.z)
	{
	}

	constexpr operator uint3() const
	{
		return { x, y, z };
	}
};

#define threadIdx (uint3(dim3(accel_thread_index())))
#define blockIdx (uint3(dim3(accel_block_index())))
#define blockDim (dim3(accel_block_size()))
#define gridDim (dim3(accel_grid_size()))
constexpr int warpSize = ACCEL_WARP_SIZE;

#define __syncthreads accel_block_barrier
#define __syncthreads_count accel_block_barrier_count
#define __syncthreads_and accel_block_barrier_and
#define __syncthreads_or accel_block_barrier_or
#define __threadfence accel_fence
#define __threadfence_block accel_block_fence
#define __threadfence_system accel_fence
#define __ballot_sync accel_warp_ballot
#define __any_sync accel_warp_any
#define __all_sync accel_warp_all
#define __activemask accel_warp_active_mask
#define __ldg(...) accel_load_read_only((__VA_ARGS__))
#define __nanosleep(nanoseconds) ((void)(nanoseconds), accel_yield())
#define __trap abort

static inline void __syncwarp(unsigned int mask = ACCEL_FULL_MASK)
{
	accel_warp_barrier(mask);
}

#define __ACCEL_CUDA_SHUFFLE(name, ours)                                            \
	template <class T>                                                          \
	T name(unsigned int mask, T value, unsigned int lane, int width = warpSize) \
	{                                                                           \
		return ours(mask, value, lane, width);                              \
	}

__ACCEL_CUDA_SHUFFLE(__shfl_sync, accel_shuffle_masked)
__ACCEL_CUDA_SHUFFLE(__shfl_up_sync, accel_shuffle_up_masked)
__ACCEL_CUDA_SHUFFLE(__shfl_down_sync, accel_shuffle_down_masked)
__ACCEL_CUDA_SHUFFLE(__shfl_xor_sync, accel_shuffle_xor_masked)

/* The address alone decides the type, and the value converts to it. */
#define __ACCEL_CUDA_ATOMIC(name, ours)                      \
	template <class T, class Value>                      \
	T name(T *address, Value value)                      \
	{                                                    \
		return ours(address, static_cast<T>(value)); \
	}

__ACCEL_CUDA_ATOMIC(atomicAdd, accel_atomic_add)
__ACCEL_CUDA_ATOMIC(atomicSub, accel_atomic_sub)
__ACCEL_CUDA_ATOMIC(atomicMin, accel_atomic_min)
__ACCEL_CUDA_ATOMIC(atomicMax, accel_atomic_max)
__ACCEL_CUDA_ATOMIC(atomicAnd, accel_atomic_and)
__ACCEL_CUDA_ATOMIC(atomicOr, accel_atomic_or)
__ACCEL_CUDA_ATOMIC(atomicXor, accel_atomic_xor)
__ACCEL_CUDA_ATOMIC(atomicExch, accel_atomic_exchange)
__ACCEL_CUDA_ATOMIC(atomicInc, accel_atomic_inc)
__ACCEL_CUDA_ATOMIC(atomicDec, accel_atomic_dec)

template <class T, class Expected, class Value>
T atomicCAS(T *address, Expected expected, Value value)
{
	return accel_atomic_compare_exchange(address, static_cast<T>(expected),
					     static_cast<T>(value));
}

#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
#define __clz(value) __builtin_clzg(static_cast<unsigned int>(value), 32)
#define __clzll(value) __builtin_clzg(static_cast<unsigned long long>(value), 64)
#define __float_as_int(value) __builtin_bit_cast(int, static_cast<float>(value))
#define __float_as_uint(value) __builtin_bit_cast(unsigned int, static_cast<float>(value))
#define __int_as_float(value) __builtin_bit_cast(float, static_cast<int>(value))
#define __uint_as_float(value) __builtin_bit_cast(float, static_cast<unsigned int>(value))

#endif
