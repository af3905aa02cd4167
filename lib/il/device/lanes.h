/* SPDX-License-Identifier: MIT */
/* The arithmetic that C's operators lack. Generated source is binding.h, this, and memory.h. */
#include <accel/device.h>
#include <accel/vector.h>
#include <float.h>

/* Debugging information for variables makes a long stream's build take quadratic time. */
#pragma clang attribute push(__attribute__((nodebug)), apply_to = variable(unless(is_parameter)))
#define IL_INLINE static inline __attribute__((always_inline, nodebug))

#define il_abs __builtin_elementwise_abs
#define il_ceil __builtin_elementwise_ceil
#define il_floor __builtin_elementwise_floor
#define il_fma __builtin_elementwise_fma
#define il_max __builtin_elementwise_max
#define il_min __builtin_elementwise_min
#define il_round __builtin_elementwise_roundeven
#define il_sqrt __builtin_elementwise_sqrt
#define il_trunc __builtin_elementwise_trunc

/* Ends a basic block at no cost. Some of the compiler's work is quadratic in a block's length. */
#define IL_SPLIT_BLOCK()                       \
	({                                     \
		__label__ next;                \
		__asm__ goto("" : : : : next); \
next:;                                         \
	})

/* A vector of `value`, in which i is the lane. */
#define IL_EACH(type, value)                                                            \
	({                                                                              \
		type each;                                                              \
		_Pragma("unroll") for (int i = 0; i < IL_LANES; i++) each[i] = (value); \
		each;                                                                   \
	})

/* Wide enough never to wrap. aL is the counter's low half. */
struct il_loop {
	int64_t left;
	int64_t counter;
	int64_t step;
};

/* The start may name an outer loop's counter, so it is read before `loop` is shadowed. */
#define IL_LOOP(start)                                                  \
	for (struct il_loop first = start, loop = first; loop.left > 0; \
	     loop.left--, loop.counter += loop.step)

IL_INLINE struct il_loop il_loop_start(uint4 control)
{
	return (struct il_loop){ (int32_t)control.x, (int32_t)control.y, (int32_t)control.z };
}

IL_INLINE uint4 il_merge(uint4 old, uint4 value, unsigned int mask)
{
	return IL_EACH(uint4, mask >> i & 1 ? value[i] : old[i]);
}

/* A bit for each lane that is true. */
IL_INLINE unsigned int il_mask(int4 truth)
{
	return (truth.x & 1) | (truth.y & 2) | (truth.z & 4) | (truth.w & 8);
}

IL_INLINE bool il_compare(enum il_relop relop, float a, float b)
{
	switch (relop) {
	case IL_EQ:
		return a == b;
	case IL_NE:
		return a != b;
	case IL_GT:
		return a > b;
	case IL_GE:
		return a >= b;
	case IL_LT:
		return a < b;
	default:
		return a <= b;
	}
}

IL_INLINE float4 il_sign(float4 a)
{
	return IL_EACH(float4, a[i] > 0 ? 1.0f : a[i] < 0 ? -1.0f : 0.0f);
}

IL_INLINE float4 il_saturate(float4 a)
{
	return IL_EACH(float4, a[i] > 0 ? __builtin_fminf(a[i], 1) : 0.0f);
}

/*
 * Returns `usual`, or applies zeroop if `operand` is zero. `sign` is that of the infinite result.
 */
IL_INLINE float il_at_zero(enum il_zeroop zeroop, float operand, float usual, float sign)
{
	if (zeroop == IL_ZERO && operand == 0)
		return 0;
	if (zeroop == IL_FLTMAX && operand == 0)
		return __builtin_copysignf(FLT_MAX, sign);
	return usual;
}

IL_INLINE float il_divide(enum il_zeroop zeroop, float a, float b)
{
	return il_at_zero(zeroop, b, a / b, __builtin_signbit(a) ? -b : b);
}

IL_INLINE float il_rsq(enum il_zeroop zeroop, float a)
{
	return il_divide(zeroop, 1, __builtin_sqrtf(a));
}

IL_INLINE float il_log2(enum il_zeroop zeroop, float a)
{
	return il_at_zero(zeroop, a, __builtin_log2f(a), -1);
}

IL_INLINE float il_dot(float4 a, float4 b, int lanes)
{
	float sum = a.x * b.x + a.y * b.y;

	if (lanes > 2)
		sum += a.z * b.z;
	if (lanes > 3)
		sum += a.w * b.w;
	return sum;
}

IL_INLINE float il_length(float4 a)
{
	return __builtin_sqrtf(il_dot(a, a, 3));
}

/* C leaves a conversion that does not fit undefined. The RISC-V instruction saturates. */
#define IL_CONVERT(instruction, a)                                         \
	({                                                                 \
		uint32_t held;                                             \
		__asm__(instruction " %0, %1, rtz" : "=r"(held) : "f"(a)); \
		(a) == (a) ? held : 0;                                     \
	})

IL_INLINE uint4 il_to_signed(float4 a)
{
	return IL_EACH(uint4, IL_CONVERT("fcvt.w.s", a[i]));
}

IL_INLINE uint4 il_to_unsigned(float4 a)
{
	return IL_EACH(uint4, IL_CONVERT("fcvt.wu.s", a[i]));
}

IL_INLINE uint4 il_frexp(double a)
{
	int exponent;
	uint4 result = (uint4)(double2)__builtin_frexp(a, &exponent);

	result.x = 0;
	result.y = __builtin_isfinite(a) ? exponent : 0;
	return result;
}
