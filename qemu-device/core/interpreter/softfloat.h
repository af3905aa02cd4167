/* SPDX-License-Identifier: MIT */
/*
 * IEEE 754 arithmetic in integers, for what the host's instructions do not give: exception flags
 * and rounding modes other than the default. Values are bits, and size is 4 or 8 bytes.
 */
#ifndef RVACCEL_CORE_SOFTFLOAT_H
#define RVACCEL_CORE_SOFTFLOAT_H

#include "isa/decode.h"

enum rv_float_flag {
	RV_INEXACT = 1 << 0,
	RV_UNDERFLOW = 1 << 1,
	RV_OVERFLOW = 1 << 2,
	RV_DIVIDE_BY_ZERO = 1 << 3,
	RV_INVALID = 1 << 4,
};

/* The upper half of a register that holds a single. */
#define RV_NAN_BOX 0xffffffff00000000

struct rv_float_env {
	unsigned int size;
	enum rv_rounding rounding;
	unsigned int flags;
};

static inline unsigned int rv_float_fraction_bits(unsigned int size)
{
	return size == 4 ? 23 : 52;
}

static inline uint64_t rv_float_sign(unsigned int size)
{
	return size == 4 ? 1ULL << 31 : 1ULL << 63;
}

static inline uint64_t rv_float_infinity(unsigned int size)
{
	return rv_float_sign(size) - (1ULL << rv_float_fraction_bits(size));
}

static inline uint64_t rv_float_canonical_nan(unsigned int size)
{
	return rv_float_infinity(size) | 1ULL << (rv_float_fraction_bits(size) - 1);
}

static inline uint64_t rv_float_magnitude(unsigned int size, uint64_t bits)
{
	return bits & (rv_float_sign(size) - 1);
}

static inline bool rv_float_is_nan(unsigned int size, uint64_t bits)
{
	return rv_float_magnitude(size, bits) > rv_float_infinity(size);
}

static inline bool rv_float_is_signalling(unsigned int size, uint64_t bits)
{
	return rv_float_is_nan(size, bits) &&
	       rv_float_magnitude(size, bits) < rv_float_canonical_nan(size);
}

/* Add, subtract, multiply, divide, square root, or a * b + c for any of RV_ANY_FUSED. */
uint64_t rv_soft_arithmetic(struct rv_float_env *env, enum rv_operation operation, uint64_t a,
			    uint64_t b, uint64_t c);
/* To env->size from the other size. */
uint64_t rv_soft_resize(struct rv_float_env *env, uint64_t a);
uint64_t rv_soft_from_integer(struct rv_float_env *env, uint64_t value, bool is_signed);
/* Saturates, and takes a NaN for the largest value. */
uint64_t rv_soft_to_integer(struct rv_float_env *env, uint64_t a, unsigned int bits,
			    bool is_signed);

#endif
