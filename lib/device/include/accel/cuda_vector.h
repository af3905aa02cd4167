/* SPDX-License-Identifier: MIT */
/* A part of <accel/cuda.h>: vectors as CUDA has them, which are plain structures. */
#ifndef ACCEL_CUDA_VECTOR_H
#define ACCEL_CUDA_VECTOR_H

#ifndef ACCEL_VECTOR_H
#define __ACCEL_CUDA_CAME_FIRST
#endif

#include <accel/image.h>
#include <accel/vector.h>

#undef accel_convert

#define __ACCEL_CUDA_FOUR(name, type, alignment) \
	struct alignas(alignment) name {         \
		type x, y, z, w;                 \
	};

/* Two or four components are aligned to their size, up to 16 bytes. Three have no padding. */
#define __ACCEL_CUDA_VECTORS(name, type)         \
	struct name##1                           \
	{                                        \
		type x;                          \
	};                                       \
	struct alignas(2 * sizeof(type)) name##2 \
	{                                        \
		type x, y;                       \
	};                                       \
	struct name##3                           \
	{                                        \
		type x, y, z;                    \
	};                                       \
	__ACCEL_CUDA_FOUR(name##4, type, sizeof(type) < 4 ? 4 * sizeof(type) : 16)

__ACCEL_COMPONENTS(__ACCEL_CUDA_VECTORS)

#ifndef __ACCEL_CUDA_CAME_FIRST
#include <accel/cuda_names.h>
#endif

#define __ACCEL_CUDA_MAKERS(name, type)                                       \
	__ACCEL_MAKER(static constexpr, make_##name##1, name##1, (type x), x) \
	__ACCEL_MAKERS(static constexpr, make_##name, name, type)

__ACCEL_COMPONENTS(__ACCEL_CUDA_MAKERS)

#define __ACCEL_CUDA_ALIGNED(name, type, alignment)                                                \
	__ACCEL_CUDA_FOUR(name, type, alignment)                                                   \
	__ACCEL_MAKER(static constexpr, make_##name, name, (type x, type y, type z, type w), x, y, \
		      z, w)

#define __ACCEL_CUDA_WIDE(name, type)               \
	__ACCEL_CUDA_ALIGNED(name##4_16a, type, 16) \
	__ACCEL_CUDA_ALIGNED(name##4_32a, type, 32)

__ACCEL_CUDA_WIDE(long, long)
__ACCEL_CUDA_WIDE(ulong, unsigned long)
__ACCEL_CUDA_WIDE(longlong, long long)
__ACCEL_CUDA_WIDE(ulonglong, unsigned long long)
__ACCEL_CUDA_WIDE(double, double)

template <class To, class From>
static inline auto __accel_convert(const From &from, int) -> decltype((void)from.w, To())
{
	using T = __remove_cvref(decltype(To().x));

	return To{ T(from.x), T(from.y), T(from.z), T(from.w) };
}

template <class To, class From>
static inline auto __accel_convert(const From &from, long) -> decltype((void)from.z, To())
{
	using T = __remove_cvref(decltype(To().x));

	return To{ T(from.x), T(from.y), T(from.z) };
}

template <class To, class From>
static inline To __accel_convert(const From &from, ...)
{
	using T = __remove_cvref(decltype(To().x));

	return To{ T(from.x), T(from.y) };
}

/* Either side may be a structure or one of the compiler's vectors. */
#define accel_convert(type, ...) __accel_convert<type>(__VA_ARGS__, 0)

/* The functions of <accel/image.h> take and give the structures. */
#define __ACCEL_CUDA_IMAGE_WRITE(suffix, name)                                                  \
	template <class = void>                                                                 \
	__ACCEL_IMAGE_INLINE void accel_image_write_##suffix(accel_image image, int x, int y,   \
							     int z, name value)                 \
	{                                                                                       \
		accel_image_write_##suffix(image, x, y, z, accel_convert(accel_##name, value)); \
	}

__ACCEL_CUDA_IMAGE_WRITE(f32, float4)
__ACCEL_CUDA_IMAGE_WRITE(i32, int4)
__ACCEL_CUDA_IMAGE_WRITE(u32, uint4)

#define accel_image_read_f32(...) accel_convert(float4, accel_image_read_f32(__VA_ARGS__))
#define accel_image_read_i32(...) accel_convert(int4, accel_image_read_i32(__VA_ARGS__))
#define accel_image_read_u32(...) accel_convert(uint4, accel_image_read_u32(__VA_ARGS__))
#define accel_image_sample_f32(...) accel_convert(float4, accel_image_sample_f32(__VA_ARGS__))
#define accel_image_sample_i32(...) accel_convert(int4, accel_image_sample_i32(__VA_ARGS__))
#define accel_image_sample_u32(...) accel_convert(uint4, accel_image_sample_u32(__VA_ARGS__))

#endif
