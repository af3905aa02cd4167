/* SPDX-License-Identifier: MIT */
/* Alignments and ranges. */
#ifndef ACCEL_BASE_ALIGN_H
#define ACCEL_BASE_ALIGN_H

#include <stdbool.h>
#include <stdint.h>

#include "rvaccel_abi.h"

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t page_align(uint64_t value)
{
	return align_up(value, RVACCEL_PAGE_SIZE);
}

/* Whether size bytes at offset lie within limit bytes. */
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t limit)
{
	return offset <= limit && size <= limit - offset;
}

#endif
