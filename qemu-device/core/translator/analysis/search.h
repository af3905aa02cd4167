/* SPDX-License-Identifier: MIT */
/* Builds a region's control-flow graph from the code that has run, inlining small callees. */
#ifndef RVACCEL_CORE_SEARCH_H
#define RVACCEL_CORE_SEARCH_H

#include "region.h"

struct rv_search {
	struct rv_code *code;
	enum rv_variant variant;
	unsigned int max_insns, max_blocks;
	unsigned int max_callee_insns; /* of an inlined callee, without its own callees */
	GHashTable *had_run; /* by offset: whether the instruction had run when first looked at */
};

/*
 * Gives a region that starts at root and is not yet analysed, or NULL if none can. It ends early at
 * the search's limits. If it has an instruction at `wanted`, a block starts there.
 */
struct rv_region *rv_search_region(const struct rv_search *search, uint32_t root, uint32_t wanted);

#endif
