/* SPDX-License-Identifier: MIT */
/*
 * A part of <accel/cuda.h>, for when <accel/vector.h> came first, as it does in the build preamble.
 * Declarations cannot be undone, so macros redirect that header's names to CUDA's structures and
 * constructors. accel-cc takes the suffix off any kernel or variable that has one of these names.
 */
#ifndef ACCEL_CUDA_NAMES_H
#define ACCEL_CUDA_NAMES_H

#include <accel/sections.h>
#include <accel/vector.h>

#define __ACCEL_CUDA_ALIASES(name, type)              \
	using __ACCEL_CUDA_NAME(name##2) = ::name##2; \
	using __ACCEL_CUDA_NAME(name##3) = ::name##3; \
	using __ACCEL_CUDA_NAME(name##4) = ::name##4;

__ACCEL_COMPONENTS(__ACCEL_CUDA_ALIASES)

#define char2 __ACCEL_CUDA_NAME(char2)
#define char3 __ACCEL_CUDA_NAME(char3)
#define char4 __ACCEL_CUDA_NAME(char4)
#define uchar2 __ACCEL_CUDA_NAME(uchar2)
#define uchar3 __ACCEL_CUDA_NAME(uchar3)
#define uchar4 __ACCEL_CUDA_NAME(uchar4)
#define short2 __ACCEL_CUDA_NAME(short2)
#define short3 __ACCEL_CUDA_NAME(short3)
#define short4 __ACCEL_CUDA_NAME(short4)
#define ushort2 __ACCEL_CUDA_NAME(ushort2)
#define ushort3 __ACCEL_CUDA_NAME(ushort3)
#define ushort4 __ACCEL_CUDA_NAME(ushort4)
#define int2 __ACCEL_CUDA_NAME(int2)
#define int3 __ACCEL_CUDA_NAME(int3)
#define int4 __ACCEL_CUDA_NAME(int4)
#define uint2 __ACCEL_CUDA_NAME(uint2)
#define uint3 __ACCEL_CUDA_NAME(uint3)
#define uint4 __ACCEL_CUDA_NAME(uint4)
#define long2 __ACCEL_CUDA_NAME(long2)
#define long3 __ACCEL_CUDA_NAME(long3)
#define long4 __ACCEL_CUDA_NAME(long4)
#define ulong2 __ACCEL_CUDA_NAME(ulong2)
#define ulong3 __ACCEL_CUDA_NAME(ulong3)
#define ulong4 __ACCEL_CUDA_NAME(ulong4)
#define longlong2 __ACCEL_CUDA_NAME(longlong2)
#define longlong3 __ACCEL_CUDA_NAME(longlong3)
#define longlong4 __ACCEL_CUDA_NAME(longlong4)
#define ulonglong2 __ACCEL_CUDA_NAME(ulonglong2)
#define ulonglong3 __ACCEL_CUDA_NAME(ulonglong3)
#define ulonglong4 __ACCEL_CUDA_NAME(ulonglong4)
#define float2 __ACCEL_CUDA_NAME(float2)
#define float3 __ACCEL_CUDA_NAME(float3)
#define float4 __ACCEL_CUDA_NAME(float4)
#define double2 __ACCEL_CUDA_NAME(double2)
#define double3 __ACCEL_CUDA_NAME(double3)
#define double4 __ACCEL_CUDA_NAME(double4)
#define make_char2 __ACCEL_CUDA_NAME(make_char2)
#define make_char3 __ACCEL_CUDA_NAME(make_char3)
#define make_char4 __ACCEL_CUDA_NAME(make_char4)
#define make_uchar2 __ACCEL_CUDA_NAME(make_uchar2)
#define make_uchar3 __ACCEL_CUDA_NAME(make_uchar3)
#define make_uchar4 __ACCEL_CUDA_NAME(make_uchar4)
#define make_short2 __ACCEL_CUDA_NAME(make_short2)
#define make_short3 __ACCEL_CUDA_NAME(make_short3)
#define make_short4 __ACCEL_CUDA_NAME(make_short4)
#define make_ushort2 __ACCEL_CUDA_NAME(make_ushort2)
#define make_ushort3 __ACCEL_CUDA_NAME(make_ushort3)
#define make_ushort4 __ACCEL_CUDA_NAME(make_ushort4)
#define make_int2 __ACCEL_CUDA_NAME(make_int2)
#define make_int3 __ACCEL_CUDA_NAME(make_int3)
#define make_int4 __ACCEL_CUDA_NAME(make_int4)
#define make_uint2 __ACCEL_CUDA_NAME(make_uint2)
#define make_uint3 __ACCEL_CUDA_NAME(make_uint3)
#define make_uint4 __ACCEL_CUDA_NAME(make_uint4)
#define make_long2 __ACCEL_CUDA_NAME(make_long2)
#define make_long3 __ACCEL_CUDA_NAME(make_long3)
#define make_long4 __ACCEL_CUDA_NAME(make_long4)
#define make_ulong2 __ACCEL_CUDA_NAME(make_ulong2)
#define make_ulong3 __ACCEL_CUDA_NAME(make_ulong3)
#define make_ulong4 __ACCEL_CUDA_NAME(make_ulong4)
#define make_longlong2 __ACCEL_CUDA_NAME(make_longlong2)
#define make_longlong3 __ACCEL_CUDA_NAME(make_longlong3)
#define make_longlong4 __ACCEL_CUDA_NAME(make_longlong4)
#define make_ulonglong2 __ACCEL_CUDA_NAME(make_ulonglong2)
#define make_ulonglong3 __ACCEL_CUDA_NAME(make_ulonglong3)
#define make_ulonglong4 __ACCEL_CUDA_NAME(make_ulonglong4)
#define make_float2 __ACCEL_CUDA_NAME(make_float2)
#define make_float3 __ACCEL_CUDA_NAME(make_float3)
#define make_float4 __ACCEL_CUDA_NAME(make_float4)
#define make_double2 __ACCEL_CUDA_NAME(make_double2)
#define make_double3 __ACCEL_CUDA_NAME(make_double3)
#define make_double4 __ACCEL_CUDA_NAME(make_double4)

#endif
