// SPDX-License-Identifier: MIT
/* The F and D extensions. */
#include <math.h>

#include "interpret.h"
#include "softfloat.h"

union single_bits {
	uint32_t bits;
	float value;
};

union double_bits {
	uint64_t bits;
	double value;
};

static uint64_t unbox(unsigned int size, uint64_t bits)
{
	if (size == 8)
		return bits;
	return bits >= RV_NAN_BOX ? (uint32_t)bits : rv_float_canonical_nan(4);
}

static double to_host(unsigned int size, uint64_t bits)
{
	return size == 4 ? (union single_bits){ .bits = bits }.value :
			   (union double_bits){ .bits = bits }.value;
}

static uint64_t from_host(unsigned int size, double value)
{
	if (isnan(value))
		return rv_float_canonical_nan(size);
	return size == 4 ? (union single_bits){ .value = (float)value }.bits :
			   (union double_bits){ .value = value }.bits;
}

/* A double has over twice a single's digits, so double rounding affects only fused operations. */
static double host_arithmetic(enum rv_operation operation, unsigned int size, double a, double b,
			      double c)
{
	switch (operation) {
	case RV_FADD:
		return a + b;
	case RV_FSUB:
		return a - b;
	case RV_FMUL:
		return a * b;
	case RV_FDIV:
		return a / b;
	case RV_FSQRT:
		return sqrt(a);
	default:
		return size == 4 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
	}
}

static void signal_nans(struct rv_float_env *env, uint64_t a, uint64_t b)
{
	if (rv_float_is_signalling(env->size, a) || rv_float_is_signalling(env->size, b))
		env->flags |= RV_INVALID;
}

static uint64_t extreme(struct rv_float_env *env, bool maximum, uint64_t a, uint64_t b)
{
	double x = to_host(env->size, a), y = to_host(env->size, b);

	signal_nans(env, a, b);
	if (isnan(x) || isnan(y))
		return from_host(env->size, isnan(x) ? y : x);
	if (x == y) /* They may be zeroes of different signs. */
		return maximum ? a & b : a | b;
	return (x > y) == maximum ? a : b;
}

static bool compare(struct rv_float_env *env, enum rv_operation operation, uint64_t a, uint64_t b)
{
	double x = to_host(env->size, a), y = to_host(env->size, b);

	if (operation == RV_FEQ) {
		signal_nans(env, a, b);
		return x == y;
	}
	if (isunordered(x, y))
		env->flags |= RV_INVALID;
	return operation == RV_FLT ? x < y : x <= y;
}

/* The number of the bit that fclass sets. The classes of numbers are mirrored about zero. */
static unsigned int classify(unsigned int size, uint64_t bits)
{
	uint64_t magnitude = rv_float_magnitude(size, bits);
	unsigned int rank;

	if (rv_float_is_nan(size, bits))
		return rv_float_is_signalling(size, bits) ? 8 : 9;
	rank = (magnitude > 0) + (magnitude >> rv_float_fraction_bits(size) > 0) +
	       (magnitude == rv_float_infinity(size));
	return bits & rv_float_sign(size) ? 3 - rank : 4 + rank;
}

static uint64_t compute(const struct rv_hart *hart, struct rv_insn insn, struct rv_float_env *env)
{
	enum rv_operation operation = rv_insn_operation(insn);
	unsigned int size = env->size;
	uint64_t a = unbox(size, hart->f[insn.rs1]), b = unbox(size, hart->f[insn.rs2]), c = 0;
	uint64_t sign = rv_float_sign(size), integer = hart->x[insn.rs1];
	unsigned int bits = 8 * rv_conversion_integer_size(operation);

	switch (operation) {
	case RV_FSGNJ:
		return (a & ~sign) | (b & sign);
	case RV_FSGNJN:
		return (a & ~sign) | (~b & sign);
	case RV_FSGNJX:
		return a ^ (b & sign);
	case RV_FMIN:
	case RV_FMAX:
		return extreme(env, operation == RV_FMAX, a, b);
	case RV_FLE:
	case RV_FLT:
	case RV_FEQ:
		return compare(env, operation, a, b);
	case RV_FCLASS:
		return 1U << classify(size, a);
	case RV_TO_BITS:
		return rv_sign_extend(hart->f[insn.rs1], 8 * size);
	case RV_FROM_BITS:
		return integer;
	case RV_FRESIZE:
		return rv_soft_resize(env, unbox(size == 4 ? 8 : 4, hart->f[insn.rs1]));
	case RV_ANY_TO_INTEGER:
		integer = rv_soft_to_integer(env, a, bits, rv_conversion_is_signed(operation));
		return rv_sign_extend(integer, bits);
	case RV_ANY_FROM_INTEGER:
		if (rv_conversion_is_signed(operation))
			return rv_soft_from_integer(env, rv_sign_extend(integer, bits), true);
		return rv_soft_from_integer(env, rv_zero_extend(integer, bits), false);
	case RV_ANY_FUSED:
		c = unbox(size, hart->f[insn.rs3]);
		a ^= rv_fused_negates_product(operation) ? sign : 0;
		c ^= rv_fused_negates_addend(operation) ? sign : 0;
		break;
	default:
		break;
	}
	if (hart->exact_fflags || env->rounding != RV_RNE)
		return rv_soft_arithmetic(env, operation, a, b, c);
	return from_host(size, host_arithmetic(operation, size, to_host(size, a), to_host(size, b),
					       to_host(size, c)));
}

bool rv_fpu_execute(struct rv_hart *hart, struct rv_insn insn)
{
	const struct rv_format_info *format = rv_insn_format(insn);
	struct rv_float_env env = { .size = rv_insn_size(insn) };
	uint64_t result;

	if (format->immediate == RV_IMM_RM) {
		env.rounding = insn.rm == RV_DYNAMIC ? hart->frm : insn.rm;
		if (env.rounding > RV_RMM)
			return false;
	}
	result = compute(hart, insn, &env);
	if (format->rd == RV_BANK_X)
		hart->x[insn.rd] = result;
	else
		hart->f[insn.rd] = env.size == 4 ? result | RV_NAN_BOX : result;
	if (hart->exact_fflags)
		hart->fflags |= env.flags;
	return true;
}
