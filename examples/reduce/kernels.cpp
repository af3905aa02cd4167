// SPDX-License-Identifier: MIT
#include <accel/device.h>

struct Sum {
	template <typename T>
	static T combine(T a, T b)
	{
		return a + b;
	}
};

struct Max {
	template <typename T>
	static T combine(T a, T b)
	{
		return a > b ? a : b;
	}
};

/* Lane 0 gets the result. */
template <typename Operation, typename T>
static T reduce_warp(T value)
{
	for (uint32_t delta = ACCEL_WARP_SIZE / 2; delta; delta /= 2)
		value = Operation::combine(value, accel_shuffle_down(value, delta));
	return value;
}

/* Each block, of whole warps, reduces its share of the input to one element of the output. */
template <typename Operation, typename T>
ACCEL_KERNEL void reduce(const T *in, T *out, size_t count, T identity)
{
	ACCEL_SHARED T warp_results[ACCEL_WARP_SIZE];
	const uint32_t lane = accel_lane_index();
	T value = identity;

	for (size_t i = accel_global_index().x; i < count; i += accel_global_size().x)
		value = Operation::combine(value, in[i]);
	value = reduce_warp<Operation>(value);
	if (lane == 0)
		warp_results[accel_warp_index()] = value;
	accel_block_barrier();

	if (accel_warp_index() != 0)
		return;
	value = reduce_warp<Operation>(lane < accel_warp_count() ? warp_results[lane] : identity);
	if (lane == 0)
		out[accel_block_index().x] = value;
}

template void reduce<Sum, long>(const long *, long *, size_t, long);
template void reduce<Max, float>(const float *, float *, size_t, float);
