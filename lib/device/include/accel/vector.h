/* SPDX-License-Identifier: MIT */
/**
 * DOC: Vectors
 *
 * Vectors of 2, 3 and 4 components for C and C++, such as float4, with makers such as
 * make_float4(). A component is a char, short, int, long or longlong, one of those with u before
 * it, a float or a double.
 *
 * They have swizzles (v.x, v.zyx) and arithmetic on each component, with a vector or a scalar, and
 * are aligned to their size. One of 3 components has the size of one of 4.
 *
 * Each is also called accel_float4 and so on, with make_accel_float4(). Those names keep their
 * meaning after <accel/cuda.h>, which gives the short ones to CUDA's structures.
 */
#ifndef ACCEL_VECTOR_H
#define ACCEL_VECTOR_H

/* X(name, type of a component) */
#define __ACCEL_COMPONENTS(X)            \
	X(char, signed char)             \
	X(uchar, unsigned char)          \
	X(short, short)                  \
	X(ushort, unsigned short)        \
	X(int, int)                      \
	X(uint, unsigned int)            \
	X(long, long)                    \
	X(ulong, unsigned long)          \
	X(longlong, long long)           \
	X(ulonglong, unsigned long long) \
	X(float, float)                  \
	X(double, double)

#define __ACCEL_MAKER(specifiers, name, result, parameters, ...) \
	specifiers result name parameters                        \
	{                                                        \
		result vector = { __VA_ARGS__ };                 \
		return vector;                                   \
	}

#define __ACCEL_MAKERS(specifiers, maker, result, type)                                   \
	__ACCEL_MAKER(specifiers, maker##2, result##2, (type x, type y), x, y)            \
	__ACCEL_MAKER(specifiers, maker##3, result##3, (type x, type y, type z), x, y, z) \
	__ACCEL_MAKER(specifiers, maker##4, result##4, (type x, type y, type z, type w), x, y, z, w)

#define __ACCEL_VECTORS(name, type)                               \
	typedef type name##2 __attribute__((ext_vector_type(2))); \
	typedef type name##3 __attribute__((ext_vector_type(3))); \
	typedef type name##4 __attribute__((ext_vector_type(4))); \
	__ACCEL_MAKERS(static inline, make_##name, name, type)

#define __ACCEL_LONG_NAMES(name, type) __ACCEL_VECTORS(accel_##name, type)
__ACCEL_COMPONENTS(__ACCEL_LONG_NAMES)

#ifndef __cplusplus

__ACCEL_COMPONENTS(__ACCEL_VECTORS)

#else

/*
 * <accel/cuda.h> may come later, as it does after the build preamble, and a typedef cannot be
 * undone. So the short names are macros, and their makers are templates, which lose to functions.
 */
#define __ACCEL_SHORT_MAKERS(name, type) \
	__ACCEL_MAKERS(template <class = void> static inline, make_##name, accel_##name, type)
extern "C++" {
__ACCEL_COMPONENTS(__ACCEL_SHORT_MAKERS)
}

#define char2 accel_char2
#define char3 accel_char3
#define char4 accel_char4
#define uchar2 accel_uchar2
#define uchar3 accel_uchar3
#define uchar4 accel_uchar4
#define short2 accel_short2
#define short3 accel_short3
#define short4 accel_short4
#define ushort2 accel_ushort2
#define ushort3 accel_ushort3
#define ushort4 accel_ushort4
#define int2 accel_int2
#define int3 accel_int3
#define int4 accel_int4
#define uint2 accel_uint2
#define uint3 accel_uint3
#define uint4 accel_uint4
#define long2 accel_long2
#define long3 accel_long3
#define long4 accel_long4
#define ulong2 accel_ulong2
#define ulong3 accel_ulong3
#define ulong4 accel_ulong4
#define longlong2 accel_longlong2
#define longlong3 accel_longlong3
#define longlong4 accel_longlong4
#define ulonglong2 accel_ulonglong2
#define ulonglong3 accel_ulonglong3
#define ulonglong4 accel_ulonglong4
#define float2 accel_float2
#define float3 accel_float3
#define float4 accel_float4
#define double2 accel_double2
#define double3 accel_double3
#define double4 accel_double4

#endif

/* Converts each component as a cast of it would. A cast of the vector keeps its bits instead. */
#define accel_convert(type, vector) __builtin_convertvector(vector, type)

#endif
