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
 */
#ifndef ACCEL_VECTOR_H
#define ACCEL_VECTOR_H

#define __ACCEL_VECTORS(name, type)                                          \
	typedef type name##2 __attribute__((ext_vector_type(2)));            \
	typedef type name##3 __attribute__((ext_vector_type(3)));            \
	typedef type name##4 __attribute__((ext_vector_type(4)));            \
	static inline name##2 make_##name##2(type x, type y)                 \
	{                                                                    \
		name##2 vector = { x, y };                                   \
		return vector;                                               \
	}                                                                    \
	static inline name##3 make_##name##3(type x, type y, type z)         \
	{                                                                    \
		name##3 vector = { x, y, z };                                \
		return vector;                                               \
	}                                                                    \
	static inline name##4 make_##name##4(type x, type y, type z, type w) \
	{                                                                    \
		name##4 vector = { x, y, z, w };                             \
		return vector;                                               \
	}

__ACCEL_VECTORS(char, signed char)
__ACCEL_VECTORS(uchar, unsigned char)
__ACCEL_VECTORS(short, short)
__ACCEL_VECTORS(ushort, unsigned short)
__ACCEL_VECTORS(int, int)
__ACCEL_VECTORS(uint, unsigned int)
__ACCEL_VECTORS(long, long)
__ACCEL_VECTORS(ulong, unsigned long)
__ACCEL_VECTORS(longlong, long long)
__ACCEL_VECTORS(ulonglong, unsigned long long)
__ACCEL_VECTORS(float, float)
__ACCEL_VECTORS(double, double)

/* Converts each component as a cast of it would. A cast of the vector keeps its bits instead. */
#define accel_convert(type, vector) __builtin_convertvector(vector, type)

#endif
