/* SPDX-License-Identifier: MIT */
/* What guest_code.c and its kernels agree on. */
#ifndef SELFTESTS_LIB_GUEST_CODE_H
#define SELFTESTS_LIB_GUEST_CODE_H

#include <stdint.h>

#define ROUNDS 20

struct handshake {
	uint32_t asked;
	uint32_t done;
};

/* x86-64's "mov $value, %eax; ret". */
static inline uint64_t code_returning(uint32_t value)
{
	return 0xb8 | (uint64_t)value << 8 | 0xc3ULL << 40;
}

#endif
