/* SPDX-License-Identifier: MIT */
/* The translator: a thread that compiles hot code. It runs only while there are requests. */
#ifndef RVACCEL_CORE_TRANSLATOR_H
#define RVACCEL_CORE_TRANSLATOR_H

#include "translator/analysis/region.h"

/* jit.c: compiles regions with LLVM and loads them. One thread at a time compiles. */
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
void rv_translation_free(void *opaque);
void rv_jit_free(struct rv_jit *jit);

/* translator.c */
struct rv_translator *rv_translator_new(void);
/* Disabling and stopping wait for the translation under way, and drop the rest. A stop is final. */
void rv_translator_set_enabled(struct rv_translator *translator, bool enabled);
void rv_translator_stop(struct rv_translator *translator);
/* Comes after the stop, once every translation has been freed. */
void rv_translator_free(struct rv_translator *translator);

/* Both ask for an entry at the offset, and may be refused. The second returns whether it waited. */
void rv_translate_later(struct rv_code *code, uint32_t offset, enum rv_variant variant);
bool rv_translate_now(struct rv_code *code, uint32_t offset, enum rv_variant variant);

/* Runs a translation, as rv_enter_fn describes. */
uint64_t rv_translator_enter(const struct rv_translator *translator, struct rv_context *context,
			     uint64_t offset, void *function);

#endif
