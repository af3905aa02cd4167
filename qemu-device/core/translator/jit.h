/* SPDX-License-Identifier: MIT */
/* LLVM: compiles regions and loads them into this process. One thread at a time compiles. */
#ifndef RVACCEL_CORE_JIT_H
#define RVACCEL_CORE_JIT_H

#include "translator/analysis/region.h"

struct rv_jit;
struct rv_context;

/* Runs a translation on context->budget, and returns the offset at which to go on. */
typedef uint64_t (*rv_enter_fn)(struct rv_context *context, uint64_t offset, void *function);

struct rv_translation {
	void *function;
	size_t bytes; /* of the host's memory */
	struct rv_jit *jit;
	struct LLVMOrcOpaqueResourceTracker *tracker;
};

/* These two log why when they return NULL. */
struct rv_jit *rv_jit_new(rv_enter_fn *enter);
struct rv_translation *rv_jit_compile(struct rv_jit *jit, const struct rv_region *region);

/* Any thread may free a translation, before its jit is freed. */
void rv_translation_free(void *translation);
void rv_jit_free(struct rv_jit *jit);

#endif
