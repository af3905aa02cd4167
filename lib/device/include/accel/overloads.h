/* SPDX-License-Identifier: MIT */
/*
 * What C++ adds to C's <math.h> and <stdlib.h> in the global namespace. <accel/device.h> and
 * <cmath> include this. The overloads are templates, so that a program may define its own.
 */
#ifndef ACCEL_OVERLOADS_H
#define ACCEL_OVERLOADS_H

#include <math.h>
#include <stdlib.h>

/* clang-format off */

/* C's functions of one double, and of two. */
#define __ACCEL_UNARY_FUNCTIONS(each) \
	each(acos) each(acosh) each(asin) each(asinh) each(atan) each(atanh) each(cbrt) each(ceil) \
	each(cos) each(cosh) each(erf) each(erfc) each(exp) each(exp2) each(expm1) each(fabs) \
	each(floor) each(ilogb) each(lgamma) each(llrint) each(llround) each(log) each(log10) \
	each(log1p) each(log2) each(logb) each(lrint) each(lround) each(nearbyint) each(rint) \
	each(round) each(sin) each(sinh) each(sqrt) each(tan) each(tanh) each(tgamma) each(trunc)
#define __ACCEL_BINARY_FUNCTIONS(each) \
	each(atan2) each(copysign) each(fdim) each(fmax) each(fmin) each(fmod) each(hypot) \
	each(nextafter) each(pow) each(remainder)

/* clang-format on */

/* Wins over an overload that fits equally well. */
#define __ACCEL_PREFERRED __attribute__((enable_if(true, "")))

extern "C++" {

/* C's abs() would convert these types to int. */
#define __ACCEL_ABS(type, builtin) \
	template <class = void>    \
	inline type abs(type x)    \
	{                          \
		return builtin(x); \
	}

__ACCEL_ABS(long, __builtin_labs)
__ACCEL_ABS(long long, __builtin_llabs)
__ACCEL_ABS(float, __builtin_fabsf)
__ACCEL_ABS(double, __builtin_fabs)
__ACCEL_ABS(long double, __builtin_fabsl)

/* These cannot stay macros, since std has functions of the same names. */
#undef fpclassify
#undef isfinite
#undef isgreater
#undef isgreaterequal
#undef isinf
#undef isless
#undef islessequal
#undef islessgreater
#undef isnan
#undef isnormal
#undef isunordered
#undef signbit

/* The builtins refuse integers. No arithmetic converts them, since it could change a NaN's sign. */
#define __ACCEL_REAL(x) static_cast<decltype(true ? x : 0.0f)>(x)

template <class T>
constexpr int fpclassify(T x)
{
	return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO,
				    __ACCEL_REAL(x));
}

#define __ACCEL_CLASSIFY(name)                            \
	template <class T>                                \
	constexpr bool name(T x) __ACCEL_PREFERRED        \
	{                                                 \
		return __builtin_##name(__ACCEL_REAL(x)); \
	}

#define __ACCEL_COMPARE(name)                                                       \
	template <class T, class U>                                                 \
	inline bool name(T x, U y) __ACCEL_PREFERRED                                \
	{                                                                           \
		return __builtin_##name(static_cast<decltype(x + y + 0.0f)>(x), y); \
	}

__ACCEL_CLASSIFY(isfinite)
__ACCEL_CLASSIFY(isinf)
__ACCEL_CLASSIFY(isnan)
__ACCEL_CLASSIFY(isnormal)
__ACCEL_CLASSIFY(signbit)
__ACCEL_COMPARE(isgreater)
__ACCEL_COMPARE(isgreaterequal)
__ACCEL_COMPARE(isless)
__ACCEL_COMPARE(islessequal)
__ACCEL_COMPARE(islessgreater)
__ACCEL_COMPARE(isunordered)

/* Some versions of picolibc declare these as well. One attribute beats theirs, and two libc++'s. */
#define __ACCEL_CLASSIFY_DOUBLE(name)                                     \
	constexpr bool name(double x) __ACCEL_PREFERRED __ACCEL_PREFERRED \
	{                                                                 \
		return __builtin_##name(x);                               \
	}

__ACCEL_CLASSIFY_DOUBLE(isinf)
__ACCEL_CLASSIFY_DOUBLE(isnan)
}

#endif
