/* SPDX-License-Identifier: MIT */
/*
 * A part of <accel/cuda.h>: mathematical functions with CUDA's overloads, in the global namespace.
 * They are templates, so a function of the program's own takes the place of any of them.
 */
#ifndef ACCEL_CUDA_MATH_H
#define ACCEL_CUDA_MATH_H

#include <accel/overloads.h>

#define __ACCEL_CUDA_FLOAT(result, name, parameters, ...) \
	template <class = void>                           \
	inline result name parameters                     \
	{                                                 \
		return name##f(__VA_ARGS__);              \
	}

/*
 * The float overloads of C's functions, which CUDA programs find in std too. They do not come from
 * <cmath>, which is slow to parse. Where both are included, its overloads win over these templates.
 */
#define __ACCEL_CUDA_IN_STD(...) \
	namespace std            \
	{                        \
	using __VA_ARGS__;       \
	}

#define __ACCEL_CUDA_STANDARD(result, name, parameters, ...)      \
	__ACCEL_CUDA_FLOAT(result, name, parameters, __VA_ARGS__) \
	__ACCEL_CUDA_IN_STD(::name, ::name##f)

#define __ACCEL_CUDA_UNARY(name) __ACCEL_CUDA_STANDARD(decltype(name##f(0)), name, (float x), x)

/* Only for arguments that are all floats: mixed ones take C's double form. */
#define __ACCEL_CUDA_ALL_FLOATS(name, parameters, ...)                 \
	template <class T, class = char[__is_same(T, float) ? 1 : -1]> \
	inline float name parameters                                   \
	{                                                              \
		return name##f(__VA_ARGS__);                           \
	}                                                              \
	__ACCEL_CUDA_IN_STD(::name, ::name##f)

#define __ACCEL_CUDA_BINARY(name) __ACCEL_CUDA_ALL_FLOATS(name, (T x, T y), x, y)

__ACCEL_UNARY_FUNCTIONS(__ACCEL_CUDA_UNARY)
__ACCEL_BINARY_FUNCTIONS(__ACCEL_CUDA_BINARY)
__ACCEL_CUDA_STANDARD(float, frexp, (float x, int *exponent), x, exponent)
__ACCEL_CUDA_STANDARD(float, ldexp, (float x, int exponent), x, exponent)
__ACCEL_CUDA_STANDARD(float, modf, (float x, float *whole), x, whole)
__ACCEL_CUDA_STANDARD(float, scalbln, (float x, long exponent), x, exponent)
__ACCEL_CUDA_STANDARD(float, scalbn, (float x, int exponent), x, exponent)
__ACCEL_CUDA_ALL_FLOATS(fma, (T x, T y, T z), x, y, z)
__ACCEL_CUDA_ALL_FLOATS(remquo, (T x, T y, int *quotient), x, y, quotient)
__ACCEL_CUDA_IN_STD(::abs, ::isfinite, ::isinf, ::isnan, ::signbit, ::size_t)

/* A function that picolibc has but hides. Declaring it would clash with the program's own. */
#define __ACCEL_CUDA_HIDDEN(result, name, parameters, ...)          \
	extern "C" result __accel_##name parameters __asm__(#name); \
	template <class = void>                                     \
	inline result name parameters __ACCEL_PREFERRED             \
	{                                                           \
		return __accel_##name(__VA_ARGS__);                 \
	}

#define __ACCEL_CUDA_BESSEL(type, suffix)                            \
	__ACCEL_CUDA_HIDDEN(type, j0##suffix, (type x), x)           \
	__ACCEL_CUDA_HIDDEN(type, j1##suffix, (type x), x)           \
	__ACCEL_CUDA_HIDDEN(type, jn##suffix, (int n, type x), n, x) \
	__ACCEL_CUDA_HIDDEN(type, y0##suffix, (type x), x)           \
	__ACCEL_CUDA_HIDDEN(type, y1##suffix, (type x), x)           \
	__ACCEL_CUDA_HIDDEN(type, yn##suffix, (int n, type x), n, x)

#if !__MISC_VISIBLE
__ACCEL_CUDA_BESSEL(double, )
__ACCEL_CUDA_BESSEL(float, f)
#endif

#if !__GNU_VISIBLE
__ACCEL_CUDA_HIDDEN(double, exp10, (double x), x)
__ACCEL_CUDA_HIDDEN(float, exp10f, (float x), x)
__ACCEL_CUDA_HIDDEN(void, sincos, (double x, double *sine, double *cosine), x, sine, cosine)
__ACCEL_CUDA_HIDDEN(void, sincosf, (float x, float *sine, float *cosine), x, sine, cosine)
#endif

__ACCEL_CUDA_FLOAT(float, exp10, (float x), x)
__ACCEL_CUDA_FLOAT(float, j0, (float x), x)
__ACCEL_CUDA_FLOAT(float, j1, (float x), x)
__ACCEL_CUDA_FLOAT(float, jn, (int n, float x), n, x)
__ACCEL_CUDA_FLOAT(float, y0, (float x), x)
__ACCEL_CUDA_FLOAT(float, y1, (float x), x)
__ACCEL_CUDA_FLOAT(float, yn, (int n, float x), n, x)
__ACCEL_CUDA_FLOAT(void, sincos, (float x, float *sine, float *cosine), x, sine, cosine)

/* sin(pi * (x + quarters / 2)). The argument is reduced exactly, so that zeroes are exact too. */
static inline double __accel_sinpi(double x, int quarters)
{
	const double turn = remainder(x, 2), nearest = rint(2 * turn);
	const double angle = 3.14159265358979323846 * (turn - nearest / 2);
	const int quadrant = isnan(turn) ? 0 : (static_cast<int>(nearest) + quarters) & 3;
	const double magnitude = quadrant & 1 ? cos(angle) : sin(angle);

	if (magnitude == 0)
		return quarters ? 0 : copysign(0.0, x);
	return quadrant & 2 ? -magnitude : magnitude;
}

/* A function that C lacks. The float forms round the double's result. */
#define __ACCEL_CUDA_FUNCTION(name, expression)                          \
	template <class = void>                                          \
	inline double name(double x) __ACCEL_PREFERRED                   \
	{                                                                \
		return expression;                                       \
	}                                                                \
	template <class = void>                                          \
	inline float name##f(float x)                                    \
	{                                                                \
		return static_cast<float>(name(static_cast<double>(x))); \
	}                                                                \
	__ACCEL_CUDA_FLOAT(float, name, (float x), x)

__ACCEL_CUDA_FUNCTION(rsqrt, 1 / sqrt(x))
__ACCEL_CUDA_FUNCTION(rcbrt, 1 / cbrt(x))
__ACCEL_CUDA_FUNCTION(sinpi, __accel_sinpi(x, 0))
__ACCEL_CUDA_FUNCTION(cospi, __accel_sinpi(x, 1))

#define __ACCEL_CUDA_SINCOSPI(name, type)                  \
	template <class = void>                            \
	inline void name(type x, type *sine, type *cosine) \
	{                                                  \
		*sine = sinpi(x);                          \
		*cosine = cospi(x);                        \
	}

__ACCEL_CUDA_SINCOSPI(sincospi, double)
__ACCEL_CUDA_SINCOSPI(sincospi, float)
__ACCEL_CUDA_SINCOSPI(sincospif, float)

/* For floats, a number wins over a NaN. */
template <class A, class B>
auto min(A a, B b) -> decltype(a + b)
{
	return __builtin_elementwise_min(static_cast<decltype(a + b)>(a),
					 static_cast<decltype(a + b)>(b));
}

template <class A, class B>
auto max(A a, B b) -> decltype(a + b)
{
	return __builtin_elementwise_max(static_cast<decltype(a + b)>(a),
					 static_cast<decltype(a + b)>(b));
}

/* Under "using namespace std", std::min() and std::max() would win, and treat a NaN otherwise. */
#define __ACCEL_CUDA_EXTREME(name, type)                   \
	template <class = void>                            \
	inline type name(type a, type b)                   \
	{                                                  \
		return __builtin_elementwise_##name(a, b); \
	}

__ACCEL_CUDA_EXTREME(min, float)
__ACCEL_CUDA_EXTREME(min, double)
__ACCEL_CUDA_EXTREME(max, float)
__ACCEL_CUDA_EXTREME(max, double)

#endif
