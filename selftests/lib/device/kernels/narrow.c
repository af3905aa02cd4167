// SPDX-License-Identifier: MIT
/* Each kernel works in place on slots of 16 bytes. A narrow result is followed by zeroes. */
#include <accel/device.h>

typedef _Float16 half;
typedef __bf16 bfloat;
typedef long double quad;

#define KERNEL(name, input, output, expression)                          \
	ACCEL_KERNEL void name(unsigned __int128 *slots, uint32_t count) \
	{                                                                \
		for (uint32_t i = 0; i < count; i++) {                   \
			input in[sizeof(*slots) / sizeof(input)];        \
			output out;                                      \
                                                                         \
			memcpy(in, &slots[i], sizeof(in));               \
			out = expression;                                \
			slots[i] = 0;                                    \
			memcpy(&slots[i], &out, sizeof(out));            \
		}                                                        \
	}

#define TO(format, type) KERNEL(format##_to_##type, format, type, in[0])
#define BOTH_WAYS(format, type) \
	TO(format, type)        \
	KERNEL(format##_from_##type, type, format, in[0])

#define FORMAT(format, other)                                    \
	BOTH_WAYS(format, float)                                 \
	BOTH_WAYS(format, double)                                \
	BOTH_WAYS(format, int32_t)                               \
	BOTH_WAYS(format, uint32_t)                              \
	BOTH_WAYS(format, int64_t)                               \
	BOTH_WAYS(format, uint64_t)                              \
	BOTH_WAYS(format, __int128_t)                            \
	BOTH_WAYS(format, __uint128_t)                           \
	BOTH_WAYS(format, quad)                                  \
	KERNEL(format##_from_other, other, format, (float)in[0]) \
	KERNEL(format##_add, format, format, in[0] + in[1])      \
	KERNEL(format##_subtract, format, format, in[0] - in[1]) \
	KERNEL(format##_multiply, format, format, in[0] * in[1]) \
	KERNEL(format##_divide, format, format, in[0] / in[1])

FORMAT(half, bfloat)
FORMAT(bfloat, half)
