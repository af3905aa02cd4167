/* SPDX-License-Identifier: MIT */
#ifndef OVERLAP_H
#define OVERLAP_H

#include <stdint.h>

/* The work on one value, for the device and the CPU alike: rounds of xorshift. */
static inline uint32_t scramble(uint32_t value)
{
	for (int round = 0; round < 16; round++) {
		value ^= value << 13;
		value ^= value >> 17;
		value ^= value << 5;
	}
	return value;
}

#endif
