// SPDX-License-Identifier: MIT
/* What the programs in files/ were compiled from, each by the accel-cc of its release or format. */
#include <accel/device.h>

struct affine {
	float scale;
	int32_t bias;
};

const char *const words[] = { "stored", "program" };
uint32_t launches;

ACCEL_KERNEL void reverse(const int32_t *in, float *out, struct affine map)
{
	ACCEL_SHARED int32_t block[64];
	const uint32_t rank = accel_thread_rank();

	block[rank] = in[accel_global_index().x];
	accel_block_barrier();
	out[accel_global_index().x] = block[63 - rank] * map.scale + map.bias;
}

ACCEL_KERNEL void spell(uint32_t word)
{
	accel_param_write_u32(0, ((const char *const volatile *)words)[word][accel_core_index()]);
	__atomic_fetch_add(&launches, 1, __ATOMIC_RELAXED);
}
