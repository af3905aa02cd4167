/* SPDX-License-Identifier: MIT */
#ifndef SELFTESTS_FIELD_CENSUS_H
#define SELFTESTS_FIELD_CENSUS_H

#include <stdint.h>

/* Counts of what could leak. The first two are this process's, and the rest the whole guest's. */
struct census {
	uint64_t descriptors;
	uint64_t mappings;
	uint64_t buffers;
	uint64_t dma_bufs;
	uint64_t pinned_pages;
};

struct census take_census(void);
/* Bytes that this process has from malloc(). */
uint64_t heap_in_use(void);

#endif
