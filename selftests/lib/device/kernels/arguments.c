// SPDX-License-Identifier: MIT
/* Compiled as C and as C++, whose conventions differ. */
#include <accel/device.h>

#include "argument-cases.h"

#define REPEAT_0(X)
#define REPEAT_6(X) X(0) X(1) X(2) X(3) X(4) X(5)
#define REPEAT_7(X) REPEAT_6(X) X(6)
#define REPEAT_8(X) REPEAT_7(X) X(7)

#define INTEGER_PARAM(n) int64_t i##n,
#define FLOAT_PARAM(n) double f##n,
#define ECHO_INTEGER(n) echo->integers[n] = i##n;
#define ECHO_FLOAT(n) echo->floats[n] = f##n;

/* clang-format off */
#define DEFINE_KERNEL(name, integers, floats) \
	ACCEL_KERNEL void name##_##integers##_##floats( \
		struct echo *echo, REPEAT_##integers(INTEGER_PARAM) REPEAT_##floats(FLOAT_PARAM) \
		name##_type value, int64_t last_integer, double last_float) \
	{ \
		memcpy(echo->value, (void *)&value, sizeof(value)); \
		REPEAT_##integers(ECHO_INTEGER) \
		REPEAT_##floats(ECHO_FLOAT) \
		echo->last_integer = last_integer; \
		echo->last_float = last_float; \
	}
/* clang-format on */

#define DEFINE_KERNELS(name, bytes, type) \
	typedef type name##_type;         \
	CROWDS(DEFINE_KERNEL, name)

#ifndef __cplusplus
C_TYPES(DEFINE_KERNELS)
#endif

COMMON_TYPES(DEFINE_KERNELS)

/* Optimised code trusts the caller to have extended these, in registers and on the stack. */
ACCEL_KERNEL void widen(int64_t *out, int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e,
			uint32_t f, bool g, int8_t h, uint16_t i, uint32_t j)
{
	int64_t values[] = { a, b, c, d, e, f, g, h, i, j, f == 0xfffffff0, j == 0xfffffff0 };

	memcpy(out, values, sizeof(values));
}

struct large {
	uint32_t values[1000];
} __attribute__((aligned(32)));

/* Each core of a group, and each thread of a larger block, changes its own copy. */
ACCEL_KERNEL void modify(uint64_t *out, struct large large, uint8_t beyond, double further)
{
	struct large *volatile address = &large;

	address->values[999] += accel_core_index() + 1;
	if (accel_block_threads() == 1)
		accel_group_barrier();
	out[accel_core_index()] = address->values[0] + address->values[999] + beyond +
				  (uint64_t)further + (uintptr_t)address % 32;
}
