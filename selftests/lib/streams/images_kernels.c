// SPDX-License-Identifier: MIT
/* Built as C and as C++. */
#include <accel/device.h>
#include <accel/image.h>

/* Threads start one before the image along each axis, so some are outside it. */
#define X ((int)accel_global_index().x - 1)
#define Y ((int)accel_global_index().y - 1)
#define Z ((int)accel_global_index().z - 1)

static size_t thread_number(void)
{
	const struct accel_dim3 index = accel_global_index(), size = accel_global_size();

	return (index.z * size.y + index.y) * size.x + index.x;
}

#define KERNELS_FOR(suffix, vector)                                                              \
	ACCEL_KERNEL void read_##suffix(struct accel_image image, vector *out)                   \
	{                                                                                        \
		out[thread_number()] = accel_image_read_##suffix(image, X, Y, Z);                \
	}                                                                                        \
	ACCEL_KERNEL void write_##suffix(struct accel_image image, vector *in)                   \
	{                                                                                        \
		accel_image_write_##suffix(image, X, Y, Z, in[thread_number()]);                 \
	}                                                                                        \
	ACCEL_KERNEL void sample_##suffix(struct accel_image image, float4 *points,              \
					  uint32_t sampler)                                      \
	{                                                                                        \
		float4 *point = &points[thread_number()];                                        \
		*point = (float4)accel_image_sample_##suffix(image, sampler, point->x, point->y, \
							     point->z);                          \
	}

#ifdef __cplusplus
extern "C" {
#endif

KERNELS_FOR(f32, float4)
KERNELS_FOR(i32, int4)
KERNELS_FOR(u32, uint4)

ACCEL_KERNEL void use_vectors(float4 *out, float4 a, uchar4 b, double2 c)
{
	float4 mixed = 0;

	mixed.wx = accel_convert(float2, c);
	mixed.yz = make_float3(7, 8, 9).zx;
	out[0] = a.wzyx * 2 + make_float4(10, 20, 30, 40);
	out[1] = accel_convert(float4, b);
	out[2] = mixed;
	out[3] = make_float4(sizeof(float3), __alignof__(float4), sizeof(short2),
			     make_char2(-1, 0).x);
}

#ifdef __cplusplus
}
#endif
