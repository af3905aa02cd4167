/* SPDX-License-Identifier: MIT */
/**
 * DOC: Vectors
 *
 * Vectors of 2, 3 and 4 components for C and C++, such as float4, with constructors such as
 * make_float4(). A component is a char, short, int, long or longlong, one of those with u before
 * it, a float or a double.
 *
 * They have swizzles (v.x, v.zyx) and arithmetic on each component, with a vector or a scalar, and
 * are aligned to their size. A vector of 3 components is as large as a vector of 4.
 *
 * Each is also called accel_float4 and so on, with make_accel_float4(). Those names keep their
 * meaning after <accel/cuda.h>, which gives the short names to CUDA's structures.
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
	typedef type name##4 __attribute__((ext_vector_type(4)));
#define __ACCEL_VECTOR_MAKERS(name, type) __ACCEL_MAKERS(static inline, make_##name, name, type)

#define __ACCEL_LONG_NAMES(name, type) \
	__ACCEL_VECTORS(accel_##name, type) __ACCEL_VECTOR_MAKERS(accel_##name, type)
__ACCEL_COMPONENTS(__ACCEL_LONG_NAMES)

#ifndef __ACCEL_CUDA_CAME_FIRST
#ifdef __cplusplus
/* This leaves room in the global namespace for the structures of a later <accel/cuda.h>. */
namespace __accel_vectors
{
__ACCEL_COMPONENTS(__ACCEL_VECTORS)
}
using namespace __accel_vectors;
#else
__ACCEL_COMPONENTS(__ACCEL_VECTORS)
#endif
__ACCEL_COMPONENTS(__ACCEL_VECTOR_MAKERS)
#endif

/* Converts each component as a cast of it would. A cast of the vector keeps its bits instead. */
#define accel_convert(type, vector) __builtin_convertvector(vector, type)

#endif
